"""What a table's columns hold, for the organizer who chooses among them."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import numpy as np
import pandas as pd

from scoring.metrics import OutcomeProfile
from scoring.tables.dates import is_ambiguous
from scoring.tables.labels import as_labels, in_natural_order

Kind = Literal["number", "date", "category", "text"]
EXAMPLES = 3
MOST_CLASSES, MOST_NUMBERED_CLASSES = 200, 50


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    missing: int
    distinct: int
    examples: list[str]
    ambiguous_date: bool
    serial: bool = False  # whole numbers that rise from each row to the next
    profile: OutcomeProfile | None = None
    known_until: str = ""  # where it is empty from some date on, the last that has a value

    def __post_init__(self) -> None:
        if self.profile:  # PostgreSQL stores a JSON object's keys in an order of its own
            counts = self.profile.classes
            classes = {label: counts[label] for label in _in_order(frozenset(counts))}
            object.__setattr__(self, "profile", self.profile._replace(classes=classes))


_in_order = lru_cache(maxsize=256)(in_natural_order)  # a wide table's columns share their values


def describe_columns(frame: pd.DataFrame, *, as_outcomes: bool = False) -> list[Column]:
    """A summary of each column, for the form. With `as_outcomes`, each has its profile."""
    columns = [_describe(str(name), series, as_outcomes) for name, series in frame.items()]
    dates = frame.select_dtypes(["datetime", "datetimetz"])
    if not as_outcomes or dates.empty:
        return columns
    times = dates.iloc[:, 0].dt.tz_localize(None)
    return [_with_end(column, frame[column.name], times) for column in columns]


def _with_end(column: Column, values: pd.Series, times: pd.Series) -> Column:
    if column.missing and (last := times[values.notna()].max()) < times.max():
        daily = (times.dt.normalize() == times).all()
        return replace(column, known_until=str(last.date() if daily else last))
    return column


def profile_of(series: pd.Series, distinct: int) -> OutcomeProfile:
    """What decides which scores suit a column with so many distinct values, as an outcome."""
    numeric = series.dtype.kind in "iuf"
    few = distinct <= (MOST_NUMBERED_CLASSES if numeric else MOST_CLASSES)
    counts = as_labels(series).value_counts().to_dict() if few else {}
    classes = {label: counts[label] for label in in_natural_order(map(str, counts))}
    if not numeric or not distinct:
        return OutcomeProfile(False, classes)
    numbers = series.to_numpy(np.float64, na_value=np.nan)
    numbers = numbers[~np.isnan(numbers)]
    sizes = np.abs(numbers)
    near_zero = float((sizes <= np.median(sizes) / 100).mean())
    return OutcomeProfile(True, classes, float(numbers.min()), near_zero)


def _describe(name: str, series: pd.Series, as_outcome: bool) -> Column:
    values, present = series.dropna().drop_duplicates(), int(series.count())
    ambiguous = is_ambiguous(values)
    kind: Kind = "category" if len(values) <= min(max(20, present / 2), 1000) else "text"
    if series.dtype.kind in "iuf":
        kind = "number"
    elif series.dtype.kind == "M" or ambiguous:
        kind = "date"
    elif len(values) == present > 2:
        kind = "text"
    first = values.head(EXAMPLES)
    if series.dtype.kind == "f":
        first = first.map(_shortened)
    examples = [label[:80] for label in as_labels(first)]
    rising = kind == "number" and len(values) == len(series) > 2 and series.is_monotonic_increasing
    serial = rising and bool((series % 1 == 0).all())
    missing = len(series) - present
    profile = profile_of(series, len(values)) if as_outcome else None
    return Column(name, kind, missing, len(values), examples, ambiguous, serial, profile)


def _shortened(number: float) -> float:
    """To five significant digits, but with every digit before the point."""
    return float(f"{number:.5g}" if abs(number) < 1e5 else f"{number:.0f}")
