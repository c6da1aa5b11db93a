"""A data frame as the CSV that students download."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from scoring.tables.cells import cells_of, holds

_NEEDS_QUOTES = b'",;\t\r\n'


def write_csv(frame: pd.DataFrame) -> bytes:
    """A table as UTF-8 CSV whose floats read back exactly. Text is quoted only if some needs it."""
    names = [str(name) for name in frame.columns]
    columns = [_as_arrow(series) for _, series in frame.items()]
    texts = [chunk for column in columns if column.type == pa.string() for chunk in column.chunks]
    options = pyarrow.csv.WriteOptions(
        quoting_header="needed" if holds(cells_of(names), _NEEDS_QUOTES) else "none",
        quoting_style="needed" if any(holds(text, _NEEDS_QUOTES) for text in texts) else "none",
    )
    pyarrow.csv.write_csv(pa.table(columns, names), sink := pa.BufferOutputStream(), options)
    return bytes(sink.getvalue())


def _as_arrow(series: pd.Series) -> pa.ChunkedArray:
    if series.dtype.kind == "O":
        return pa.chunked_array(pa.array(series.astype("str"))).cast(pa.string())
    column = pa.chunked_array(pa.array(series))
    if series.dtype.kind == "b":
        return pc.if_else(column, "TRUE", "FALSE")
    if series.dtype.kind == "M":
        times = series.dropna()
        if times.dt.normalize().equals(times):
            return column.cast(pa.date32())
        if not (times.dt.microsecond.any() or times.dt.nanosecond.any()):
            return column.cast(pa.timestamp("s", column.type.tz))
    return column
