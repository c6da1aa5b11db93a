"""The outcome of a split by time, as few enough points to draw."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from scoring.arrays import Floats, Ints
from scoring.splits import Split
from scoring.splits.layout import TEST, TRAIN, USAGE, USAGE_NAMES
from scoring.splits.times import span_of, times_of

POINTS = 400


@dataclass(frozen=True)
class Window:
    """A stretch of time within one part, with the mean of its rows' values."""

    at: float  # its mean time; of dates, in milliseconds since 1970
    when: str
    part: str  # Train, Public or Private
    rows: int
    value: float


@dataclass(frozen=True)
class Series:
    title: str  # of the values
    dated: bool
    windows: list[Window]
    # While some rows wait for their outcomes: the windows of all rows, which have no values.
    planned: list[Window] = field(default_factory=list)


def window_width(split: Split, positions: Ints, most: int) -> int:
    """The steps in each of about `most` windows over these rows."""
    season = split.timeline.season
    width: int = math.ceil((np.ptp(split.timeline.steps[positions]) + 1) / most)
    if width > 1 and season <= 4 * width:  # parts of seasons would draw a false rhythm
        return season * math.ceil(width / season)
    return width


def window_codes(split: Split, positions: Ints, width: int) -> Ints:
    """Number these rows' windows of so many steps in order of time. None is in two parts."""
    steps, usage = split.timeline.steps[positions], split.frame[USAGE].to_numpy(np.intp)[positions]
    starts = pd.Series(steps).groupby(usage).transform("min").to_numpy()
    if (usage == TRAIN).any():  # whole windows lead up to the cut
        starts = np.where(usage == TRAIN, steps[usage == TRAIN].max() + 1, starts)
    first = starts + (steps - starts) // width * width
    return np.asarray(np.unique(first * len(USAGE_NAMES) + usage, return_inverse=True)[1])


def window_means(values: Floats, codes: Ints, weights: Floats | None = None) -> Floats:
    """The mean of each window's rows."""
    totals = np.bincount(codes, values if weights is None else values * weights)
    return np.asarray(totals / np.bincount(codes, weights))


def windows_of(split: Split, positions: Ints, codes: Ints, values: Floats) -> list[Window]:
    """Describe the windows that `codes` puts these rows in. Each has one of the `values`."""
    times = times_of(split.frame, split.spec).iloc[positions]
    at = (times - pd.Timestamp(0)) / pd.Timedelta(milliseconds=1) if _dated(split) else times
    middles, sizes = window_means(np.asarray(at, np.float64), codes), np.bincount(codes)
    usages = split.frame[USAGE].iloc[positions].groupby(codes).first()
    spans = [span_of(own) for _, own in times.groupby(codes)]
    parts = [USAGE_NAMES[usage] for usage in usages]
    each = zip(middles.tolist(), spans, parts, sizes.tolist(), values.tolist(), strict=True)
    return [Window(*own) for own in each]


def series_with(split: Split, windows: list[Window]) -> Series:
    """Name windows of the outcome for what they are."""
    count, name = len(np.unique(split.timeline.series)), split.target.outcome
    title = f"Mean {name}" if any(window.rows > 1 for window in windows) else name
    return Series(f"{title} of {count:,} series" if count > 1 else title, _dated(split), windows)


def series_of(split: Split) -> Series | None:
    """For the preview: the first outcome or, if that is no number, how many rows there are."""
    if split.spec.split.kind != "time":
        return None
    own = split.by_outcome[0]
    frame = own.frame
    positions = np.flatnonzero((frame[TEST] == 0) & frame[own.target.outcome].notna())
    codes = window_codes(own, positions, window_width(own, positions, POINTS))
    if (amounts := own.target.as_amounts(own.outcomes(positions))) is None:
        counts = np.bincount(codes).astype(np.float64)
        series = Series("Rows", _dated(own), windows_of(own, positions, codes, counts))
    else:
        series = series_with(own, windows_of(own, positions, codes, window_means(amounts, codes)))
    return replace(series, planned=_planned(split))


def _planned(split: Split) -> list[Window]:
    if split.sides.equals(split.frame[USAGE]):
        return []
    whole = replace(split, frame=split.frame.assign(**{USAGE: split.sides}))
    positions = np.flatnonzero(whole.frame[TEST] == 0)
    codes = window_codes(whole, positions, window_width(whole, positions, POINTS))
    return windows_of(whole, positions, codes, np.zeros(codes.max() + 1))


def _dated(split: Split) -> bool:
    return times_of(split.frame, split.spec).dtype.kind == "M"
