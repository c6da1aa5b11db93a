"""Organizers' tables and rosters, as data frames."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from scoring.errors import BadInput
from scoring.tables.cells import is_empty
from scoring.tables.dates import DateOrder
from scoring.tables.files import read_grid
from scoring.tables.grid import is_value
from scoring.tables.limits import TABLE_LIMITS, Limits
from scoring.tables.trimming import data_rows, named
from scoring.tables.typist import Typist, as_text
from scoring.tables.wording import quoted


def read_table(
    data: bytes,
    *,
    text_columns: Collection[str] = (),
    date_order: DateOrder | None = None,
    limits: Limits = TABLE_LIMITS,
) -> pd.DataFrame:
    """A table of numbers, dates and text. `text_columns` stay as they are written."""
    grid = read_grid(data, limits)
    if all(map(is_value, grid.header)) and not _counts_up(grid.header):
        raise BadInput(
            f"The table starts with values such as {quoted(grid.header[0])}. "
            "Add a first row that names the columns.",
            causes=("no header",),
        )
    grid.header[0] = re.sub(r"^# (?!of )", "", grid.header[0])  # as numpy writes a header
    grid = data_rows(named(grid))
    if not grid.columns or not grid.rows:
        raise BadInput("The table has a header but no rows.", causes=("empty file",))
    typist = Typist(grid, date_order)
    columns = {}
    for name, cells in zip(grid.header, grid.columns, strict=True):
        try:
            is_text = name in text_columns
            columns[name] = as_text(cells, is_empty(cells)) if is_text else typist.typed(cells)
        except BadInput as error:
            raise BadInput(f"In {quoted(name)}, {error}", causes=tuple(error.causes)) from error
    return pd.DataFrame(columns, copy=False)


def read_cells(data: bytes, limits: Limits = TABLE_LIMITS) -> pd.DataFrame:
    """A table in which every cell is text, and "" where it is empty."""
    grid = named(read_grid(data, limits))
    columns = zip(grid.header, grid.columns, strict=True)
    return pd.DataFrame({name: pd.array(cells, dtype="str") for name, cells in columns})


def _counts_up(names: list[str]) -> bool:
    """Names such as pandas' 0, 1, 2, or years."""
    digits = all(name.isascii() and name.isdigit() for name in names)
    return digits and len(names) > 1 and bool((np.diff([float(n) for n in names]) == 1).all())
