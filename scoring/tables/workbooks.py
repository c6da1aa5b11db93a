"""xlsx, xls and ods. calamine lays a sheet out in full, so its size is measured first."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from xml.parsers import expat

import xlrd
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from scoring.tables.grid import (
    TOP_ROWS,
    Grid,
    Options,
    Row,
    WhichSheet,
    find_header,
    gather,
    in_batches,
    name_key,
)
from scoring.tables.limits import Limits
from scoring.tables.wording import cell_text, empty_file, listed, quoted

MAX_SHEETS = 100
CELL_BYTES = 32  # what calamine takes for a cell, empty or not


def read_workbook(data: bytes, options: Options) -> Grid:
    """The grid of the sheet that holds the table, in an xlsx, xls or ods workbook."""
    limits, sheets = options.limits, {}
    measured = _measured_copy if data.startswith(b"PK") else _measured_xls
    book = CalamineWorkbook.from_filelike(measured(data, limits))
    for about in book.sheets_metadata[:MAX_SHEETS]:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            sheets[about.name] = book.get_sheet_by_name(about.name, load_merged_cells=False)
            # Sheets may share their XML, which was measured only once.
            limits.check_unpacked(sum(s.height * s.width for s in sheets.values()) * CELL_BYTES)
    heights = {name: s.height * (s.width > 1) for name, s in sheets.items() if s.height}
    if options.names:  # any sheet with the ids may be the one, however short
        with_ids = [name for name in heights if _mentions(sheets[name], options)]
        heights = dict.fromkeys(with_ids, 2) or {name: min(h, 2) for name, h in heights.items()}
    names, chosen = choose_sheet(heights, options)
    sheet = sheets[names[0]]
    rows, above = _rows(sheet), sheet.start[0] if sheet.start else 0
    top = list(islice(rows, options.top_rows))
    at, notes = find_header(top, options, above)
    width, body = len(top[at]), chain(top[at + 1 :], rows)
    columns, blanks = gather(in_batches(body, width, limits), width, limits)
    return Grid(list(top[at]), columns, above + at + 1, sheets=names, notes=chosen + notes + blanks)


def choose_sheet(heights: Mapping[str, int], options: Options) -> tuple[list[str], list[str]]:
    """The sheets' names with the table's first, and a note on the choice."""
    names, stated = list(heights), options.reading.sheet
    if not names:
        raise empty_file()
    longest = max(heights.values())
    tables = [n for n in names if longest < 2 or (heights[n] > 1 and 3 * heights[n] > longest)]
    if stated and stated not in names:
        known = listed([quoted(name) for name in names])
        raise WhichSheet(f"reading.sheet names {quoted(stated)}, but the file has {known}.", names)
    if not stated and len(tables) > 1:
        raise WhichSheet(
            f"The file has tables on the sheets {listed([quoted(name) for name in tables])}. "
            + ("Save one of them by itself." if options.names else "Choose one (reading.sheet)."),
            names,
        )
    chosen = stated or tables[0]
    others = [name for name in names if name != chosen]
    note = f"Read {quoted(chosen)}, and left out {listed([quoted(name) for name in others])}."
    return [chosen, *others], [note] if others else []


def _mentions(sheet: CalamineSheet, options: Options) -> bool:
    top = islice(_rows(sheet), TOP_ROWS)
    return sheet.height > 1 and any(name_key(cell) in options.names for row in top for cell in row)


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for row in islice(rows, sheet.start[0] if sheet.start else 0, None):
        yield [cell.value if isinstance(cell, CellError) else cell_text(cell) for cell in row]


def _measured_xls(data: bytes, limits: Limits) -> io.BytesIO:
    """xlrd can keep rows as short as they are, and each shared text once."""
    book = xlrd.open_workbook(
        file_contents=data, ragged_rows=True, on_demand=True, logfile=io.StringIO()
    )
    size = 0
    for sheet in map(book.sheet_by_index, range(book.nsheets)):
        size += sheet.nrows * sheet.ncols * CELL_BYTES
        size += sum(len(c.value) for row in sheet for c in row if c.ctype == xlrd.XL_CELL_TEXT)
        limits.check_unpacked(size)
    return io.BytesIO(data)


def _measured_copy(data: bytes, limits: Limits) -> io.BytesIO:
    """The workbook's XML alone, so that calamine sees nothing that wasn't measured."""
    copy, measure = io.BytesIO(), _Measure(limits)
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(copy, "w") as target:
        if "xl/workbook.xml" not in archive.namelist():
            target.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        for name in dict.fromkeys(archive.namelist()):
            if name.endswith((".xml", ".rels")):
                with archive.open(name) as source, target.open(name, "w") as part:
                    parser = measure.parser()
                    while piece := source.read(2**20):
                        parser.Parse(piece)
                        part.write(piece)
                    parser.Parse(b"", True)
    measure.check_shared_text()
    copy.seek(0)
    return copy


@lru_cache(maxsize=2**14)
def _column_number(letters: str) -> int:
    if not re.fullmatch("[A-Za-z]{1,3}", letters):
        raise ValueError(letters)
    return sum(26**power * (ord(x) - 64) for power, x in enumerate(reversed(letters.upper())))


class _Measure:
    """Follows a workbook's XML, and refuses it once it would pass the limits in memory."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.shared_sizes: list[int] = []
        self.shared_uses: Counter[str] = Counter()
        self.row = self.column = self.height = self.width = self.earlier_cells = 0
        self.in_shared_table = self.cell_is_shared = False
        self.row_copies = self.copies = self.copied_text = 0  # ods writes equal neighbors once

    def parser(self) -> expat.XMLParserType:
        self._start_sheet()
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._element
        parser.CharacterDataHandler = self._text
        parser.StartDoctypeDeclHandler = self._doctype
        return parser

    def check_shared_text(self) -> None:
        sizes = self.shared_sizes
        self.limits.check_unpacked(sum(sizes[int(at)] * n for at, n in self.shared_uses.items()))

    def _start_sheet(self) -> None:
        self.earlier_cells += self.height * self.width
        self.row = self.column = self.height = self.width = self.copies = 0
        self.in_shared_table = self.cell_is_shared = False

    def _fill(self) -> None:
        if self.row > self.height or self.column > self.width:
            self.height, self.width = max(self.height, self.row), max(self.width, self.column)
            self.limits.check_shape(self.height - TOP_ROWS, self.width)
            self.limits.check_unpacked((self.earlier_cells + self.height * self.width) * CELL_BYTES)

    def _doctype(self, *_: object) -> None:
        raise ValueError("No workbook declares entities.")

    def _element(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "c":
            self.cell_is_shared = attributes.get("t") == "s"
            if place := attributes.get("r"):
                letters = place.rstrip("0123456789")
                self.row, self.column = int(place[len(letters) :]), _column_number(letters)
            else:
                self.column += 1
        elif tag in ("v", "is", "f"):
            self._fill()
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif tag == "si":
            self.in_shared_table = True
            self.shared_sizes.append(0)
            self.limits.check_unpacked(len(self.shared_sizes) * CELL_BYTES)
        elif tag == "sst":
            self.limits.check_unpacked(int(attributes.get("uniqueCount", 0)) * CELL_BYTES)
        elif tag == "table":
            self._start_sheet()
        elif tag == "table-row":
            self.row_copies = abs(int(attributes.get("table:number-rows-repeated", 1)))
            self.row, self.column = self.row + self.row_copies, 0
        elif tag in ("table-cell", "covered-table-cell"):
            across = abs(int(attributes.get("table:number-columns-repeated", 1)))
            self.column, self.copies = self.column + across, across * self.row_copies
            if any(key.startswith("office:") or "formula" in key for key in attributes):
                self._fill()
                self._text("".join(attributes.values()) if self.copies > 1 else "")
        elif tag == "s" and self.copies:  # a run of spaces
            self.copied_text += self.copies * abs(int(attributes.get("text:c", 1)))
            self.limits.check_unpacked(self.copied_text)

    def _text(self, text: str) -> None:
        if self.copies:
            self.copied_text += self.copies * len(text)
            self.limits.check_unpacked(self.copied_text)
        elif self.in_shared_table:
            self.shared_sizes[-1] += len(text)
        elif self.cell_is_shared and text.strip():
            self.shared_uses[text if text.isdigit() else "0"] += 1
