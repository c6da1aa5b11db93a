"""Summaries and snapshots, which the uploads and the split can always rebuild; and grades."""

from typing import NamedTuple

from django.db import models

from competition.core.shapes import json_field, optional_shape_field
from competition.courses.models import Membership
from competition.definition.models import Competition, Solution
from competition.leaderboard.content import SplitsStandings, Standings
from competition.submissions.models import Team
from scoring.inference.flags import Flag
from scoring.inference.tuning.history import Choice

MAX_REASON = 500


class TeamSummary(models.Model):
    """What a team's public history comes to, kept so that only a changed team's is read again."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="summaries")
    solution = models.ForeignKey(Solution, models.CASCADE, related_name="summaries")
    revision = models.BigIntegerField()  # the team's, when this was made
    best = models.BigIntegerField(null=True)  # submission ids
    entry = models.BigIntegerField(null=True)
    final_entries = json_field(list[int], default=list)  # as its team knows them; `entry` is one
    first = models.BigIntegerField(null=True)  # unless that is the entry
    early = models.BigIntegerField(null=True)  # its `early_look`
    choices = json_field(list[Choice], default=list)
    # Its `chosen_losses`. They come from private rows, so the final board fills them in.
    chosen = models.BinaryField(null=True)
    looks = models.IntegerField(default=0)
    risk = optional_shape_field(Flag, null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["solution", "team"], name="one_summary_each")
        ]


class Summary(NamedTuple):
    """What the boards need of a `TeamSummary`. Thousands of models take too long to make."""

    revision: int
    best: int
    entry: int
    final_entries: list[int]
    first: int | None
    early: int | None
    looks: int
    risk: Flag | None


class Contender(NamedTuple):
    """A team. It is on the submissions' boards if its summary has looks."""

    key: int
    name: str
    members: list[str]
    summary: Summary


class Snapshot(models.Model):
    class Kind(models.TextChoices):
        FEEDBACK = "feedback"  # the public board as the class sees it before the reveal
        PUBLIC = "public"
        FINAL = "final"
        SPLITS = "splits"  # on the training rows
        SPLITS_ALL = "splits_all"  # on all rows, from the reveal on

    solution = models.ForeignKey(Solution, models.CASCADE, related_name="snapshots")
    kind = models.CharField(max_length=10, choices=Kind)
    version = models.BigIntegerField()  # the competition's, when this was built
    settled = models.BigIntegerField()  # how many of its received submissions this reflects
    digest = models.CharField(max_length=64)
    content = models.TextField()  # a Standings

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["solution", "kind"], name="one_snapshot_of_a_kind")
        ]

    @property
    def standings(self) -> Standings:
        shape = SplitsStandings if self.kind in SPLITS_KINDS else Standings
        return shape.model_validate_json(self.content)


SPLITS_KINDS = (Snapshot.Kind.SPLITS.value, Snapshot.Kind.SPLITS_ALL.value)  # by `revealed`


class Adjustment(models.Model):
    """Points given or taken by hand. They stay with the student, whatever their team does."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="adjustments")
    membership = models.ForeignKey(Membership, models.CASCADE, related_name="adjustments")
    points = models.FloatField()
    reason = models.CharField(max_length=MAX_REASON)

    class Meta:
        ordering = ["pk"]


class Release(models.Model):
    """While it exists, each student sees their own marks."""

    competition = models.OneToOneField(Competition, models.CASCADE, related_name="+")
