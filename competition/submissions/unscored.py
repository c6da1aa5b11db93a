"""Settling a submission or a refit that gets no score: it is rejected, or it has failed."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import QuerySet

from competition.core import audit
from competition.core.storage import Damaged
from competition.definition.actions import locked
from competition.definition.models import Competition
from competition.submissions.files import drop_older_rejected_files
from competition.submissions.models import Submission, Upload
from competition.submissions.teams import mark_changed
from scoring.errors import BadInput

OUR_FAULT = (
    "We couldn't score this file, through no fault of yours. It used no attempt, "
    "and the organizers have been told."
)
DAMAGED = (
    "Our copy of this file is damaged, through no fault of yours, so it has no score. "
    "It used no attempt, and the organizers have been told."
)
DAMAGED_CAUSE = "damaged on the server"


def settle_unread(upload: Upload, error: BadInput | Damaged) -> None:
    """Reject a file that is at fault, or fail one whose stored copy is."""
    if isinstance(error, BadInput):
        _settle(upload, "rejected", error.problems, error.causes)
    else:
        _settle(upload, "failed", [DAMAGED], [DAMAGED_CAUSE], f"{error} It has failed.")


def give_up(upload: Upload) -> None:
    text = f"{upload.label.capitalize()} stopped its worker on every try, and has failed."
    _settle(upload, "failed", [OUR_FAULT], ["scoring failed"], text)


def fail_damaged(
    competition: Competition, scored: QuerySet[Upload], why: Mapping[int, str]
) -> None:
    """In a rescore, since their old scores can't stand beside the new ones. `why` is by id."""
    _update(scored.filter(pk__in=why), "failed", [DAMAGED], [DAMAGED_CAUSE])
    for problem in why.values():
        audit.record(actor=None, subject=competition, text=f"{problem} It has failed.")


@transaction.atomic
def _settle(
    upload: Upload, status: str, problems: list[str], causes: list[str], for_organizers: str = ""
) -> None:
    competition = locked(upload.competition)
    still_queued = type(upload)._default_manager.filter(pk=upload.pk, status="queued")
    if _update(still_queued, status, problems, causes):
        if isinstance(upload, Submission) and not upload.practice:
            mark_changed(competition, upload.teams.all())
        if for_organizers:
            audit.record(actor=None, subject=competition, text=for_organizers)
    drop_older_rejected_files(upload)


def _update(uploads: QuerySet[Upload], status: str, problems: list[str], causes: list[str]) -> int:
    refund = {"counts": False} if uploads.model is Submission else {}  # of its attempt
    return uploads.update(
        status=status, problems=problems, causes=causes, lease_until=None, **refund
    )
