"""Entering a course by its code or an organizer's invitation. Personal links are in `seats`."""

from datetime import timedelta

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from competition.core.audit import record
from competition.core.errors import Forbidden, NotFound
from competition.courses.actions.courses import enrol, lock
from competition.courses.keys import code_in, hash_secret, new_secret
from competition.courses.models import Course, Membership, OrganizerInvitation, User

INVITATION_LIFE = timedelta(days=7)
MAX_PEOPLE = 20_000


def course_with_code(code: str) -> Course:
    """The course with this join code. An unknown code is refused."""
    course = Course.objects.filter(join_code=code_in(code)).first()
    if course is None:
        raise NotFound("No course has that code. Check it, or ask whether it has been renewed.")
    return course


def require_open(course: Course) -> None:
    """Refuse if the course is closed to new students."""
    if not course.joining_open:
        raise Forbidden(f"{course.name} is closed to new students. Ask your instructor to open it.")


def require_code_admits(course: Course) -> None:
    """Refuse a join code if the course has a roster, is closed or is full."""
    if course.roster_columns:
        raise Forbidden(
            f"{course.name} has a roster, so its code admits nobody. "
            "Use the personal link from your instructor."
        )
    require_open(course)
    if course.memberships.count() >= MAX_PEOPLE:
        raise Forbidden(f"{course.name} is full: a course can have {MAX_PEOPLE:,} people.")


def place_of(user: User, course: Course) -> Membership | None:
    """The user's membership of a course, or None. Someone who was removed is refused."""
    membership = course.memberships.filter(user=user).first()
    if membership and membership.removed:
        raise Forbidden(f"You were removed from {course.name}. An organizer can restore you.")
    return membership


@transaction.atomic
def join_course(*, user: User, code: str) -> Membership:
    """Enrol a user by the course's code. Joining again changes nothing."""
    course = course_with_code(code)
    lock(course)
    if membership := place_of(user, course):
        return membership
    require_code_admits(course)
    record(actor=user, subject=course, text="Joined by the code.")
    return enrol(course, user)


@transaction.atomic
def invite_organizer(*, actor: Membership) -> str:
    """The path of a link that makes one person an organizer. It replaces the actor's last one."""
    key = new_secret()
    OrganizerInvitation.objects.filter(issuer=actor).delete()
    OrganizerInvitation.objects.create(
        issuer=actor, digest=hash_secret(key), expires_at=timezone.now() + INVITATION_LIFE
    )
    record(actor=actor.user, subject=actor.course, text="Made an invitation for an organizer.")
    return reverse("join_as_organizer", args=[key])


def live_invitation(key: str) -> OrganizerInvitation:
    """The organizer's invitation with this key. A used or expired one is refused."""
    invitation = OrganizerInvitation.objects.filter(
        digest=hash_secret(key),
        expires_at__gt=timezone.now(),
        issuer__is_organizer=True,
        issuer__removed=False,
    ).first()
    if invitation is None:
        raise NotFound("This invitation has been used or has expired. Ask for a new one.")
    return invitation


@transaction.atomic
def accept_invitation(*, user: User, key: str) -> Membership:
    """Make the user an organizer of the inviting course, and use up the invitation."""
    course = live_invitation(key).issuer.course
    lock(course)
    invitation = live_invitation(key)  # as it stands under the lock
    membership = place_of(user, course) or enrol(course, user)
    if not membership.is_organizer:
        invitation.delete()
        membership.is_organizer = True
        membership.save(update_fields=["is_organizer"])
        record(actor=user, subject=course, text="Became an organizer, by invitation.")
    return membership
