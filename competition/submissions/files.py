"""The stored file of a submission, a refit or a hand-in."""

import hashlib
from contextlib import AbstractContextManager
from typing import IO

from django.core.files.base import File
from django.db import transaction

from competition.core.discarding import deleted_if_refused, discard
from competition.core.errors import NotFound
from competition.core.storage import COMPRESSED, Damaged, open_stored, store
from competition.submissions.models import HandIn, Upload

REJECTED_KEPT = 3  # for each student in a competition
# Compressing more would hold up the answer, and beside such a file its result takes no room.
MOST_COMPRESSED = 4 * 2**20


def stored(
    row: Upload | HandIn, file: "File[bytes]", most_compressed: int = MOST_COMPRESSED
) -> AbstractContextManager[None]:
    """Store the file durably, and describe it in a row that the `with` block is to commit."""
    digest = hashlib.sha256()
    for chunk in file.chunks(1 << 20):
        digest.update(chunk)
    row.file_name = row.file_name or (file.name or "")[:200]
    row.file_size, row.file_digest = file.size, digest.hexdigest()
    folder = COMPRESSED if file.size <= most_compressed else "submissions"
    row.file = store("handins" if isinstance(row, HandIn) else folder, file)
    return deleted_if_refused(row.file)


def open_upload(upload: Upload) -> IO[bytes]:
    """The very bytes that were uploaded, or a refusal that names the submission or the refit."""
    if not upload.file:
        raise NotFound(
            f"The file of {upload.label} is no longer kept. "
            f"Only a student's last {REJECTED_KEPT} rejected files are."
        )
    try:
        return open_stored(upload.file, upload.file_digest)
    except Damaged as error:
        raise Damaged(f"{upload.label.capitalize()} is damaged. {error}") from None


def drop_older_rejected_files(upload: Upload) -> None:
    """Of its author's. Their rows stay, with the reasons."""
    rows = type(upload)._default_manager
    own = {"competition": upload.competition_id, "author": upload.author_id}
    kept = rows.filter(status="rejected", **own).exclude(file="").order_by("-pk")
    if older := dict(kept.values_list("pk", "file")[REJECTED_KEPT:]):
        rows.filter(pk__in=older).update(file="", file_size=0)
        transaction.on_commit(lambda: discard(older.values()), robust=True)
