"""A person's place in a course: alias, role and removal."""

from django.db import transaction

from competition.core.audit import record
from competition.core.errors import Conflict
from competition.courses.actions.courses import lock
from competition.courses.aliases import checked_alias, look_of, new_alias
from competition.courses.models import Membership, User

ALIAS_CHANGE = "Changed the alias "  # by which erasure follows an alias back through the trail


@transaction.atomic
def change_alias(*, actor: User, person: Membership, alias: str | None) -> None:
    """Set a person's alias, or draw a random one if it is None."""
    lock(person.course)
    old = person.alias
    person.alias = new_alias(person.course) if alias is None else checked_alias(person, alias)
    person.alias_look = look_of(person.alias)
    _save(actor, person, f"{ALIAS_CHANGE}{old} to {person.alias}.", "alias", "alias_look")


@transaction.atomic
def set_role(*, actor: User, person: Membership, is_organizer: bool) -> None:
    """Make a person an organizer or a student. A course keeps at least one organizer."""
    _lock(person)
    if person.removed:
        raise Conflict(f"Restore {person.user} first.")
    if not is_organizer:
        _check_another_organizer(person)
    if person.is_organizer != is_organizer:
        person.is_organizer = is_organizer
        role = "an organizer" if is_organizer else "a student"
        _save(actor, person, f"Made {person.alias} {role}.", "is_organizer")


@transaction.atomic
def remove(*, actor: User, person: Membership) -> None:
    """Take a person out of a course. Their work stays, and no code or link lets them back in."""
    _lock(person)
    _check_another_organizer(person)
    changes = {"Organizer": (person.is_organizer, False)}
    person.removed, person.is_organizer = True, False
    person.save(update_fields=["removed", "is_organizer"])
    record(actor=actor, subject=person.course, text=f"Removed {person.alias}.", changes=changes)


@transaction.atomic
def restore(*, actor: User, person: Membership) -> None:
    """Let a removed person back into the course."""
    _lock(person)
    person.removed = False
    _save(actor, person, f"Restored {person.alias}.", "removed")


def _lock(person: Membership) -> None:
    lock(person.course)
    person.refresh_from_db(fields=["is_organizer", "removed"])


def _check_another_organizer(person: Membership) -> None:
    organizers = person.course.memberships.filter(is_organizer=True, removed=False)
    if not organizers.exclude(pk=person.pk).exists():
        raise Conflict("A course needs an organizer. Make someone else one first.")


def _save(actor: User, person: Membership, text: str, *fields: str) -> None:
    person.save(update_fields=fields)
    record(actor=actor, subject=person.course, text=text)
