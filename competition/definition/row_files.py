"""A table's zip of files, one for each row, and the zips that a split makes of it."""

import hashlib
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO, Any, TypeAlias, cast

import pandas as pd
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from competition.core.errors import Refusal, TooLarge
from competition.core.models import Report
from competition.core.storage import open_stored, store
from competition.courses.models import Course
from competition.definition.models import RowFiles, Table
from scoring.leaks import Leak
from scoring.leaks import row_files as file_leaks
from scoring.leaks.attached_files import HiddenFiles
from scoring.row_files.archive import MAX_ZIP_BYTES, ZIP_LIMIT, Archive, Member
from scoring.row_files.matching import match
from scoring.row_files.student_zips import with_file_names, write_zip
from scoring.spec import Spec
from scoring.splits import Split
from scoring.splits.layout import FILE, ROW

Upload: TypeAlias = "UploadedFile[bytes]"
NO_ZIP = "data.files needs the zip of the rows' files. Send it together with the table."
BYTES_PER_FILE = 50_000  # take as long to copy as a file takes to start, for the progress bar


def files_of(table: Table) -> RowFiles | None:
    return RowFiles.objects.filter(table=table).first()


def require_named(spec: Spec, upload: "Upload | None") -> None:
    if upload and not spec.data.files:
        raise Refusal("A zip came as “files”, so data.files must say which column names its files.")


def store_zip(upload: Upload) -> RowFiles:
    """The row is unsaved, and has no table yet. Raises BadInput for a zip that isn't safe."""
    if (size := upload.size or 0) > MAX_ZIP_BYTES:
        raise TooLarge(f"A zip of files can be {ZIP_LIMIT} at most.")
    Archive(cast(IO[bytes], upload))  # only its directory is read
    upload.seek(0)
    return RowFiles(name=(upload.name or "")[:200], file=store("tables", upload), size=size)


def add_to_table(files: RowFiles, table: Table) -> None:
    files.pk, files.table = None, table
    files.save(force_insert=True)


@transaction.atomic
def copy_table(table: Table, course: Course, other_files: RowFiles | None = None) -> Table:
    """The copy shares its original's stored files."""
    copy = Table.objects.get(pk=table.pk)
    copy.pk, copy.course = None, course
    copy.save(force_insert=True)
    if files := other_files or files_of(table):
        add_to_table(files, copy)
    return copy


def with_other_zip(table: Table, upload: Upload) -> Table | None:
    """A copy of the table with that zip, or None if it has the very same one."""
    if (own := files_of(table)) and own.size == upload.size:
        with open_stored(own.file) as stored:
            digest = hashlib.file_digest(cast(Any, stored), "sha256").digest()
        if digest == hashlib.file_digest(cast(Any, upload), "sha256").digest():
            return None
    return copy_table(table, table.course, store_zip(upload))


@contextmanager
def opened(files: RowFiles) -> Iterator[Archive]:
    with open_stored(files.file) as file:
        yield Archive(file)


def hidden_files(stored: Mapping[str, str]) -> Iterator[HiddenFiles]:
    """Those of each test zip in `stored`, which is as in `Solution.files`."""
    for name, file in stored.items():
        if name.startswith("test") and name.endswith("_files.zip"):
            with open_stored(file) as test, open_stored(stored["train_files.zip"]) as train:
                yield HiddenFiles.of(test, train)


@dataclass(frozen=True)
class DividedFiles:
    split: Split  # with each row's new file name
    zips: dict[str, str] = field(default_factory=dict)  # as in `Solution.files`
    leaks: list[Leak] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def divide_files(table: Table, frame: pd.DataFrame, split: Split, report: Report) -> DividedFiles:
    """Store the students' zips for a split that was made from `frame`."""
    if not (column := split.spec.data.files):
        return DividedFiles(split)
    if not (files := files_of(table)):
        raise Refusal(NO_ZIP)
    with opened(files) as archive:
        report(0, "Finding each row's file")
        members, notes = match(frame[column], split.frame[ROW].tolist(), archive)
        split = with_file_names(split, members)
        leaks = file_leaks.find(frame, split, archive, members)
        names, zips = split.frame[FILE].tolist(), {}
        work, done, copied, shown = sum(m.size + BYTES_PER_FILE for m in members), 0, 0, 0.0

        def count(member: Member) -> None:
            nonlocal done, copied, shown
            done, copied = done + member.size + BYTES_PER_FILE, copied + 1
            if (share := done / work) > shown + 0.05:
                report(shown := share, f"Copying file {copied:,} of {len(members):,}")

        for name, rows in split.zips.items():
            # The system's temporary folder may be held in memory.
            with tempfile.TemporaryFile(dir=settings.DATA_DIR) as file:
                write_zip(file, archive, {names[row]: members[row] for row in rows}, count)
                zips[name] = store("splits", file)
    return DividedFiles(split, zips, leaks, notes)
