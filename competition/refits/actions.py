"""Taking a refit, and naming its submission."""

from datetime import datetime, timedelta

from django.core.files.base import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.template.defaultfilters import filesizeformat

from competition.core.arrival import arrived_at
from competition.core.errors import Conflict, Forbidden, Refusal, TooLarge
from competition.core.queue import enqueue
from competition.definition.access import CompetitionAccess
from competition.definition.actions import locked
from competition.definition.folds import refit_splits
from competition.definition.models import Competition
from competition.refits.models import Refit
from competition.refits.scorer import largest_refit
from competition.refits.tasks import score_refits
from competition.submissions.actions import (
    authors_in,
    check_upload,
    require_room,
)
from competition.submissions.allowance import deadline_for
from competition.submissions.files import stored
from competition.submissions.final_entries import select
from competition.submissions.method_settings import read_settings
from competition.submissions.models import Submission, Team
from competition.submissions.teams import ensure_team, own_split_seed, team_of

OFF = "This competition takes no refits."
MOST_COMPRESSED = 64 * 2**20  # more than for a submission: a refit names each row many times


def size_limit(access: CompetitionAccess) -> tuple[int, TooLarge]:
    """The bytes that a refit's file can have, and the refusal of a larger one."""
    most = largest_refit(access.solution, _splits_of(access.competition))
    return most, TooLarge(
        f"A refit for this competition can be {filesizeformat(most)} at most. "
        "Send only the split, the id and the prediction."
    )


def send_refit(
    *,
    access: CompetitionAccess,
    upload: "File[bytes]",
    note: str = "",
    settings: str = "",
    submission: int | None = None,
) -> Refit:
    """Store the file, then commit its row: once this returns, the refit can't be lost.

    Sending a refit again only gives it the new note and submission.
    """
    received_at = arrived_at()
    most, too_large = size_limit(access)
    check_upload(access, upload, note, most, too_large)
    refit = Refit(
        competition=access.competition,
        author=access.membership,
        received_at=received_at,
        note=note,
        settings=read_settings(settings),
    )
    with stored(refit, upload, MOST_COMPRESSED):
        return _enter(access, refit, submission, most)


@transaction.atomic
def _enter(access: CompetitionAccess, refit: Refit, submission: int | None, most: int) -> Refit:
    competition, now = locked(access.competition), refit.received_at
    team = ensure_team(access)
    require_room(
        refit, list(team.sent_refits.filter(received_at__gt=now - timedelta(days=1))), most
    )
    refit.splits = _splits_of(competition)
    refit.practice = not counts_at(competition, access, now)
    refit.submission = _own_submission(team, submission)
    refit.split_seed = own_split_seed(competition, team)
    if earlier := _sent_before(team, refit):
        earlier.note = refit.note or earlier.note
        earlier.submission = refit.submission or earlier.submission
        earlier.save(update_fields=["note", "submission"])
        competition.touch()
        transaction.on_commit(lambda: default_storage.delete(refit.file), robust=True)
        return earlier
    if competition.spec.split.outcomes_later:
        refit.earlier_authors = authors_in(team.sent_refits.values_list("author", flat=True))
    refit.save()
    refit.teams.add(team)
    enqueue(score_refits, refit.pk)
    return refit


def _sent_before(team: Team, refit: Refit) -> Refit | None:
    """The same file with the same settings, unless former teammates share it."""
    same = team.sent_refits.filter(
        author=refit.author_id,
        file_digest=refit.file_digest,
        practice=refit.practice,
        status__in=("queued", "scored"),
    )
    return next((r for r in same if r.settings == refit.settings and r.teams.count() == 1), None)


def counts_at(competition: Competition, access: CompetitionAccess, moment: datetime) -> bool:
    """Whether a refit that this person sends then is for the board, and not practice."""
    ends = [competition.revealed_at, deadline_for(competition, access.membership)]
    return not access.membership.is_organizer and all(moment < end for end in ends if end)


def _splits_of(competition: Competition) -> int:
    if splits := refit_splits(competition):
        return splits
    raise Conflict(OFF)


def _own_submission(team: Team, pk: int | None) -> Submission | None:
    if pk is None:
        return None
    for submission in team.history.filter(pk=pk, test=""):
        return submission
    raise Refusal(f"Your team has no submission {pk} for test.csv in this competition.")


@transaction.atomic
def name_submission(*, access: CompetitionAccess, refit: Refit, submission: int) -> None:
    """Say which submission came from the same method. The board goes by that."""
    competition, team = locked(access.competition), _own_team(access, refit)
    if not counts_at(competition, access, arrived_at()):
        raise Conflict("The deadline has passed, so the board's refits stay as they are.")
    if refit.submission_id not in (None, submission) and refit.teams.count() > 1:
        raise Conflict("Former teammates share this refit. Send it again, with that submission.")
    Refit.objects.filter(pk=refit.pk).update(submission=_own_submission(team, submission))
    competition.touch()


def make_final(*, access: CompetitionAccess, refit: Refit) -> None:
    """Make the submission of the refit's method a final entry."""
    if refit.submission is None:
        _own_team(access, refit)
        raise Conflict("Say first which submission came from this method.")
    select(access=access, submission=refit.submission)


def _own_team(access: CompetitionAccess, refit: Refit) -> Team:
    team = team_of(access)
    if team is None or not team.sent_refits.filter(pk=refit.pk).exists():
        raise Forbidden("Only a team's own members say which submission a refit belongs to.")
    return team
