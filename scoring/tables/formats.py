"""Workbooks, Stata, SPSS, R, ARFF and JSON, each opened by its library.

A small file of these kinds can expand without bound, so `Limits.run` runs this module as a script
in a child process. To start quickly it imports nothing of `scoring`, and only the library it needs.
"""

import csv
import io
import json
import pickle
import re
import sys
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

# By name: the rows (0 if hidden), the columns, and the cells as CSV or as an Arrow table of text.
Sheets: TypeAlias = "dict[str, tuple[int, int, bytes | pa.Table]]"


class Unreadable(Exception):
    """Its text is for the user."""


def cell_text(value: object) -> str:
    """A typed cell as a CSV would hold it. A whole number has no ".0"."""
    if isinstance(value, float):
        return repr(float(value) + 0.0).removesuffix(".0")
    return str(value).upper() if isinstance(value, bool) else str(value)


def read_workbook(data: bytes) -> Sheets:
    """The sheets of an xlsx, xls or ods file that aren't empty."""
    import python_calamine as calamine

    book, sheets = calamine.load_workbook(io.BytesIO(data)), {}
    for about in book.sheets_metadata:
        if (sheet := book.get_sheet_by_name(about.name, load_merged_cells=False)).start:
            writer = csv.writer(text := io.StringIO())
            rows: Any = sheet.iter_rows(preserve_errors=True)
            for number, row in enumerate(rows):
                cells = (c.value if isinstance(c, calamine.CellError) else c for c in row)
                writer.writerow(map(cell_text, cells) if number >= sheet.start[0] else ())
            height = sheet.height * (about.visible == calamine.SheetVisibleEnum.Visible)
            sheets[about.name] = height, sheet.width, text.getvalue().encode()
    return sheets


def read_stata_or_spss(data: bytes) -> Sheets:
    """The table of a Stata or SPSS file, with value labels in place of their codes."""
    import pyreadstat

    read: Any = pyreadstat.read_sav if data.startswith(b"$FL") else pyreadstat.read_dta
    frame, _ = read(io.BytesIO(data), apply_value_formats=True, formats_as_category=False)
    return {"": _as_text(frame)}


def read_r(data: bytes) -> Sheets:
    """The data frames of an rds or rda file."""
    import pandas as pd
    import rdata

    def labelled(codes: Any, about: Any) -> Any:
        labels = {code: str(label) for label, code in about["labels"].to_series().items()}
        return pd.Series(codes, dtype=object).replace(labels).array

    classes: dict[Any, Any] = {
        "Date": lambda days, _: pd.to_datetime(days, unit="D"),
        "POSIXct": lambda seconds, _: pd.to_datetime(seconds, unit="s").round("us"),
        "haven_labelled": labelled,
        **rdata.conversion.DEFAULT_CLASS_MAP,
    }
    parsed = rdata.parser.parse_data(data)
    encoding = parsed.extra.encoding or "utf-8"
    found = rdata.conversion.convert(parsed, classes, default_encoding=encoding)
    sheets: Sheets = {
        str(name): _as_text(one, one.index.dtype.kind == "i")
        for name, one in (found if isinstance(found, dict) else {"": found}).items()
        if isinstance(one, pd.DataFrame)
    }
    if not sheets:
        raise Unreadable("This R file holds no data frame. Save the table with write.csv().")
    return sheets


def read_arff(text: bytes) -> Sheets:
    """The table of an ARFF file. Its dates are read as text, since the library has none."""
    import arff
    import pandas as pd

    dates = r"(?im)^([ \t]*@attribute[ \t]+('[^'\n]*'|\S+)[ \t]+)date\b.*"
    try:
        found = arff.loads(re.sub(dates, r"\1string", text.decode("utf-8-sig")))
    except arff.ArffException as error:
        raise Unreadable(f"This ARFF file can't be read: {str(error)[:200]}") from error
    names = [name for name, _ in found["attributes"]]
    return {"": _as_text(pd.DataFrame(found["data"], columns=names))}


def read_json(text: bytes) -> Sheets:
    """The table of JSON: records in a list or in lines, columns, or pandas' `split` and `table`."""
    import pandas as pd

    if re.match(rb"[^\n]*\}\s*\n\{", text):
        text = b"[%b]" % re.sub(rb"\}\s*\n\s*\{", b"},{", text.removeprefix(b"\xef\xbb\xbf"))
    try:
        found, names = json.loads(text), None
    except json.JSONDecodeError as error:
        raise Unreadable(f"This JSON file can't be read: {error.msg}.") from error
    parts = list(found.values()) if isinstance(found, dict) else []
    tables: list[Any] = [
        p for p in parts if isinstance(p, list) and p and isinstance(p[0], dict | list)
    ]
    if len(tables) == 1:
        found, names, parts = tables[0], found.get("columns"), []
    if not all(isinstance(part, dict | list) for part in parts or found):
        raise Unreadable("This JSON file holds no table. Give a list of records, one for each row.")
    rows, width, table = _as_text(pd.DataFrame(found, columns=names, dtype=object))
    if not (parts or names) and isinstance(found[0], list):  # the first list may be a header
        table = table.to_pandas().to_csv(index=False, header=False).encode()
    return {"": (rows, width, table)}


def as_cells(name: str, column: "pa.Array") -> "pa.StringArray":
    """A typed column as a CSV would hold it."""
    import pyarrow as pa
    import pyarrow.compute as pc

    is_list = hasattr(column.type, "value_field")
    if is_list and pc.list_value_length(column).unique().to_pylist() == [1]:
        column = pc.list_flatten(column)
    if pa.types.is_nested(column.type):
        raise Unreadable(f"The column “{name:.60}” holds lists, not one value for each row.")
    text = (column.cast("f8") if pa.types.is_floating(column.type) else column).cast("string")
    text.validate(full=True)
    return (pc.ascii_upper(text) if pa.types.is_boolean(column.type) else text).fill_null("")


def _as_text(frame: "pd.DataFrame", drop_index: bool = True) -> "tuple[int, int, pa.Table]":
    import pyarrow as pa

    frame, texts = frame.reset_index(drop=drop_index, names="", allow_duplicates=True), []
    for name, series in frame.items():
        if series.dtype == object and set(map(type, series.dropna())) <= {str, int, float, bool}:
            series = series.map(cell_text, na_action="ignore")  # Arrow has no mixed columns
        texts.append(as_cells(str(name), pa.array(series, from_pandas=True)))
    return *frame.shape, pa.table(texts, [*map(str, frame.columns)])


if __name__ == "__main__":
    try:
        result = globals()[sys.argv[1]](sys.stdin.buffer.read())
    except Unreadable as problem:
        result = str(problem)
    except Exception as error:  # calamine has a limit of its own
        sys.exit(2 if isinstance(error, MemoryError) or "limit exceeded" in str(error) else 1)
    pickle.dump(result, sys.stdout.buffer, protocol=5)
