"""Forecasts beside what happened, and their scores by how far ahead they looked."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from scoring.arrays import Floats, Ints, Values
from scoring.debrief.disclosure import FEWEST_UNITS, single_out_a_row
from scoring.debrief.groups import Grouping
from scoring.inference.tally import mean_and_se
from scoring.preview.series import (
    Series,
    series_with,
    window_codes,
    window_means,
    window_width,
    windows_of,
)
from scoring.splits import Split
from scoring.splits.layout import USAGE
from scoring.splits.times import times_of
from scoring.wording import decimals_of

WINDOWS, HORIZONS = 120, 12
HISTORY = 1.5  # lengths of the hidden period that are drawn before it
TEAMS_DRAWN = 10
DAYS_IN = {"year": 365.25, "month": 30.44, "week": 7.0, "day": 1.0}


@dataclass(frozen=True)
class Horizon:
    """Hidden rows from `nearest` to `furthest` ahead of the training rows."""

    nearest: float
    furthest: float
    rows: int


@dataclass(frozen=True)
class Forecasts:
    """Entries go by their keys on the board."""

    series: Series | None  # the last training windows, then the hidden ones; None for classes
    unit: str  # of the horizons
    horizons: list[Horizon]
    private_from: float | None  # the horizon, where the private period comes last
    # In each hidden window, an entry's mean lower bound, forecast and upper bound.
    said: dict[int, list[list[float]]] = field(default_factory=dict)
    scores: dict[int, list[float]] = field(default_factory=dict)  # at each horizon


class ForecastReview:
    """The hidden rows in windows of time, to which entries are added one by one."""

    def __init__(self, split: Split, groupings: Sequence[Grouping] | None) -> None:
        """With `groupings`, no row's outcome follows from the windows, even beside those groups."""
        self.target, part = split.target, split.hidden().overall
        counted = np.arange(len(part.rows)) if part.weights is None else part.weights.nonzero()[0]
        self.rows, self.outcome = part.rows[counted], part.outcome[counted]
        self.weights = None if part.weights is None else part.weights[counted]
        self.split, self.positions = split, split.test_positions()[self.rows]
        fine = window_codes(split, self.positions, window_width(split, self.positions, WINDOWS))
        groups = [one.codes[self.positions] for one in groupings or ()]
        codes = fine if groupings is None else self._discreet(fine, groups)
        self.discreet = groupings is not None
        self.found: Forecasts | None = None
        if codes is not None:
            self.codes = codes
            self.found = self._without_entries()

    def _discreet(self, codes: Ints, groups: list[Ints]) -> Ints | None:
        fewest = FEWEST_UNITS
        while (joined := self._joined(codes, fewest)) is not None:
            if not single_out_a_row([joined, *groups]):
                return joined
            fewest *= 2
        return None

    def _joined(self, codes: Ints, fewest: int) -> Ints | None:
        """Each part's windows, joined until they have so many rows and outcomes that differ."""
        usage = self.split.frame[USAGE].to_numpy()[self.positions]
        weights = np.ones(len(codes)) if self.weights is None else self.weights

        def enough(rows: Ints) -> bool:
            many = len(rows) and weights[rows].sum() >= fewest * weights[rows].max()
            return bool(many) and not self.target.is_uniform(self.outcome[rows])

        runs: list[Ints] = []
        for part in np.unique(usage):
            own = [np.empty(0, np.intp)]
            for code in np.unique(codes[usage == part]):
                if enough(own[-1]):
                    own.append(np.empty(0, np.intp))
                own[-1] = np.append(own[-1], np.flatnonzero(codes == code))
            while not enough(own[-1]):
                if len(own) == 1:
                    return None
                own[-2:] = [np.concatenate(own[-2:])]
            runs += own
        joined = np.empty_like(codes)
        for number, rows in enumerate(sorted(runs, key=lambda rows: codes[rows].min())):
            joined[rows] = number
        return joined

    def _without_entries(self) -> Forecasts:
        ahead, unit = _ahead(self.split, self.positions)
        windows = int(self.codes.max()) + 1
        stages = self.codes * min(HORIZONS, windows) // windows
        stages_rows = (np.flatnonzero(stages == stage) for stage in np.unique(stages))
        metric = self.target.metric
        self.stages = [rows for rows in stages_rows if metric.defined_on(self.outcome[rows])]
        horizons = [
            Horizon(float(ahead[rows].min()), float(ahead[rows].max()), len(rows))
            for rows in self.stages
        ]
        usage = self.split.frame[USAGE].to_numpy()[self.positions]
        private_from = float(ahead[usage == usage.max()].min()) if self.split.periods else None
        return Forecasts(self._series(), unit, horizons, private_from)

    def _series(self) -> Series | None:
        split, amounts = self.split, self.target.as_amounts(self.outcome)
        if amounts is None:
            return None
        steps, past = split.timeline.steps, split.training_positions
        span, windows = np.ptp(steps[self.positions]) + 1, int(self.codes.max()) + 1
        past = past[steps[past] > steps[past].max() - max(HISTORY * span, FEWEST_UNITS)]
        if (weights := split.weights(past)) is not None and weights.any():
            past, weights = past[weights > 0], weights[weights > 0]
        else:
            weights = None
        # About as wide as the hidden windows, so that the line is as smooth on both sides.
        codes = window_codes(split, past, max(round(span / windows), 1))
        before = window_means(np.asarray(split.outcomes(past)), codes, weights)
        after = window_means(np.asarray(amounts), self.codes, self.weights)
        return series_with(
            split,
            windows_of(split, past, codes, before)
            + windows_of(split, self.positions, self.codes, after),
        )

    def add(self, key: int, predicted: Values) -> None:
        """Teams come in the board's order. Only the first few, and references, are drawn."""
        if (found := self.found) is None:
            return
        own, weights = predicted[self.rows], self.weights
        found.scores[key] = [self._score(own, rows) for rows in self.stages]
        if found.series and (key < 0 or len(found.said) < TEAMS_DRAWN):
            bounds = own.reshape(len(own), -1)
            low, high = bounds.min(axis=1), bounds.max(axis=1)
            answers = self.target.answers(self.outcome, own)
            lines = low, answers[0] if answers else (low + high) / 2, high
            found.said[key] = [window_means(line, self.codes, weights).tolist() for line in lines]

    def _score(self, predicted: Values, rows: Ints) -> float:
        """While outcomes stay hidden, it ends at the first digit of its standard error.

        An exact MAE's last digits tell on which side of a known forecast each outcome lies. Beside
        the window's mean, that gives away any outcome that is alone on its side.
        """
        weights = None if self.weights is None else self.weights[rows]
        values = self.target.metric.row_values(self.outcome[rows], predicted[rows], weights)
        score, se = mean_and_se(values, np.ones(len(rows)))
        return round(score, decimals_of(se or score) - 2) + 0.0 if self.discreet else score


def _ahead(split: Split, positions: Ints) -> tuple[Floats, str]:
    """How far these rows are from the last training time, and the unit of that."""
    times = times_of(split.frame, split.spec)
    gaps = times.iloc[positions] - times.iloc[split.training_positions].max()
    if times.dtype.kind != "M":
        return gaps.to_numpy(np.float64).round(6), ""
    days = (gaps / pd.Timedelta(days=1)).to_numpy(np.float64)
    step = np.diff(np.unique([0, *days])).min(initial=days.max())
    for unit, length in DAYS_IN.items():
        if step >= 0.9 * length:
            return (days / length).round(), unit
    return (np.ceil(days), "day") if days.max() > HORIZONS else ((24 * days).round(2), "hour")
