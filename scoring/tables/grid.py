"""What every kind of file comes down to, and where in it the table starts."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest
from statistics import mode

import numpy as np
import pyarrow as pa

from scoring.errors import BadInput, empty_file, unreadable
from scoring.files.limits import Limits
from scoring.spec import Reading
from scoring.tables.cells import GLANCE, MISSING, Cells, cells_of, is_empty, trimmed
from scoring.wording import count_of, quoted

Row = Sequence[str]
TOP_ROWS = 100  # the header is among these, unless the organizer says where it is
SAMPLE = 60  # of those, the rows that guesses go by: further down may be notes under the table
GAP = re.compile(MISSING)
_VALUE = re.compile(r"[\s\[$€£]*[-+−]?[.,]?\d[\d.,:/eE+\- ]*[\s\]%]*|\s*(NA|NaN|nan)\s*")
PERIOD = re.compile(r"(19|20)\d\d([-/]\d\d?){0,2}( 00:00:00)?|\d\d?/\d\d?/\d\d(\d\d)?")


@dataclass(frozen=True)
class Options:
    """What the caller knows before the file is read."""

    limits: Limits
    reading: Reading = field(default_factory=Reading)
    names: Collection[str] = ()  # keys of column names, by which the header is known
    bare_row_names: bool = True  # whether a header that is one name short may mean row names

    @property
    def top_rows(self) -> int:
        return TOP_ROWS + (self.reading.header if isinstance(self.reading.header, int) else 0)


@dataclass
class Grid:
    header: list[str]  # the first row under any title: data, if the file has no header
    columns: list[Cells]  # the rows under it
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

    def __init__(self, problem: str, sheets: Iterable[str]) -> None:
        super().__init__(problem, causes=("several sheets",))
        self.sheets = list(sheets)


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
    if values and all(map(PERIOD.fullmatch, values)):
        return 2 * sum(bool(PERIOD.fullmatch(cell)) for cell in under) < len(under)
    if len(values) < 2 or not all(value.isdecimal() for value in values):
        return False
    steps = {int(second) - int(first) for first, second in pairwise(values)}
    fewest = 4 if steps != {1} else 2 if values[0] == "0" else 3
    return len(steps) == 1 and min(steps) > 0 and len(values) >= fewest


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
    used = [number for number in used if number < used[0] + SAMPLE]
    filled = {number: sum(bool(cell.strip()) for cell in rows[number]) for number in used}
    ends = {number: extent(rows[number]) for number in used}
    is_plain = len({len(rows[n]) for n in used}) == 1 and filled[used[0]] == max(ends.values()) > 2
    if max(filled.values()) == 1 or (is_plain and not rows[used[0]][0].startswith("#")):
        return used[0]
    # One cell alone is a title, unless it is the name beside an unnamed index.
    narrow = mode(reversed(filled.values())) <= 2
    used = [n for n in used if filled[n] > 1 or (narrow and ends[n] > 1)] or used
    # Titles of several cells are told by their shape, and by a row of names under them.
    for place, at in enumerate(used[1:-1][:9], 1):
        titles, row, below = used[:place], rows[at], [rows[n] for n in used[place + 1 :]]
        has_gaps = any(GAP.match(cell.strip()) for cell in row if cell)
        numbered = (row[0], below[0][0]) == ("1", "2")  # R's row names, under a shorter header
        if has_gaps or numbered or (any(map(is_value, row)) and not values_are_names(row, below)):
            continue
        narrower, apart = all(ends[n] < ends[at] for n in titles), at - titles[-1] > 1
        odd = all(len(rows[n]) != len(row) or rows[n][0].startswith("#") for n in titles)
        if all(2 * filled[n] <= filled[at] for n in titles) or (narrower and apart):
            return at
        is_full = all(filled[n] <= filled[at] + 1 for n in used[place:])
        under = ([*filter(str.strip, cells)] for cells in zip_longest(*below, fillvalue=""))
        heads = any(n and c and all(map(is_value, c)) for n, c in zip(row, under, strict=False))
        if (narrower or odd or apart) and is_full and heads:
            return at
    return used[0]


def lacks_header(grid: Grid) -> bool:
    """Whether the first row is more like the rows under it than like names for them."""
    first = [cell.strip() for cell in grid.header]
    rows = zip(*(trimmed(cells[:GLANCE]).to_pylist() for cells in grid.columns), strict=True)
    below = [row for row in rows if list(row) != first]
    if values_are_names(first, below):
        return False
    votes = 0
    for place, name in enumerate(first):
        under = [row[place] for row in below if not GAP.match(row[place])]
        if is_value(name) and name.lower() not in ("na", "nan"):
            votes += 1 if all(map(is_value, under)) or name in under else -1
        elif GAP.match(name):
            votes -= not name and not place and len(under) == len(below) > 0  # over an index
        elif under and all(map(is_value, under)):
            return False
        elif name in under:
            votes += 1
        elif 2 * len(set(under)) <= len(under):
            votes -= 1 if name not in grid.columns[place].unique()[:1000].to_pylist() else -1
    return votes > 0


def gather(header: Row, batches: Iterable[list[Cells]], options: Options) -> Grid:
    """The grid of batches of columns, within the limits and without its empty rows."""
    options.limits.check_shape(0, len(header))
    pieces, kept, seen = [[cells_of([])] * len(header)], 0, 0
    for columns in batches:
        blank = np.full(len(columns[0]), not options.reading.keep_all_rows)
        for cells in columns:
            if blank.any():
                blank &= is_empty(trimmed(cells))
        pieces.append([cells.filter(~blank) for cells in columns] if blank.any() else columns)
        kept, seen = kept + len(pieces[-1][0]), seen + len(blank)
        options.limits.check_shape(kept, len(header))
    notes = [f"Left out {count_of(seen - kept, 'row')} with no cell filled."] if seen > kept else []
    return Grid(list(header), [pa.concat_arrays(p) for p in zip(*pieces, strict=True)], notes=notes)
