from collections.abc import Callable
from typing import TypedDict, TypeVar

from django.conf import settings
from django.db import models, transaction
from django.dispatch import Signal
from django.utils import timezone
from pydantic import JsonValue

from competition.core.shapes import json_field
from competition.core.sql import change

# Sent on commit, with `pk`. `site/signals.py` lists what it starts.
changed = Signal()
Report = Callable[[float, str], None]  # a job's progress from 0 to 1, and the step that it is at
Row = TypeVar("Row", bound=models.Model)


class Revised(models.Model):
    """A row whose revision counts the changes that standings depend on."""

    revision = models.BigIntegerField(default=0)

    class Meta:
        abstract = True

    def touch(self) -> None:
        """Mark the standings as stale. A worker builds them again."""
        model, pk = type(self), self.pk
        change(f"UPDATE {self._meta.db_table} SET revision = revision + 1 WHERE id = %s", pk)
        transaction.on_commit(lambda: changed.send(model, pk=pk), robust=True)


class Claimable(models.Model):
    """Work whose row is the record: a worker claims it, and the sweep finds it if abandoned."""

    status = models.CharField(max_length=10, default="queued")
    tries = models.PositiveSmallIntegerField(default=0)
    lease_until = models.DateTimeField(null=True)
    received_at = models.DateTimeField(default=timezone.now)
    problems = json_field(list[str], default=list)

    class Meta:
        abstract = True

    @property
    def queued(self) -> bool:
        return self.status == "queued"


class Job(Claimable):
    """Slow work. Its status goes from queued to done, rejected (the input's fault) or failed."""

    kind = models.CharField(max_length=30)
    subject = models.CharField(max_length=60, db_index=True)
    arguments = json_field(dict[str, JsonValue], default=dict)  # read with its kind's `Arguments`
    # Its kind's own `Shape`, from a job whose work has no other row.
    result: dict[str, JsonValue] | None = json_field(dict[str, JsonValue], null=True)
    progress = models.FloatField(default=0)
    step = models.CharField(max_length=200, default="Waiting for a worker")

    class Meta:
        indexes = [models.Index(fields=["status"])]

    def subject_in(self, model: type[Row]) -> Row | None:
        """The row that it works on, unless that has been deleted."""
        return model._default_manager.filter(pk=self.subject.partition(":")[2]).first()

    def report(self, progress: float, step: str) -> None:
        Job.objects.filter(pk=self.pk).update(progress=progress, step=step)


class WorkerSeen(models.Model):
    name = models.CharField(max_length=200, primary_key=True)
    seen_at = models.DateTimeField()


class WebProcess(models.Model):
    """What a web process last reported, for a scheduled reveal to wait on."""

    name = models.CharField(max_length=200, primary_key=True)
    seen_at = models.DateTimeField()
    answered_until = models.DateTimeField()  # it has answered every write that arrived before


class ChangedValue(TypedDict):
    """In words, as pages show them."""

    what: str
    old: str
    new: str


class AuditEntry(models.Model):
    subject = models.CharField(max_length=60, db_index=True)
    actor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    text = models.TextField()
    changes = json_field(list[ChangedValue], default=list)
    at = models.DateTimeField(auto_now_add=True)

    @property
    def in_full(self) -> str:
        """The text, then a line for each change."""
        lines = (f"{one['what']}: “{one['old']}” to “{one['new']}”" for one in self.changes)
        return "\n".join([self.text, *lines])


def subject_of(row: models.Model) -> str:
    """How jobs and audit entries point at a row of a later app."""
    return f"{row._meta.model_name}:{row.pk}"
