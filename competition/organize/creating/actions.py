"""Starting from an example, revising a definition, and opening a draft."""

from collections.abc import Collection

from django.db import transaction

from competition.core import audit
from competition.core.errors import Conflict, Refusal
from competition.core.jobs import latest_job
from competition.core.models import Job, subject_of
from competition.courses.models import Course, User
from competition.definition import actions as definition
from competition.definition.models import Competition, Solution
from competition.organize.creating.suggestions import free_slug
from scoring.examples import EXAMPLES
from scoring.spec import Spec, validate_spec
from scoring.tables import write_csv
from scoring.wording import count_of


def unfinished_split(competition: Competition) -> Job | None:
    """The job for a split that is still being prepared, or that couldn't be."""
    job = latest_job("prepare", competition)
    return job if job and job.status != "done" else None


def create_example(*, actor: User, course: Course, name: str) -> Competition:
    if name not in EXAMPLES:
        raise Refusal(f"There is no example called “{name[:60]}”.")
    example = EXAMPLES[name]
    content = write_csv(example.table(definition.fresh_seed()))
    spec = validate_spec({**example.fields, "course": course.slug, "slug": free_slug(name)})
    with transaction.atomic():
        table = definition.add_table(
            course=course, name=f"{name}.csv", content=content, size=len(content)
        )
        return definition.create_competition(actor=actor, table=table, spec=spec)[0]


@transaction.atomic
def revise(*, actor: User, competition: Competition, spec: Spec) -> Job | None:
    """A new split makes it a draft again, so that the class gets none that she hasn't seen."""
    competition = definition.locked(competition)
    _require_no_job(competition)
    discard_failed_split(competition=competition)
    job = definition.redefine(actor=actor, competition=competition, spec=spec)
    if job is None:
        return None
    current = Competition.objects.filter(pk=competition.pk)
    # The slug changes now, or the page that shows the job's progress would vanish at its end.
    current.update(slug=spec.slug, definition={**current.get().definition, "slug": spec.slug})
    if competition.published:
        current.update(published=False)
        audit.record(actor=actor, subject=competition, text="Made it a draft, for a new split.")
    return job


def discard_failed_split(*, competition: Competition) -> None:
    jobs = Job.objects.filter(kind="prepare", subject=subject_of(competition))
    jobs.filter(status__in=("rejected", "failed")).delete()


@transaction.atomic
def fix_leak(*, actor: User, competition: Competition, seen: str, number: str) -> None:
    from scoring.leaks import Fix  # it imports scikit-learn

    competition = definition.locked(competition)
    leaks = _solution_seen(competition, seen).leaks
    fixes = {str(place): leak["fix"] for place, leak in enumerate(leaks)}
    if not fixes.get(number):
        raise Refusal("That leak has no ready fix. Change the definition.")
    fix = Fix(**fixes[number])
    audit.record(actor=actor, subject=competition, text=f"Fixed a leak: {fix.label}.")
    revise(actor=actor, competition=competition, spec=fix.applied_to(competition.spec))


@transaction.atomic
def open_draft(
    *, actor: User, competition: Competition, seen: str, accepted: Collection[str]
) -> None:
    """`accepted` numbers the leaks that she accepts, among those of the solution `seen`."""
    competition = definition.locked(competition)
    _require_no_job(competition)
    solution = _solution_seen(competition, seen)
    if competition.published:
        return
    if left := sum(str(place) not in accepted for place in range(len(solution.leaks))):
        raise Conflict(f"Before opening, fix or accept {count_of(left, 'leak')}.")
    for leak in solution.leaks:
        audit.record(actor=actor, subject=competition, text=f"Accepted a leak: {leak['message']}")
    discard_failed_split(competition=competition)
    definition.publish(actor=actor, competition=competition)


def _require_no_job(competition: Competition) -> None:
    if (job := unfinished_split(competition)) and job.queued:
        raise Conflict("The split is being prepared. Wait for that to end.")


def _solution_seen(competition: Competition, seen: str) -> Solution:
    if competition.solution is None or str(competition.solution_id) != seen:
        raise Conflict("The split has changed since that page was shown. Look at it again.")
    return competition.solution
