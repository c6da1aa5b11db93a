"""From a refit's stored file to its result. However often it runs, a refit is settled once."""

from functools import lru_cache

from django.core.cache import cache
from django.db import transaction

from competition.core.storage import Damaged
from competition.definition.actions import locked
from competition.definition.folds import folds_of
from competition.definition.hidden import solution_of
from competition.definition.models import Solution
from competition.refits.models import Evaluated, Refit, RefitResult
from competition.submissions.files import open_upload
from competition.submissions.stand_ins import in_time, rows_too_late
from competition.submissions.unscored import settle_unread
from scoring.arrays import Values
from scoring.errors import BadInput
from scoring.predictions import Predictions
from scoring.predictions.rereading import digest_of
from scoring.refits.reading import RefitReader
from scoring.refits.scorer import RefitScorer


def largest_refit(solution: Solution, splits: int) -> int:
    """In bytes. It is kept in the database, so that only the first process to ask reads a split."""

    def work_out() -> int:
        return RefitReader(folds_of(solution, splits)).limits.upload_bytes

    return cache.get_or_set(f"largest-refit:{splits}:{solution.split_file}", work_out, None) or 0


@lru_cache(maxsize=4)
def _reader_and_scorer(
    solution: Solution, split_file: str, splits: int, split_seed: int | None
) -> tuple[RefitReader, RefitScorer]:
    folds = folds_of(solution, splits, split_seed)
    return RefitReader(folds), RefitScorer(folds)


def refit_predictions(refit: Refit, solution: Solution) -> Predictions:
    """Raises `BadInput` or `Damaged`."""
    reader, _ = _reader_and_scorer(solution, solution.split_file, refit.splits, refit.split_seed)
    with open_upload(refit) as file:
        return reader.read(file.read(), accepted=bool(refit.predictions_digest))


def evaluate(row: Evaluated, scorer: RefitScorer, values: Values) -> None:
    """Fill in the row's scores."""
    cv = scorer.cross_validate(values)
    row.loss, row.cv = cv.tally.loss, cv.to_bytes()
    has_outcomes = len(scorer.folds.split.scored_positions)
    row.revealed = scorer.reveal(values).to_bytes() if has_outcomes else b""


def result_of(refit: Refit, solution: Solution, predictions: Predictions) -> RefitResult:
    _, scorer = _reader_and_scorer(solution, solution.split_file, refit.splits, refit.split_seed)
    result = RefitResult(refit=refit, solution=solution)
    values = predictions.values
    if rows_too_late(refit, solution):
        sent = Refit.objects.filter(
            teams__sent_refits=refit.pk, splits=refit.splits, practice=False
        )
        values = in_time(
            refit,
            solution,
            values,
            sent,
            lambda one: refit_predictions(one, solution),
            scorer.folds.checks,
        )
    evaluate(result, scorer, values)
    return result


def score_refit(pk: int) -> None:
    """Unless it has been deleted meanwhile."""
    for refit in Refit.objects.filter(pk=pk).select_related("competition"):
        solution = solution_of(refit.competition)
        try:
            predictions = refit_predictions(refit, solution)
        except (BadInput, Damaged) as error:
            settle_unread(refit, error)
        else:
            if not _keep(refit, predictions, result_of(refit, solution, predictions)):
                score_refit(pk)  # a rescore switched the solution meanwhile


@transaction.atomic
def _keep(refit: Refit, predictions: Predictions, result: RefitResult) -> bool:
    """False if the result is for a solution that is no longer the competition's."""
    competition, digest = locked(refit.competition), digest_of(predictions.values)
    if competition.solution_id != result.solution_id:
        return False
    still_queued = Refit.objects.filter(pk=refit.pk, status="queued")
    if still_queued.update(
        status="scored", lease_until=None, hints=predictions.hints, predictions_digest=digest
    ):
        result.save()
        competition.touch()
    return True
