"""Parquet. Its sizes are known before it is unpacked, so it needs no child process."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from scoring.tables.cells import Cells
from scoring.tables.formats import as_cells
from scoring.tables.grid import Grid, Options, gather


def read_parquet(data: bytes, options: Options) -> Grid:
    """The grid of a Parquet file, with pandas' index unless that only counts the rows."""
    limits, metadata = options.limits, pq.read_metadata(pa.BufferReader(data))
    limits.check_shape(metadata.num_rows, metadata.num_columns)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = [group.column(place) for group in groups for place in range(group.num_columns)]
    widths = {column.path: max(column.length, 8) for column in metadata.schema}
    limits.check_unpacked(sum(chunk.total_uncompressed_size for chunk in chunks))
    limits.check_unpacked(sum(c.num_values * widths.get(c.path_in_schema, 8) for c in chunks))
    # Repeated text stays a dictionary until its full size is known.
    deltas = {c.path_in_schema for c in chunks if any("DELTA" in way for way in c.encodings)}
    file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=sorted(set(widths) - deltas))
    names = ["" if name.startswith("__index_level_") else name for name in file.schema_arrow.names]

    def batches() -> Iterator[list[Cells]]:
        size = 0
        for batch in file.iter_batches(256 if deltas else 2**18, use_threads=False):
            limits.check_unpacked(size := size + sum(map(_expanded_size, batch.columns)))
            yield list(map(as_cells, names, batch.columns))

    grid = gather(names, batches(), options)
    # pandas stores a named index of evenly spaced numbers as a note, not as a column.
    for index in (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])[:1]:
        if isinstance(index, dict) and index["name"]:
            numbers = range(index["start"], index["stop"], index["step"])
            if len(numbers) == grid.rows:
                grid.header.insert(0, str(index["name"]))
                grid.columns.insert(0, pa.array(numbers).cast(pa.string()))
    return grid


def _expanded_size(column: pa.Array) -> int:
    if hasattr(column.type, "value_field"):
        return _expanded_size(column.flatten())
    if pa.types.is_dictionary(column.type):
        lengths = pc.binary_length(column.dictionary.cast(pa.string())).take(column.indices)
        return int(pc.sum(lengths).as_py() or 0)
    return int(column.nbytes)
