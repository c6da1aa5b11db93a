"""Making a competition, and the steps and checks that changing one shares with that."""

import secrets
from collections.abc import Mapping
from datetime import timedelta
from typing import IO, Any

from django.db import IntegrityError, connection, transaction
from django.db.models import Q
from django.dispatch import Signal
from django.utils import timezone

from competition.core import audit
from competition.core.errors import Conflict, NotFound, Refusal, TooLarge
from competition.core.jobs import Arguments, latest_job, start_job
from competition.core.models import Job, subject_of
from competition.core.sql import Columns, fetch
from competition.core.storage import store
from competition.core.web import when
from competition.courses.models import Course, User
from competition.definition.attachments.queries import are_quick_to_search, attached_to_others
from competition.definition.models import Competition, Solution, Table
from competition.definition.rounds.family import rounds_of
from scoring.errors import BadInput
from scoring.files.limits import TABLE_LIMITS
from scoring.spec import Spec, schedule_problems
from scoring.spec.rules import in_zone

QUICK_FITS, QUICK_ROWS, QUICK_ROUNDS = 30, 100_000, 4
UNUSED_FOR = timedelta(days=30)  # how long a table that no competition uses is kept
# For the submissions' app. Each is sent with `competition`, in the sender's transaction.
split_in_use = Signal()  # a question: a receiver that returns True keeps the split from changing
split_replaced = Signal()


class PrepareArguments(Arguments):
    actor: int | None
    definition: Spec  # without its seed
    seed: int
    corrections: dict[str, str]  # outcomes, by their row in the table
    table: int | None = None  # to take the place of the competition's own


class PastReveal(Refusal):
    status = 422


_COMPETITION, _COURSE = Columns(Competition, "competition"), Columns(Course, "course")
_WITH_COURSE = f"""
    SELECT {_COMPETITION.sql}, {_COURSE.sql} FROM definition_competition competition
    JOIN courses_course course ON course.id = competition.course_id WHERE competition.id = %s"""


def locked(competition: Competition) -> Competition:
    """Read the competition afresh and lock its row until the transaction ends."""
    # In SQLite, a transaction locks the whole database.
    lock = "" if connection.vendor == "sqlite" else " FOR NO KEY UPDATE OF competition"
    if lock and competition.whole_id:  # a whole is always locked before its rounds
        locked(Competition(pk=competition.whole_id))
    for row in map(iter, fetch(_WITH_COURSE + lock, competition.pk)):
        current = _COMPETITION.read(row)
        current.course = _COURSE.read(row)
        return current
    raise NotFound("This competition has been deleted.")


def definition_of(spec: Spec) -> dict[str, Any]:
    """A definition as it is stored, without its seed."""
    return spec.model_dump(mode="json", exclude={"split": {"seed"}})


def split_is_fixed(competition: Competition) -> bool:
    """Whether a submission or the reveal rules out a new split."""
    if any(map(split_is_fixed, rounds_of(competition))):
        return True
    return competition.revealed or any(
        in_use for _, in_use in split_in_use.send(Competition, competition=competition)
    )


def is_quick_to_prepare(competition: Competition, spec: Spec) -> bool:
    """Whether the table, its fits and its leak checks are small enough to run in a request."""
    fits = len(spec.references or ()) * (1 + len(spec.extra_tests))
    organizers = competition.course.memberships.filter(is_organizer=True).values("user")
    large = Solution.objects.filter(
        Q(facts__sizes__training__rows__gt=QUICK_ROWS) | Q(facts__sizes__test_rows__gt=QUICK_ROWS),
        competition__course__memberships__user__in=organizers,
    )
    small = (
        fits <= QUICK_FITS
        and len(spec.rounds) <= QUICK_ROUNDS
        and not large.exists()
        and competition.table.is_small
    )
    return small and are_quick_to_search(attached_to_others(competition))


def fresh_seed() -> int:
    """A secret random seed, small enough for JSON to hold exactly."""
    return secrets.randbits(53)  # the most that every reader of JSON keeps whole


def add_table(*, course: Course, name: str, content: bytes | IO[bytes], size: int) -> Table:
    """Store an uploaded table, and delete the course's old tables that nothing uses."""
    if size > TABLE_LIMITS.upload_bytes:
        raise TooLarge(
            f"A table can be {TABLE_LIMITS.upload_text} at most. Leave out some rows or columns."
        )
    course.tables.filter(competitions=None, uploaded_at__lt=timezone.now() - UNUSED_FOR).delete()
    file = store("tables", content)
    return Table.objects.create(course=course, name=name[:200], file=file, size=size)


@transaction.atomic
def create_competition(
    *, actor: User, table: Table, spec: Spec, corrections: Mapping[str, str] | None = None
) -> tuple[Competition, Job]:
    """Create a draft, and start the job that prepares its split. Returns both."""
    seed = fresh_seed() if spec.split.seed is None else spec.split.seed
    competition = Competition(course=table.course, table=table, seed=seed)
    for own in (spec, *map(spec.of_round, range(len(spec.rounds)))):
        require_reveal_ahead(own, table.course)
    require_valid(competition, spec)
    save_definition(competition, spec)
    audit.record(actor=actor, subject=competition, text="Created the competition.")
    return competition, start_preparing(actor, competition, spec, seed, corrections)


def require_reveal_ahead(spec: Spec, course: Course) -> None:
    """Refuse a reveal time in the past."""
    reveals = in_zone(spec.rules.reveals, course.zone)
    if reveals and reveals <= timezone.now():
        raise PastReveal(
            f"rules.reveals is in the past ({when(reveals)}), so the class would see the "
            "private scores at once, for good. Give a later time, or none."
        )


def require_valid(competition: Competition, spec: Spec) -> None:
    """Refuse a definition that doesn't fit its course, or whose slug is taken."""
    if problems := list(schedule_problems(spec.rules, competition.course.zone)):
        raise BadInput(*problems)
    if Competition.objects.filter(slug=spec.slug).exclude(pk=competition.pk).exists():
        raise _taken(spec.slug)
    slugs = [f"{spec.slug}-{one.name}" for one in spec.rounds]
    for other in Competition.objects.filter(slug__in=slugs):
        if other.whole_id is None or other.whole_id != competition.pk:
            raise Conflict(f"A round needs the slug “{other.slug}”, which another competition has.")


def save_definition(competition: Competition, spec: Spec) -> None:
    """Store a competition's new definition. A taken slug is refused."""
    competition.slug, competition.definition = spec.slug, definition_of(spec)
    try:
        competition.save()
    except IntegrityError:
        raise _taken(spec.slug) from None
    competition.touch()


def _taken(slug: str) -> Conflict:
    return Conflict(f"The slug “{slug}” is taken by another competition.")


def unfinished_split(competition: Competition) -> Job | None:
    """The job for a split that is still being prepared, or that couldn't be."""
    job = latest_job("prepare", competition)
    return job if job and job.status != "done" else None


def require_no_split_in_progress(competition: Competition) -> None:
    """Refuse while a split is being prepared."""
    if (job := unfinished_split(competition)) and job.queued:
        raise Conflict("The split is being prepared. Wait for that to end.")


def discard_failed_split(*, competition: Competition) -> None:
    """Forget the jobs that failed to prepare a split."""
    jobs = Job.objects.filter(kind="prepare", subject=subject_of(competition))
    jobs.filter(status__in=("rejected", "failed")).delete()


def start_preparing(
    actor: User | None,
    competition: Competition,
    spec: Spec,
    seed: int,
    corrections: Mapping[str, str] | None,
    table: Table | None = None,
) -> Job:
    """Start the job that makes a split and fits its reference models."""
    arguments = PrepareArguments(
        actor=actor.pk if actor else None,
        definition=Spec.model_validate(definition_of(spec)),
        seed=seed,
        corrections=dict(corrections or {}),
        table=table.pk if table else None,
    )
    quick = not table and is_quick_to_prepare(competition, spec)
    return start_job("prepare", competition, arguments, quick=quick)
