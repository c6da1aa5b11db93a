from typing import Self

from django.db import models

from competition.courses.models import Membership
from competition.definition.models import Competition, ReferenceFit, Solution
from competition.submissions.models import Submission, Team, Upload


class RefitQuerySet(models.QuerySet["Refit"]):
    def on_board(self) -> Self:
        """Scored ones that are neither practice nor excluded."""
        return self.filter(status="scored", practice=False, excluded_because="")


class Refit(Upload):
    """One method's predictions on every shared split. It uses no attempt, and is no look."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="sent_refits")
    author = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="sent_refits")
    teams = models.ManyToManyField(Team, related_name="sent_refits")  # as a team's `history`
    # The same method's, on its sender's word.
    submission = models.ForeignKey(
        Submission, models.SET_NULL, null=True, related_name="sent_refits"
    )
    splits = models.PositiveSmallIntegerField()  # how many the competition had when it came

    objects = RefitQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["status", "competition"])]


class Evaluated(models.Model):
    """Predictions on every split, scored. Only `revealed` depends on hidden outcomes."""

    loss = models.FloatField()  # cross-validated
    cv = models.BinaryField()  # a scoring.refits.results.CrossValidated
    revealed = models.BinaryField()  # a scoring.refits.results.Revealed

    class Meta:
        abstract = True


class RefitResult(Evaluated):
    refit = models.ForeignKey(Refit, models.CASCADE, related_name="refit_results")
    solution = models.ForeignKey(Solution, models.CASCADE, related_name="refit_results")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["refit", "solution"], name="refit_scored_once")
        ]


class ReferenceRefit(Evaluated):
    fit = models.ForeignKey(ReferenceFit, models.CASCADE, related_name="reference_refits")
    splits = models.PositiveSmallIntegerField()
    split_seed = models.BigIntegerField(null=True)  # of a team's own split, under per_team
