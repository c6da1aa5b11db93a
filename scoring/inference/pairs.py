"""Is A really better than B? Their paired difference, and the units that it comes from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from scoring.arrays import Values
from scoring.inference.ranking import TIE, clearly_ahead, paired, t_quantile
from scoring.inference.tally import Part, mean_and_se, tally
from scoring.metrics import Metric

DRIVERS = 6
Key = TypeVar("Key")  # what stands for a unit


@dataclass(frozen=True)
class Comparison(Generic[Key]):
    lead: float = 0  # positive where A scores better
    se: float = 0
    margin: float = 0  # half the width of the lead's t interval
    clear: bool = False
    units: int = 0
    # The units that move the lead most, and each one's part of it.
    drivers: Sequence[tuple[Key, float]] = ()
    # The units that count for A, then those for B: how many, and their part of the lead.
    sides: Sequence[tuple[int, float]] = ()


def compare(metric: Metric, part: Part, a: Values, b: Values) -> Comparison[int]:
    """The lead of predictions `a` over `b` on `part`, and the units that it comes from.

    The lead is the mean paired difference of losses. Its 95% interval is lead ± t · se, with the
    standard error of `mean_and_se`, widened as the pair's is, and one degree of freedom fewer than
    there are units. Each unit is given by one of its rows.
    """
    of_a, of_b = (metric.row_values(part.outcome, p[part.rows], part.weights) for p in (a, b))
    by_row = metric.sign * (of_b - of_a)
    by_unit = np.asarray(np.bincount(part.units, by_row), np.float64)
    lead, se = mean_and_se(part.jackknifed(part.unit_sums(by_row)), part.unit_sizes)
    if abs(lead) * len(part.rows) <= TIE * np.abs(by_unit).sum():
        lead = 0.0
    ahead, behind = (tally(metric, part, side) for side in ((a, b) if lead > 0 else (b, a)))
    if part.widening > 1:
        se = paired(ahead, behind)[1]
    margin = t_quantile(len(by_unit)) * se
    # The board's test folds many units into blocks. Its verdict must not contradict the interval.
    clear = abs(lead) > margin if len(by_unit) > len(ahead.sums) else clearly_ahead(ahead, behind)
    drivers = [
        (int(part.rows[np.argmax(part.units == unit)]), float(by_unit[unit]) / len(part.rows))
        for unit in np.argsort(-np.abs(by_unit), kind="stable")[:DRIVERS]
        if by_unit[unit]
    ]
    sides = [
        (int(side.sum()), float(by_unit[side].sum()) / len(part.rows))
        for side in (by_unit > 0, by_unit < 0)
    ]
    return Comparison(lead, se, margin, clear, len(by_unit), drivers, sides)
