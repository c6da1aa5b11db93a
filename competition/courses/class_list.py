"""Everyone who gets a grade: the course's students, and the seats that nobody has claimed."""

from dataclasses import dataclass

from competition.courses.models import Course
from competition.courses.queries import free_seats, students_of


@dataclass(frozen=True)
class Enrolled:
    name: str
    identity: list[str] | None  # under `identity_columns`; None for someone the roster lacks
    alias: str = ""  # empty for a seat that nobody has claimed
    membership: int = 0  # and 0


def identity_columns(course: Course) -> list[str]:
    return course.roster_columns or ["Name", "User name"]


def class_list(course: Course) -> list[Enrolled]:
    """By name."""
    people = [Enrolled(seat.name, seat.identity) for seat in free_seats(course)]
    for pk, alias, name, username, seat_name, identity in students_of(course).values_list(
        "pk", "alias", "user__name", "user__username", "seat__name", "seat__identity"
    ):
        identity = identity if course.roster_columns else [name, username]
        people.append(Enrolled(seat_name or name, identity, alias, pk))
    return sorted(people, key=lambda one: (one.name.casefold(), one.identity or [], one.alias))
