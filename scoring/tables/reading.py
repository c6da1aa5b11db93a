"""Organizers' tables and rosters, as data frames."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scoring.errors import BadInput, empty_file
from scoring.files.limits import TABLE_LIMITS, Limits
from scoring.spec import Reading
from scoring.tables.cells import (
    GLANCE,
    MISSING,
    Cells,
    cells_of,
    composed,
    is_empty,
    matches,
    trimmed,
)
from scoring.tables.dates import DateOrder
from scoring.tables.grid import GAP, Grid, Options, is_value, lacks_header
from scoring.tables.numbers import DecimalMark, decimal_mark, looks_numeric, read_numbers
from scoring.tables.opening import read_grid
from scoring.tables.type_inference import ColumnReader, are_choices
from scoring.wording import count_of, listed, quoted

MAX_NOTES, MAX_FOOTERS = 40, 20
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|average|mean):?")
_PROSE = re.compile(r"^[#*]|: |(\S+ ){5}")


@dataclass(frozen=True)
class ReadTable:
    """A table, and the record of how its file was read."""

    frame: pd.DataFrame
    notes: list[str]  # what was left out or decided; they quote cells, so they are for organizers
    undecided: dict[str, str]  # by column: why it can't be used until the organizer decides
    header_row: int | None  # 0 if there is none; None in a format that stores names apart
    separator: str
    sheets: list[str]
    as_written: list[str] = field(default_factory=list)  # columns whose cells can be had back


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
    return table_of(read_grid(data, Options(limits, reading)), reading, text_columns, date_order)


def table_of(
    grid: Grid,
    reading: Reading,
    text_columns: Collection[str] = (),
    date_order: DateOrder | None = None,
) -> ReadTable:
    """The second half of `read_and_record`: from a grid of text to typed columns."""
    types = reading.types | dict.fromkeys(text_columns, "text")
    header_row = grid.header_row
    if header_row and (reading.header == "none" or (not reading.header and lacks_header(grid))):
        grid.notes.append("The file has no header: its first row is data.")
        grid.use_header_as_data()
        header_row = 0
    if not any(name.startswith("#") for name in grid.header[1:]):
        grid.header[0] = re.sub(r"^# (?!of )", "", grid.header[0])  # as numpy writes a header
    _name_columns(grid, reading)
    if not grid.columns or not grid.rows:
        raise empty_file("The table has a header but no rows.")
    if not reading.keep_all_rows and header_row is not None and len(grid.columns) > 1:
        _trim_rows(grid)
    typed, file_mark = reading.model_copy(update={"types": types}), cache(partial(_file_mark, grid))
    columns, undecided, decisions, as_written = {}, {}, defaultdict(list), []
    for name, cells in zip(grid.header, grid.columns, strict=True):
        reader = ColumnReader(name, grid, typed, date_order, file_mark)
        columns[name] = reader.read(cells)
        if reader.is_as_written(cells, columns[name]):
            as_written.append(name)
        for what in reader.notes:
            decisions[what].append(quoted(name))
        if reader.undecided:
            undecided[name] = f"In {quoted(name)}, {reader.undecided}"
    frame = pd.DataFrame(columns, copy=False)
    notes = grid.notes + [f"In {listed(names)}, {what}." for what, names in decisions.items()]
    by_column = [*reading.types, *(reading.missing if isinstance(reading.missing, dict) else ())]
    if absent := [quoted(name) for name in by_column if name not in frame.columns]:
        notes.insert(0, f"The corrections for {listed(absent)} match no column, and do nothing.")
    if len(notes) > MAX_NOTES:
        notes[MAX_NOTES:] = [f"And {count_of(len(notes) - MAX_NOTES, 'more note')} of this kind."]
    return ReadTable(frame, notes, undecided, header_row, grid.separator, grid.sheets, as_written)


def read_table(data: bytes, reading: Reading | None = None, **options: Any) -> pd.DataFrame:
    """The frame of `read_and_record` alone. Raises BadInput if a column is undecided."""
    table = read_and_record(data, reading, **options)
    if table.undecided:
        raise BadInput(*list(table.undecided.values())[:20], causes=("ambiguous numbers",))
    return table.frame


def read_cells(data: bytes, limits: Limits = TABLE_LIMITS) -> pd.DataFrame:
    """A table in which every cell is text, and "" where it is empty."""
    _name_columns(grid := read_grid(data, Options(limits, bare_row_names=False)), Reading())
    columns = zip(grid.header, grid.columns, strict=True)
    return pd.DataFrame({name: pd.array(cells, dtype="str") for name, cells in columns})


def _name_columns(grid: Grid, reading: Reading) -> None:
    """Trims the cells, makes the names distinct, and drops empty margins and repeated headers."""
    header, cells = [n.strip() for n in grid.header], [composed(trimmed(c)) for c in grid.columns]
    kept = [place for place, name in enumerate(header) if name or not is_empty(cells[place]).all()]
    if margins := len(header) - len(kept):
        grid.notes.append(
            f"Left out {count_of(margins, 'column')} with no name and no cell filled."
        )
    may_repeat = grid.header_row is not None and len(kept) > 1 and not reading.keep_all_rows
    is_header = np.full(grid.rows, may_repeat)
    for place in kept:
        if is_header.any():
            is_header &= np.asarray(pc.equal(cells[place], header[place]))
    if repeats := int(is_header.sum()):
        grid.notes.append(f"Left out {count_of(repeats, 'repeat')} of the header.")
    names = [*reading.names, *(header[place] for place in kept[len(reading.names) :])]
    columns, written, copies = dict[str, Cells](), set(names), Counter[str]()
    for name, place in zip(names, kept, strict=False):
        unique = stem = name or f"column_{place + 1}"
        while unique in columns or (unique != name and unique in written):
            copies[stem] += 1
            unique = f"{stem}_{copies[stem] + 1}"
        columns[unique] = cells[place].filter(~is_header) if repeats else cells[place]
    if renamed := [quoted(name) for name in columns if name not in written]:
        grid.notes.append(f"In place of absent or repeated names: {listed(renamed)}.")
    grid.header, grid.columns = list(columns), list(columns.values())


def _trim_rows(grid: Grid) -> None:
    """Drops a row of units under the header, and totals and notes under the table."""
    columns, end, keep = grid.columns, grid.rows, np.ones(grid.rows, np.bool_)
    while end > max(2, grid.rows - MAX_FOOTERS) and _is_footer(columns, end - 1):
        end -= 1
    tops = [cells[: min(end, GLANCE)] for cells in columns if not GAP.match(cells[0].as_py())]
    if start := int(grid.rows > 2 and bool(tops) and all(map(_starts_with_unit, tops))):
        keep[0], units = False, quoted(", ".join(top[0].as_py() for top in tops))
        grid.notes.append(f"Left out the row under the header as units: {units}.")
    for row in range(end, grid.rows):
        label, *totals = (cells[row].as_py() for cells in columns)
        agree = [_adds_up(c[start:end], t) for c, t in zip(columns[1:], totals, strict=True) if t]
        # In a row of totals, a few ratios may stand too.
        keep[row] = not (all(agree) or (label[0] not in "aAmM" and 2 * sum(agree) > len(agree)))
        if keep[row]:
            grid.notes.append(f"Kept the row {quoted(label)}: it doesn't sum up those above it.")
        elif agree:
            grid.notes.append(f"Left out the row {quoted(label)}, which sums up those above it.")
        else:
            grid.notes.append(f"Left out a note under the table: {quoted(label)}.")
    if not keep.all():
        grid.columns = [cells.filter(keep) for cells in columns]


def _is_footer(columns: list[Cells], row: int) -> bool:
    first, *others = (cells[row].as_py() for cells in columns)
    if any(others):
        only_sums = _TOTAL.fullmatch(first) and all(map(is_value, filter(None, others)))
        return bool(only_sums) and pc.index(columns[0], first).as_py() == row
    # Among names, one with no values is a row; prose is longer, or has a colon.
    above = columns[0][:2].to_pylist()
    is_prose = bool(_PROSE.search(first)) and not any(map(_PROSE.search, above))
    return not (is_value(first) or GAP.match(first)) and (is_prose or all(map(is_value, above)))


def _adds_up(cells: Cells, total: str) -> bool:
    """Whether `total` is the cells' sum or mean, to its own rounding."""
    numbers = read_numbers(pa.concat_arrays([cells, cells_of([total])]), percents=True, mark=".")
    stated, above = numbers[-1], numbers[:-1][np.isfinite(numbers[:-1])]
    places = len(re.sub(r"^[^.,]*[.,]?|\D", "", total)) + 2 * total.endswith("%")
    near = np.minimum(np.array([len(above), 1]) * 0.5 / 10**places, 0.01 * abs(stated))
    found = above.sum() / np.array([1, len(above) or 1])
    return bool((abs(found - stated) <= near + 1e-9 * abs(stated)).any())


def _starts_with_unit(cells: Cells) -> bool:
    first, under = cells[0].as_py(), cells[1:].filter(~matches(cells[1:], MISSING))
    is_word = not (is_value(first) or looks_numeric(cells[:1])[0])
    return is_word and len(under) > 0 and bool(looks_numeric(under).all())


def _file_mark(grid: Grid) -> DecimalMark | None:
    """The decimal mark that the file's columns show, for one that doesn't show its own."""
    tops = [cells[:GLANCE] for cells in grid.columns if not are_choices(cells[:GLANCE])]
    marks = (decimal_mark(top, grid.separator) for top in tops)
    return decimal_mark(pa.concat_arrays([cells_of([]), *tops])) or next(filter(None, marks), None)
