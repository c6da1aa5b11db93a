"""The three ways into a course: its code, a seat's personal link, and an organizer's invitation."""

from datetime import timedelta

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from competition.core.audit import record
from competition.core.errors import Conflict, Forbidden, NotFound
from competition.courses.actions.courses import enrol, lock
from competition.courses.keys import code_in, digest_of, new_secret
from competition.courses.models import Course, Membership, OrganizerInvitation, Seat, User

INVITATION_LIFE = timedelta(days=7)
MAX_PEOPLE = 20_000


def course_with_code(code: str) -> Course:
    course = Course.objects.filter(join_code=code_in(code)).first()
    if course is None:
        raise NotFound("No course has that code. Check it, or ask whether it has been renewed.")
    return course


def check_open(course: Course) -> None:
    if not course.joining_open:
        raise Forbidden(f"{course.name} is closed to new students. Ask your instructor to open it.")


def check_code_admits(course: Course) -> None:
    if course.roster_columns:
        raise Forbidden(
            f"{course.name} has a roster, so its code admits nobody. "
            "Use the personal link from your instructor."
        )
    check_open(course)
    if course.memberships.count() >= MAX_PEOPLE:
        raise Forbidden(f"{course.name} is full: a course can have {MAX_PEOPLE:,} people.")


def _place_of(user: User, course: Course) -> Membership | None:
    membership = course.memberships.filter(user=user).first()
    if membership and membership.removed:
        raise Forbidden(f"You were removed from {course.name}. An organizer can restore you.")
    return membership


@transaction.atomic
def join_course(*, user: User, code: str) -> Membership:
    """Joining again changes nothing."""
    course = course_with_code(code)
    lock(course)
    if membership := _place_of(user, course):
        return membership
    check_code_admits(course)
    record(actor=user, subject=course, text="Joined by the code.")
    return enrol(course, user)


def seat_with_key(key: str) -> Seat:
    seat = Seat.objects.select_related("course", "membership").filter(key=key).first()
    if seat is None:
        raise NotFound("This personal link is not on any roster. Ask your instructor for yours.")
    return seat


def check_claimable(seat: Seat) -> None:
    if seat.membership_id:
        raise Conflict(
            "This seat has been claimed. If that was you, sign in, or ask your instructor for a "
            "sign-in link. If it wasn't, tell your instructor."
        )
    check_open(seat.course)


@transaction.atomic
def claim_seat(*, user: User, key: str) -> Membership:
    lock(seat_with_key(key).course)
    seat = seat_with_key(key)  # as it stands under the lock
    check_claimable(seat)
    membership = _place_of(user, seat.course) or enrol(seat.course, user)
    if membership.is_organizer:
        raise Conflict("This link is for a student, and you organize the course. It stays unused.")
    if Seat.objects.filter(membership=membership).exists():
        raise Conflict("You already have a seat in this course, and this link is for another.")
    seat.membership = membership
    seat.save(update_fields=["membership"])
    record(actor=user, subject=seat.course, text="Claimed a seat.")
    seat.course.touch()
    return membership


@transaction.atomic
def invite_organizer(*, actor: Membership) -> str:
    """The path of a link that makes one person an organizer. It replaces the actor's last one."""
    key = new_secret()
    OrganizerInvitation.objects.filter(issuer=actor).delete()
    OrganizerInvitation.objects.create(
        issuer=actor, digest=digest_of(key), expires_at=timezone.now() + INVITATION_LIFE
    )
    record(actor=actor.user, subject=actor.course, text="Made an invitation for an organizer.")
    return reverse("join_as_organizer", args=[key])


def live_invitation(key: str) -> OrganizerInvitation:
    invitation = OrganizerInvitation.objects.filter(
        digest=digest_of(key),
        expires_at__gt=timezone.now(),
        issuer__is_organizer=True,
        issuer__removed=False,
    ).first()
    if invitation is None:
        raise NotFound("This invitation has been used or has expired. Ask for a new one.")
    return invitation


@transaction.atomic
def accept_invitation(*, user: User, key: str) -> Membership:
    course = live_invitation(key).issuer.course
    lock(course)
    invitation = live_invitation(key)  # as it stands under the lock
    membership = _place_of(user, course) or enrol(course, user)
    if not membership.is_organizer:
        invitation.delete()
        membership.is_organizer = True
        membership.save(update_fields=["is_organizer"])
        record(actor=user, subject=course, text="Became an organizer, by invitation.")
        course.touch()
    return membership
