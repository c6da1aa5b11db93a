"""The table `[rules]`: limits, feedback and the schedule."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta, tzinfo
from itertools import combinations
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from scoring.spec.section import Section

Feedback = Literal["score", "ladder", "blind"]
MAX_REFITS = 100


def _read_time(value: Any, *, day_end: bool) -> datetime | None:
    """With `day_end`, a date alone means the end of that day."""
    if value is None:
        return None
    text = str(value).strip()
    try:
        parsed = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError("must be a date or time such as 2030-05-17T18:00:00") from None
    if not 1970 <= parsed.year <= 9000:
        raise ValueError("must be between the years 1970 and 9000")
    whole_day = day_end and re.fullmatch(r"[\d-]+", text)
    return datetime.combine(parsed, time.max) if whole_day else parsed


# A time without an offset stays naive here: the site knows the course's time zone.
Start = Annotated[datetime | None, BeforeValidator(lambda value: _read_time(value, day_end=False))]
Deadline = Annotated[
    datetime | None, BeforeValidator(lambda value: _read_time(value, day_end=True))
]


class Rules(Section):
    daily_limit: int = Field(5, ge=0, le=100_000)
    total_limit: int = Field(0, ge=0, le=100_000)
    team_size: int = Field(1, ge=1, le=100)
    final_entries: int = Field(1, ge=1, le=20)
    opens: Start = None
    closes: Deadline = None
    late_until: Deadline = None
    # Percent of the points, for each day begun. At 0 those days are free tries on the private rows.
    late_penalty: float = Field(10, ge=0, le=100)
    reveals: Start = None
    feedback: Feedback = "score"
    share_solution: bool = False
    hand_in: list[str] = Field([], max_length=10)  # the kinds of file that each team hands in
    refits: int | None = Field(None, ge=0, le=MAX_REFITS)  # None: by the number of training rows

    @field_validator("hand_in")
    @classmethod
    def kinds(cls, value: list[str]) -> list[str]:
        kinds = [kind.strip().lower() for kind in value]
        if not all(
            len(kind) <= 30 and re.fullmatch(r"[^\W_]+([ -][^\W_]+)*", kind) for kind in kinds
        ):
            raise ValueError("must list short names of letters and digits, such as code and report")
        return list(dict.fromkeys(kinds))


def schedule_problems(rules: Rules, zone: tzinfo | None = None) -> Iterator[str]:
    """A sentence for each pair of the schedule's times that is out of order.

    A time with an offset is compared with one without only if the course's `zone` is given.
    """
    for early, late in combinations(("opens", "closes", "late_until", "reveals"), 2):
        first, second = (in_zone(getattr(rules, key), zone) for key in (early, late))
        if first and second and bool(first.tzinfo) == bool(second.tzinfo) and second < first:
            yield f"rules.{late} can't be before rules.{early}."


def in_zone(moment: datetime | None, zone: tzinfo | None) -> datetime | None:
    """A time without an offset, as the clocks of `zone` show it. Any other is left as it is."""
    if moment is None or moment.tzinfo or zone is None:
        return moment
    if moment.time() != time.max:
        return moment.replace(tzinfo=zone)
    # A day ends where the next starts: clocks can show its last hour twice, or skip it.
    instant = timedelta(microseconds=1)
    return ((moment + instant).replace(tzinfo=zone).astimezone(UTC) - instant).astimezone(zone)
