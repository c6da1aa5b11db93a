"""The sheets of an xlsx, xls or ods file. It imports little, so that its child starts quickly."""

import csv
import io
import re
from typing import TYPE_CHECKING, Any, NamedTuple

import python_calamine as calamine

if TYPE_CHECKING:
    import pyarrow as pa


class Sheet(NamedTuple):
    rows: int  # 0 if it is hidden
    width: int
    cells: "bytes | pa.Table"  # CSV, or else text under names that the format stores apart


def read_workbook(data: bytes) -> dict[str, Sheet]:
    """The sheets that aren't empty, by name."""
    book, sheets = calamine.load_workbook(io.BytesIO(data)), {}
    for about in book.sheets_metadata:
        if (sheet := book.get_sheet_by_name(about.name, load_merged_cells=False)).start:
            writer = csv.writer(text := io.StringIO())
            rows: Any = sheet.iter_rows(preserve_errors=True)
            for number, row in enumerate(rows):
                cells = (c.value if isinstance(c, calamine.CellError) else c for c in row)
                writer.writerow(map(cell_text, cells) if number >= sheet.start[0] else ())
            height = sheet.height if about.visible == calamine.SheetVisibleEnum.Visible else 0
            if re.search(r'[^\s,"]', written := text.getvalue()):
                sheets[about.name] = Sheet(height, sheet.width, written.encode())
    return sheets


def cell_text(value: object) -> str:
    """A typed cell as a CSV would hold it. A whole number has no ".0"."""
    if isinstance(value, float):
        return repr(float(value) + 0.0).removesuffix(".0")
    return str(value).upper() if isinstance(value, bool) else str(value)
