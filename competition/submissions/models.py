import secrets
from typing import Self, TypeVar

from django.db import models

from competition.core.models import Claimable
from competition.core.shapes import json_field
from competition.courses.models import Membership
from competition.definition.models import Competition, Scored
from competition.submissions.method_settings import Settings

MAX_METHOD = 1000
_RANKED = {"practice": False, "test": ""}


def new_invitation() -> str:
    return secrets.token_urlsafe(12)


class Upload(Claimable):
    """A file of predictions: a submission or a refit.

    Its status goes from queued to scored, rejected (the file's fault) or failed (ours).
    """

    competition: Competition
    competition_id: int
    author_id: int | None
    teams: "models.Manager[Team]"
    file = models.CharField(max_length=200)
    file_name = models.CharField(max_length=200)
    file_size = models.BigIntegerField(default=0)  # 0 once the file is dropped, and from 0.1.0
    file_digest = models.CharField(max_length=64)
    note = models.CharField(max_length=500, blank=True)
    settings = json_field(Settings, default=dict)  # of its method, such as {"k": 5}
    practice = models.BooleanField(default=False)  # after the reveal, or an organizer's trial
    split_seed = models.BigIntegerField(null=True)  # of its team's own split, under per_team
    causes = json_field(list[str], default=list)
    hints = json_field(list[str], default=list)
    predictions_digest = models.CharField(max_length=64, blank=True)
    excluded_because = models.CharField(max_length=500, blank=True)
    # Where outcomes arrive later: the memberships whose files its team held when it came.
    earlier_authors: list[int] | None = json_field(list[int], null=True)

    class Meta:
        abstract = True

    @property
    def ranked(self) -> bool:
        return not self.practice

    @property
    def noun(self) -> str:
        return str(self._meta.model_name)

    @property
    def label(self) -> str:
        return f"{self.noun} {self.pk}"


AnyUpload = TypeVar("AnyUpload", bound=Upload)


class SubmissionQuerySet(models.QuerySet["Submission"]):
    def ranked(self) -> Self:
        """Those that were sent for the board: neither practice nor for an extra test."""
        return self.filter(**_RANKED)

    def on_board(self) -> Self:
        """Ranked ones that were scored, and are neither repeats nor excluded."""
        return self.filter(counts=True, status="scored", excluded_because="")


class Submission(Upload):
    """Predictions for test.csv, or for an extra test."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="submissions")
    author = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="submissions")
    test = models.CharField(max_length=40, blank=True)  # an extra test's name
    days_late = models.PositiveIntegerField(default=0)  # days begun since its team's deadline
    # It uses an attempt and, once scored, is a look at the public rows.
    counts = models.BooleanField(default=False)
    repeat_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    withheld = models.BooleanField(default=False)

    objects = SubmissionQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["status", "competition"])]

    @property
    def ranked(self) -> bool:
        return all(getattr(self, field) == value for field, value in _RANKED.items())


class Result(Scored):
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="results")
    baseline = models.BinaryField(null=True)  # per_team: the reference's tally on the same split

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["submission", "solution"], name="scored_once")
        ]


class Team(models.Model):
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="teams")
    name = models.CharField(max_length=40, blank=True)  # blank: its members' aliases
    invitation = models.CharField(max_length=20, unique=True, default=new_invitation)
    # A merge unites histories and whoever leaves takes a copy, so neither resets anything.
    history = models.ManyToManyField(Submission, related_name="teams")
    chosen = json_field(list[int], default=list)  # its final entries' ids, in the order chosen
    split_seed = models.BigIntegerField(null=True)  # per_team: set by its first download
    method = models.CharField(max_length=MAX_METHOD, blank=True)  # shown to the class at the reveal
    revision = models.BigIntegerField(default=0)  # counts changes to its history and selection
    # They may have typed its name or note, so an erasure looks here too.
    former_members = models.ManyToManyField(Membership, related_name="former_teams")


class TeamMember(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="members")
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="+")
    membership = models.ForeignKey(Membership, models.CASCADE, related_name="places")
    notice = models.TextField(blank=True)  # what the team's last move meant for this person

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["membership", "competition"], name="one_team_each")
        ]


class HandIn(models.Model):
    """A team's code or report. Teams share it as they do a submission."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="hand_ins")
    teams = models.ManyToManyField(Team, related_name="hand_ins")
    author = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="hand_ins")
    kind = models.CharField(max_length=60)
    received_at = models.DateTimeField()
    file = models.CharField(max_length=200)  # empty once each of its teams has replaced it
    file_name = models.CharField(max_length=200)
    file_size = models.BigIntegerField()
    file_digest = models.CharField(max_length=64)

    days_late = 0  # not stored: `hand_ins.queries` counts them from a team's deadline

    class Meta:
        ordering = ["received_at", "pk"]


class Extension(models.Model):
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="extensions")
    membership = models.ForeignKey(Membership, models.CASCADE, related_name="extensions")
    until = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["competition", "membership"], name="one_extension_each")
        ]
