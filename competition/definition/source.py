"""A competition's table, as its definition reads it."""

from collections.abc import Callable
from dataclasses import replace

from competition.core.storage import load
from competition.definition.models import Competition, KeptRows
from scoring.errors import BadInput
from scoring.spec import Reading, Spec
from scoring.splits import Split, read_source
from scoring.splits.kept_rows import as_it_was_made
from scoring.tables import ReadTable

KEPT = (
    "This competition was made with a release that read the file differently, and keeps the rows "
    "and values that it had then. Correct the reading, or upload the file again, to read it anew."
)


def source_of(competition: Competition, spec: Spec) -> ReadTable:
    """The table for a split of this competition under `spec`."""
    data = load(competition.table.file)
    return with_kept_rows(competition, spec.reading, lambda: read_source(data, spec))


def with_kept_rows(
    competition: Competition | None, reading: Reading, read: Callable[[], ReadTable]
) -> ReadTable:
    """What `read` gives, unless the competition was made with other rows or values than that."""
    kept = KeptRows.objects.filter(competition=competition).first() if competition else None
    if kept is None or reading != Reading():
        return read()
    split = Split.from_parquet(load(kept.split_file), Spec.model_validate(kept.definition))
    try:
        fresh = read()
    except BadInput:
        fresh = None
    frame = as_it_was_made(fresh.frame if fresh else None, split, kept.corrected_rows)
    fresh = fresh or ReadTable(split.frame, [], {}, header_row=1, separator=",", sheets=[])
    return fresh if frame is None else replace(fresh, frame=frame, notes=[KEPT], undecided={})
