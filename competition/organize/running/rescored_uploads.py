"""Scoring a competition's stored submissions or refits again, under a new solution."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Model, QuerySet

from competition.core.errors import Conflict
from competition.core.models import Report
from competition.core.storage import Damaged
from competition.definition.hidden import solution_of
from competition.definition.models import Solution
from competition.refits import scorer as refit_scorer
from competition.submissions import scorer
from competition.submissions.models import Upload
from scoring.errors import BadInput
from scoring.predictions import Predictions
from scoring.wording import count_of

BATCH = 100
FEW_DAMAGED = 5  # more, and most of the class's, is a store that has gone and may come back


@dataclass
class RescoredUploads:
    """Those of one kind."""

    solution: Solution
    scored: QuerySet[Any]
    missing: QuerySet[Any]  # ordered so that each set of hidden rows, or of folds, is loaded once
    read: Callable[[Any, Solution], Predictions]
    result_of: Callable[[Any, Solution, Predictions], Model]
    damaged: dict[int, str] = field(default_factory=dict)  # why a file couldn't be read again

    def score_missing(self, report: Report) -> list[int]:
        """Returns those that it tried."""
        waiting = [upload for upload in self.missing.all() if upload.pk not in self.damaged]
        for start in range(0, len(waiting), BATCH):
            report(start / len(waiting), f"Scoring {count_of(len(waiting), waiting[0].noun)}")
            if results := [*filter(None, map(self._result, waiting[start : start + BATCH]))]:
                type(results[0])._default_manager.bulk_create(results)
        if len(self.damaged) > max(FEW_DAMAGED, self.scored.count() / 2):
            raise Conflict(
                f"{len(self.damaged):,} of the stored files can't be read, so nothing was changed. "
                f"Check the server's file store. {next(iter(self.damaged.values()))}"
            )
        return [upload.pk for upload in waiting]

    def _result(self, upload: Upload) -> Model | None:
        new = self.solution
        try:
            predictions = self.read(upload, new)
        except Damaged as error:
            self.damaged[upload.pk] = str(error)
        except BadInput as error:
            name = upload.label.capitalize()
            # A file that was accepted must not lose its score because another metric is stricter.
            if self._is_readable(upload, solution_of(new.competition)):
                raise Conflict(f"{name} can't be scored by {new.metric.label}. {error}") from None
            self.damaged[upload.pk] = f"{name} can't be read again. {error}"
        else:
            return self.result_of(upload, new, predictions)
        return None

    def _is_readable(self, upload: Upload, solution: Solution) -> bool:
        try:
            self.read(upload, solution)
        except (BadInput, Damaged):
            return False
        return True


def submissions_under(new: Solution) -> RescoredUploads:
    scored = new.competition.submissions.filter(status="scored")
    missing = scored.exclude(results__solution=new).order_by("test", "split_seed", "pk")
    return RescoredUploads(new, scored, missing, scorer.predictions_of, scorer.result_of)


def refits_under(new: Solution) -> RescoredUploads:
    scored = new.competition.sent_refits.filter(status="scored")
    missing = scored.exclude(refit_results__solution=new).order_by("split_seed", "pk")
    return RescoredUploads(
        new, scored, missing, refit_scorer.refit_predictions, refit_scorer.result_of
    )
