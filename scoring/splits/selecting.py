"""Which columns and rows of the table a definition asks for."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from scoring.arrays import Bools
from scoring.errors import BadInput
from scoring.spec import Cell, Spec, Where
from scoring.splits.layout import PREFIX
from scoring.tables.dates import ambiguous_dates
from scoring.tables.labels import as_labels


def _kept(spec: Spec) -> Iterator[tuple[str, str]]:
    data = spec.data
    columns: dict[str, Sequence[str | None]] = {
        "data.id": [data.id],
        "data.files": [data.files],
        "data.inputs": data.inputs,
        "data.train_only": data.train_only,
        "data.outcome": data.outcomes,
        "data.weight": [data.weight],
        "data.groups": data.groups,
        "data.truth": [data.truth],
        "score.loss": spec.score.columns,
        "unit.column": [spec.unit.column],
        "split.column": [spec.split.column],
    }
    return ((key, name) for key, names in columns.items() for name in names if name)


def kept_columns(spec: Spec) -> list[str]:
    """The table's columns that a split stores, each once."""
    return list(dict.fromkeys(name for _, name in _kept(spec)))


def check_columns(table: pd.DataFrame, spec: Spec) -> None:
    """Raise BadInput if the definition names a column that is absent or can't be used."""
    filters = [("data.where", name) for name in spec.data.where]
    filters += [("extra_tests.where", name) for test in spec.extra_tests for name in test.where]
    named = [*_kept(spec), *filters]
    absent = [(key, name) for key, name in named if name not in table.columns]
    problems = [
        f"{key} names “{name}”, which is not a column of the table.{_suggestion(name, table)}"
        for key, name in absent[:20]
    ]
    problems += [
        f"Rename the column “{name}”: names that start with “{PREFIX}” are reserved."
        for _, name in named
        if name.startswith(PREFIX)
    ]
    if problems:
        raise BadInput(*problems)
    labels_only = ("data.id", "data.files", "data.outcome", "unit.column")
    dated = [name for key, name in named if key not in labels_only]
    read = dict.fromkeys(name for name in dated if spec.reading.types.get(name) != "text")
    if spec.data.date_order is None and (unsettled := ambiguous_dates(table[list(read)])):
        raise BadInput(
            *(
                f"The dates in “{name}” could have the day or the month first. "
                'Set data.date_order to "day_first" or "month_first".'
                for name in unsettled
            )
        )


def _suggestion(name: str, table: pd.DataFrame) -> str:
    columns = {str(column).lower(): column for column in table.columns}
    near = get_close_matches(name.lower(), columns, n=1)
    return f" Did you mean “{columns[near[0]]}”?" if near else ""


def rows_where(table: pd.DataFrame, where: Where, key: str) -> Bools:
    """Mark the rows that match a `where` filter. Raises BadInput, naming `key`, if none does."""
    chosen = np.ones(len(table), bool)
    for name, wanted in where.items():
        cells = wanted if isinstance(wanted, list) else [wanted]
        try:
            chosen &= _matches(table[name], cells)
        except (ValueError, TypeError, OverflowError):
            raise BadInput(f"{key} gives “{name}” a value of another type than it holds.") from None
    if not chosen.any():
        asked = ", ".join(f"{name} = {wanted}" for name, wanted in where.items())
        raise BadInput(
            f"No row matches {key} ({asked[:200]})." if where else "The table has no rows."
        )
    for name, wanted in where.items():
        if isinstance(wanted, list):
            _require_every_text(table[name], wanted, key)
    return chosen


def _require_every_text(column: pd.Series, cells: list[Cell], key: str) -> None:
    """A misspelt text would drop its rows unseen. A run of numbers or dates may well have gaps."""
    if is_datetime64_any_dtype(column) or is_numeric_dtype(column):
        return
    held = set(as_labels(column).dropna().unique())
    for cell in cells:
        if held.isdisjoint(_spellings(cell)):
            raise BadInput(f"{key} lists “{str(cell)[:60]}”, which no row has in “{column.name}”.")


def _spellings(cell: Cell) -> list[str]:
    # R, Python and TOML each write true in their own letter case.
    word = str(cell)
    is_truth = word.lower() in ("true", "false")
    return [word, word.lower(), word.upper(), word.title()] if is_truth else [word]


def _matches(column: pd.Series, cells: list[Cell]) -> Bools:
    if is_datetime64_any_dtype(column):
        return _matches_times(column, [str(cell) for cell in cells])
    if is_numeric_dtype(column):
        numbers = [pd.to_numeric(cell if isinstance(cell, int) else str(cell)) for cell in cells]
        return column.isin(numbers).to_numpy(bool)
    words = [word for cell in cells for word in _spellings(cell)]
    return as_labels(column).isin(words).to_numpy(bool)


def _matches_times(column: pd.Series, texts: list[str]) -> Bools:
    """A date stands for its whole day, and a month for its first."""
    times = column.dt.tz_localize(None)
    moments = {text: pd.to_datetime(text, format="ISO8601").tz_localize(None) for text in texts}
    days = [moment for text, moment in moments.items() if ":" not in text]
    return np.asarray(times.isin(list(moments.values())) | times.dt.normalize().isin(days))
