"""A gradebook's cells: read from a system's export, and written for its importer."""

import csv
import io
import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from dataclasses import dataclass, field

from competition.core.errors import Refusal
from competition.core.web import inert
from competition.courses.rosters import FIRST_NAMES, IDS, LAST_NAMES, plain
from scoring.files.limits import Limits
from scoring.tables.grid import Options
from scoring.tables.opening import read_grid

LIMITS = Limits(upload_bytes=10**7, unpacked_bytes=10**7, rows=20_000, columns=1_000)
_ADDRESS = re.compile(r"[^\s@]+@[^\s@]+")
# A number, a dash for "no grade", or feedback whose only signs are the dashes of a list.
_HARMLESS = re.compile(r"\s*+[-+]?[\d.,]*+%?\s*+|(?:[^-+=@(|]++|\b-|- (?=[^\W\d]))*+")
MAX_HEADER = 1_000


@dataclass
class GradeTable:
    header: list[str]
    rows: list[list[str]]
    separator: str = ","
    encoding: str = "utf-8"
    line_end: str = "\r\n"
    notes: list[str] = field(default_factory=list)  # what reading left out or decided

    def places(self, *headers: str) -> list[int]:
        """Of those of `headers` that it has, in their order. They are given as `plain` ones."""
        own = [plain(header) for header in self.header]
        return [own.index(header) for header in headers if header in own]

    def cells(self, place: int) -> list[str]:
        return [row[place].strip() for row in self.rows]

    def address_places(self) -> list[int]:
        """The columns of e-mail addresses, whatever the header's language."""
        found = (filter(None, self.cells(place)) for place in range(len(self.header)))
        return [
            place
            for place, cells in enumerate(found)
            if _ADDRESS.fullmatch(next(cells, "")) and all(map(_ADDRESS.fullmatch, cells))
        ]

    def insert(self, place: int, header: str, blank: str = "") -> None:
        self.header.insert(place, header)
        for row in self.rows:
            row.insert(place, blank)

    def disarm_formulas(self) -> int:
        """Puts an apostrophe before each formula, and counts them."""
        count = 0
        for row in (self.header, *self.rows):
            for place, cell in enumerate(row):
                if cell and not _HARMLESS.fullmatch(cell):
                    # A spreadsheet may split on commas a file that has another separator.
                    pieces = [cell] if self.separator == "," else cell.split(",")
                    row[place] = ",".join(map(inert, pieces))
                    count += row[place] != cell
        return count

    def to_bytes(self, *, quote_all: bool = False) -> bytes:
        text = io.StringIO()
        csv.writer(
            text,
            delimiter=self.separator,
            lineterminator=self.line_end,
            quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL,
        ).writerows([self.header, *self.rows])
        return text.getvalue().encode(self.encoding)


def read_export(data: bytes) -> GradeTable:
    """Every cell as it was written. A workbook becomes comma-separated."""
    grid = read_grid(data, Options(LIMITS, names={*IDS, *FIRST_NAMES, *LAST_NAMES}))
    if not grid.rows:
        raise Refusal("The file has a header but no students.")
    if max(map(len, grid.header)) > MAX_HEADER:
        raise Refusal(f"A column's name is longer than the limit of {MAX_HEADER:,} characters.")
    columns = [
        [name, *cells.to_pylist()] for name, cells in zip(grid.header, grid.columns, strict=True)
    ]
    header, *rows = map(list, zip(*filter(any, columns), strict=True))
    table = GradeTable(header, rows)
    table.notes = [note for note in grid.notes if not note.startswith("Columns are separated")]
    if grid.separator in (",", ";", "\t"):
        table.separator = grid.separator
        table.line_end = "\r\n" if b"\r" in data else "\n"
        if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            table.encoding = "utf-16"
        elif data.startswith(BOM_UTF8):
            table.encoding = "utf-8-sig"
    return table
