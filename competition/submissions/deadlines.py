"""Extensions, and the reveal, which waits for them and for late work."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from competition.core import audit
from competition.core.arrival import answered_until
from competition.core.errors import Conflict, NotFound, Refusal
from competition.core.web import when
from competition.courses.models import Membership, User
from competition.definition.actions import locked
from competition.definition.late_period import accepts_late, days_after
from competition.definition.models import Competition
from competition.definition.rounds.family import require_no_rounds
from competition.definition.states import mark_revealed
from competition.submissions.allowance import deadline_for
from competition.submissions.models import Extension, Submission, TeamMember
from competition.submissions.teams import mark_changed
from scoring.wording import count_of

LONGEST_WAIT = timedelta(minutes=5)  # of a scheduled reveal, for uploads that came in time
revealed = Signal()  # sent on commit, with `competition`


def _usable_extensions(competition: Competition) -> QuerySet[Extension]:
    """That of a removed student goes on covering their teammates."""
    in_course = competition.teams.filter(members__membership__removed=False)
    with_teammates = TeamMember.objects.filter(team__in=in_course).values("membership")
    return competition.extensions.filter(
        Q(membership__removed=False) | Q(membership__in=with_teammates)
    )


def running_extensions(competition: Competition) -> QuerySet[Extension]:
    """The extensions that haven't ended. There are none after the reveal."""
    running = _usable_extensions(competition).filter(until__gt=timezone.now())
    return running.none() if competition.revealed else running


@transaction.atomic
def extend(*, actor: User, competition: Competition, student: Membership, until: datetime) -> None:
    """Give a student's team a later deadline."""
    require_no_rounds(competition)
    competition = locked(competition)
    if competition.revealed:
        raise Conflict("The private scores are out, so it is too late for an extension.")
    if student.removed or student.is_organizer:
        raise Conflict(f"{student.user} is no longer a student of this course.")
    if until <= max(timezone.now(), competition.deadline or timezone.now()):
        raise Refusal("An extension must end in the future, and after the deadline.")
    earlier = Extension.objects.filter(competition=competition, membership=student).first()
    Extension.objects.update_or_create(
        competition=competition, membership=student, defaults={"until": until}
    )
    excuse_late_work(competition)
    text = f"Gave {student.alias} an extension until {when(until)}."
    changes = {"Extension": (earlier.until, until)} if earlier else {}
    audit.record(actor=actor, subject=competition, text=text, changes=changes)


def excuse_late_work(competition: Competition, **_: object) -> None:
    """Count the days late again, from deadlines that have moved later. Call with the lock held."""
    late = competition.submissions.filter(days_late__gt=0)
    places = TeamMember.objects.filter(team__history__in=late).select_related("membership")
    for team, member in {place.team_id: place.membership for place in places}.items():
        deadline = deadline_for(competition, member)
        for pk, before, sent in late.filter(teams=team).values_list(
            "pk", "days_late", "received_at"
        ):
            if (days := days_after(competition, deadline, sent)) < before:
                Submission.objects.filter(pk=pk).update(days_late=days)
                mark_changed(competition, competition.teams.filter(history=pk))


@transaction.atomic
def end_extension(*, actor: User, competition: Competition, student: Membership) -> None:
    """End a student's extension now, if it is running."""
    own = running_extensions(locked(competition)).filter(membership=student)
    if running := own.first():
        own.update(until=(now := timezone.now()))
        text, changes = f"Ended {student.alias}'s extension.", {"Extension": (running.until, now)}
        audit.record(actor=actor, subject=competition, text=text, changes=changes)


@transaction.atomic
def reveal(*, actor: User | None, competition: Competition, end_extensions: bool = False) -> None:
    """Show the class the private scores, closing the competition first if need be."""
    require_no_rounds(competition)
    competition, now = locked(competition), timezone.now()
    due = competition.reveals and competition.reveals <= now  # it may have moved since the sweep
    if competition.revealed or (actor is None and not due):
        return
    running = running_extensions(competition)
    if not end_extensions and (count := running.count()):
        raise Conflict(f"The reveal waits for {count_of(count, 'extension')}, unless you end them.")
    until = competition.late_until
    if until and not end_extensions and accepts_late(competition, now):
        raise Conflict(f"The reveal waits for late work until {when(until)}, unless you end that.")
    ended = running.update(until=now)
    mark_revealed(actor=actor, competition=competition, ended=ended)
    transaction.on_commit(lambda: revealed.send(Competition, competition=competition), robust=True)


def due_reveals() -> dict[Competition, datetime]:
    """The competitions due to be revealed, each with its time or its last extension's end."""
    waiting = Competition.objects.filter(published=True, revealed_at=None).exclude(
        definition__rules__reveals=None
    )
    due, now = {}, timezone.now()
    for competition in waiting.select_related("course"):
        if competition.reveals and competition.reveals <= now:
            ends = _usable_extensions(competition).values_list("until", flat=True)
            due[competition] = max([competition.reveals, *ends])
    return {competition: since for competition, since in due.items() if since <= now}


def reveal_on_schedule() -> None:
    """Reveal each competition that is due, once the uploads that came in time are scored."""
    for competition, since in due_reveals().items():
        queued = competition.submissions.filter(status="queued", practice=False)
        if (answered_until(since) and not queued.exists()) or since + LONGEST_WAIT < timezone.now():
            with suppress(Conflict, NotFound):
                reveal(actor=None, competition=competition)
