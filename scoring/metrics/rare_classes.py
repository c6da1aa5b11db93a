"""What the delta method needs added where a class has few rows.

It sees only the spread that the rows happen to show. Five rows of a class that were all missed, or
all found, show none, and “± 0” would be false.
"""

import numpy as np

from scoring.arrays import Bools, Floats, Ints, mean

FEW = 20  # rows of a class; past this many, the spread that they show is soon trusted alone


def has_two_classes(outcome: Ints) -> bool:
    """Without them, a score that sets classes against each other is undefined."""
    return bool(np.ptp(outcome))


def jackknife_factor(rows: Ints) -> Floats:
    """k / (k − 1): leaving out one of a class's k rows moves its mean more than its slope says."""
    return np.asarray(rows / np.maximum(rows - 1, 1))


def allowing_for_few(influence: Floats, counts: Ints) -> Floats:
    """A row's influence in each cell of a confusion matrix, widened where its class has few rows.

    For a class with k rows, of which h are right, each row's influence is multiplied by
    k / (k − 1), and then moved by

        gap · (2h / k − 1) / (sqrt(k + 3) · (1 + min(h, k − h)))

    where gap is the difference that being right makes to a row. If h is 0 or k, that adds about the
    variance of one row turning out otherwise, as Wilson's interval does. It fades as h leaves them.
    """
    rows, right = counts.sum(axis=1), counts.diagonal()
    # Wrong labels count as often as they were given or, if none was, the nearest in effect does.
    gaps = influence.diagonal()[:, None] - influence
    others = np.where(np.eye(len(counts), dtype=bool), np.inf, gaps)[:, 1:]
    nearest = np.where(others > 0, others, np.inf).min(axis=1)
    wrong = rows - right
    gap = np.where(wrong > 0, (gaps * counts).sum(axis=1) / np.maximum(wrong, 1), nearest)
    gap[np.isinf(gap)] = 0
    lean = (right - wrong) / np.maximum(rows, 1)
    shift = gap * lean / (np.sqrt(rows + 3) * (1 + np.minimum(right, wrong)))
    shift[0] = 0  # a class that the training rows lack can't be predicted
    return np.asarray(influence * jackknife_factor(rows)[:, None] + shift[:, None])


def unseen_variance(auc: float, shown: float, rows: float) -> float:
    """What to add to the variance that the placements of a class's k `rows` have `shown`.

    Most of an AUC's variance comes from the odd row that is placed badly, which a few rows often
    lack. Hanley and McNeil's (1982) model gives the placements the variance A² (1 − A) / (1 + A),
    and normal predictions give them about two thirds of that. A is the AUC with one more row,
    placed at random. Of any shortfall from those two thirds, 1 / (1 + (k / FEW)²) is made up.
    """
    shrunk = (rows * max(auc, 1 - auc) + 0.5) / (rows + 1)
    expected = 2 / 3 * shrunk**2 * (1 - shrunk) / (1 + shrunk)
    return max(expected - shown, 0.0) / (1 + (rows / FEW) ** 2)


def in_perfect_order(positive: Bools, weights: Floats | None) -> Floats:
    """Row values of a score of 1, with about the spread of half a row of the rarer class."""
    rare = positive if 2 * np.count_nonzero(positive) <= len(positive) else ~positive
    share = mean(rare.astype(np.float64), weights)
    return np.asarray(1 + (rare / share - 1) / (2 * np.sqrt(np.count_nonzero(rare))))
