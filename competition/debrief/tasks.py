"""The debrief's jobs. `ahead` starts them, or else the first person who asks for a part."""

from collections.abc import Callable

from competition.core.models import Job
from competition.debrief import computing, parts
from competition.debrief.methods import MethodsReview
from competition.definition.hidden import solution_of, split_of
from competition.definition.models import Competition, Solution
from competition.leaderboard.models import Snapshot
from competition.leaderboard.tasks import bring_up_to_date


def _current_solution(job: Job) -> Solution | None:
    competition = job.subject_in(Competition)
    return solution_of(competition) if competition and competition.solution_id else None


def resplit_ahead(job: Job) -> None:
    # With no reports: at the lowest priority, each might hold SQLite's write lock for long.
    _resplit(job, lambda progress, step: None)


def resplit_references(job: Job) -> None:
    """Someone is waiting, so this waits for no `resplit_ahead` that a busy machine starves."""
    _resplit(job, job.report)


def _resplit(job: Job, report: Callable[[float, str], None]) -> None:
    solution = _current_solution(job)
    if solution and not parts.stored(solution, parts.REFERENCES, "").exists():
        parts.keep(solution, parts.REFERENCES, "", computing.resplit_references(solution, report))


def review_class(job: Job) -> None:
    solution = _current_solution(job)
    if solution is None:
        return
    bring_up_to_date(solution.competition_id)
    standings = solution.snapshots.get(kind=Snapshot.Kind.FINAL).standings
    key = parts.class_key(standings)
    if parts.stored(solution, parts.CLASS, key).exists():
        return
    review = computing.ClassReview(solution, parts.final_entries(standings))
    content = review.content(job)
    pair = [standings.entries.get(entry, entry) for entry in parts.opening_pair(standings)]
    if review.paired and len(pair) == 2:
        content.opening_pair = computing.compare_entries(solution, review.split, *pair)
    parts.keep(solution, parts.CLASS, key, content)


def review_methods(job: Job) -> None:
    solution = _current_solution(job)
    if solution is None:
        return
    key = str(solution.competition.version)  # read first, so that a change meanwhile outdates it
    if not parts.stored(solution, parts.METHODS, key).exists():
        parts.keep(solution, parts.METHODS, key, MethodsReview(solution).content())


def compare_pair(job: Job) -> None:
    solution, asked = _current_solution(job), parts.PartArguments.of(job)
    if solution and solution.pk == asked.solution:
        a, b = map(int, asked.key.split())
        content = computing.compare_entries(solution, split_of(solution), a, b)
        parts.keep(solution, parts.PAIR, asked.key, content)
