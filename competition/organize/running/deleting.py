"""The job that deletes a competition, in steps so short that uploads elsewhere don't notice."""

import time
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from competition.core import audit
from competition.core.models import Job, subject_of
from competition.definition.actions import locked
from competition.definition.models import Competition, Table

BATCH = 100


def delete_competition(job: Job) -> None:
    """The job that deletes a competition's rows, and its table if no other uses it."""
    competition = job.subject_in(Competition)
    if competition:
        _delete(competition)


def _delete(competition: Competition) -> None:
    for one in competition.rounds.all():
        _delete(one)
    delete_in_batches(competition.sent_refits.all())
    delete_in_batches(competition.submissions.all())
    delete_in_batches(competition.teams.all())
    with transaction.atomic():
        competition = locked(competition)
        audit.trail(competition).delete()
        Job.objects.filter(subject=subject_of(competition)).exclude(kind="delete").delete()
        competition.delete()
        Table.objects.filter(pk=competition.table_id, competitions=None).delete()


def delete_readings(instance: Table, **_: object) -> None:
    """The jobs that read a table hold its first rows, so they go when it does."""
    Job.objects.filter(subject=subject_of(instance)).delete()


def delete_in_batches(rows: QuerySet[Any]) -> None:
    """Delete rows a few at a time, with pauses in which others can write."""
    keys = list(rows.values_list("pk", flat=True))
    for start in range(0, len(keys), BATCH):
        started = time.monotonic()
        rows.model.objects.filter(pk__in=keys[start : start + BATCH]).delete()
        if start + BATCH < len(keys):
            time.sleep((time.monotonic() - started) / 2)  # SQLite has no queue for other writers
