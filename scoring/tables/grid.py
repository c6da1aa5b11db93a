"""What every kind of file comes down to, and where in it the table starts."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np
import pyarrow as pa

from scoring.errors import BadInput
from scoring.tables.cells import MISSING, Cells, cells_of, is_empty, pick, trimmed
from scoring.tables.limits import Limits
from scoring.tables.wording import quoted

Row = Sequence[str]
TOP_ROWS = 60  # the header is among these
_GAP = re.compile(MISSING)
_VALUE = re.compile(r"[\s\[$€£]*[-+−]?[.,]?\d[\d.,:/eE+\- ]*[\s\]%]*|\s*(NA|NaN|nan)\s*")


@dataclass(frozen=True)
class Grid:
    header: list[str]  # the first row under any title: data, if the file has no header
    columns: list[Cells]  # the rows under it that aren't empty
    separator: str = ""  # none in a workbook or Parquet
    na_means: Literal["missing", "label"] | None = None  # where the file's form tells

    @property
    def rows(self) -> int:
        return len(self.columns[0])


def name_key(name: str) -> str:
    """A column's name without its letter case, or the punctuation that R and numpy change."""
    return re.sub(r"[\W_]+", "", name.casefold())


def is_value(cell: str) -> bool:
    """Whether a cell looks like a number or a date, and so not like a name."""
    return len(cell) < 50 and _VALUE.fullmatch(cell) is not None


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def extent(row: Row) -> int:
    """The row's length without the empty cells at its end."""
    return next((place for place in range(len(row), 0, -1) if row[place - 1].strip()), 0)


def find_header(rows: Sequence[Row], names: Collection[str]) -> int:
    """Which of the top rows (not all blank) starts the table. `names` are keys it may hold."""
    used = [number for number, row in enumerate(rows) if not is_blank(row)]
    for number in used if names else ():
        if extent(rows[number]) > 1 and any(name_key(cell) in names for cell in rows[number]):
            return number
    widths = Counter(_filled(rows[number]) for number in reversed(used))
    if max(widths) == 1:
        return used[0]
    usual = widths.most_common(1)[0][0]
    used = [number for number in used if not _is_lone_title(rows[number], usual)] or used
    for place, number in enumerate(used[1:10], 1):
        titles, below = [rows[n] for n in used[:place]], [rows[n] for n in used[place + 1 :]]
        if _are_titles(titles, rows[number], below, set_apart=number - used[place - 1] > 1):
            return number
    return used[0]


def _are_titles(titles: list[Row], header: Row, below: list[Row], *, set_apart: bool) -> bool:
    """Titles of several cells are told by their shape, and by a row of names under them."""
    if not below or any(is_value(cell) or _GAP.match(cell.strip()) for cell in header if cell):
        return False
    narrower = all(extent(title) < extent(header) for title in titles)
    if all(2 * _filled(title) <= _filled(header) for title in titles) or (narrower and set_apart):
        return True
    odd = all(len(title) != len(header) or title[0].startswith("#") for title in titles)
    fills_width = _filled(header) >= max(map(_filled, below)) - 1
    return (narrower or odd or set_apart) and fills_width and _heads_values(header, below)


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def _is_lone_title(row: Row, usual_cells: int) -> bool:
    """One cell alone, unless it is the name beside an unnamed index."""
    return _filled(row) == 1 and (extent(row) == 1 or usual_cells > 2)


def _heads_values(row: Row, below: Sequence[Row]) -> bool:
    """Whether one of the row's names stands over nothing but values."""
    for place, name in enumerate(row):
        under = [other[place] for other in below if place < len(other) and other[place].strip()]
        if name.strip() and under and all(map(is_value, under)):
            return True
    return False


def without_blank_rows(columns: list[Cells]) -> list[Cells]:
    blank = np.ones(len(columns[0]), np.bool_)
    for cells in columns:
        blank &= is_empty(trimmed(cells))
        if not blank.any():
            return columns
    return [pick(cells, ~blank) for cells in columns]


def columns_of(rows: Iterable[Row], width: int, limits: Limits) -> list[Cells]:
    """Rows of any length as `width` columns: short rows are padded, and long ones refused."""
    pieces = [[cells_of([])] for _ in range(width)]
    kept = seen = 0
    rows = iter(rows)
    while batch := list(islice(rows, 1 + 200_000 // width)):
        seen += len(batch)
        batch = [row for row in batch if not is_blank(row)]
        for number, row in enumerate(batch):
            if len(row) > width and extent(row) > width:
                raise _too_many_fields(kept + number + 1, row, width)
            if len(row) != width:
                batch[number] = [*row, *[""] * width][:width]
        kept += len(batch)
        limits.check_shape(max(kept, (seen - 2**20) // 2), width)
        for piece, texts in zip(pieces, zip(*batch, strict=True), strict=False):
            piece.append(cells_of(texts))
    return [pa.concat_arrays(piece) for piece in pieces]


def _too_many_fields(number: int, row: Row, width: int) -> BadInput:
    return BadInput(
        f"Row {number:,} has {extent(row):,} fields, but the header has {width:,}: "
        f"{quoted(' | '.join(row[:30]))}. If your numbers have decimal commas, save them with "
        "decimal points, or with semicolons between the columns. Text that holds the separator "
        "needs quotes around it.",
        causes=("more fields than the header",),
    )
