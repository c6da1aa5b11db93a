"""Keeping the standings current: once for a burst of changes, not once for each."""

import time
from typing import Any

from celery import shared_task
from django.db.models import Exists, OuterRef, QuerySet
from django.dispatch import receiver

from competition.core.models import changed
from competition.core.prepared import prepared
from competition.core.queue import nudge
from competition.courses.models import Course
from competition.definition.hidden import solution_of
from competition.definition.models import Competition
from competition.leaderboard.models import Snapshot
from competition.leaderboard.standings import build_standings

LONGEST_REST = 2.0
_rebuilding: set[int] = set()


def stale_competitions() -> QuerySet[Competition]:
    current = Snapshot.objects.filter(
        solution=OuterRef("solution"),
        kind=Snapshot.Kind.FINAL,
        version__gte=OuterRef("revision") + OuterRef("course__revision"),
    )
    return Competition.objects.filter(~Exists(current), solution__isnull=False)


@prepared
def _if_stale(pk: int) -> QuerySet[Competition]:
    return stale_competitions().filter(pk=pk)


def bring_up_to_date(pk: int) -> Competition | None:
    """Rebuild the competition's standings, and return it, if they were stale."""
    for competition in _if_stale(pk):
        build_standings(solution_of(competition))
        return competition
    return None


@shared_task(name="rebuild_standings")
def rebuild_standings(pk: int) -> None:
    started = time.monotonic()
    _rebuilding.add(pk)
    try:
        competition = bring_up_to_date(pk)
        if competition and competition.submissions.filter(status="queued").exists():
            # In a rush, most of the processor goes to scoring.
            time.sleep(min(LONGEST_REST, 0.2 + 8 * (time.monotonic() - started)))
    finally:
        _rebuilding.discard(pk)


@receiver(changed, sender=Competition)
def competition_changed(pk: int, **_: Any) -> None:
    nudge(rebuild_standings, pk)


@receiver(changed, sender=Course)
def course_changed(pk: int, **_: Any) -> None:
    for competition in Competition.objects.filter(course=pk).values_list("pk", flat=True):
        nudge(rebuild_standings, competition)


def resend_stale_standings() -> None:
    for pk in stale_competitions().exclude(pk__in=_rebuilding.copy()).values_list("pk", flat=True):
        nudge(rebuild_standings, pk)
