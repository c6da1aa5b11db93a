"""Everything in one zip: a manifest, each table as lines of JSON, and the stored files.

The manifest names the migrations that the rows follow. A restore rebuilds that schema, loads the
rows and migrates onward, so any later release reads the archive, into either kind of database.
"""

import base64
import io
import json
import os
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypedDict

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from competition.core.discarding import files_kept
from competition.core.errors import Refusal
from competition.core.storage import STORED_NAME, Opener, copy_into, flush, open_stored, store_as
from competition.organize.housekeeping.files import mentioned_files, stored_files
from competition.refits.models import Refit
from competition.submissions.files import open_upload
from competition.submissions.models import Submission, Upload

FORMAT = 1
BATCH = 200
REMADE_BY_MIGRATING = {"contenttypes.contenttype", "auth.permission"}
FILE_MEMBER = re.compile(f"files/({STORED_NAME.pattern})")


class Manifest(TypedDict):
    format: int
    migrations: Sequence[Sequence[str]]  # each one's app and name
    secret: str


def back_up(path: Path) -> list[str]:
    """Returns a sentence for each damaged file, which the archive is then without."""
    if path.exists():
        raise Refusal(f"{path} exists already. A backup never overwrites.")
    executor = MigrationExecutor(connection)
    migrations = sorted(executor.loader.applied_migrations)
    if not migrations:
        raise Refusal(f"There is nothing to back up in {settings.DATA_DIR}. Set HOLDOUT_DATA_DIR.")
    draft = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        draft.touch(mode=0o600)
        with files_kept(), zipfile.ZipFile(draft, "w") as archive:
            manifest = Manifest(format=FORMAT, migrations=migrations, secret=settings.SECRET_KEY)
            archive.writestr("manifest.json", json.dumps(manifest))
            with _one_moment():
                models = _models(executor, migrations)
                for model in models:
                    _write_rows(archive, model)
                files = _files_of(models)
            damaged = copy_into(archive, "files", files)
        flush(draft)
        flush(draft.rename(path))
    finally:
        draft.unlink(missing_ok=True)
    return list(damaged.values())


def restore(path: Path) -> None:
    _require_unused()
    try:
        with zipfile.ZipFile(path) as archive:
            manifest: Manifest = json.loads(archive.read("manifest.json"))
            if damaged := archive.testzip():  # before any of it replaces a good file in the store
                raise ValueError(f"{damaged} is damaged")
            models = _rebuild_schema(manifest)
            for member in archive.namelist():
                if stored := FILE_MEMBER.fullmatch(member):
                    default_storage.delete(stored[1])  # an earlier try may have left half of it
                    with archive.open(member) as source:
                        file = File(source)
                        file.size = archive.getinfo(member).file_size
                        store_as(stored[1], file)
            with transaction.atomic(), connection.cursor() as cursor:
                tables = [model._meta.db_table for model in models]
                for sql in connection.ops.sql_flush(no_style(), tables):
                    cursor.execute(sql)
                for model in models:
                    _read_rows(archive, model)
                for sql in connection.ops.sequence_reset_sql(no_style(), models):
                    cursor.execute(sql)
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise Refusal(f"{path} is not a whole Holdout backup ({error}).") from None
    secret = settings.DATA_DIR / "secret"  # with it, everyone stays signed in
    secret.touch(mode=0o600)
    secret.write_text(manifest["secret"])
    call_command("migrate", verbosity=0)


@contextmanager
def _one_moment() -> Iterator[None]:
    """Every read inside sees the same state of the database, and holds up no writer."""
    sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _models(executor: MigrationExecutor, migrations: Sequence[Sequence[str]]) -> list[type[Model]]:
    graph, nodes = executor.loader.graph, [(app, name) for app, name in migrations]
    if unknown := sorted({app for app, name in nodes if (app, name) not in graph.nodes}):
        raise Refusal(
            "These data are from a later release, or need campus sign-in's settings "
            f"({', '.join(unknown)})."
        )
    apps = executor.loader.project_state(nodes).apps
    models = apps.get_models(include_auto_created=True)
    return [model for model in models if model._meta.label_lower not in REMADE_BY_MIGRATING]


def _write_rows(archive: zipfile.ZipFile, model: type[Model]) -> None:
    columns = [field.attname for field in model._meta.concrete_fields]
    with archive.open(f"rows/{model._meta.label_lower}.jsonl", "w", force_zip64=True) as lines:
        for row in model._base_manager.values(*columns).iterator(BATCH):
            lines.write(json.dumps(row, default=_as_text).encode() + b"\n")


def _as_text(value: datetime | bytes | memoryview) -> str:
    return value.isoformat() if isinstance(value, datetime) else base64.b64encode(value).decode()


def _files_of(models: list[type[Model]]) -> dict[str, Opener]:
    """By name. `models` are as the database has them, which may be as of an earlier release."""
    names = stored_files(models)
    names |= set(filter(default_storage.exists, mentioned_files(models) - names))
    labels, uploads = {model._meta.label for model in models}, list[Upload]()
    for kind in (Submission, Refit):
        if kind._meta.label in labels:
            uploads += kind.objects.exclude(file="").only("file", "file_digest")
    openers: dict[str, Opener] = {name: partial(open_stored, name) for name in sorted(names)}
    return openers | {upload.file: partial(open_upload, upload) for upload in uploads}


def _require_unused() -> None:
    """A first start leaves one account that nobody has signed in to. That may go."""
    signs = {
        "courses_course": "",
        "courses_apitoken": "",
        "courses_user": "WHERE last_login IS NOT NULL",
    }
    with connection.cursor() as cursor:
        for table in signs.keys() & set(connection.introspection.table_names()):
            cursor.execute(f"SELECT 1 FROM {table} {signs[table]} LIMIT 1")
            if cursor.fetchone():
                raise Refusal(
                    "This installation is in use, and a restore never overwrites. "
                    "Point HOLDOUT_DATA_DIR or HOLDOUT_DATABASE_URL at an empty one."
                )


def _rebuild_schema(manifest: Manifest) -> list[type[Model]]:
    if manifest["format"] > FORMAT:
        raise Refusal("This backup is from a later release. Upgrade Holdout first.")
    executor = MigrationExecutor(connection)
    models = _models(executor, manifest["migrations"])
    wanted, graph = {(app, name) for app, name in manifest["migrations"]}, executor.loader.graph
    applied = set(executor.loader.applied_migrations)
    order = list(
        dict.fromkeys(node for leaf in graph.leaf_nodes() for node in graph.forwards_plan(leaf))
    )
    undo = [(graph.nodes[node], True) for node in reversed(order) if node in applied - wanted]
    do = [(graph.nodes[node], False) for node in order if node in wanted - applied]
    for plan in filter(None, (undo, do)):
        MigrationExecutor(connection).migrate(None, plan)
    return models


def _read_rows(archive: zipfile.ZipFile, model: type[Model]) -> None:
    fields = {field.attname: field for field in model._meta.concrete_fields}
    for field in fields.values():
        vars(field).update(auto_now=False, auto_now_add=False)  # keep the times as they were
    with archive.open(f"rows/{model._meta.label_lower}.jsonl") as member:
        rows = map(json.loads, io.BufferedReader(member, 2**20))  # type: ignore[type-var]
        while batch := list(islice(rows, BATCH)):
            model._base_manager.bulk_create(
                model(**{name: fields[name].to_python(value) for name, value in row.items()})
                for row in batch
            )
