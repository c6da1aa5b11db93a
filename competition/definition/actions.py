"""Making a competition, changing its definition, and opening and closing it."""

import secrets
from collections.abc import Mapping
from datetime import timedelta
from typing import IO, Any

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from competition.core import audit
from competition.core.errors import Conflict, NotFound, TooLarge
from competition.core.jobs import start_job
from competition.core.models import Job
from competition.core.prepared import prepared
from competition.core.storage import store
from competition.courses.models import Course, User
from competition.definition.models import Competition, Solution, Table
from scoring.errors import BadInput
from scoring.spec import Spec, schedule_problems

MAX_TABLE_BYTES = 2**30
UNUSED_FOR = timedelta(days=30)  # how long a table that no competition uses is kept
# The keys that can change with no new split. `True` stands for a whole section.
WORDING_AND_RULES: dict[str, Any] = {
    "slug": True,
    "title": True,
    "description": True,
    "rules": True,
    "data": {"known_because", "credit", "can_be_looked_up"},
}


@prepared
def _lock(pk: int) -> QuerySet[Competition]:
    rows = Competition.objects.select_for_update(of=["self"], no_key=True)
    return rows.select_related("course").filter(pk=pk)


def locked(competition: Competition) -> Competition:
    """The competition as it is now. Until the transaction ends, no one else can change it."""
    for current in _lock(competition.pk):
        return current
    raise NotFound("This competition has been deleted.")


def definition_of(spec: Spec) -> dict[str, Any]:
    return spec.model_dump(mode="json", exclude={"split": {"seed"}})


def split_is_fixed(competition: Competition) -> bool:
    return competition.revealed or competition.submissions.filter(practice=False).exists()


def fresh_seed() -> int:
    return secrets.randbits(53)  # the most that every reader of JSON keeps whole


def add_table(*, course: Course, name: str, content: bytes | IO[bytes], size: int) -> Table:
    if size > MAX_TABLE_BYTES:
        raise TooLarge("A table can be 1 GB at most. Leave out some rows or columns.")
    course.tables.filter(competitions=None, uploaded_at__lt=timezone.now() - UNUSED_FOR).delete()
    file = store("tables", content)
    return Table.objects.create(course=course, name=name[:200], file=file, size=size)


@transaction.atomic
def create_competition(
    *, actor: User, table: Table, spec: Spec, corrections: Mapping[str, Any] | None = None
) -> tuple[Competition, Job]:
    """A draft, and the job that prepares its split."""
    seed = fresh_seed() if spec.split.seed is None else spec.split.seed
    competition = Competition(course=table.course, table=table, seed=seed)
    _save_definition(competition, spec)
    audit.record(actor=actor, subject=competition, text="Created the competition.")
    return competition, _start_preparing(actor, competition, spec, seed, corrections)


@transaction.atomic
def redefine(*, actor: User, competition: Competition, spec: Spec) -> Job | None:
    """Wording and rules change at once. Anything else needs a new split, by the job returned."""
    competition = locked(competition)
    before, after = competition.definition, definition_of(spec)
    seed = competition.seed if spec.split.seed is None else spec.split.seed
    same_split = seed == competition.seed and _split_keys(spec) == _split_keys(competition.spec)
    if not same_split:
        _require_no_submissions(competition, "The split")
    if spec.rules.feedback != competition.rules.feedback:
        _require_no_submissions(competition, "The kind of feedback")
    if changes := [key for key in after if after[key] != before[key]]:
        text = f"Changed the definition: {', '.join(changes)}."
        audit.record(actor=actor, subject=competition, text=text)
    if same_split and competition.solution_id:
        _save_definition(competition, spec)
        return None
    if competition.solution_id is None:
        _save_definition(competition, spec)
    solution = competition.solution
    same_outcome = solution and solution.spec.data.outcome == spec.data.outcome
    corrections = solution.corrections if solution and same_outcome else None
    return _start_preparing(actor, competition, spec, seed, corrections)


@transaction.atomic
def adopt_split(*, competition: Competition, solution: Solution, seed: int) -> None:
    competition = locked(competition)
    _require_no_submissions(competition, "The split")
    competition.submissions.all().delete()  # organizers' trials, made for the split before
    competition.solution, competition.seed = solution, seed
    _save_definition(competition, solution.spec)
    competition.solutions.exclude(pk=solution.pk).delete()


@transaction.atomic
def publish(*, actor: User, competition: Competition) -> None:
    """Open it now, or at the time that its rules give."""
    competition = locked(competition)
    if competition.solution_id is None:
        raise Conflict("This competition's split isn't prepared yet.")
    if not competition.published:
        competition.published = True
        competition.save()
        audit.record(actor=actor, subject=competition, text="Opened the competition.")


@transaction.atomic
def close(*, actor: User, competition: Competition) -> None:
    competition = locked(competition)
    if competition.state == "draft":
        raise Conflict("This competition hasn't been opened.")
    if competition.state in ("scheduled", "open"):
        competition.closed_at = timezone.now()
        competition.save()
        audit.record(actor=actor, subject=competition, text="Closed the competition.")


@transaction.atomic
def reopen(*, actor: User, competition: Competition) -> None:
    """Take submissions from now on, dropping whichever scheduled times would prevent that."""
    competition = locked(competition)
    if competition.revealed:
        raise Conflict("A reveal is final: the class has seen the private scores.")
    if competition.state == "draft":
        raise Conflict("This competition hasn't been opened.")
    competition.closed_at, now = None, timezone.now()
    rules = competition.definition["rules"]
    if competition.opens and competition.opens > now:
        rules["opens"] = None
    for key, moment in (("closes", competition.deadline), ("reveals", competition.reveals)):
        if moment and moment <= now:
            rules[key] = None
    competition.save()
    audit.record(actor=actor, subject=competition, text="Opened the competition again.")


def _split_keys(spec: Spec) -> dict[str, Any]:
    return spec.model_dump(mode="json", exclude={**WORDING_AND_RULES, "split": {"seed"}})


def _require_no_submissions(competition: Competition, what: str) -> None:
    if split_is_fixed(competition):
        raise Conflict(f"{what} can't change once the class has submitted. Clone it instead.")


def _save_definition(competition: Competition, spec: Spec) -> None:
    if problems := list(schedule_problems(spec.rules, competition.course.zone)):
        raise BadInput(*problems)
    competition.slug, competition.definition = spec.slug, definition_of(spec)
    try:
        competition.save()
    except IntegrityError:
        raise Conflict(f"The slug “{spec.slug}” is taken by another competition.") from None
    competition.touch()


def _start_preparing(
    actor: User,
    competition: Competition,
    spec: Spec,
    seed: int,
    corrections: Mapping[str, Any] | None,
) -> Job:
    return start_job(
        "prepare",
        competition,
        quick=competition.table.is_small,
        competition=competition.pk,
        actor=actor.pk,
        definition=definition_of(spec),
        seed=seed,
        corrections=dict(corrections or {}),
    )
