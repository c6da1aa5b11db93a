"""Lists of a course's people and seats."""

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce, Lower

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
