"""Lists of a course's people and seats."""

from collections.abc import Iterable

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce, Lower

from competition.courses.matching import lookalikes
from competition.courses.models import Course, Membership, Seat


def people_of(course: Course, search: str = "") -> QuerySet[Membership]:
    """Organizers, then students, then those removed, each by name."""
    people = course.memberships.select_related("user", "seat")
    if search:
        fields = ("user__name", "user__username", "alias", "seat__name")
        people = people.filter(Q(*((f"{f}__icontains", search) for f in fields), _connector=Q.OR))
    name = Lower(Coalesce("seat__name", "user__name"))
    return people.order_by("removed", "-is_organizer", name, "pk")


def free_seats(course: Course, search: str = "") -> QuerySet[Seat]:
    seats = course.seats.filter(membership=None, name__icontains=search)
    return seats.order_by(Lower("name"), "pk")


def students_of(course: Course) -> QuerySet[Membership]:
    return course.memberships.filter(is_organizer=False, removed=False)


def likely_owners(course: Course, seats: Iterable[Seat]) -> list[tuple[Membership, Seat]]:
    """Students without a seat, removed ones too, each with any of these that bears their name."""
    seats = [seat for seat in seats if not seat.owner_is_new]
    people = list(course.memberships.filter(is_organizer=False, seat=None).select_related("user"))
    names = [one.former_seat.name if one.former_seat else one.user.name for one in people]
    return [(people[a], seats[b]) for a, b in lookalikes(names, [seat.name for seat in seats])]
