"""What every kind of file comes down to, and where in it the table starts."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise, zip_longest

import numpy as np
import pyarrow as pa

from scoring.errors import BadInput
from scoring.spec import Reading
from scoring.tables.cells import MISSING, Cells, cells_of, is_empty, trimmed
from scoring.tables.limits import Limits
from scoring.tables.wording import empty_file, quoted, unreadable
from scoring.wording import count_of

Row = Sequence[str]
TOP_ROWS = 60  # the header is among these, unless the organizer says where it is
GAP = re.compile(MISSING)
_VALUE = re.compile(r"[\s\[$€£]*[-+−]?[.,]?\d[\d.,:/eE+\- ]*[\s\]%]*|\s*(NA|NaN|nan)\s*")
_PERIOD = re.compile(r"(19|20)\d\d([-/]\d\d?){0,2}( 00:00:00)?|\d\d?/\d\d?/\d\d(\d\d)?")


@dataclass(frozen=True)
class Options:
    """What the caller knows before the file is read."""

    limits: Limits
    reading: Reading = field(default_factory=Reading)
    names: Collection[str] = ()  # keys of column names, by which the header is known

    @property
    def top_rows(self) -> int:
        return TOP_ROWS + (self.reading.header if isinstance(self.reading.header, int) else 0)


@dataclass
class Grid:
    header: list[str]  # the first row under any title: data, if the file has no header
    columns: list[Cells]  # the rows under it that aren't empty
    header_row: int | None = None  # from 1; none in a format that stores names apart from rows
    separator: str = ""  # none outside delimited text
    quotes_text: bool = False  # as R does, whose bare NA is therefore no label
    sheets: list[str] = field(default_factory=list)  # of the file, this one first
    notes: list[str] = field(default_factory=list)  # what was left out or decided

    @property
    def rows(self) -> int:
        return len(self.columns[0])

    def use_header_as_data(self) -> None:
        """Make the header the first row, and leave the columns unnamed."""
        pairs = zip(self.header, self.columns, strict=True)
        self.columns = [pa.concat_arrays([cells_of([first]), cells]) for first, cells in pairs]
        self.header = [""] * len(self.header)


class WhichSheet(BadInput):
    """A file with several tables, of which the organizer has to choose one."""

    def __init__(self, problem: str, sheets: list[str]) -> None:
        super().__init__(problem, causes=("several sheets",))
        self.sheets = sheets


def name_key(name: str) -> str:
    """A column's name without its letter case, or the punctuation that R and numpy change."""
    return re.sub(r"[\W_]+", "", name.casefold())


def is_value(cell: str) -> bool:
    """Whether a cell looks like a number or a date, and so not like a name."""
    return len(cell) < 50 and _VALUE.fullmatch(cell) is not None


def extent(row: Row) -> int:
    """The row's length without the empty cells at its end."""
    return next((place for place in range(len(row), 0, -1) if row[place - 1].strip()), 0)


def values_are_names(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row's values head columns: years over other numbers, or 0, 1, 2."""
    places = [place for place, cell in enumerate(row) if is_value(cell)]
    values = [row[place].strip() for place in places]
    under = [other[place] for other in below[:10] for place in places if place < len(other)]
    if values and all(map(_PERIOD.fullmatch, values)):
        return 2 * sum(bool(_PERIOD.fullmatch(cell)) for cell in under) < len(under)
    if len(values) < 2 or not all(value.isdecimal() for value in values):
        return False
    steps = {int(second) - int(first) for first, second in pairwise(values)}
    if steps == {1} and (values[0] == "0" or len(values) > 2):
        return True
    return len(values) > 3 and len(steps) == 1 and min(steps) > 0


def find_header(rows: Sequence[Row], options: Options, above: int = 0) -> tuple[int, list[str]]:
    """Which of the top rows starts the table, and a note. `above` empty rows came before them."""
    used = [number for number, row in enumerate(rows) if "".join(row).strip()]
    if not used:
        raise empty_file()
    if isinstance(stated := options.reading.header, int):
        if (at := stated - 1 - above) not in used:
            raise unreadable(f"reading.header names row {stated:,}, which is empty.")
    else:
        at = used[0] if options.reading.keep_all_rows else _under_titles(rows, used, options.names)
    if at == used[0]:
        return at, []
    first = quoted(next(cell for cell in rows[used[0]] if cell.strip()))
    left_out = f"Left out {count_of(used.index(at), 'row')} above it, starting with {first}."
    return at, [f"The table starts in row {above + at + 1:,}. {left_out}"]


def _under_titles(rows: Sequence[Row], used: list[int], names: Collection[str]) -> int:
    for number in used if names else ():
        if extent(rows[number]) > 1 and any(name_key(cell) in names for cell in rows[number]):
            return number
    widths = Counter(_filled(rows[number]) for number in reversed(used))
    first, widest = rows[used[0]], max(extent(rows[number]) for number in used)
    is_plain = len({len(rows[number]) for number in used}) == 1 and _filled(first) == widest
    if max(widths) == 1 or (is_plain and widest > 2 and not first[0].startswith("#")):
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
    if not below or any(GAP.match(cell.strip()) for cell in header if cell):
        return False
    if any(map(is_value, header)) and not values_are_names(header, below):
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


def gather(
    batches: Iterable[list[Cells]], width: int, limits: Limits
) -> tuple[list[Cells], list[str]]:
    """Join batches into columns, leaving out the empty rows, with a note that counts those."""
    pieces, kept, seen = [[cells_of([])] * width], 0, 0
    for columns in batches:
        blank = np.ones(len(columns[0]), np.bool_)
        for cells in columns:
            if blank.any():
                blank &= is_empty(trimmed(cells))
        pieces.append([cells.filter(~blank) for cells in columns] if blank.any() else columns)
        kept, seen = kept + len(pieces[-1][0]), seen + len(blank)
        limits.check_shape(kept, width)
    notes = [f"Left out {count_of(seen - kept, 'row')} with no cell filled."] * (seen > kept)
    return [pa.concat_arrays(piece) for piece in zip(*pieces, strict=True)], notes


def in_batches(rows: Iterable[Row], width: int, limits: Limits) -> Iterator[list[Cells]]:
    """Rows of any length as `width` columns: short rows are padded, and long ones refused."""
    numbered = enumerate(rows, 1)
    while batch := list(islice(numbered, 100 + 200_000 // width)):
        limits.check_shape((batch[-1][0] - 2**20) // 2, width)  # empty rows take time too
        for number, row in batch:
            if len(row) > width and extent(row) > width:
                raise _too_many_fields(number, row, width)
        columns = zip_longest([""] * width, *(row for _, row in batch if row), fillvalue="")
        yield [cells_of(texts[1:]) for texts in islice(columns, width)]


def _too_many_fields(number: int, row: Row, width: int) -> BadInput:
    return BadInput(
        f"Row {number:,} has {extent(row):,} fields, but the header has {width:,}: "
        f"{quoted(' | '.join(row[:30]))}. If your numbers have decimal commas, save them with "
        "decimal points, or with semicolons between the columns. Text that holds the separator "
        "needs quotes around it.",
        causes=("more fields than the header",),
    )
