"""Organizers' tables and rosters, as data frames."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import pandas as pd

from scoring.errors import BadInput
from scoring.spec import Reading
from scoring.tables.dates import DateOrder
from scoring.tables.files import read_grid
from scoring.tables.grid import Options
from scoring.tables.limits import TABLE_LIMITS, Limits
from scoring.tables.trimming import lacks_header, name_columns, trim_rows
from scoring.tables.type_inference import ColumnReader
from scoring.tables.wording import listed, quoted
from scoring.wording import count_of

MAX_NOTES = 40


@dataclass(frozen=True)
class ReadTable:
    """A table, and the record of how its file was read."""

    frame: pd.DataFrame
    notes: list[str]  # what was left out or decided; they quote cells, so they are for organizers
    undecided: dict[str, str]  # by column: why it can't be used until the organizer decides
    header_row: int | None  # 0 if there is none; None in a format that stores names apart
    separator: str
    sheets: list[str]


def read_and_record(
    data: bytes,
    reading: Reading | None = None,
    *,
    text_columns: Collection[str] = (),
    date_order: DateOrder | None = None,
    limits: Limits = TABLE_LIMITS,
) -> ReadTable:
    """A table of numbers, dates and text, under the organizer's corrections in `reading`.

    `text_columns` stay as they are written. Raises BadInput if the file holds no table.
    """
    reading = reading or Reading()
    types = reading.types | dict.fromkeys(text_columns, "text")
    grid = read_grid(data, Options(limits, reading))
    header_row = grid.header_row
    if header_row and (reading.header == "none" or (not reading.header and lacks_header(grid))):
        grid.notes.append("The file has no header: its first row is data.")
        grid.use_header_as_data()
        header_row = 0
    grid.header[0] = re.sub(r"^# (?!of )", "", grid.header[0])  # as numpy writes a header
    name_columns(grid, reading.names)
    if not grid.columns or not grid.rows:
        raise BadInput("The table has a header but no rows.", causes=("empty file",))
    if not reading.keep_all_rows:
        trim_rows(grid)
    reader = ColumnReader(grid, reading.model_copy(update={"types": types}), date_order)
    columns = zip(grid.header, grid.columns, strict=True)
    frame = pd.DataFrame({name: reader.read(name, cells) for name, cells in columns}, copy=False)
    notes = grid.notes + reader.notes
    by_column = [*reading.types, *(reading.missing if isinstance(reading.missing, dict) else ())]
    if absent := [quoted(name) for name in by_column if name not in frame.columns]:
        notes.insert(0, f"The corrections for {listed(absent)} match no column, and do nothing.")
    if len(notes) > MAX_NOTES:
        notes[MAX_NOTES:] = [f"And {count_of(len(notes) - MAX_NOTES, 'more note')} of this kind."]
    return ReadTable(frame, notes, reader.undecided, header_row, grid.separator, grid.sheets)


def read_table(data: bytes, reading: Reading | None = None, **options: Any) -> pd.DataFrame:
    """The frame of `read_and_record` alone. Raises BadInput if a column is undecided."""
    table = read_and_record(data, reading, **options)
    if table.undecided:
        raise BadInput(*list(table.undecided.values())[:20], causes=("ambiguous numbers",))
    return table.frame


def read_cells(data: bytes, limits: Limits = TABLE_LIMITS) -> pd.DataFrame:
    """A table in which every cell is text, and "" where it is empty."""
    name_columns(grid := read_grid(data, Options(limits)))
    columns = zip(grid.header, grid.columns, strict=True)
    return pd.DataFrame({name: pd.array(cells, dtype="str") for name, cells in columns})
