"""Refits' share of a rescore: their results and references under the new solution."""

from collections.abc import Callable

from competition.core import audit
from competition.core.errors import Conflict
from competition.core.storage import Damaged
from competition.definition.folds import refit_splits
from competition.definition.models import Competition, Solution
from competition.refits.models import Refit
from competition.refits.references import refit_missing
from competition.refits.scorer import read_refit, result_of
from competition.submissions.scorer import DAMAGED, DAMAGED_CAUSE
from scoring.errors import BadInput

FEW_DAMAGED = 5  # more, and most of the class's, is a store that has gone and may come back


class RefitRescore:
    def __init__(self, solution: Solution, report: Callable[[float, str], None]) -> None:
        self.solution, self.report = solution, report
        self.scored = Refit.objects.filter(competition=solution.competition_id, status="scored")
        self.damaged: dict[int, str] = {}

    def prepare(self) -> None:
        """All that can be done before the competition is locked."""
        self._score_missing()
        if self.scored.exists() and (splits := refit_splits(self.solution.competition)):
            refit_missing(self.solution, splits, self.report)

    def finish(self, competition: Competition) -> None:
        """With the competition locked: those that came meanwhile, and those that were damaged."""
        self._score_missing()
        Refit.objects.filter(pk__in=self.damaged).update(
            status="failed", problems=[DAMAGED], causes=[DAMAGED_CAUSE]
        )
        for problem in self.damaged.values():
            audit.record(actor=None, subject=competition, text=f"{problem} It has failed.")

    def _score_missing(self) -> None:
        solution = self.solution
        missing = self.scored.exclude(refit_results__solution=solution).exclude(pk__in=self.damaged)
        for refit in missing.order_by("split_seed", "pk"):
            try:
                result_of(refit, solution, read_refit(refit, solution)).save()
            except Damaged as error:
                self.damaged[refit.pk] = str(error)
            except BadInput as error:
                label = solution.metric.label
                raise Conflict(f"Refit {refit.pk} can't be scored by {label}. {error}") from None
        if len(self.damaged) > max(FEW_DAMAGED, self.scored.count() / 2):
            raise Conflict(
                f"{len(self.damaged):,} refits' files can't be read, so nothing was changed. "
                f"Check the server's file store. {next(iter(self.damaged.values()))}"
            )
