"""The reference models, refitted on the same splits as the class's methods, by a job."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from competition.core.jobs import Arguments, start_job
from competition.core.models import Job, Report, subject_of
from competition.definition.actions import locked
from competition.definition.folds import folds_of
from competition.definition.models import Solution
from competition.refits.models import ReferenceRefit, Refit
from competition.refits.scorer import evaluate
from scoring.refits.scorer import RefitScorer, refit_reference

JOB = "refit_references"
RETRY_AFTER = timedelta(minutes=30)


class ReferenceArguments(Arguments):
    solution: int
    splits: int


def stored_references(solution: Solution, splits: int) -> QuerySet[ReferenceRefit]:
    return ReferenceRefit.objects.filter(fit__solution=solution, splits=splits)


def missing_seeds(solution: Solution, splits: int) -> set[int | None]:
    """The teams' own splits that lack their references, and None if the competition's does."""
    if not solution.referencefits.fitted().exists():
        return set()
    scored = Refit.objects.filter(competition=solution.competition_id, status="scored")
    stored = stored_references(solution, splits)
    wanted, done = (
        set(r.values_list("split_seed", flat=True).distinct()) for r in (scored, stored)
    )
    return (wanted | {None}) - done


def request_references(solution: Solution, splits: int) -> bool:
    """Start the job if any are missing. Returns whether they are on their way."""
    if not missing_seeds(solution, splits):
        return False
    jobs = Job.objects.filter(kind=JOB, subject=subject_of(solution.competition))
    same = jobs.filter(arguments__solution=solution.pk, arguments__splits=splits)
    if same.filter(status="queued").exists():
        return True
    if same.exclude(status="done").filter(received_at__gt=timezone.now() - RETRY_AFTER).exists():
        return False
    with transaction.atomic():
        competition = locked(solution.competition)
        if not same.filter(status="queued").exists():
            jobs.exclude(status="queued").delete()
            start_job(JOB, competition, ReferenceArguments(solution=solution.pk, splits=splits))
    return True


def refit_references(job: Job) -> None:
    asked = ReferenceArguments.of(job)
    for solution in Solution.objects.filter(pk=asked.solution):
        refit_missing(solution, asked.splits, job.report)


def refit_missing(solution: Solution, splits: int, report: Report) -> None:
    """One split's references are stored together, so that a board has all of them or none."""
    fits = list(solution.referencefits.fitted().only("solution", "reference"))
    while seeds := missing_seeds(solution, splits):
        seed = seeds.pop()
        folds = folds_of(solution, splits, seed)
        scorer = RefitScorer(folds)
        rows = [ReferenceRefit(fit=fit, splits=splits, split_seed=seed) for fit in fits]
        for done, row in enumerate(rows):
            report(done / len(rows), f"Refitting “{row.fit.name}”"[:200])
            evaluate(row, scorer, refit_reference(row.fit.fitted_model, folds))
        with transaction.atomic():
            competition = locked(solution.competition)
            if seed in missing_seeds(solution, splits):
                ReferenceRefit.objects.bulk_create(rows)
                competition.touch()
