"""Taking an upload, and organizers' say over single submissions and refits."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from django.core.files.base import File
from django.db import transaction
from django.dispatch import Signal
from django.template.defaultfilters import filesizeformat

from competition.core import audit
from competition.core.arrival import arrived_at
from competition.core.errors import Conflict, Refusal, TooLarge, TooMany
from competition.core.queue import enqueue
from competition.core.sql import Columns, change, stored_time
from competition.core.web import when
from competition.courses.models import User
from competition.definition.access import CompetitionAccess
from competition.definition.actions import locked
from competition.definition.models import Competition
from competition.submissions.allowance import attempts_after, require_accepted
from competition.submissions.files import stored
from competition.submissions.method_settings import read_settings
from competition.submissions.models import Submission, Upload
from competition.submissions.tasks import in_a_rush, score
from competition.submissions.teams import (
    download_would_fix,
    ensure_team,
    mark_changed,
    own_split_seed,
)
from scoring.errors import BadInput
from scoring.files.kinds import HEAD_BYTES, refuse_other_kinds

exclusion_changed = Signal()  # sent with the lock held, with `competition`, `upload` and `actor`

UPLOADS_AN_HOUR = 1000
LARGEST_FILES_A_DAY = 20  # a person's bytes a day, in files of the largest size allowed
MAX_NOTE = 500
# All that the limits need: a team's uploads that count, and the others of the last day.
_SENT = Columns(
    Submission, "sent", "id", "received_at", "author", "file_size", "file_digest", "counts"
)
_EARLIER = """
    FROM submissions_team_history JOIN submissions_submission sent ON sent.id = submission_id
    WHERE team_id = %s AND (counts OR received_at > %s)"""
_COUNT_RECEIVED = "UPDATE definition_competition SET received = received + 1 WHERE id = %s"
_ADD_TO_HISTORY = "INSERT INTO submissions_team_history (team_id, submission_id) VALUES (%s, %s)"


def submit(
    *,
    access: CompetitionAccess,
    upload: "File[bytes]",
    note: str = "",
    test: str = "",
    settings: str = "",
) -> Submission:
    """Store the file, then commit its row: once this returns, the submission can't be lost."""
    received_at = arrived_at()
    most = access.solution.facts.upload_bytes
    check_upload(access, upload, note, most, upload_too_large(most))
    _check_test(access, test)
    submission = Submission(
        competition=access.competition,
        author=access.membership,
        received_at=received_at,
        settings=read_settings(settings),
        note=note,
        test=test,
    )
    with stored(submission, upload):
        _enter(access, submission)
    return submission


def upload_too_large(most: int) -> TooLarge:
    """The refusal of a file of predictions over `most` bytes."""
    return TooLarge(
        f"Predictions for this competition can be {filesizeformat(most)} at most. "
        "Send the table of ids and predictions, not a notebook, a report or a model."
    )


def check_upload(
    access: CompetitionAccess, upload: "File[bytes]", note: str, most: int, too_large: TooLarge
) -> None:
    """Refuse, before it is stored, a file over `most` bytes or one that comes too early."""
    access.require_started()
    if upload.size > most:
        upload.seek(0)
        try:
            refuse_other_kinds(upload.read(HEAD_BYTES))
        except BadInput as error:
            raise TooLarge(str(error)) from None
        raise too_large
    if download_would_fix(access):
        raise Conflict("Each team has its own split. Form your team, then download its test.csv.")
    if len(note) > MAX_NOTE or "\0" in note:
        raise Refusal(f"A note is up to {MAX_NOTE} characters of text.")


def _check_test(access: CompetitionAccess, test: str) -> None:
    tests = [extra.name for extra in access.competition.spec.extra_tests]
    if test and test not in tests:
        known = ", ".join(tests) or "none"
        raise Refusal(f"There is no extra test called “{test[:40]}”. This competition has {known}.")


@transaction.atomic
def _enter(access: CompetitionAccess, submission: Submission) -> None:
    competition, now = locked(access.competition), submission.received_at
    after_reveal = competition.revealed_at is not None and competition.revealed_at <= now
    submission.practice = after_reveal or access.membership.is_organizer
    team = ensure_team(access)
    earlier = _SENT.fetch(_EARLIER, team.pk, stored_time(now - timedelta(days=1)))
    require_room(submission, earlier, access.solution.facts.upload_bytes)
    if not submission.practice:
        submission.days_late = require_accepted(competition, access.membership, now)
    if submission.ranked:
        # A queued submission holds an attempt, so that simultaneous uploads can't pass the limit.
        digest = submission.file_digest
        submission.counts = not any(one.counts and one.file_digest == digest for one in earlier)
        if submission.counts:
            _require_attempt(competition, earlier, now)
        change(_COUNT_RECEIVED, competition.pk)
    submission.split_seed = own_split_seed(competition, team)
    if competition.spec.split.outcomes_later:
        submission.earlier_authors = authors_in(team.history.values_list("author", flat=True))
    submission.save()
    change(_ADD_TO_HISTORY, team.pk, submission.pk)
    if not in_a_rush(competition.pk):  # or else a worker finds it, when it has settled the others
        enqueue(score, submission.pk)


def authors_in(held: Iterable[int | None]) -> list[int]:
    """An upload's `earlier_authors`, so that no later merge adds to its stand-ins."""
    return sorted(set(filter(None, held)))


def require_room(upload: Upload, earlier: Sequence[Upload], largest: int) -> None:
    """Limit a team's files and a person's bytes: those that use no attempt are kept too."""
    hour_ago, day_ago = (upload.received_at - timedelta(hours=hours) for hours in (1, 24))
    if sum(one.received_at > hour_ago for one in earlier) >= UPLOADS_AN_HOUR:
        raise TooMany(f"A team can upload {UPLOADS_AN_HOUR:,} files an hour. Try again later.")
    most = LARGEST_FILES_A_DAY * largest
    own = (one for one in earlier if one.author_id == upload.author_id)
    if sum(one.file_size for one in own if one.received_at > day_ago) + upload.file_size > most:
        raise TooMany(
            f"You can upload {filesizeformat(most)} to this competition in 24 hours. "
            "Send only the id and the prediction, or try again later."
        )


def _require_attempt(competition: Competition, earlier: list[Submission], now: datetime) -> None:
    used = [one.received_at for one in earlier if one.counts]
    left, rules = attempts_after(used, competition, now), competition.rules
    if left.in_all == 0:
        raise TooMany(f"Your team has reached the total limit of {rules.total_limit}.")
    if left.today == 0:
        raise TooMany(
            f"Your team has reached the daily limit of {rules.daily_limit}. "
            f"It starts again on {when(left.renewed_at)}."
        )


@transaction.atomic
def exclude(*, actor: User, upload: Upload, reason: str) -> None:
    """Take a submission or a refit off the boards. An empty reason puts it back."""
    competition = locked(upload.competition)
    if isinstance(upload, Submission):
        upload = upload.repeat_of or upload
    upload.refresh_from_db(fields=["excluded_because"])
    reason = reason.strip()[:MAX_NOTE]
    changes = {"Reason": (upload.excluded_because, reason)} if upload.excluded_because else {}
    upload.excluded_because = reason
    upload.save(update_fields=["excluded_because"])
    mark_changed(competition, upload.teams.all())
    exclusion_changed.send(type(upload), competition=competition, upload=upload, actor=actor)
    did = f"Excluded {upload.label}: {reason}" if reason else f"Restored {upload.label}."
    audit.record(actor=actor, subject=competition, text=did, changes=changes)


@transaction.atomic
def score_again(*, actor: User, upload: Upload, task: object) -> None:
    """Queue an upload that failed through no fault of its own, for the `task` that scores it."""
    competition = locked(upload.competition)
    failed = type(upload)._default_manager.filter(pk=upload.pk, status="failed")
    if not failed.update(status="queued", tries=1, lease_until=None, problems=[], causes=[]):
        raise Conflict(f"Only a failed {upload.noun} can be scored again.")
    competition.touch()
    audit.record(actor=actor, subject=competition, text=f"Queued {upload.label} again.")
    enqueue(task, upload.pk)
