"""Parquet files, with their size checked before anything is expanded."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from scoring.tables.cells import Cells, cells_of
from scoring.tables.grid import Grid, without_blank_rows
from scoring.tables.limits import Limits
from scoring.tables.wording import empty_file, quoted, unreadable


def read_parquet(data: bytes, limits: Limits) -> Grid:
    metadata = pq.read_metadata(pa.BufferReader(data))
    limits.check_shape(metadata.num_rows, metadata.num_columns, cell_bytes=8)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = [group.column(place) for group in groups for place in range(group.num_columns)]
    limits.check_unpacked(sum(chunk.total_uncompressed_size for chunk in chunks))
    widths = {column.path: max(column.length, 8) for column in metadata.schema}
    limits.check_unpacked(sum(c.num_values * widths.get(c.path_in_schema, 8) for c in chunks))
    # Repeated text stays a dictionary until its full size is known.
    deltas = {c.path_in_schema for c in chunks if any("DELTA" in way for way in c.encodings)}
    file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=sorted(set(widths) - deltas))
    names = file.schema_arrow.names
    if not names:
        raise empty_file()
    pieces, rows, size = [[cells_of([])] for _ in names], 0, 0
    for batch in file.iter_batches(256 if deltas else 2**18, use_threads=False):
        batch.validate(full=True)
        rows, size = rows + len(batch), size + sum(map(_expanded_size, batch.columns))
        limits.check_shape(rows, len(names))
        limits.check_unpacked(size)
        for name, piece, column in zip(names, pieces, batch.columns, strict=True):
            piece.append(_as_cells(name, column))
    header = ["" if name.startswith("__index_level_") else name for name in names]
    columns = [pa.concat_arrays(piece) for piece in pieces]
    for name, numbers in _counting_indexes(file.schema_arrow, rows):
        header, columns = [name, *header], [_as_cells(name, pa.array(numbers)), *columns]
    return Grid(header, without_blank_rows(columns), na_means="label")


def _counting_indexes(schema: pa.Schema, rows: int) -> list[tuple[str, range]]:
    """pandas stores a named index of evenly spaced numbers as a note, not as a column."""
    try:
        notes = [n for n in schema.pandas_metadata["index_columns"] if isinstance(n, dict)]
        ranges = [(n["name"], range(n["start"], n["stop"], n["step"])) for n in notes[:1]]
    except (TypeError, KeyError):
        return []
    return [(str(name), numbers) for name, numbers in ranges if name and len(numbers) == rows]


def _is_list(column: pa.Array) -> bool:
    return isinstance(column, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray)


def _expanded_size(column: pa.Array) -> int:
    if _is_list(column):
        return _expanded_size(column.flatten())
    if pa.types.is_dictionary(column.type):
        lengths = pc.binary_length(column.dictionary).take(column.indices)
        return int(pc.sum(lengths).as_py() or 0)
    return int(column.nbytes)


def _as_cells(name: str, column: pa.Array) -> Cells:
    if _is_list(column) and pc.all(pc.equal(column.value_lengths().fill_null(0), 1)).as_py():
        column = column.flatten()
    if pa.types.is_nested(column.type):
        raise unreadable(f"The column {quoted(name)} holds lists, not one value for each row.")
    if pa.types.is_boolean(column.type):
        return pc.if_else(column, "TRUE", "FALSE").fill_null("")
    if pa.types.is_floating(column.type):
        column = column.cast(pa.float64())
    return column.cast(pa.string()).fill_null("")
