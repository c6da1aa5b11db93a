"""What a team may still do: its deadline and its attempts."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

from django.db.models import Count, Max, Q

from competition.courses.models import Membership
from competition.definition.models import Competition
from competition.submissions.models import Submission


@dataclass(frozen=True)
class Attempts:
    """How many are left; None where there is no limit."""

    today: int | None
    in_all: int | None
    renewed_at: datetime


def deadline_for(competition: Competition, membership: Membership) -> datetime | None:
    """The competition's deadline, or the latest extension of anyone in this person's team."""
    if competition.deadline is None:
        return None
    in_team = Q(membership=membership) | Q(
        membership__places__competition=competition,
        membership__places__team__members__membership=membership,
    )
    extensions = competition.extensions.filter(in_team, membership__removed=False)
    until: datetime | None = extensions.aggregate(until=Max("until"))["until"]
    return max(competition.deadline, until) if until else competition.deadline


def attempts_left(competition: Competition, membership: Membership, now: datetime) -> Attempts:
    zone, rules = competition.course.zone, competition.rules
    day = now.astimezone(zone).date()
    # Midnights come from the calendar, since a day can have 23 or 25 hours.
    start, end = (datetime.combine(day + timedelta(days), time.min, zone) for days in (0, 1))
    if not rules.daily_limit and not rules.total_limit:
        return Attempts(None, None, end)
    used = Submission.objects.filter(
        teams__members__membership=membership, teams__members__competition=competition, counts=True
    ).aggregate(
        in_all=Count("pk"), today=Count("pk", filter=Q(received_at__gte=start, received_at__lt=end))
    )
    return Attempts(
        max(0, rules.daily_limit - used["today"]) if rules.daily_limit else None,
        max(0, rules.total_limit - used["in_all"]) if rules.total_limit else None,
        end,
    )
