"""The stored file of a submission or a refit."""

import hashlib
from typing import IO

from django.core.files.base import File
from django.db import transaction

from competition.core.discarding import discard
from competition.core.errors import NotFound
from competition.core.storage import COMPRESSED, Damaged, open_stored, store
from competition.submissions.models import Upload

REJECTED_KEPT = 3  # for each student in a competition
# Compressing more would hold up the answer, and beside such a file its result takes no room.
MOST_COMPRESSED = 4 * 2**20


def store_file(upload: Upload, file: "File[bytes]", most_compressed: int = MOST_COMPRESSED) -> None:
    """Store the file durably, and describe it in a row that isn't saved yet."""
    digest = hashlib.sha256()
    for chunk in file.chunks(1 << 20):
        digest.update(chunk)
    upload.file = store(COMPRESSED if file.size <= most_compressed else "submissions", file)
    upload.file_name, upload.file_size = (file.name or "")[:200], file.size
    upload.file_digest = digest.hexdigest()


def open_upload(upload: Upload) -> IO[bytes]:
    """The very bytes that were uploaded, or a refusal that names the submission or the refit."""
    name = f"{upload._meta.model_name} {upload.pk}"
    if not upload.file:
        raise NotFound(
            f"The file of {name} is no longer kept. "
            f"Only a student's last {REJECTED_KEPT} rejected files are."
        )
    try:
        return open_stored(upload.file, upload.file_digest)
    except Damaged as error:
        raise Damaged(f"{name.capitalize()} is damaged. {error}") from None


def drop_older_rejected_files(upload: Upload) -> None:
    """Of its author's. Their rows stay, with the reasons."""
    rows = type(upload)._default_manager
    own = {"competition": upload.competition_id, "author": upload.author_id}
    kept = rows.filter(status="rejected", **own).exclude(file="").order_by("-pk")
    if older := dict(kept.values_list("pk", "file")[REJECTED_KEPT:]):
        rows.filter(pk__in=older).update(file="", file_size=0)
        transaction.on_commit(lambda: discard(older.values()), robust=True)
