"""The debrief's jobs. `ahead` starts them, or else the first person who asks for a part."""

from competition.core.models import Job, Report
from competition.debrief import parts
from competition.debrief.content import ReferencesPart
from competition.debrief.entries import ClassReview, compare_entries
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


def _resplit(job: Job, report: Report) -> None:
    solution = _current_solution(job)
    if solution is None or parts.stored_part(solution, parts.REFERENCES).exists():
        return
    # scikit-learn takes a second to import.
    from scoring.debrief.bayes_error import error_rates
    from scoring.debrief.bias_variance import bias_variance
    from scoring.debrief.resplits import fit_on_resplits

    def progress(done: int, wanted: int) -> None:
        if done % 10 == 1:
            report(done / wanted, f"Refitting the reference models: split {done} of {wanted}")

    split = split_of(solution)
    fits = solution.referencefits.fitted().only("solution", "reference")
    references = [fit.fitted_model for fit in fits]
    content = ReferencesPart(**vars(fit_on_resplits(split, references, progress=progress)))
    report(0.95, "Measuring bias and variance")
    content.bias_variance = bias_variance(split, references)
    content.error_rates = error_rates(split, references)
    parts.keep(solution, parts.REFERENCES, "", content)


def review_class(job: Job) -> None:
    solution = _current_solution(job)
    if solution is None:
        return
    bring_up_to_date(solution.competition_id)
    standings = solution.snapshots.get(kind=Snapshot.Kind.FINAL).standings
    key = parts.class_key(standings)
    if parts.stored_part(solution, parts.CLASS, key).exists():
        return
    review = ClassReview(solution, parts.final_entries(standings))
    content = review.content(job)
    pair = parts.sources(standings, parts.opening_pair(standings))
    if review.paired and len(pair) == 2:
        content.opening_pair = compare_entries(solution, review.split, *pair)
    parts.keep(solution, parts.CLASS, key, content)


def review_methods(job: Job) -> None:
    solution = _current_solution(job)
    if solution is None:
        return
    key = str(solution.competition.version)  # read first, so that a change meanwhile outdates it
    if not parts.stored_part(solution, parts.METHODS, key).exists():
        parts.keep(solution, parts.METHODS, key, MethodsReview(solution).content())


def compare_pair(job: Job) -> None:
    solution, asked = _current_solution(job), parts.PartArguments.of(job)
    if solution and solution.pk == asked.solution:
        a, b = map(int, asked.key.split())
        content = compare_entries(solution, split_of(solution), a, b)
        parts.keep(solution, parts.PAIR, asked.key, content)
