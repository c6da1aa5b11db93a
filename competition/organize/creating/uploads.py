"""Taking in a table, and the job that reads its columns."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, TypeAlias

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.datastructures import MultiValueDict

from competition.core.errors import Refusal
from competition.core.jobs import latest_job, start_job
from competition.core.models import Job
from competition.core.storage import load, store
from competition.courses.models import Course
from competition.definition.actions import add_table
from competition.definition.models import Table
from scoring.errors import BadInput
from scoring.kaggle import combine
from scoring.spec import MAX_SPEC_BYTES, read_spec, validate_spec
from scoring.splits.selecting import check_columns
from scoring.tables import TABLE_LIMITS, describe_columns, read_table, write_csv

Upload: TypeAlias = "UploadedFile[bytes]"
KAGGLE_ROLES = ("train", "test", "solution")


def take_upload(*, course: Course, files: MultiValueDict[str, Upload]) -> Table:
    """From a table or a Kaggle-style set, either with or without a competition.toml."""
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
    first, *others = chosen or _in_order([file for file in dropped if file not in definitions])
    size = sum(file.size or 0 for file in (first, *others))
    TABLE_LIMITS.check_upload(size)
    rest = [store("tables", file) for file in others]
    table = add_table(course=course, name=first.name or "", content=first, size=size)
    _start_reading(table, rest, fields)
    return table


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


def _start_reading(
    table: Table, rest: Sequence[str] = (), fields: Mapping[str, Any] | None = None
) -> Job:
    return start_job(
        "read_table", table, quick=table.is_small, table=table.pk, rest=list(rest), fields=fields
    )


def reading_of(table: Table) -> Job:
    """The job that reads its columns. A table that came by the API has had none until now."""
    job = latest_job("read_table", table) or _start_reading(table)
    job.refresh_from_db()
    table.refresh_from_db()
    return job


def read_columns(job: Job) -> None:
    """Leaves the columns on the table, and where the form starts from in the job's arguments."""
    table = Table.objects.filter(pk=job.arguments["table"]).first()
    if table is None:
        return
    uploaded = [table.file, *job.arguments["rest"]]
    try:
        _read(job, table, uploaded)
    except BadInput:
        if not table.competitions.exists():
            _forget(uploaded)
        raise
    if table.file not in uploaded:
        _forget(uploaded)


def _read(job: Job, table: Table, uploaded: list[str]) -> None:
    fields, notes = job.arguments["fields"], []
    if len(uploaded) > 1:
        job.report(0.1, "Joining the three files")
        joined = combine(*map(load, uploaded))
        TABLE_LIMITS.check_shape(*joined.table.shape)
        content = write_csv(joined.table)
        TABLE_LIMITS.check_upload(len(content))
        table.file, table.size = store("tables", content), len(content)
        found = {
            "data": {"id": joined.id, "outcome": joined.outcome, "inputs": joined.inputs},
            "split": {"kind": "column", "column": joined.usage},
        }
    else:
        content, found = load(table.file), {}
    job.report(0.25, "Reading the table")
    frame = read_table(content)
    job.report(0.65, f"Looking at the columns of {len(frame):,} rows")
    table.rows, table.columns = len(frame), [asdict(column) for column in describe_columns(frame)]
    if fields:
        try:
            check_columns(frame, validate_spec(fields))
        except BadInput as error:
            notes = error.problems
    with transaction.atomic():
        table.save()
        arguments = job.arguments | {"rest": [], "fields": fields or found, "notes": notes}
        Job.objects.filter(pk=job.pk).update(arguments=arguments)


def _forget(names: list[str]) -> None:
    for name in names:
        default_storage.delete(name)
