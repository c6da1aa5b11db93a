"""From a stored file to a result. However often it runs, a submission is settled once."""

import json
from contextlib import suppress
from functools import lru_cache
from itertools import groupby

from django.db import transaction

from competition.core.sql import change, fetch
from competition.core.storage import Damaged
from competition.definition.actions import locked
from competition.definition.hidden import (
    config_of,
    hidden_of,
    scored_fields,
    solution_of,
    split_of,
)
from competition.definition.models import Competition, ReferenceFit, Solution
from competition.submissions.files import open_upload
from competition.submissions.models import Result, Submission
from competition.submissions.stand_ins import in_time, rows_too_late
from competition.submissions.unscored import settle_unread
from scoring.arrays import Values
from scoring.errors import BadInput
from scoring.inference.extremes import is_far_off
from scoring.inference.tally import Tally
from scoring.inference.tuning.history import beats_ladder
from scoring.predictions import Predictions
from scoring.predictions.rereading import digest_of, reread_predictions

# The scored submission with these predictions that counts for this one's team.
# CROSS JOIN keeps SQLite from starting with the submissions of the whole class.
_ORIGINAL = """
    SELECT sent.id, withheld FROM submissions_team_history own
    JOIN submissions_team_history other ON other.team_id = own.team_id
    CROSS JOIN submissions_submission sent WHERE sent.id = other.submission_id
    AND own.submission_id = %s AND counts AND status = 'scored' AND predictions_digest = %s"""
_MARK_TEAMS_CHANGED = """
    UPDATE submissions_team SET revision = revision + 1
    WHERE id IN (SELECT team_id FROM submissions_team_history WHERE submission_id = %s)"""
_MARK_SCORED = """
    UPDATE submissions_submission SET status = 'scored', lease_until = NULL, hints = %s,
    predictions_digest = %s, counts = %s, repeat_of_id = %s, withheld = %s
    WHERE id = %s AND status = 'queued'"""


def evaluate(submission: Submission) -> Result | None:
    """Its result, for `settle`. A file that can have none is settled here."""
    solution = solution_of(submission.competition)
    try:
        predictions = predictions_of(submission, solution)
    except (BadInput, Damaged) as error:
        settle_unread(submission, error)
        return None
    result = result_of(submission, solution, predictions)
    submission.hints = predictions.hints
    submission.predictions_digest = digest_of(predictions.values)
    return result


def settle(results: list[Result]) -> None:
    """Commit results, with one transaction for a run of one competition's."""
    for competition, run in groupby(results, lambda result: result.submission.competition):
        own = list(run)
        with transaction.atomic():
            competition = locked(competition)
            outdated = [one for one in own if one.solution_id != competition.solution_id]
            changes = [_settle_scored(competition, one) for one in own if one not in outdated]
            if any(changes):
                competition.touch()
        for result in outdated:  # a rescore switched the solution meanwhile
            score_alone(result.submission_id)


def score_alone(pk: int) -> None:
    for submission in Submission.objects.filter(pk=pk):  # unless it has been deleted
        if result := evaluate(submission):
            settle([result])


def predictions_of(submission: Submission, solution: Solution) -> Predictions:
    """If its file is damaged, from another with the same predictions. Failing that, `Damaged`."""
    expected = hidden_of(solution, submission.test, submission.split_seed).expected

    def read(source: Submission) -> Predictions:
        with open_upload(source) as file:
            return reread_predictions(file.read(), expected, source.predictions_digest)

    try:
        return read(submission)
    except Damaged:
        same = Submission.objects.exclude(predictions_digest="").filter(
            competition=submission.competition_id,
            test=submission.test,
            split_seed=submission.split_seed,
            predictions_digest=submission.predictions_digest,
        )
        for other in same.exclude(pk=submission.pk).iterator():
            with suppress(Damaged):
                return read(other)
        raise


def counted(submission: Submission, solution: Solution, predictions: Predictions) -> Values:
    """Its predictions, with others in place of any that came after their row's outcome."""
    if not rows_too_late(submission, solution):
        return predictions.values
    sent = Submission.objects.ranked().filter(teams__history=submission.pk)
    return in_time(
        submission, solution, predictions.values, sent, lambda one: predictions_of(one, solution)
    )


def result_of(submission: Submission, solution: Solution, predictions: Predictions) -> Result:
    hidden = hidden_of(solution, submission.test, submission.split_seed)
    ladder = solution.competition.rules.feedback == "ladder"
    fields = scored_fields(hidden, counted(submission, solution, predictions), ladder=ladder)
    result = Result(submission=submission, solution=solution, **fields)
    if submission.split_seed is not None and not submission.test:
        result.baseline = _baseline(solution, solution.split_file, submission.split_seed)
    return result


def baseline_reference(solution: Solution) -> ReferenceFit | None:
    """The reference model that teams with their own splits are set against."""
    fits = list(solution.referencefits.only("reference", "solution"))
    learners = [fit for fit in fits if fit.reference.model != "constant"]
    return next(iter(learners or fits), None)


@lru_cache(maxsize=256)
def _baseline(solution: Solution, split_file: str, split_seed: int) -> bytes | None:
    from scoring.references import predict_reference  # scikit-learn takes a second to import

    fit = baseline_reference(solution)
    if fit is None:
        return None
    split = split_of(solution, split_seed)
    predicted = predict_reference(fit.fitted_model, split)
    return split.hidden().evaluate(predicted).overall.to_bytes()


def _settle_scored(competition: Competition, result: Result) -> bool:
    """Whether that changed anything for the boards."""
    sent = result.submission
    place = _place_in_history(competition, result) if sent.ranked else (False, None, False)
    if not change(_MARK_SCORED, json.dumps(sent.hints), sent.predictions_digest, *place, sent.pk):
        return False
    result.save()
    if not sent.practice:
        change(_MARK_TEAMS_CHANGED, sent.pk)
    return not sent.practice


def _place_in_history(competition: Competition, result: Result) -> tuple[bool, int | None, bool]:
    """Whether it counts, what it repeats, and whether its score is withheld."""
    submission = result.submission
    for original, withheld in fetch(_ORIGINAL, submission.pk, submission.predictions_digest):
        return False, original, withheld
    withheld = competition.rules.feedback == "blind"
    # What is sent before any public outcome has had no feedback to follow.
    if competition.rules.feedback == "ladder" and result.public_score:
        assert result.public
        shown = Submission.objects.on_board().filter(teams__history=submission.pk, withheld=False)
        results = Result.objects.filter(solution=result.solution, submission__in=shown)
        tallies = [
            Tally.from_bytes(data) for data in results.values_list("public", flat=True) if data
        ]
        # Whether one far-off score beats another is as secret as their digits.
        config = config_of(result.solution)
        tallies = [tally for tally in tallies if not is_far_off(tally.score.score, config)]
        best = min(tallies, key=lambda tally: tally.loss, default=None)
        withheld = not beats_ladder(Tally.from_bytes(result.public), best)
    return True, None, withheld
