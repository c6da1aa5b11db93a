"""The time after the deadline in which submissions are still accepted, and marked late."""

from datetime import datetime, timedelta
from math import ceil

from competition.definition.models import Competition


def accepts_late(competition: Competition, now: datetime) -> bool:
    """Whether someone whose deadline has passed can still submit. The reveal ends that."""
    until = competition.late_until
    return until is not None and now < min(until, competition.revealed_at or until)


def days_after(competition: Competition, deadline: datetime | None, now: datetime) -> int:
    """The days begun since the deadline, by the course's clocks: a day can have 23 or 25 hours."""
    if deadline is None or now < deadline:
        return 0
    zone = competition.course.zone
    return max(1, ceil((now.astimezone(zone) - deadline.astimezone(zone)) / timedelta(days=1)))


def late_cost(competition: Competition, days: int) -> str:
    """Such as “20% of its points”."""
    share = min(100, days * competition.rules.late_penalty)
    return f"{share:g}% of its points" if share else "no points"
