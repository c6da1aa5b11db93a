"""A submission's stored file."""

from typing import IO

from django.db import transaction

from competition.core.discarding import discard
from competition.core.errors import NotFound
from competition.core.storage import Damaged, open_stored
from competition.submissions.models import Submission

REJECTED_KEPT = 3  # for each student in a competition


def open_upload(submission: Submission) -> IO[bytes]:
    """The very bytes that were uploaded, or a refusal that names the submission."""
    if not submission.file:
        raise NotFound(
            f"The file of submission {submission.pk} is no longer kept. "
            f"Only a student's last {REJECTED_KEPT} rejected files are."
        )
    try:
        return open_stored(submission.file, submission.file_digest)
    except Damaged as error:
        raise Damaged(f"Submission {submission.pk} is damaged. {error}") from None


def drop_older_rejected_files(submission: Submission) -> None:
    """Of its author's. Their rows stay, with the reasons."""
    rejected = Submission.objects.filter(
        competition=submission.competition_id, author=submission.author_id, status="rejected"
    )
    kept = rejected.exclude(file="").order_by("-pk")
    if older := dict(kept.values_list("pk", "file")[REJECTED_KEPT:]):
        Submission.objects.filter(pk__in=older).update(file="", file_size=0)
        transaction.on_commit(lambda: discard(older.values()), robust=True)
