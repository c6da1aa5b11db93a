"""A competition's table, as its definition reads it."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import pyarrow as pa

from competition.core.storage import Damaged, load, store
from competition.definition.models import Competition, KeptRows, Table, TypedTable
from scoring.errors import BadInput
from scoring.spec import Reading, Spec
from scoring.splits import read_source
from scoring.splits.kept_rows import as_it_was_made
from scoring.tables.reading import ReadTable

KEPT = (
    "This competition was made with a release that read the file differently, and keeps the rows "
    "and values that it had then. Correct the reading, or upload the file again, to read it anew."
)


def source_of(competition: Competition, spec: Spec) -> ReadTable:
    """The table for a split of this competition under `spec`."""
    data, typed = load(competition.table.file), partial(typed_table, competition.table)
    return with_kept_rows(competition, spec.reading, lambda: read_source(data, spec, typed))


def keep_typed(table: Table, reading: Reading, read: ReadTable) -> None:
    """Keep what a table's file gave under `reading` alone, in place of an earlier reading."""
    record = {name: value for name, value in vars(read).items() if name != "frame"}
    columns = pa.Table.from_pandas(read.frame, preserve_index=False)
    schema = columns.schema.with_metadata({**columns.schema.metadata, "record": json.dumps(record)})
    sink, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_file(sink, schema, options=options) as writer:
        writer.write_table(columns)
    file = store("tables", sink.getvalue().to_pybytes())
    TypedTable.objects.filter(table=table).delete()
    TypedTable.objects.create(table=table, reading=reading.model_dump_json(), file=file)


def typed_table(table: Table, reading: Reading) -> ReadTable | None:
    """What `keep_typed` was given, if that is still there."""
    for typed in TypedTable.objects.filter(table=table, reading=reading.model_dump_json()):
        with suppress(Damaged, OSError, pa.ArrowInvalid):  # the file itself can always be read
            columns = pa.ipc.open_file(load(typed.file)).read_all()
            return ReadTable(columns.to_pandas(), **json.loads(columns.schema.metadata[b"record"]))
    return None


def with_kept_rows(
    competition: Competition | None, reading: Reading, read: Callable[[], ReadTable]
) -> ReadTable:
    """What `read` gives, unless the competition was made with other rows or values than that."""
    kept = KeptRows.objects.filter(competition=competition).first() if competition else None
    if kept is None or reading != Reading():
        return read()
    split = kept.stored_split.read()
    try:
        fresh = read()
    except BadInput:
        fresh = None
    frame = as_it_was_made(fresh.frame if fresh else None, split, kept.corrected_rows)
    fresh = fresh or ReadTable(split.frame, [], {}, header_row=1, separator=",", sheets=[])
    return fresh if frame is None else replace(fresh, frame=frame, notes=[KEPT], undecided={})
