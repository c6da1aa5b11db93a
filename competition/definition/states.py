"""Every change of a competition's state. Pages, the API and the schedule all come here.

    draft ─ open ─▶ scheduled ─ time ─▶ open ─ time, close ─▶ closed ─ reveal ─▶ revealed

`reopen` goes from scheduled or closed to open, and a new split from any of the three to draft.
The clock's own steps need no action: `Competition.state` reads them from the rules.
"""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models.signals import pre_save
from django.dispatch import Signal, receiver
from django.utils import timezone

from competition.core import audit
from competition.core.errors import Conflict
from competition.core.jobs import wait_for
from competition.core.web import etag_of, when
from competition.courses.models import Course, User
from competition.definition.actions import (
    discard_failed_split,
    locked,
    require_no_split_in_progress,
)
from competition.definition.changes import Changes, labelled
from competition.definition.handouts import leaks_are_current, start_leak_check
from competition.definition.models import Competition, Solution, State
from competition.definition.rounds.family import require_no_rounds, why_it_waits
from scoring.leaks import Leak
from scoring.spec.rules import in_zone
from scoring.wording import count_of

rules_changed = Signal()  # sent with the lock held, with `competition` and the dotted `keys`
opening = Signal()  # sent with the lock held, with `competition`, as it leaves its draft
opened = Signal()  # the same, on commit


class UnacceptedLeaks(Conflict):
    def __init__(self, leaks: list[Leak]) -> None:
        kinds = ", ".join(dict.fromkeys(leak.kind for leak in leaks))
        self.summary = f"Before opening, fix or accept {count_of(len(leaks), 'leak')}"
        super().__init__(f"{self.summary}: {kinds}.")


def preview_version(solution: Solution) -> str:
    """A tag for a split and its leaks, by which a stale preview is recognized."""
    return etag_of((solution.pk, [leak.message for leak in solution.leaks]))


def solution_seen(competition: Competition, seen: str | None) -> Solution:
    """The current solution. It is refused if `seen` is given and is another preview's version."""
    if competition.solution is None:
        raise Conflict("This competition's split isn't prepared yet.")
    if seen not in (None, preview_version(competition.solution)):
        raise Conflict("The split or its leaks have changed since that page was shown. Look again.")
    return competition.solution


def open_draft(
    *,
    actor: User | None,
    competition: Competition,
    accept: Collection[str] = (),
    seen: str | None = None,
) -> None:
    """Open it now, or at the time that its rules give. This is the only way out of a draft.

    `accept` must name each leak, by its kind or by its place in the list, from "0".
    """
    if job := start_leak_check(competition):
        wait_for(job)
    with transaction.atomic():
        competition = locked(competition)
        require_no_split_in_progress(competition)
        solution = solution_seen(competition, seen)
        if competition.published:
            return
        if reason := why_it_waits(competition):
            raise Conflict(reason)
        if not leaks_are_current(solution):
            raise Conflict("The check against other competitions' files isn't done. Try again.")
        numbered = enumerate(solution.leaks)
        if left := [one for n, one in numbered if not {one.kind, str(n)} & set(accept)]:
            raise UnacceptedLeaks(left)
        if competition.reveals and competition.reveals <= timezone.now():
            raise Conflict(
                f"The reveal's time, {when(competition.reveals)}, has passed, so opening would "
                "reveal the private scores at once. Change it or clear it first."
            )
        for leak in solution.leaks:
            audit.record(actor=actor, subject=competition, text=f"Accepted a leak: {leak.message}")
        discard_failed_split(competition=competition)
        competition.published = True
        _save(actor, competition, "draft", "Opened the competition.")
        opening.send(Competition, competition=competition)
        transaction.on_commit(lambda: opened.send(Competition, competition=competition))


@transaction.atomic
def close(*, actor: User, competition: Competition) -> None:
    """Stop taking submissions now."""
    require_no_rounds(competition)
    competition = locked(competition)
    if (before := _opened(competition)) in ("scheduled", "open"):
        competition.closed_at = timezone.now()
        _save(actor, competition, before, "Closed the competition.")


@transaction.atomic
def reopen(*, actor: User, competition: Competition) -> None:
    """Take submissions from now on, dropping whichever scheduled times would prevent that."""
    require_no_rounds(competition)
    competition, now = locked(competition), timezone.now()
    if (before := _opened(competition)) == "revealed":
        raise Conflict("A reveal is final: the class has seen the private scores.")
    if before == "open":
        return
    competition.closed_at = None
    rules, dropped = competition.definition["rules"], {}
    for key, in_the_way in (
        ("opens", competition.opens and competition.opens > now),
        ("closes", competition.deadline and competition.deadline <= now),
        ("late_until", competition.late_until and competition.late_until <= now),
        ("reveals", competition.reveals and competition.reveals <= now),
    ):
        if in_the_way:
            dropped[f"rules.{key}"], rules[key] = (rules[key], None), None
    _save(actor, competition, before, "Opened the competition again.", dropped)
    rules_changed.send(Competition, competition=competition, keys=dropped)


@receiver(pre_save, sender=Course)
def refuse_zone_that_reveals(instance: Course, **_: Any) -> None:
    """Refuse a change of time zone that would move a scheduled reveal into the past."""
    now = timezone.now()
    for competition in Competition.objects.filter(
        course=instance.pk, published=True, revealed_at=None
    ):
        moved = in_zone(competition.rules.reveals, instance.zone)
        if moved and competition.reveals and moved <= now < competition.reveals:
            raise Conflict(
                f"In {instance.time_zone}, the reveal of “{competition.title}” would be in the "
                "past, and would happen at once. Change its time first."
            )


# The moves below are steps of other actions, which hold the lock.


def mark_revealed(*, actor: User | None, competition: Competition, ended: int) -> None:
    """Reveal the competition, closing it if need be. `ended` counts the extensions cut short."""
    before, now = _opened(competition), timezone.now()
    competition.closed_at, competition.revealed_at = min(competition.deadline or now, now), now
    ending = f", ending {count_of(ended, 'extension')}" if ended else ""
    _save(actor, competition, before, f"Revealed the private scores{ending}.")
    competition.touch()


def follow_schedule(*, actor: User, competition: Competition) -> None:
    """Let a new closing time replace a closing by hand."""
    if competition.closed_at:
        before, competition.closed_at = competition.state, None
        _save(actor, competition, before, "Replaced the closing by hand with the new time.")


def withdraw(*, actor: User | None, competition: Competition) -> None:
    """Make it a draft again, so that the class gets no split whose leaks nobody has seen."""
    if competition.published:
        before, competition.published = competition.state, False
        _save(actor, competition, before, "Made it a draft, for a new split.")


def mark_deleted(*, competition: Competition) -> None:
    """Hide a competition from pages and grades until its rows are deleted."""
    competition.published, competition.revealed_at, competition.solution = False, None, None
    competition.save()


def _opened(competition: Competition) -> State:
    if competition.state == "draft":
        raise Conflict("This competition hasn't been opened.")
    return competition.state


def _save(
    actor: User | None,
    competition: Competition,
    before: State,
    text: str,
    also: Changes | None = None,
) -> None:
    competition.save(update_fields=["published", "closed_at", "revealed_at", "definition"])
    changes = {
        "State": (before, competition.state),
        **labelled(also or {}, competition.course.zone),
    }
    audit.record(actor=actor, subject=competition, text=text, changes=changes)
