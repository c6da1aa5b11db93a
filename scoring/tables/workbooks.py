"""xlsx workbooks. calamine lays a sheet out in full, so its size is measured first."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from xml.parsers import expat

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from scoring.errors import BadInput
from scoring.tables.grid import TOP_ROWS, Grid, Row, columns_of, find_header, is_blank, name_key
from scoring.tables.limits import Limits
from scoring.tables.wording import empty_file, listed, quoted

MAX_SHEETS = 100
CELL_BYTES = 32  # what calamine takes for a cell, empty or not


def read_workbook(archive: zipfile.ZipFile, limits: Limits, names: Collection[str]) -> Grid:
    try:
        book = CalamineWorkbook.from_filelike(_measured_copy(archive, limits))
        rows = _rows(_choose(_filled_sheets(book, limits), names))
        top = list(islice(rows, TOP_ROWS))
        if all(map(is_blank, top)):
            raise empty_file()
        at = find_header(top, names)
        return Grid(list(top[at]), columns_of(chain(top[at + 1 :], rows), len(top[at]), limits))
    except BaseException as error:
        # A panic in calamine is no Exception, and its class can't be imported.
        panic = type(error).__name__ == "PanicException"
        if panic or isinstance(error, CalamineError | expat.ExpatError):
            raise zipfile.BadZipFile from error
        raise


def _filled_sheets(book: CalamineWorkbook, limits: Limits) -> list[CalamineSheet]:
    sheets: list[CalamineSheet] = []
    for about in book.sheets_metadata[:MAX_SHEETS]:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            sheets.append(book.get_sheet_by_name(about.name, load_merged_cells=False))
            # Sheets may share their XML, which was measured only once.
            limits.check_unpacked(sum(s.height * s.width for s in sheets) * CELL_BYTES)
    return [sheet for sheet in sheets if sheet.height]


def _choose(sheets: list[CalamineSheet], names: Collection[str]) -> CalamineSheet:
    """The one sheet with the table: notes and a codebook may stand beside it."""
    if not sheets:
        raise empty_file()
    sheets = [sheet for sheet in sheets if min(sheet.height, sheet.width) > 1] or sheets
    if names:
        sheets = [sheet for sheet in sheets if _mentions(sheet, names)] or sheets
    else:
        longest = max(sheet.height for sheet in sheets)
        sheets = [sheet for sheet in sheets if 3 * sheet.height > longest]
    if len(sheets) > 1:
        raise BadInput(
            f"The workbook has tables on the sheets {listed([quoted(s.name) for s in sheets])}. "
            "Save the one that you mean as a file of its own.",
            causes=("several sheets",),
        )
    return sheets[0]


def _mentions(sheet: CalamineSheet, names: Collection[str]) -> bool:
    return any(name_key(cell) in names for row in islice(_rows(sheet), TOP_ROWS) for cell in row)


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    above = sheet.start[0] if sheet.start else 0
    return ([_as_text(cell) for cell in row] for row in islice(rows, above, None))


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return str(cell).upper()
    return cell.value if isinstance(cell, CellError) else str(cell)


def _measured_copy(archive: zipfile.ZipFile, limits: Limits) -> io.BytesIO:
    """The workbook's XML alone, so that calamine sees nothing that wasn't measured."""
    copy, measure = io.BytesIO(), _Measure(limits)
    with zipfile.ZipFile(copy, "w") as target:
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

    def parser(self) -> expat.XMLParserType:
        self.earlier_cells += self.height * self.width
        self.row = self.column = self.height = self.width = 0
        self.in_shared_table = self.cell_is_shared = False
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._element
        parser.CharacterDataHandler = self._text
        parser.StartDoctypeDeclHandler = self._doctype
        return parser

    def check_shared_text(self) -> None:
        sizes = self.shared_sizes
        self.limits.check_unpacked(sum(sizes[int(at)] * n for at, n in self.shared_uses.items()))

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
            if self.row > self.height or self.column > self.width:
                self.height, self.width = max(self.height, self.row), max(self.width, self.column)
                self.limits.check_shape(self.height - TOP_ROWS, self.width)
                cells = self.earlier_cells + self.height * self.width
                self.limits.check_unpacked(cells * CELL_BYTES)
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif tag == "si":
            self.in_shared_table = True
            self.shared_sizes.append(0)
            self.limits.check_unpacked(len(self.shared_sizes) * CELL_BYTES)
        elif tag == "sst":
            self.limits.check_unpacked(int(attributes.get("uniqueCount", 0)) * CELL_BYTES)

    def _text(self, text: str) -> None:
        if self.in_shared_table:
            self.shared_sizes[-1] += len(text)
        elif self.cell_is_shared and text.strip():
            self.shared_uses[text if text.isdigit() else "0"] += 1
