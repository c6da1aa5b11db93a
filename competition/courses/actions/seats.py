"""The roster, and who holds which of its seats."""

from dataclasses import asdict, dataclass

from django.db import transaction

from competition.core.audit import record
from competition.core.errors import Conflict, NotFound, TooLarge
from competition.courses.actions.courses import lock
from competition.courses.models import Course, Membership, Seat, User, new_seat_key
from competition.courses.rosters import LIMITS, Mapping, Sheet, key_of, settled, students_in
from scoring.wording import count_of


@dataclass(frozen=True)
class Imported:
    added: int
    kept: int
    absent: int  # on the roster but not in the file

    def __str__(self) -> str:
        sentences = [f"Added {count_of(self.added, 'seat')} to the roster."]
        if self.kept:
            sentences.append(f"It already had {count_of(self.kept, 'student')} of this file.")
        if self.absent:
            sentences.append(f"It keeps {count_of(self.absent, 'student')} whom this file lacks.")
        return " ".join(sentences)


@transaction.atomic
def import_roster(*, actor: User, course: Course, sheet: Sheet, mapping: Mapping) -> Imported:
    """Add a seat for each new student. Once there is a roster, its own mapping reads the file."""
    lock(course)
    if course.roster_columns:
        mapping = Mapping(**course.roster_mapping)
    columns, students = mapping.identity, students_in(sheet, mapping)
    seats = {
        key_of(dict(zip(columns, seat.identity, strict=True)), mapping): seat
        for seat in course.seats.all()
    }
    if len(seats.keys() | students.keys()) > LIMITS.rows:
        raise TooLarge(f"A roster can have {LIMITS.rows:,} students.")
    new, changed = [], []
    for key, student in students.items():
        cells = [student.cells.get(column, "") for column in columns]
        if (seat := seats.get(key)) is None:
            new.append(Seat(course=course, name=student.name, identity=cells))
            continue
        pairs = zip(seat.identity, cells, strict=True)
        cells = [now if now and settled(now) != settled(old) else old for old, now in pairs]
        if cells != seat.identity:
            seat.name, seat.identity = student.name, cells
            changed.append(seat)
    Seat.objects.bulk_create(new)
    Seat.objects.bulk_update(changed, ["name", "identity"], batch_size=200)
    course.roster_columns, course.roster_mapping = columns, asdict(mapping)
    course.save(update_fields=["roster_columns", "roster_mapping"])
    imported = Imported(len(new), len(students) - len(new), len(seats.keys() - students.keys()))
    record(actor=actor, subject=course, text=str(imported))
    course.touch()
    return imported


@transaction.atomic
def remove_roster(*, actor: User, course: Course) -> None:
    """Everyone stays in the course. Joining closes, lest a code that admitted nobody now does."""
    lock(course)
    course.seats.all().delete()
    course.roster_columns, course.roster_mapping, course.joining_open = [], {}, False
    course.save(update_fields=["roster_columns", "roster_mapping", "joining_open"])
    record(actor=actor, subject=course, text="Removed the roster, and closed joining.")
    course.touch()


def _free_seat(course: Course, seat_id: int) -> Seat:
    lock(course)
    seat = course.seats.filter(pk=seat_id).first()
    if seat is None:
        raise NotFound("The roster has no such seat.")
    if seat.membership_id:
        raise Conflict(f"The seat of {seat.name} has been claimed.")
    return seat


@transaction.atomic
def remove_seat(*, actor: User, course: Course, seat_id: int) -> None:
    _free_seat(course, seat_id).delete()
    record(actor=actor, subject=course, text="Removed an unclaimed seat.")
    course.touch()


@transaction.atomic
def give_seat(*, actor: User, student: Membership, seat_id: int) -> None:
    course = student.course
    seat = _free_seat(course, seat_id)
    if student.is_organizer or student.removed or course.seats.filter(membership=student).exists():
        raise Conflict("A seat can go only to a student of the course who has none.")
    # A new key, since erasing the student would otherwise bring the old link back to life.
    seat.membership, seat.key = student, new_seat_key()
    seat.save(update_fields=["membership", "key"])
    record(actor=actor, subject=course, text=f"Gave a seat to {student.alias}.")
    course.touch()


@transaction.atomic
def free_seat(*, actor: User, student: Membership) -> None:
    """Take a seat from the wrong person. Its old link is known to them, so it gets a new one."""
    course = student.course
    lock(course)
    if course.seats.filter(membership=student).update(membership=None, key=new_seat_key()):
        record(actor=actor, subject=course, text=f"Freed the seat of {student.alias}.")
        course.touch()
