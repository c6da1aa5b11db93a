"""A course and its settings."""

import re
from functools import cache
from zoneinfo import available_timezones

from django.db import IntegrityError, transaction

from competition.core.audit import record
from competition.core.errors import Conflict, Forbidden, Refusal
from competition.courses.actions.revoking import end_link_access
from competition.courses.aliases import look_of, new_alias
from competition.courses.keys import new_join_code
from competition.courses.models import Course, Membership, User
from competition.courses.names import tidy


@cache
def time_zones() -> dict[str, str]:
    """Each zone's name, under its lower-case form."""
    return {name.lower(): name for name in sorted(available_timezones() - {"localtime", "Factory"})}


def _zone(typed: str) -> str:
    zone = time_zones().get(typed.strip().replace(" ", "_").lower())
    if zone is None:
        raise Refusal(f"There is no time zone {typed[:64]!a}. Use a name like “Europe/Paris”.")
    return zone


def lock(course: Course) -> None:
    """Read the course afresh, and make other changes to it and its people wait for this one."""
    course.refresh_from_db(from_queryset=Course.objects.select_for_update(no_key=True))


def enrol(course: Course, user: User, *, is_organizer: bool = False) -> Membership:
    """Add a user to a course, under a new alias. Call with the course locked."""
    end_link_access(user)
    alias = new_alias(course)
    return course.memberships.create(
        user=user, alias=alias, alias_look=look_of(alias), is_organizer=is_organizer
    )


def require_may_create(actor: User) -> None:
    """Refuse an account that may not create courses."""
    if not actor.may_create_courses:
        raise Forbidden("Your account can't create courses. Ask whoever runs this server.")


@transaction.atomic
def create_course(*, actor: User, slug: str, name: str, time_zone: str = "UTC") -> Course:
    """Create a course, with the actor as its organizer."""
    require_may_create(actor)
    if not re.fullmatch(r"[a-zA-Z0-9][a-zA-Z0-9_-]{0,59}", slug):
        raise Refusal("A slug has up to 60 letters, digits and hyphens, like “stats-101”.")
    course = Course(slug=slug, join_code=new_join_code())
    course.name, course.time_zone = tidy(name, "A course's name", 200), _zone(time_zone)
    try:
        course.save()
    except IntegrityError:
        raise Conflict(f"There is already a course with the slug “{slug}”.") from None
    enrol(course, actor, is_organizer=True)
    record(actor=actor, subject=course, text="Created the course.")
    return course


@transaction.atomic
def edit_course(*, actor: User, course: Course, name: str, time_zone: str) -> None:
    """Set a course's name and time zone."""
    lock(course)
    name, time_zone = tidy(name, "A course's name", 200), _zone(time_zone)
    changes = {"Name": (course.name, name), "Time zone": (course.time_zone, time_zone)}
    course.name, course.time_zone = name, time_zone
    course.save(update_fields=["name", "time_zone"])
    text = f"Set the name to “{course.name}” and the time zone to {course.time_zone}."
    record(actor=actor, subject=course, text=text, changes=changes)
    course.touch()


@transaction.atomic
def set_joining(*, actor: User, course: Course, is_open: bool) -> None:
    """Open or close a course to new students."""
    lock(course)
    if course.joining_open == is_open:
        return
    course.joining_open = is_open
    course.save(update_fields=["joining_open"])
    record(actor=actor, subject=course, text="Opened joining." if is_open else "Closed joining.")


@transaction.atomic
def renew_code(*, actor: User, course: Course) -> None:
    """Replace the join code. The old one stops working."""
    course.join_code = new_join_code()
    course.save(update_fields=["join_code"])
    record(actor=actor, subject=course, text="Renewed the join code.")
