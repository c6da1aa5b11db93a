"""Formats that store names and types apart from the rows: Parquet, Stata, SPSS, R, ARFF, JSON.

Each is measured before it is expanded. Libraries that are slow to import load on first use.
"""

import io
import json
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import arff
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from scoring.tables.cells import Cells
from scoring.tables.grid import Grid, Options, gather
from scoring.tables.limits import Limits
from scoring.tables.wording import cell_text, empty_file, quoted, unreadable
from scoring.tables.workbooks import choose_sheet

CELL_BYTES = 8


def read_parquet(data: bytes, options: Options) -> Grid:
    """The grid of a Parquet file, whose size is checked before it is unpacked."""
    limits, metadata = options.limits, pq.read_metadata(pa.BufferReader(data))
    limits.check_shape(metadata.num_rows, metadata.num_columns, CELL_BYTES)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = [group.column(place) for group in groups for place in range(group.num_columns)]
    limits.check_unpacked(sum(chunk.total_uncompressed_size for chunk in chunks))
    widths = {column.path: max(column.length, 8) for column in metadata.schema}
    limits.check_unpacked(sum(c.num_values * widths.get(c.path_in_schema, 8) for c in chunks))
    # Repeated text stays a dictionary until its full size is known.
    deltas = {c.path_in_schema for c in chunks if any("DELTA" in way for way in c.encodings)}
    file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=sorted(set(widths) - deltas))
    batches = file.iter_batches(256 if deltas else 2**18, use_threads=False)
    grid = _grid(file.schema_arrow.names, batches, limits)
    # pandas stores a named index of evenly spaced numbers as a note, not as a column.
    for index in (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])[:1]:
        if isinstance(index, dict) and index["name"]:
            numbers = range(index["start"], index["stop"], index["step"])
            if len(numbers) == grid.rows:
                grid.header.insert(0, str(index["name"]))
                grid.columns.insert(0, pa.array(numbers).cast(pa.string()))
    return grid


def read_stata_or_spss(data: bytes, options: Options) -> Grid:
    """The grid of a Stata or SPSS file, with value labels in place of their codes."""
    import pyreadstat

    read: Any = pyreadstat.read_sav if data.startswith(b"$FL") else pyreadstat.read_dta
    about, limits = read(io.BytesIO(data), metadataonly=True)[1], options.limits
    row_bytes = sum(max(width, CELL_BYTES) for width in about.variable_storage_width.values())
    # Some SPSS files don't say how many rows they have.
    rows = about.number_rows or min(limits.rows, limits.unpacked_bytes // row_bytes) + 1
    limits.check_shape(about.number_rows or 0, about.number_columns, CELL_BYTES)
    limits.check_unpacked((about.number_rows or 0) * row_bytes)
    frame = read(io.BytesIO(data), row_limit=rows)[0]
    limits.check_unpacked(len(frame) * row_bytes)
    for name, labels in about.variable_value_labels.items():
        frame[name] = _labelled(frame[name], labels)
    return _grid_of_frame(frame, limits)


def read_r(data: bytes, options: Options) -> Grid:
    """The grid of a data frame in an rds or rda file."""
    import rdata

    expanded = 0

    def sequence(state: Any, kind: bytes) -> Any:
        """R stores 1:1000000000 as three numbers."""
        nonlocal expanded
        options.limits.check_unpacked(expanded := expanded + abs(int(state.value[0])) * CELL_BYTES)
        return rdata.parser.DEFAULT_ALTREP_MAP[kind](state)

    sequences = {k: lambda s, k=k: sequence(s, k) for k in (b"compact_intseq", b"compact_realseq")}
    classes: dict[Any, Any] = {
        "Date": lambda days, _: pd.to_datetime(days, unit="D"),
        "POSIXct": lambda seconds, _: pd.to_datetime(seconds, unit="s").round("us"),
        "haven_labelled": lambda values, about: (
            _labelled(
                pd.Series(values), {c: str(n) for n, c in about["labels"].to_series().items()}
            ).array
        ),
    }
    with warnings.catch_warnings(action="ignore"):  # of each class that it has no use for
        altreps = {**rdata.parser.DEFAULT_ALTREP_MAP, **sequences}
        parsed = rdata.parser.parse_data(data, altrep_constructor_dict=altreps)
        classes |= rdata.conversion.DEFAULT_CLASS_MAP
        found = rdata.conversion.convert(
            parsed, classes, default_encoding=parsed.extra.encoding or "utf-8"
        )
    objects = found if isinstance(found, dict) else {"": found}
    frames = {str(name): one for name, one in objects.items() if isinstance(one, pd.DataFrame)}
    if not frames:
        raise unreadable("This R file holds no data frame. Save the table with write.csv().")
    sheets, notes = choose_sheet({name: len(one) for name, one in frames.items()}, options)
    frame = frames[sheets[0]]
    grid = _grid_of_frame(
        frame.reset_index(drop=frame.index.dtype.kind == "i", names=""), options.limits
    )
    grid.sheets, grid.notes = sheets, notes + grid.notes
    return grid


def read_arff(text: bytes, options: Options) -> Grid:
    """The grid of an ARFF file. Its dates are read as text."""
    columns = len(re.findall(rb"(?im)^[ \t]*@attribute", text))
    options.limits.check_shape(text.count(b"\n") - columns - 1_000, columns, CELL_BYTES)
    dates = r"(?im)^([ \t]*@attribute[ \t]+('[^'\n]*'|\S+)[ \t]+)date\b.*"  # a type that it lacks
    try:
        found = arff.loads(re.sub(dates, r"\1string", text.decode("utf-8-sig")))
    except arff.ArffException as error:
        raise unreadable(f"This ARFF file can't be read: {str(error)[:200]}") from error
    names = [name for name, _ in found["attributes"]]
    return _grid_of_frame(pd.DataFrame(found["data"], columns=names), options.limits)


def read_json(text: bytes, options: Options) -> Grid:
    """The grid of JSON: records in a list or in lines, columns, or pandas' `split` and `table`."""
    options.limits.check_unpacked(4 * len(text))  # as Python objects
    try:
        if re.match(rb"[^\n]*\}\s*\n\{", text):
            found = [json.loads(line) for line in text.splitlines() if line.strip()]
        else:
            found = json.loads(text)
    except json.JSONDecodeError as error:
        raise unreadable(f"This JSON file can't be read: {error.msg}.") from error
    names = None
    if isinstance(found, dict):
        tables = [
            v for v in found.values() if isinstance(v, list) and v and isinstance(v[0], dict | list)
        ]
        if len(tables) == 1:
            found, names = tables[0], found.get("columns")
    parts = list(found.values()) if isinstance(found, dict) else found
    if not all(isinstance(part, dict | list) for part in parts):
        raise unreadable("This JSON file holds no table. Give a list of records, one for each row.")
    keys = {key for part in parts for key in (part if isinstance(part, dict) else range(len(part)))}
    shape = (len(keys), len(parts)) if isinstance(found, dict) else (len(parts), len(keys))
    options.limits.check_shape(*shape, CELL_BYTES)
    grid = _grid_of_frame(pd.DataFrame(found, columns=names, dtype=object), options.limits)
    if isinstance(found, list) and found and isinstance(found[0], list) and not names:
        # Bare lists, of which the first may be the header.
        grid.header, grid.header_row = [cells[0].as_py() for cells in grid.columns], 1
        grid.columns = [cells[1:] for cells in grid.columns]
    return grid


def _labelled(codes: pd.Series, labels: Mapping[Any, str]) -> pd.Series:
    return codes.map(labels).astype(object).fillna(codes)


def _grid_of_frame(frame: pd.DataFrame, limits: Limits) -> Grid:
    limits.check_shape(*frame.shape, CELL_BYTES)
    names, arrays = [str(name) for name in frame.columns], []
    for _, series in frame.items():
        if series.dtype == object and set(map(type, series.dropna())) <= {str, int, float, bool}:
            # Cell by cell, since they may be mixed, and as a dictionary, since labels may be long.
            texts = series.map(cell_text, na_action="ignore").to_numpy(object)
            codes, texts = pd.factorize(texts)
            series = pd.Series(pd.Categorical.from_codes(codes, pd.Index(texts, dtype="str")))
        arrays.append(pa.array(series, from_pandas=True))
    return _grid(names, pa.table(arrays, names).to_batches(), limits)


def _grid(names: list[str], batches: Iterable[pa.RecordBatch], limits: Limits) -> Grid:
    if not names:
        raise empty_file()
    columns, notes = gather(_in_batches(batches, limits), len(names), limits)
    header = ["" if name.startswith("__index_level_") else name for name in names]
    return Grid(header, columns, notes=notes)


def _in_batches(batches: Iterable[pa.RecordBatch], limits: Limits) -> Iterator[list[Cells]]:
    size = 0
    for batch in batches:
        batch.validate(full=True)
        limits.check_unpacked(size := size + sum(map(_expanded_size, batch.columns)))
        yield list(map(_as_cells, batch.schema.names, batch.columns))


def _is_list(column: pa.Array) -> bool:
    return isinstance(column, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray)


def _expanded_size(column: pa.Array) -> int:
    if _is_list(column):
        return _expanded_size(column.flatten())
    if pa.types.is_dictionary(column.type):
        lengths = pc.binary_length(column.dictionary.cast(pa.string())).take(column.indices)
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
