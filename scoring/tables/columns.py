"""What a table's columns hold, for the organizer who chooses among them."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd
import pyarrow as pa

from scoring.tables.dates import whole_readings
from scoring.tables.outcomes import as_labels

Kind = Literal["number", "date", "category", "text"]
EXAMPLES = 3


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    missing: int
    distinct: int
    examples: list[str]
    ambiguous_date: bool
    serial: bool = False  # whole numbers that rise from each row to the next


def describe_columns(frame: pd.DataFrame) -> list[Column]:
    """A summary of each column, for the form."""
    return [_describe(str(name), series) for name, series in frame.items()]


def ambiguous_dates(frame: pd.DataFrame) -> list[str]:
    """The columns that are still text because their dates read day first and month first."""
    return [str(name) for name, series in frame.items() if _is_ambiguous(series)]


def _is_ambiguous(series: pd.Series) -> bool:
    if not isinstance(series.dtype, pd.StringDtype):
        return False
    cells = pa.chunked_array(pa.array(series.dropna())).combine_chunks().cast(pa.string())
    return len(whole_readings(cells)) == 2


def _describe(name: str, series: pd.Series) -> Column:
    values, present = series.dropna().drop_duplicates(), int(series.count())
    ambiguous = _is_ambiguous(values)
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
    return Column(name, kind, len(series) - present, len(values), examples, ambiguous, serial)


def _shortened(number: float) -> float:
    """To five significant digits, but with every digit before the point."""
    return float(f"{number:.5g}" if abs(number) < 1e5 else f"{number:.0f}")
