"""Making an organizer's submission a benchmark, renaming it and removing it."""

from pathlib import PurePosixPath

from django.core.files.base import File
from django.db import transaction
from django.db.models import QuerySet

from competition.core import audit
from competition.core.errors import Conflict, NotFound, Refusal
from competition.core.storage import store
from competition.courses.aliases import skeleton
from competition.courses.models import User
from competition.courses.names import tidy
from competition.definition.actions import locked, require_no_split_in_progress
from competition.definition.benchmarks import score_benchmark, task_digest
from competition.definition.hidden import hidden_of, solution_of, split_of
from competition.definition.models import FIRST_BENCHMARK, Benchmark, Competition, ReferenceFit
from competition.definition.rounds.family import is_being_rescored
from competition.leaderboard.grades.actions import rename_reference, rules_naming
from competition.submissions.files import open_upload
from competition.submissions.models import Submission

MOST_BENCHMARKS = 30
MAX_NAME = 60
PER_TEAM = (
    "Each team has its own split, so one file of predictions can't be scored on their rows. "
    "Use a reference model of the definition, which is fitted on each team's split."
)


def trials(competition: Competition) -> QuerySet[Submission]:
    """The submissions that can become benchmarks."""
    return competition.submissions.filter(
        practice=True, test="", status="scored", author__is_organizer=True
    )


def fits_of(benchmark: Benchmark) -> QuerySet[ReferenceFit]:
    """Its scores. There are none while its predictions are for another split."""
    return ReferenceFit.objects.filter(
        solution__competition=benchmark.competition_id, position=FIRST_BENCHMARK + benchmark.pk
    )


def add(*, actor: User, submission: Submission, name: str) -> Benchmark:
    """Make a trial a reference model. It can take the place of one whose split has gone."""
    competition = submission.competition
    if competition.per_team:
        raise Conflict(PER_TEAM)
    if not trials(competition).filter(pk=submission.pk).exists():
        raise Conflict("Only an organizer's own scored submission for test.csv can be a benchmark.")
    name, solution = tidy(name, "A benchmark's name", MAX_NAME), solution_of(competition)
    # The slow steps come before the lock, which uploads wait for.
    task, hidden = task_digest(split_of(solution)), hidden_of(solution)
    with open_upload(submission) as upload:
        file = store("benchmarks", File(upload))
    with transaction.atomic():
        competition = _settled(competition)
        if competition.solution_id != solution.pk:
            raise Conflict("Everything was scored again meanwhile. Try again.")
        for earlier in competition.benchmarks.filter(name=name):
            if not fits_of(earlier).exists():
                earlier.delete()
        _require_free(competition, name)
        if competition.benchmarks.count() >= MOST_BENCHMARKS:
            raise Conflict(f"A competition can have {MOST_BENCHMARKS} benchmarks.")
        benchmark = competition.benchmarks.create(
            name=name,
            file=file,
            file_name=f"predictions{PurePosixPath(submission.file_name).suffix[:8]}",
            file_digest=submission.file_digest,
            task=task,
        )
        fit = score_benchmark(benchmark, hidden)
        fit.solution = solution
        fit.save()
        _record(actor, competition, f"Made submission {submission.pk} the benchmark “{name}”.")
    return benchmark


@transaction.atomic
def rename(*, actor: User, competition: Competition, pk: int, name: str) -> Benchmark:
    """Give a benchmark another name, in the grading rules too."""
    competition = _settled(competition)
    benchmark, name = _found(competition, pk), tidy(name, "A benchmark's name", MAX_NAME)
    if name != benchmark.name:
        _require_free(competition, name, but=pk)
        _record(actor, competition, f"Renamed the benchmark “{benchmark.name}” to “{name}”.")
        old, benchmark.name = benchmark.name, name
        benchmark.save(update_fields=["name"])
        fits_of(benchmark).update(reference=benchmark.reference)
        if rules_naming(competition, old):
            rename_reference(actor=actor, competition=competition, old=old, new=name)
    return benchmark


@transaction.atomic
def remove(*, actor: User, competition: Competition, pk: int) -> None:
    """Take a benchmark off the boards. The submission that it was made from stays."""
    competition = _settled(competition)
    benchmark = _found(competition, pk)
    for number in rules_naming(competition, benchmark.name):
        raise Conflict(f"Grading rule {number} needs “{benchmark.name}”. Change that rule first.")
    _record(actor, competition, f"Removed the benchmark “{benchmark.name}”.")
    fits_of(benchmark).delete()
    benchmark.delete()


def _settled(competition: Competition) -> Competition:
    """Locked, and with no solution being built, which would miss the change."""
    competition = locked(competition)
    require_no_split_in_progress(competition)
    if is_being_rescored(competition):
        raise Conflict("A rescore is running. Wait for it to end.")
    return competition


def _found(competition: Competition, pk: int) -> Benchmark:
    if benchmark := competition.benchmarks.filter(pk=pk).first():
        return benchmark
    raise NotFound("This competition has no such benchmark. It may have been removed.")


def _require_free(competition: Competition, name: str, but: int = 0) -> None:
    fitted = ReferenceFit.objects.fitted().filter(solution=competition.solution_id)
    others = [
        *competition.benchmarks.exclude(pk=but).values_list("name", flat=True),
        *(fit.name for fit in fitted.only("reference")),
        *competition.teams.values_list("name", flat=True),
        *competition.course.memberships.values_list("alias", flat=True),
    ]
    if not skeleton(name):
        raise Refusal("A benchmark's name needs a letter or a digit.")
    for other in others:
        if skeleton(other) == skeleton(name):
            raise Conflict(f"“{other}” is on this board already. Choose another name.")


def _record(actor: User, competition: Competition, text: str) -> None:
    audit.record(actor=actor, subject=competition, text=text)
    competition.touch()
