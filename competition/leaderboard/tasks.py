"""Keeping the standings current: once for a burst of changes, not once for each."""

import time
from typing import Any

from celery import shared_task
from django.db.models import Exists, OuterRef, QuerySet

from competition.core.queue import enqueue
from competition.definition.hidden import solution_of
from competition.definition.models import Competition
from competition.leaderboard.models import Snapshot
from competition.leaderboard.standings import build_standings
from competition.submissions.tasks import in_a_rush

LONGEST_REST = 4.0
_rebuilding: set[int] = set()


def stale_competitions() -> QuerySet[Competition]:
    current = Snapshot.objects.filter(
        solution=OuterRef("solution"),
        kind=Snapshot.Kind.FINAL,
        version__gte=OuterRef("revision") + OuterRef("course__revision"),
    )
    return Competition.objects.filter(~Exists(current), solution__isnull=False)


def bring_up_to_date(pk: int, *, final: bool = True) -> None:
    for competition in stale_competitions().filter(pk=pk):
        build_standings(solution_of(competition), final=final)


@shared_task(name="rebuild_standings")
def rebuild_standings(pk: int) -> None:
    _rebuilding.add(pk)
    try:
        # In a rush the processor goes to scoring: only the class's board is built, and less often.
        started = time.monotonic()
        bring_up_to_date(pk, final=not in_a_rush(pk))
        rested = time.monotonic() + min(LONGEST_REST, 0.3 + 8 * (time.monotonic() - started))
        while in_a_rush(pk) and time.monotonic() < rested:
            time.sleep(0.1)
    finally:
        _rebuilding.discard(pk)
    if stale_competitions().filter(pk=pk).exists():
        enqueue(rebuild_standings, pk)


def request_rebuild(pk: int, **_: Any) -> None:
    if pk not in _rebuilding:  # or else that rebuild asks for the next
        enqueue(rebuild_standings, pk)


def request_course_rebuilds(pk: int, **_: Any) -> None:
    for competition in Competition.objects.filter(course=pk).values_list("pk", flat=True):
        enqueue(rebuild_standings, competition)


def resend_stale_standings() -> None:
    for pk in stale_competitions().exclude(pk__in=_rebuilding.copy()).values_list("pk", flat=True):
        enqueue(rebuild_standings, pk)
