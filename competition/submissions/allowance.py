"""What a team may still do: its deadline and its attempts."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from django.db.models import Q

from competition.core.errors import Conflict
from competition.core.web import when
from competition.courses.models import Membership
from competition.definition.late_period import accepts_late, days_after
from competition.definition.models import Competition
from competition.submissions.models import Extension, Submission, TeamMember


@dataclass(frozen=True)
class Attempts:
    """How many are left; None where there is no limit."""

    today: int | None
    in_all: int | None
    renewed_at: datetime


@dataclass(frozen=True)
class Lateness:
    """Of what one person sends at one moment."""

    deadline: datetime | None
    days: int  # begun since then
    accepted: bool


def deadline_for(competition: Competition, membership: Membership) -> datetime | None:
    """The competition's deadline, or the latest extension of anyone in this person's team.

    No extension outlasts the reveal, not even that of someone who was out of the course then.
    """
    if competition.deadline is None:
        return None
    teammates = TeamMember.objects.filter(
        competition=competition, team__members__membership=membership
    )
    in_team = Q(membership=membership) | Q(membership__in=teammates.values("membership"))
    extensions = Extension.objects.filter(in_team, competition=competition)
    latest = max([competition.deadline, *extensions.values_list("until", flat=True)])
    return min(latest, competition.revealed_at or latest)


def lateness_of(competition: Competition, membership: Membership, now: datetime) -> Lateness:
    deadline = deadline_for(competition, membership)
    days = days_after(competition, deadline, now)
    return Lateness(deadline, days, accepted=not days or accepts_late(competition, now))


def require_accepted(competition: Competition, membership: Membership, now: datetime) -> int:
    """How many days late this person is. Refuses if that is too late."""
    late = lateness_of(competition, membership, now)
    if late.deadline and not late.accepted:
        raise Conflict(f"This competition closed on {when(late.deadline)}.")
    return late.days


def attempts_left(competition: Competition, membership: Membership, now: datetime) -> Attempts:
    own = {"teams__members__membership": membership, "teams__members__competition": competition}
    used = Submission.objects.filter(counts=True, **own).values_list("received_at", flat=True)
    return attempts_after(used, competition, now)


def attempts_after(used: Collection[datetime], competition: Competition, now: datetime) -> Attempts:
    """`used` has the times of the submissions that count."""
    zone, rules = competition.course.zone, competition.rules
    day = now.astimezone(zone).date()
    # Midnights come from the calendar, since a day can have 23 or 25 hours.
    start, end = (datetime.combine(day + timedelta(days), time.min, zone) for days in (0, 1))
    if not rules.daily_limit and not rules.total_limit:
        return Attempts(None, None, end)
    today = sum(start <= moment < end for moment in used)
    return Attempts(
        max(0, rules.daily_limit - today) if rules.daily_limit else None,
        max(0, rules.total_limit - len(used)) if rules.total_limit else None,
        end,
    )
