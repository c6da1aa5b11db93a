"""An entry's calibration curve: the probabilities that it gave, against what then happened."""

from dataclasses import dataclass

import numpy as np

from scoring.arrays import Bools, Floats, Values
from scoring.debrief.coverage import clopper_pearson
from scoring.debrief.disclosure import FEWEST_UNITS
from scoring.inference.ranking import LEVEL
from scoring.inference.tally import Part

BINS = 10


@dataclass(frozen=True)
class CalibrationBin:
    said: float  # the mean probability
    happened: float  # the share of its rows
    low: float
    high: float
    rows: int


def calibration_curves(
    part: Part, chances: Values
) -> tuple[list[CalibrationBin], list[CalibrationBin]]:
    """The curve of the part's `chances`, and one to show while outcomes stay hidden.

    Of two classes it is about the second, and of more about each row's likeliest. Bins are tenths,
    joined until each has enough units and, in the second curve, rows that went each way. Intervals
    are Clopper and Pearson's with a unit as one draw, and hold together 19 times in 20.
    """
    if chances.shape[1] == 2:
        said, happened = chances[:, 1], part.outcome == 1
    else:
        said, happened = chances.max(axis=1), part.outcome == chances.argmax(axis=1)
    return _curve(part, said, happened, mixed=False), _curve(part, said, happened, mixed=True)


def _curve(part: Part, said: Floats, happened: Bools, *, mixed: bool) -> list[CalibrationBin]:
    def units(rows: Bools) -> int:
        return int(np.count_nonzero(np.bincount(part.units[rows])))

    tenths = np.searchsorted(np.arange(1, BINS) / BINS, said)

    def joined(start: int, stop: int) -> list[Bools]:
        bins: list[Bools] = []
        for end in range(start + 1, stop + 1):
            rows = (start <= tenths) & (tenths < end)
            if units(rows) >= FEWEST_UNITS and not (mixed and happened[rows].mean() in (0, 1)):
                bins.append(rows)
                start = end
        if bins:
            bins[-1] |= (start <= tenths) & (tenths < stop)
        return bins

    # A bin across one half, less a column of the confusion matrix, could leave a single row.
    lower, upper = joined(0, BINS // 2), joined(BINS // 2, BINS)
    bins = lower + upper if lower and upper else joined(0, BINS)

    def summary(rows: Bools) -> CalibrationBin:
        share = float(happened[rows].mean())
        low, high = clopper_pearson(share, units(rows), LEVEL / 2 / len(bins))
        return CalibrationBin(float(said[rows].mean()), share, low, high, int(rows.sum()))

    return [summary(rows) for rows in bins]
