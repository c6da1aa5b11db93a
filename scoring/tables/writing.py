"""A data frame as the CSV that students download."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scoring.tables.cells import Cells, cells_of, holds, offsets_and_bytes

BATCH_CELLS = 2_000_000


def write_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8, with floats that read back exactly, and quotes only where they are needed."""
    columns = [_as_arrow(series) for _, series in frame.items()]
    pieces = [_lines([cells_of([str(name)]) for name in frame.columns])]
    step = 1 + BATCH_CELLS // len(columns)
    for start in range(0, len(frame), step):
        pieces.append(_lines([_as_cells(column[start : start + step]) for column in columns]))
    return b"".join(pieces)


def _as_arrow(series: pd.Series) -> pa.ChunkedArray:
    if series.dtype.kind == "O":
        series = series.astype("str")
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


def _as_cells(column: pa.ChunkedArray) -> Cells:
    return column.combine_chunks().cast(pa.string()).fill_null("")


def _lines(columns: list[Cells]) -> bytes:
    # A lone empty cell needs quotes too, or its row would be an empty line.
    fields = [_quoted(cells, empty_too=len(columns) == 1) for cells in columns]
    fields[-1] = pc.binary_join_element_wise(fields[-1], "\n", "")
    return offsets_and_bytes(pc.binary_join_element_wise(*fields, ","))[1].tobytes()


def _quoted(cells: Cells, *, empty_too: bool) -> Cells:
    if not empty_too and not holds(cells, b'",;\t\r\n'):
        return cells
    needed = pc.match_substring_regex(cells, '[",;\t\r\n]' + ("|^$" if empty_too else ""))
    wrapped = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(needed, wrapped, cells)
