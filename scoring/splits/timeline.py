"""The rows of a split by time as series of even steps. No outcome has a say in it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_float_dtype

from scoring.arrays import Bools, Floats, Ints, Values
from scoring.spec import Spec
from scoring.splits.layout import TEST
from scoring.splits.strategies import codes_of, pair_codes
from scoring.splits.times import times_of

MOST_STEPS = 2**38  # so that a step and a series fit in one whole number
MOST_CANDIDATES, MOST_NAMING = 30, 3  # inputs that may name a series, and that do
HOUR, DAY, WEEK, YEAR = 3_600, 86_400, 604_800, 31_557_600  # seconds
# The season of plain numbers that count up by one, by a word in their column's name.
SEASONS: dict[str, float] = {"hour": 24, "day": 7, "week": 52, "month": 12, "quarter": 4}
FEWEST_CYCLES = 1.5  # in a series' history, to tell a season from the trend
HARMONICS = 12, 3  # of the shortest cycle, and of each longer one
ROWS_PER_TERM = 3


@dataclass(frozen=True)
class Timeline:
    """For each row of a split's frame."""

    steps: Ints  # since the first time
    series: Ints  # numbered from 0
    named_by: list[str]  # the columns that tell the series apart
    cycles: list[float]  # in steps, shortest first, such as a week and a year of days

    @classmethod
    def of(cls, frame: pd.DataFrame, spec: Spec) -> Self:
        """The step is the usual gap between times, and the cycles are the calendar's."""
        times = times_of(frame, spec)
        times = times.fillna(times.max())  # only an extra test can lack one
        own = frame[TEST].to_numpy() == 0
        steps, cycles = (_of_dates if is_datetime64_any_dtype(times) else _of_numbers)(times, own)
        whole = (steps - steps.min()).round().clip(0, MOST_STEPS - 1).astype(np.intp)
        named_by = _naming_columns(frame[own], whole[own], spec)
        series = np.zeros(len(frame), np.intp)
        for name in named_by:
            series = pair_codes(series, codes_of(frame[name]))
        return cls(whole, series, named_by, [cycle for cycle in cycles if cycle >= 2])

    @property
    def season(self) -> int:
        """The shortest cycle in whole steps, or 1 if there is none."""
        return round(self.cycles[0]) if self.cycles else 1


def trend_terms(steps: Values, known: int, cycles: list[float]) -> Floats:
    """A line, and Fourier terms for each cycle, orthonormal on the first `known` rows."""
    times, span = len(np.unique(steps[:known])), np.ptp(steps[:known])
    if times < ROWS_PER_TERM:
        return np.empty((len(steps), 0))
    seen = [cycle for cycle in cycles if span + 1 >= FEWEST_CYCLES * cycle]
    waves = [
        (harmonic, harmonic / cycle)
        for cycle in seen
        for harmonic in range(1, min(int(cycle // 2), HARMONICS[cycle != cycles[0]]) + 1)
    ]
    rates = [rate for _, rate in sorted(waves)[: (times // ROWS_PER_TERM) // 2]]
    angles = 2 * np.pi * np.outer(steps, rates)
    x = np.column_stack([steps / span, np.cos(angles), np.sin(angles)])
    x -= x[:known].mean(axis=0)
    # Gaps, such as weekends, leave some terms without a say.
    variances, axes = np.linalg.eigh(x[:known].T @ x[:known] / known)
    kept = variances > 1e-4 * variances.max()
    return np.asarray(x @ (axes[:, kept] / np.sqrt(variances[kept])))


def _usual_gap(values: Floats) -> tuple[float, bool]:
    """The median gap between distinct values, and whether most gaps are just that."""
    gaps = np.diff(np.unique(values))
    gap = float(np.quantile(gaps, 0.5, method="lower")) if len(gaps) else 1.0
    return gap, 2 * np.isclose(gaps, gap).sum() >= len(gaps)


def _of_dates(times: pd.Series, own: Bools) -> tuple[Floats, list[float]]:
    seconds = ((times - times.min()) / pd.Timedelta(seconds=1)).to_numpy(np.float64)
    step, even = _usual_gap(seconds[own])
    if step >= 28 * DAY:
        months = (12 * times.dt.year + times.dt.month).to_numpy(np.float64)
        step, _ = _usual_gap(months[own])
        return months / step, [12 / step]
    if not even:  # events, such as sales, are taken by the hour or by the day
        step = HOUR if step <= HOUR else DAY
        seconds = (times - times.min().normalize()).dt.total_seconds().to_numpy() // step * step
    return seconds / step, [*(c / step for c in (DAY, WEEK) if c % step == 0), YEAR / step]


def _of_numbers(times: pd.Series, own: Bools) -> tuple[Floats, list[float]]:
    numbers = times.to_numpy(np.float64)
    step, _ = _usual_gap(numbers[own])
    for parts in (4, 12):  # years with fractions, as R writes quarters and months
        if abs(step * parts - 1) < 0.05:
            return numbers * parts, [parts]
    name = str(times.name).lower()
    return numbers / step, [n for word, n in SEASONS.items() if word in name and step == 1][:1]


def _naming_columns(rows: pd.DataFrame, steps: Ints, spec: Spec) -> list[str]:
    """The unit's column, with any few inputs that then leave a series one row for each time."""
    given = [spec.unit.column] if spec.unit.column else []
    series = codes_of(rows[given[0]]) if given else np.zeros(len(rows), np.intp)
    times = codes_of(pd.Series(steps))
    if given and series.max() + 1 == pair_codes(series, times).max() + 1:
        given, series = [], np.zeros(len(rows), np.intp)  # no unit lasts beyond one time
    names = [name for name in spec.data.inputs if not is_float_dtype(rows[name])]
    candidates = {name: rows[name] for name in names[:MOST_CANDIDATES]}
    most, found = 2 * np.bincount(times).max(), list(given)

    def cells(series: Ints) -> int:
        return int(pair_codes(series, times).max()) + 1

    while cells(series) < len(rows):
        finer = {name: pair_codes(series, codes_of(column)) for name, column in candidates.items()}
        possible = [name for name, own in finer.items() if series.max() < own.max() < most]
        if not possible or len(found) == MOST_NAMING:
            return given
        found.append(max(possible, key=lambda name: (cells(finer[name]), -finer[name].max())))
        series = finer[found[-1]]
    return found
