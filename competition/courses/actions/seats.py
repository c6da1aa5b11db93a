"""The roster, and every move of a seat: claimed, given, freed, and carried to a new roster."""

from django.db import transaction

from competition.core.audit import record
from competition.core.errors import Conflict, NotFound, TooLarge
from competition.courses import queries
from competition.courses.actions.courses import enrol, lock
from competition.courses.actions.joining import place_of, require_open
from competition.courses.matching import match_former, match_upload
from competition.courses.models import (
    ColumnMapping,
    Course,
    Membership,
    RosterRow,
    Seat,
    User,
    new_seat_key,
)
from competition.courses.rosters import LIMITS, RosterSheet, settled, students_in
from scoring.wording import count_of


@transaction.atomic
def import_roster(
    *, actor: User, course: Course, sheet: RosterSheet, mapping: ColumnMapping
) -> str:
    """Add a seat for each new student, and return what changed, in words.

    Once there is a roster, its own mapping reads the file.
    """
    lock(course)
    if course.roster_columns:
        mapping = course.roster_mapping
    course.roster_columns, course.roster_mapping = mapping.identity, mapping
    rows, seats = list(students_in(sheet, mapping).values()), list(course.seats.all())
    found = match_upload([_row_of(seat) for seat in seats], rows, mapping)
    if len(seats) + len(rows) - len(found) > LIMITS.rows:
        raise TooLarge(f"A roster can have {LIMITS.rows:,} students.")
    new, changed = [], []
    for place, row in enumerate(rows):
        cells = [row.cells.get(column, "") for column in mapping.identity]
        if place not in found:
            new.append(Seat(course=course, name=row.name, identity=cells))
            continue
        seat = seats[found[place]]
        pairs = zip(seat.identity, cells, strict=True)
        cells = [now if now and settled(now) != settled(old) else old for old, now in pairs]
        if cells != seat.identity:
            seat.name, seat.identity = row.name, cells
            changed.append(seat)
    reseated = _reseat(course, new)
    Seat.objects.bulk_create(new)
    Seat.objects.bulk_update(changed, ["name", "identity"], batch_size=200)
    course.save(update_fields=["roster_columns", "roster_mapping"])
    students = {
        "{} got their seat back.": reseated,
        "It already had {} of this file.": len(found),
        "The details of {} are updated.": len(changed),
        "It keeps {} whom this file lacks.": len(seats) - len(found),
    }
    further = (said.format(count_of(n, "student")) for said, n in students.items() if n)
    summary = " ".join([f"Added {count_of(len(new), 'seat')} to the roster.", *further])
    _log(actor, course, summary)
    return summary


def _row_of(seat: Seat) -> RosterRow:
    return RosterRow(seat.name, dict(zip(seat.course.roster_columns, seat.identity, strict=True)))


def _reseat(course: Course, new: list[Seat]) -> int:
    """Removed students too, so that no link of the new roster lets them back in."""
    waiting = list(course.memberships.filter(former_seat__isnull=False))
    former = [person.former_seat for person in waiting if person.former_seat]
    found = match_former(former, [_row_of(seat) for seat in new])
    for at, place in found.items():
        new[at].membership = waiting[place]
    course.memberships.filter(pk__in=[waiting[place].pk for place in found.values()]).update(
        former_seat=None
    )
    return len(found)


@transaction.atomic
def remove_roster(*, actor: User, course: Course) -> None:
    """Delete the roster. Everyone stays, and is matched to their seat in the next one.

    Joining closes, since the join code would otherwise start to admit people.
    """
    lock(course)
    holders = [
        Membership(pk=seat.membership_id, former_seat=_row_of(seat))
        for seat in course.seats.exclude(membership=None)
    ]
    Membership.objects.bulk_update(holders, ["former_seat"], batch_size=200)
    course.seats.all().delete()
    course.roster_columns, course.roster_mapping, course.joining_open = [], ColumnMapping(), False
    course.save(update_fields=["roster_columns", "roster_mapping", "joining_open"])
    _log(actor, course, "Removed the roster, and closed joining.")


def seat_with_key(key: str) -> Seat:
    """The seat of a personal link. An unknown link is refused."""
    seat = Seat.objects.select_related("course", "membership").filter(key=key).first()
    if seat is None:
        raise NotFound("This personal link is not on any roster. Ask your instructor for yours.")
    return seat


def require_claimable(seat: Seat) -> None:
    """Refuse if the seat is taken or its course is closed to new students."""
    if seat.membership_id:
        raise Conflict(
            "This seat has been claimed. If that was you, sign in, or ask your instructor for a "
            "sign-in link. If it wasn't, tell your instructor."
        )
    require_open(seat.course)


def owner_seems_enrolled(seat: Seat) -> bool:
    """Whether a new account in this seat would probably be somebody's second."""
    return bool(queries.likely_owners(seat.course, [seat]))


@transaction.atomic
def claim_seat(*, user: User, key: str) -> Membership:
    """Take the seat of a personal link, joining the course if need be."""
    lock(seat_with_key(key).course)
    seat = seat_with_key(key)  # as it stands under the lock
    require_claimable(seat)
    membership = place_of(user, seat.course)
    if membership is None and owner_seems_enrolled(seat):
        raise Conflict(
            "Someone of this name has already joined the course. If that was you, open this link "
            "while signed in to that account. Otherwise ask your instructor, who can sort it out."
        )
    membership = membership or enrol(seat.course, user)
    if membership.is_organizer:
        raise Conflict("This link is for a student, and you organize the course. It stays unused.")
    if Seat.objects.filter(membership=membership).exists():
        raise Conflict("You already have a seat in this course, and this link is for another.")
    _occupy(seat, membership)
    _log(user, seat.course, "Claimed a seat.")
    return membership


@transaction.atomic
def give_seat(*, actor: User, student: Membership, seat_id: int) -> None:
    """Give a seat to a student, even a removed one, which puts its link out of use."""
    course = student.course
    seat = _unclaimed(course, seat_id)
    if student.is_organizer or course.seats.filter(membership=student).exists():
        raise Conflict("A seat can go only to a student of the course who has none.")
    _occupy(seat, student)
    _log(actor, course, f"Gave a seat to {student.alias}.")


@transaction.atomic
def free_seat(*, actor: User, student: Membership) -> None:
    """Take a seat from the wrong person. Its old link is known to them, so it gets a new one."""
    course = student.course
    lock(course)
    held = course.seats.filter(membership=student)
    if held.update(membership=None, key=new_seat_key(), owner_is_new=True):
        _log(actor, course, f"Freed the seat of {student.alias}.")


@transaction.atomic
def confirm_owner_is_new(*, actor: User, course: Course, seat_id: int) -> None:
    """Let a seat's link make an account, although a namesake is in the course."""
    seat = _unclaimed(course, seat_id)
    seat.owner_is_new = True
    seat.save(update_fields=["owner_is_new"])
    _log(actor, course, "Confirmed that a seat belongs to nobody in the course.")


@transaction.atomic
def remove_seat(*, actor: User, course: Course, seat_id: int) -> None:
    """Delete an unclaimed seat, and so its link."""
    _unclaimed(course, seat_id).delete()
    _log(actor, course, "Removed an unclaimed seat.")


def _unclaimed(course: Course, seat_id: int) -> Seat:
    lock(course)
    seat = course.seats.filter(pk=seat_id).first()
    if seat is None:
        raise NotFound("The roster has no such seat.")
    if seat.membership_id:
        raise Conflict(f"The seat of {seat.name} has been claimed.")
    return seat


def _occupy(seat: Seat, student: Membership) -> None:
    seat.membership, student.former_seat = student, None
    seat.save(update_fields=["membership"])
    student.save(update_fields=["former_seat"])


def _log(actor: User, course: Course, text: str) -> None:
    record(actor=actor, subject=course, text=text)
    course.touch()
