"""Stata, SPSS, R, ARFF and JSON, each opened by its library in a child process."""

import io
import json
import re
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scoring.errors import BadInput, unreadable
from scoring.tables.cells import Cells
from scoring.tables.workbooks import Sheet, cell_text
from scoring.wording import quoted


def read_stata_or_spss(data: bytes) -> dict[str, Sheet]:
    """The table of a Stata or SPSS file, with value labels in place of their codes."""
    import pyreadstat

    read: Any = pyreadstat.read_sav if data.startswith(b"$FL") else pyreadstat.read_dta
    frame, _ = read(io.BytesIO(data), apply_value_formats=True, formats_as_category=False)
    return {"": _as_text(frame)}


def read_r(data: bytes) -> dict[str, Sheet]:
    """The data frames of an rds or rda file."""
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
    sheets = {
        str(name): _as_text(one, one.index.dtype.kind == "i")
        for name, one in (found if isinstance(found, dict) else {"": found}).items()
        if isinstance(one, pd.DataFrame)
    }
    if not sheets:
        raise unreadable("This R file holds no data frame. Save the table with write.csv().")
    return sheets


def read_arff(text: bytes) -> dict[str, Sheet]:
    """The table of an ARFF file. Its dates are read as text, since the library has none."""
    import arff

    dates = r"(?im)^([ \t]*@attribute[ \t]+('[^'\n]*'|\S+)[ \t]+)date\b.*"
    try:
        found = arff.loads(re.sub(dates, r"\1string", text.decode("utf-8-sig")))
    except arff.ArffException as error:
        raise unreadable(f"This ARFF file can't be read: {str(error)[:200]}") from error
    names = [name for name, _ in found["attributes"]]
    return {"": _as_text(pd.DataFrame(found["data"], columns=names))}


def read_json(text: bytes) -> dict[str, Sheet]:
    """The table of JSON: records in a list or in lines, columns, or pandas' `split` and `table`."""
    if re.match(rb"[^\n]*\}\s*\n\{", text):
        text = b"[%b]" % re.sub(rb"\}\s*\n\s*\{", b"},{", text.removeprefix(b"\xef\xbb\xbf"))
    try:
        found, names = json.loads(text), None
    except json.JSONDecodeError as error:
        raise unreadable(f"This JSON file can't be read: {error.msg}.") from error
    parts = list(found.values()) if isinstance(found, dict) else []
    tables: list[Any] = [
        p for p in parts if isinstance(p, list) and p and isinstance(p[0], dict | list)
    ]
    if len(tables) == 1:
        found, names, parts = tables[0], found.get("columns"), []
    no_table = unreadable("This JSON file holds no table. Give one record for each row.")
    if not all(isinstance(part, dict | list) for part in parts or found):
        raise no_table
    try:
        sheet = _as_text(pd.DataFrame(found, columns=names, dtype=object))
    except (ValueError, TypeError) as error:  # lists of several lengths, or beside single values
        raise error if isinstance(error, BadInput) else no_table from None
    if not (parts or names) and isinstance(found[0], list):  # the first list may be a header
        as_csv = pa.table(sheet.cells).to_pandas().to_csv(index=False, header=False)
        sheet = sheet._replace(cells=as_csv.encode())
    return {"": sheet}


def as_cells(name: str, column: pa.Array) -> Cells:
    """A typed column as a CSV would hold it."""
    is_list = hasattr(column.type, "value_field")
    if is_list and pc.list_value_length(column).unique().to_pylist() == [1]:
        column = pc.list_flatten(column)
    if pa.types.is_nested(column.type):
        raise unreadable(f"The column {quoted(name)} holds lists, not one value for each row.")
    text = (column.cast("f8") if pa.types.is_floating(column.type) else column).cast("string")
    text.validate(full=True)
    return (pc.ascii_upper(text) if pa.types.is_boolean(column.type) else text).fill_null("")


def _as_text(frame: pd.DataFrame, drop_index: bool = True) -> Sheet:
    frame, texts = frame.reset_index(drop=drop_index, names="", allow_duplicates=True), []
    for name, series in frame.items():
        if series.dtype == object and set(map(type, series.dropna())) <= {str, int, float, bool}:
            series = series.map(cell_text, na_action="ignore")  # Arrow has no mixed columns
        texts.append(as_cells(str(name), pa.array(series, from_pandas=True)))
    return Sheet(*frame.shape, pa.table(texts, [*map(str, frame.columns)]))
