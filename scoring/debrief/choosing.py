"""How teams chose their final entries, by cross-validation or by the board, and how they fared."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from scoring.inference.ranking import lowest, t_quantile
from scoring.inference.tally import Score, Tally, mean_and_se
from scoring.refits.results import Candidate

Way = Literal["cv", "board", "both", "neither"]


@dataclass(frozen=True)
class Difference:
    lead: float  # positive where the first group did better
    se: float
    margin: float  # half the width of its 95% interval


def favourites(refits: Sequence[Candidate], submitted: Collection[int]) -> list[int]:
    """The submissions that cross-validation favours, if it had two methods to compare.

    Refits are oldest first. A team with fewer than two refitted submissions chose what to submit,
    so all its refits are compared.
    """
    latest = {one.submission: one for one in refits if one.submission in submitted}
    rivals = [*latest.values()] if len(latest) > 1 else refits
    if len(rivals) < 2:
        return []
    best = zip(rivals, lowest(np.array([one.loss for one in rivals])), strict=True)
    return [
        one.submission for one, so in best if so and one.submission and one.submission in latest
    ]


def board_favourites(shown: Mapping[int, float]) -> list[int]:
    """The submissions with the lowest loss on the board, if it had two to compare."""
    least = min(shown.values(), default=0)
    return [pk for pk, loss in shown.items() if loss == least] if len(shown) > 1 else []


def way_of(
    finals: Collection[int], by_cv: Collection[int], by_board: Collection[int]
) -> Way | None:
    """Whose favourite is a final entry. None where neither had one."""
    if not (by_cv or by_board):
        return None
    cv, board = (not set(finals).isdisjoint(own) for own in (by_cv, by_board))
    return "both" if cv and board else "cv" if cv else "board" if board else "neither"


def mean_score(entries: Sequence[Tally]) -> Score:
    """The mean of scores on the same rows, with the standard error that those rows give it."""
    _, se = mean_and_se(np.mean([one.sums for one in entries], axis=0), entries[0].sizes)
    se *= entries[0].widening
    se = se or float(np.mean([one.score.se for one in entries]))  # as where all are perfect
    return Score(float(np.mean([one.score.score for one in entries])), se, entries[0].score.n)


def difference(a: Sequence[Tally], b: Sequence[Tally]) -> Difference | None:
    """Between two groups' means, if each has two teams. Other rows or other teams would move it.

    The variance adds that of the paired rows to Welch's between teams. The degrees of freedom are
    the smallest group's, since Welch's own give twice the false alarms beside a group of two.
    """
    sizes = a[0].sizes
    if (fewest := min(len(a), len(b), len(sizes))) < 2:
        return None
    first, second = (np.mean([one.sums for one in group], axis=0) for group in (a, b))
    lead, by_rows = mean_and_se(second - first, sizes)
    by_teams = sum(np.var([one.loss for one in group], ddof=1) / len(group) for group in (a, b))
    se = math.sqrt((by_rows * a[0].widening) ** 2 + by_teams)
    return Difference(lead, se, t_quantile(fewest) * se)
