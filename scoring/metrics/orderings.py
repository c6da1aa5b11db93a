"""Metrics that see only how predictions order the rows. Scores equal scikit-learn's.

Predictions have a column for each class. Of two classes only one counts, and it may hold any
numbers.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from scoring.arrays import Bools, Floats, Ints, Values
from scoring.metrics.class_keys import PositiveOfTwo, second_is_common
from scoring.metrics.metric import HIDE_MORE, Unfit, UpToOne
from scoring.metrics.rare_classes import (
    has_two_classes,
    in_perfect_order,
    jackknife_factor,
    unseen_variance,
)

PERFECT = 1 - 1e-14  # but for rounding


class Levels(NamedTuple):
    """The different predictions from lowest to highest, with the weight of each side at each.

    Negative rows with no positive one between them may share a level, which changes no score.
    """

    order: Ints  # the rows, from the lowest prediction up
    cells: Ints  # in that order: twice a row's level, plus 1 if it is positive
    negative: Floats
    positive: Floats

    @classmethod
    def of(cls, positive: Bools, said: Floats, weights: Floats | None) -> Self:
        """From one sort."""
        order, ascending = _sorted(np.ascontiguousarray(said, np.float64))
        sides, steps = positive.take(order), ascending[1:] != ascending[:-1]
        needed = sides[1:] | sides[:-1]
        needed[1:] |= ~steps[:-1]  # beside a tie, which may hold a positive row
        needed[:-1] |= ~steps[1:]
        cells = np.zeros(len(said), np.intp)
        cells[1:] = steps & needed
        cells.cumsum(out=cells)
        cells *= 2
        count = cells[-1] + 2
        cells += sides
        totals = np.bincount(cells, None if weights is None else weights.take(order), count)
        return cls(order, cells, totals[::2].astype(np.float64), totals[1::2].astype(np.float64))

    def by_row(self, negative: Floats, positive: Floats) -> Floats:
        """Each row's value, from those of each side at each level."""
        values = np.empty(len(self.order))
        values[self.order] = np.column_stack([negative, positive]).take(self.cells)
        return values


def _sorted(numbers: Floats) -> tuple[Ints, Floats]:
    """Their `argsort`, and the numbers in that order.

    Sorting is several times as fast as `argsort`, so each number carries its row in its last bits.
    That can swap close neighbors, which a stable sort puts right in about one pass.
    """
    last_bits = (1 << len(numbers).bit_length()) - 1
    keys = numbers.view(np.int64) & ~last_bits
    keys |= np.arange(len(numbers))
    keys.view(np.float64).sort()
    order = np.bitwise_and(keys, last_bits, out=keys)
    ascending = numbers.take(order)
    if (ascending[1:] < ascending[:-1]).any():
        again = ascending.argsort(kind="stable")
        return order.take(again), ascending.take(again)
    return order, ascending


def _said_of(code: int, predicted: Values) -> Floats:
    """Numbers that order the rows by one of two classes, as finely as the file did.

    Where the file gave the other class's p, this one's column is 1 − p, in which all tiny p tie.
    """
    own, other = predicted[:, code], predicted[:, 1 - code]
    derived = all((own[rows] == 1 - other[rows]).all() for rows in (slice(100), slice(None)))
    return np.asarray(-other if derived else own)


def auc_values(outcome: Values, predicted: Values, weights: Floats | None = None) -> Floats:
    """Placements: the share of the other class's rows that a row is rightly ordered against.

    A tie counts half, and the mean is `roc_auc_score`. They are scaled so that the common standard
    error is that of DeLong, DeLong and Clarke-Pearson (1988), plus the rarer side's
    `unseen_variance`. With over two classes, they are averaged over each class that occurs against
    the rest.
    """
    if predicted.shape[1] == 2:
        return _placements(outcome == 1, _said_of(1, predicted), weights)
    present = np.flatnonzero(np.bincount(outcome + 1, weights)[1:]).tolist() or [0]
    total = sum(_placements(outcome == code, predicted[:, code], weights) for code in present)
    return np.asarray(total / len(present))


def _placements(positive: Bools, said: Floats, weights: Floats | None) -> Floats:
    levels, rows = Levels.of(positive, said, weights), len(said)
    negatives, positives = levels.negative.sum(), levels.positive.sum()
    if not (negatives and positives):
        return np.full(rows, 0.5)
    below = (levels.negative.cumsum() - levels.negative / 2) / negatives
    above = 1 - (levels.positive.cumsum() - levels.positive / 2) / positives
    score, found = levels.positive @ below / positives, np.count_nonzero(positive)
    if score > PERFECT:
        return in_perfect_order(positive, weights)
    counts, totals = np.array([rows - found, found]), np.array([negatives, positives])
    factors, rare = jackknife_factor(counts), int(2 * found <= rows)
    above -= score
    below -= score
    spread = (levels.negative, levels.positive)[rare] @ np.square((above, below)[rare])
    unseen = unseen_variance(score, spread / totals[rare] * factors[rare], counts[rare])
    # Moving a side's rows together adds that variance, and mostly cancels between two entries.
    bases = score + np.sqrt(unseen) * rows / totals * (-1, 1)
    scales = np.sqrt(factors * (rows - 1) / rows) * rows / totals
    return levels.by_row(bases[0] + above * scales[0], bases[1] + below * scales[1])


def average_precision_values(
    outcome: Values, predicted: Values, weights: Floats | None = None, positive: int = 1
) -> Floats:
    """`average_precision_score`, the mean over positive rows of the precision down to each.

    By the delta method, a row counts through its own precision, if it is positive, and through
    that of every positive row that it is not below.
    """
    wanted, said = outcome == positive, _said_of(positive, predicted)
    levels, rows = Levels.of(wanted, said, weights), len(outcome)
    positives = levels.positive.sum()
    if not positives:
        return np.zeros(rows)
    called = np.maximum((levels.negative + levels.positive)[::-1].cumsum()[::-1], 1e-300)
    precision = levels.positive[::-1].cumsum()[::-1] / called
    score, share = levels.positive @ precision / positives, levels.positive / called
    if score > PERFECT and levels.negative.any():
        return in_perfect_order(wanted, weights)
    lowered = (share * precision).cumsum()
    scale = jackknife_factor(np.array(np.count_nonzero(wanted))) * rows / positives
    of_positive = precision - score + share.cumsum() - lowered
    return levels.by_row(score - lowered * scale, score + of_positive * scale)


def _check(label: str, outcome: Values, classes: Sequence[str], rows: str) -> Unfit | None:
    if len(classes) == 2 and (outcome < 0).any():
        return Unfit(f"a third class in {rows}, which the training rows lack")
    if not has_two_classes(outcome):
        return Unfit(f"only one class in {rows}, so {label} can't be computed", HIDE_MORE)
    return None


def _check_average_precision(outcome: Values, classes: Sequence[str], rows: str) -> Unfit | None:
    if len(classes) > 2:
        advice = "Set score.metric to auc, log_loss or macro_f1."
        return Unfit(f"{len(classes)} classes, and average precision takes two", advice)
    return _check("average precision", outcome, classes, rows)


METRICS = (
    UpToOne(
        "auc",
        "AUC",
        "area under the ROC curve",
        "probability",
        auc_values,
        order_only=True,
        check=lambda *arguments: _check("AUC", *arguments),
        defined_on=has_two_classes,
        when="When the order of the rows matters, and no threshold is fixed.",
    ),
    UpToOne(
        "average_precision",
        "average precision",
        "area under the precision-recall curve",
        "probability",
        average_precision_values,
        order_only=True,
        check=_check_average_precision,
        defined_on=has_two_classes,
        when="When one of two classes is rare, and what matters is the top of the list.",
        takes=PositiveOfTwo,
        caution=second_is_common,
        suits=lambda outcome: len(outcome.classes) == 2,
    ),
)
