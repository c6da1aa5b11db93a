"""Organizers' tables and rosters, as data frames."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scoring.arrays import Bools, Values
from scoring.errors import BadInput
from scoring.tables.cells import MISSING, Cells, distinct, is_empty, matches, pick, trimmed
from scoring.tables.dates import DateOrder, whole_readings
from scoring.tables.files import read_grid
from scoring.tables.grid import Grid, is_value
from scoring.tables.limits import TABLE_LIMITS, Limits
from scoring.tables.numbers import (
    GLANCE,
    Mark,
    looks_numeric,
    plain_numbers,
    read_numbers,
    shown_mark,
)
from scoring.tables.wording import quoted


def read_table(
    data: bytes,
    *,
    text_columns: Collection[str] = (),
    date_order: DateOrder | None = None,
    limits: Limits = TABLE_LIMITS,
) -> pd.DataFrame:
    """A table of numbers, dates and text. `text_columns` stay as they are written."""
    grid = _without_notes(_named(read_grid(data, limits)))
    if not grid.rows:
        raise BadInput("The table has a header but no rows.", causes=("empty file",))
    if all(is_value(name) for name in grid.header) and not _counts_up(grid.header):
        raise BadInput(
            f"The table starts with values such as {quoted(grid.header[0])}. "
            "Add a first row that names the columns.",
            causes=("no header",),
        )
    typist = _Typist(grid, date_order)
    columns = {}
    for name, cells in zip(grid.header, grid.columns, strict=True):
        try:
            columns[name] = _text(cells, is_empty(cells)) if name in text_columns else typist(cells)
        except BadInput as error:
            raise BadInput(f"In {quoted(name)}, {error}", causes=tuple(error.causes)) from error
    return pd.DataFrame(columns, copy=False)


def read_cells(data: bytes, limits: Limits = TABLE_LIMITS) -> pd.DataFrame:
    """A table in which every cell is text, and "" where it is empty."""
    grid = _named(read_grid(data, limits))
    columns = zip(grid.header, grid.columns, strict=True)
    return pd.DataFrame({name: pd.array(cells, dtype="str") for name, cells in columns})


def _named(grid: Grid) -> Grid:
    """Trimmed cells under distinct names, without empty margins or the header's repeats."""
    kept = [
        (name.strip(), place, cells)
        for place, (name, cells) in enumerate(
            zip(grid.header, map(trimmed, grid.columns), strict=True), 1
        )
        if name.strip() or not is_empty(cells).all()
    ] or [("", 1, grid.columns[0])]
    is_header = np.full(grid.rows, len(kept) > 1)
    for name, _, cells in kept:
        if is_header.any():
            is_header &= np.asarray(pc.equal(pc.utf8_ltrim(cells, "\ufeff"), name))
    written = {name for name, _, _ in kept}
    columns: dict[str, Cells] = {}
    for name, place, cells in kept:
        stem, copy = name or f"column_{place}", 1
        unique = stem
        while unique in columns or (unique != name and unique in written):
            copy += 1
            unique = f"{stem}_{copy}"
        columns[unique] = pick(cells, ~is_header) if is_header.any() else cells
    return replace(grid, header=list(columns), columns=list(columns.values()))


def _without_notes(grid: Grid) -> Grid:
    """Without the lines of prose under a table, such as its source."""
    if len(grid.columns) < 2:
        return grid
    end = grid.rows
    while end > max(1, grid.rows - 20):
        first, *others = (cells[end - 1].as_py() for cells in grid.columns)
        if any(others) or is_value(first) or not (" " in first or first.startswith("#")):
            break
        end -= 1
    return replace(grid, columns=[cells[:end] for cells in grid.columns])


def _counts_up(names: list[str]) -> bool:
    """Names such as pandas' 0, 1, 2, or years."""
    digits = all(name.isascii() and name.isdigit() for name in names)
    return digits and len(names) > 2 and bool((np.diff([float(n) for n in names]) == 1).all())


def _text(cells: Cells, missing: Bools) -> pd.api.extensions.ExtensionArray:
    return pd.array(pc.if_else(missing, None, cells) if missing.any() else cells, dtype="str")


class _Typist:
    """Gives each column of one file its type."""

    def __init__(self, grid: Grid, date_order: DateOrder | None) -> None:
        self.grid, self.date_order = grid, date_order

    def __call__(self, cells: Cells) -> Values | pd.api.extensions.ExtensionArray:
        plain = plain_numbers(cells) is not None
        missing = np.zeros(len(cells), np.bool_) if plain else matches(cells, MISSING)
        if missing.all() and not matches(cells, "(?i)^(none|missing)$").any():
            return np.full(len(cells), np.nan)
        present = pick(cells, ~missing) if missing.any() else cells
        values = self._numbers(present, missing.any()) if len(present) else None
        if values is None:
            readings = whole_readings(present)
            if len(readings) == 2 and self.date_order is None:
                return _text(cells, missing)
            if not readings:
                return _text(cells, self._missing_labels(cells, present))
            values = readings.get(self.date_order or "day_first", next(iter(readings.values())))
        if not missing.any():
            return values.copy()
        is_date = values.dtype.kind == "M"
        column = np.full(len(cells), np.datetime64("NaT", "us") if is_date else np.nan)
        column[~missing] = values
        return column

    @cached_property
    def _usual_mark(self) -> Mark | None:
        return shown_mark(pa.concat_arrays([cells[:GLANCE] for cells in self.grid.columns]))

    def _numbers(self, cells: Cells, has_gaps: bool) -> Values | None:
        if not looks_numeric(cells[:GLANCE]).all() or matches(cells, r"^0(\d+$|[xX])").any():
            return None  # words, or codes with leading zeros
        whole = plain_numbers(cells, pa.int64())
        if whole is not None and not has_gaps:
            return whole
        percents = bool(matches(cells[:GLANCE], "%$").all())
        values = read_numbers(
            cells, self.grid.separator, percents=percents, usual_mark=self._usual_mark
        )
        if np.isnan(values).any() and not matches(pick(cells, np.isnan(values)), MISSING).all():
            return None
        if (np.abs(values) >= 2**53).any() and matches(cells, r"^\d+$").all():
            return None  # long codes, whose last digits a float would lose
        return np.where(np.isfinite(values), values, np.nan)

    def _missing_labels(self, cells: Cells, others: Cells) -> Bools:
        """NA is missing, except among codes like EU and AS, or where gaps are left empty."""
        empty = is_empty(cells)
        if len(others) == len(cells) or self.grid.na_means == "label":
            return empty
        missing = empty | matches(cells, "^(#N/A|<NA>|NaN|nan|NULL)$")
        if self.grid.na_means is None:
            labels = distinct(others)[0]
            codes = matches(labels, "^[A-Z]{2,5}$") & ~matches(labels, "^(YES|TRUE|FALSE|MALE)$")
            if empty.any() or codes.all():
                return missing
        return missing | matches(cells, "^(NA|N/A|n/a)$")
