"""Taking in a table, and the job that reads its columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath

import pandas as pd
from django.db import transaction
from django.db.models import QuerySet
from django.utils.datastructures import MultiValueDict

from competition.core.discarding import discard
from competition.core.errors import Refusal
from competition.core.jobs import Arguments, start_job
from competition.core.models import Job, subject_of
from competition.core.shapes import Shape
from competition.core.storage import load, store
from competition.courses.models import Course
from competition.definition.actions import PrepareArguments, add_table, unfinished_split
from competition.definition.changes import Definition
from competition.definition.models import Competition, RowFiles, Table
from competition.definition.row_files import Upload, add_to_table, files_of, opened, store_zip
from competition.definition.source import keep_typed, with_kept_rows
from scoring.errors import BadInput
from scoring.files.limits import TABLE_LIMITS
from scoring.preview.columns import Column, describe_columns
from scoring.row_files.matching import naming_column
from scoring.row_files.own_table import is_one_table, table_in_zip
from scoring.spec import MAX_SPEC_BYTES, Reading, read_spec, validate_spec
from scoring.splits.kaggle import combine
from scoring.splits.selecting import check_columns
from scoring.tables.grid import WhichSheet
from scoring.tables.labels import as_labels
from scoring.tables.opening import is_small
from scoring.tables.reading import ReadTable, read_and_record
from scoring.tables.writing import write_csv
from scoring.wording import count_of

KAGGLE_ROLES = ("train", "test", "solution")
FIRST_ROWS, FIRST_COLUMNS = 5, 100  # shown as they were read


class ReadArguments(Arguments):
    rest: list[str]  # a Kaggle-style set's other files
    fields: Definition | None  # a definition that came with the table
    reading: Reading = Reading()
    competition: int | None = None


@dataclass(frozen=True)
class ShownColumn:
    name: str
    place: int
    type: str
    cells: list[str | None]


class Found(Shape):
    """The result of reading a table. Where that failed, it has only `lines` and `sheets`."""

    rows: int = 0
    columns: list[Column] = []
    shown: list[ShownColumn] = []
    notes: list[str] = []
    undecided: list[str] = []
    header_row: int | None = -1  # 0 with no header, and None in a format that names its columns
    separator: str = ""
    sheets: list[str] = []
    lines: list[str] = []
    fields: Definition = {}  # where the form starts from
    files_column: str | None = None  # the one that names the files in the table's zip
    misfits: list[str] = []  # of the definition that came with the table


def take_upload(*, course: Course, files: MultiValueDict[str, Upload]) -> Table:
    """Store an uploaded table or Kaggle-style set, with or without a competition.toml and a zip."""
    dropped = files.getlist("files")
    definitions = [file for file in dropped if str(file.name).lower().endswith(".toml")]
    if len(definitions) > 1:
        raise Refusal("Choose one competition.toml.")
    fields = None
    if definitions:
        fields = read_spec(definitions[0].read(MAX_SPEC_BYTES + 1)).model_dump(mode="json")
    chosen = [file for role in KAGGLE_ROLES for file in files.getlist(role)[:1]]
    if 0 < len(chosen) < len(KAGGLE_ROLES):
        raise Refusal("A Kaggle-style set needs all three files: train, test and solution.")
    dropped = [file for file in dropped if file not in definitions]
    zipped, rest = _zip_of_files(dropped), []
    if zipped and dropped == [zipped] and not chosen:
        own = store_zip(zipped)
        table = Table.objects.create(course=course, name=own.name, file=own.file, size=own.size)
        add_to_table(own, table)
    else:
        first, *others = chosen or _in_order([file for file in dropped if file is not zipped])
        size = sum(file.size or 0 for file in (first, *others))
        TABLE_LIMITS.check_upload(size)
        row_files = store_zip(zipped) if zipped else None  # first, as it may be refused
        rest = [store("tables", file) for file in others]
        table = add_table(course=course, name=first.name or "", content=first, size=size)
        if row_files:
            add_to_table(row_files, table)
    start_reading(table, Reading(**(fields or {}).get("reading", {})), fields=fields, rest=rest)
    return table


def _zip_of_files(files: Sequence[Upload]) -> "Upload | None":
    """A table can be zipped as well. That is the smaller zip, or one of a Kaggle-style set."""
    zipped = [file for file in files if str(file.name).lower().endswith(".zip")]
    if len(files) > 2:
        zipped = [f for f in zipped if not _role(str(f.name).lower()) and not _is_sample(f)]
    return max(zipped, key=lambda file: file.size or 0, default=None)


def _in_order(files: Sequence[Upload]) -> Sequence[Upload]:
    if not files:
        raise Refusal("Choose a table. With a competition.toml, choose both files at once.")
    if len(files) == 1:
        return files
    by_role = {_role(str(file.name).lower()): file for file in files if not _is_sample(file)}
    if set(by_role) != set(KAGGLE_ROLES) or sum(not _is_sample(file) for file in files) != 3:
        raise Refusal(
            "Choose one table, or three files with train, test and solution in their names. "
            "For other names, use “A Kaggle-style set”."
        )
    return [by_role[role] for role in KAGGLE_ROLES]


def _role(name: str) -> str:
    return next((role for role in ("solution", "train", "test") if role in name), "")


def _is_sample(file: Upload) -> bool:
    return "submission" in str(file.name).lower()


def start_reading(
    table: Table,
    reading: Reading,
    competition: Competition | None = None,
    *,
    fields: Definition | None = None,
    rest: Sequence[str] = (),
) -> Job:
    own = _with_own_rows(competition)
    arguments = ReadArguments(rest=list(rest), fields=fields, reading=reading, competition=own)
    quick = table.is_small and all(is_small(load(name)) for name in rest)
    return start_job("read_table", table, arguments, quick=quick)


def _with_own_rows(competition: Competition | None) -> int | None:
    """Others share the table's readings. One that keeps its first release's rows has its own."""
    return competition.pk if competition and hasattr(competition, "kept_rows") else None


def reading_of(table: Table, chosen: str = "", competition: Competition | None = None) -> Job:
    """The job that read the table for a page. `table` takes on its rows and columns, unsaved.

    That is the job numbered `chosen`, or else the one for the competition's reading, or the first.
    """
    jobs = Job.objects.filter(kind="read_table", subject=subject_of(table)).order_by("pk")
    own = jobs.filter(arguments__competition=_with_own_rows(competition))
    job = own.filter(pk=chosen).first() if chosen.isdecimal() and len(chosen) < 18 else None
    if job is None:
        job = _current_reading(competition, own) if competition else own.first()
    job = job or _first_reading(table, jobs.first())
    job.refresh_from_db()
    table.refresh_from_db()
    if job.result and (found := Found.model_validate(job.result)).columns:
        table.rows, table.columns = found.rows, found.columns
    return job


def _current_reading(competition: Competition, jobs: QuerySet[Job]) -> Job:
    """For its definition or, after a split that couldn't be made, the one that was entered."""
    failed = unfinished_split(competition)
    reading = (PrepareArguments.of(failed).definition if failed else competition.spec).reading
    readings = jobs.exclude(status="failed").values_list("pk", "arguments__reading")
    same = [pk for pk, other in readings if other == reading.model_dump()]
    return jobs.filter(pk__in=same).last() or start_reading(competition.table, reading, competition)


def _first_reading(table: Table, earlier: Job | None) -> Job:
    """For a table that came by the API, or that an `earlier` job of another release took in."""
    if earlier is None:
        return start_reading(table, Reading())
    if earlier.status != "done":
        return earlier
    # Its result has those of a Kaggle-style set that it joined.
    known = Found.model_validate(earlier.result) if earlier.result else ReadArguments.of(earlier)
    return start_reading(table, Reading(), fields=known.fields)


def read_uploaded_table(job: Job) -> None:
    """The job's result is a `Found`, unless no correction could make the file readable."""
    asked, table = ReadArguments.of(job), job.subject_in(Table)
    if table is None or (job.result and asked.rest):  # an earlier try has joined the files
        return
    uploaded = [table.file, *asked.rest]
    try:
        _find_table_in_zip(table)
        uploaded[0] = table.file
        _read(job, asked, table, uploaded)
    except BadInput:
        if not job.result and not table.competitions.exists():
            RowFiles.objects.filter(table=table).delete()
            Table.objects.filter(pk=table.pk).update(file="")  # the row stays, to give the reason
            discard(uploaded)
        raise
    if table.file not in uploaded:
        discard(uploaded)


def _read(job: Job, asked: ReadArguments, table: Table, uploaded: list[str]) -> None:
    fields, reading = asked.fields or {}, asked.reading
    if len(uploaded) > 1:
        job.report(0.1, "Joining the three files")
        content, joined_fields = _joined(uploaded)
        table.file, table.size = store("tables", content), len(content)
        fields = fields or joined_fields
    else:
        content = load(table.file)
    job.report(0.25, "Reading the table")
    competition = table.competitions.filter(pk=asked.competition or 0).first()
    read = partial(read_and_record, content, reading)
    if competition:  # to compare like with like
        data = competition.spec.data
        read = partial(read, text_columns=[data.id] if data.id else [], date_order=data.date_order)
    try:
        source = with_kept_rows(competition, reading, read)
    except BadInput as error:
        if len(uploaded) == 1 and (found := _to_correct(error, content, reading)):
            _keep(job, found.model_copy(update={"fields": fields}))
        raise
    frame = source.frame
    job.report(0.65, f"Looking at the columns of {len(frame):,} rows")
    found = _found(source, fields)
    found.files_column, on_files = _files_column(table, frame)
    found.notes += on_files
    if "slug" in fields:
        try:
            check_columns(frame, validate_spec({**fields, "reading": reading}))
        except BadInput as error:
            found.misfits = error.problems
    if not competition:
        keep_typed(table, reading, source)
    with transaction.atomic():
        if not competition:
            table.rows, table.columns = found.rows, found.columns
            table.save()
        _keep(job, found)


def _joined(files: list[str]) -> tuple[bytes, Definition]:
    """A Kaggle-style set as one CSV file, and the part of a definition that the set implies."""
    joined = combine(*map(load, files))
    TABLE_LIMITS.check_shape(*joined.table.shape)
    content = write_csv(joined.table)
    TABLE_LIMITS.check_upload(len(content))
    data = {key: getattr(joined, key) for key in ("id", "inputs", "train_only", "weight")}
    data["outcome"] = joined.outcomes[0] if len(joined.outcomes) == 1 else joined.outcomes
    return content, {"data": data, "split": {"kind": "column", "column": joined.usage}}


def _find_table_in_zip(table: Table) -> None:
    """A zip that came alone stands in for its table, until this finds or makes that."""
    files = files_of(table)
    if files is None or files.file != table.file:
        return
    with opened(files) as archive:
        if is_one_table(archive):
            files.delete()
            TABLE_LIMITS.check_upload(table.size)
            return
        name, content = table_in_zip(archive)
    table.name = (name or f"{PurePath(files.name).stem}.csv")[-200:]
    table.file, table.size = store("tables", content), len(content)
    table.save()


def _files_column(table: Table, frame: pd.DataFrame) -> tuple[str | None, list[str]]:
    """The column that names the zip's files, and what to say of it."""
    if not (files := files_of(table)):
        return None, []
    with opened(files) as archive:
        column, count = naming_column(frame, archive), count_of(len(archive.members), "file")
    which = f"The column “{column}” gives" if column else "No column seems to give"
    return column, [f"{files.name} holds {count}. {which} each row's."]


def _keep(job: Job, found: Found) -> None:
    job.result = found.model_dump(mode="json")
    Job.objects.filter(pk=job.pk).update(result=job.result)


def _found(source: ReadTable, fields: Definition) -> Found:
    frame, shown = source.frame, list[ShownColumn]()
    for place, (name, series) in enumerate(frame.head(FIRST_ROWS).items()):
        if place < FIRST_COLUMNS or (name in source.undecided and len(shown) < 2 * FIRST_COLUMNS):
            cells = [None if pd.isna(cell) else cell[:40] for cell in as_labels(series)]
            kind = {"i": "number", "f": "number", "M": "date"}.get(series.dtype.kind, "text")
            shown.append(ShownColumn(str(name), place, kind, cells))
    return Found(
        rows=len(frame),
        columns=describe_columns(frame, as_outcomes=True),
        shown=shown,
        notes=source.notes,
        undecided=list(source.undecided.values())[:5],
        header_row=source.header_row,
        separator=source.separator,
        sheets=source.sheets,
        fields=fields,
    )


def _to_correct(error: BadInput, content: bytes, reading: Reading) -> Found | None:
    """What the panel can show of a file that a correction might yet make readable."""
    if isinstance(error, WhichSheet):
        return Found(sheets=error.sheets)
    head = content[:20_000]
    is_text = b"\0" not in head and not {"too large", "not a table", "empty file"} & {*error.causes}
    text = head.decode(errors="replace") if is_text else ""
    lines = [line[:300] for line in text.splitlines()[:12]]
    sheets = [reading.sheet] if reading.sheet else []
    return Found(lines=lines, sheets=sheets) if lines or reading != Reading() else None
