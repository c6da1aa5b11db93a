"""Slow work: it has its own queue, a child process, a time budget and a progress report."""

import subprocess
import time
from collections.abc import Callable
from typing import Any

from celery import shared_task
from django.conf import settings
from django.db import transaction
from django.db.models import Model

from competition.core.errors import Refusal
from competition.core.models import Job, subject_of
from competition.core.queue import MAX_TRIES, claim, nudge, run_apart
from scoring.errors import BadInput

Handler = Callable[[Job], None]
_handlers: dict[str, Handler] = {}


def handles(kind: str) -> Callable[[Handler], Handler]:
    """Register a job's code, in an app's `tasks` module. It must be safe to run twice."""

    def register(handler: Handler) -> Handler:
        _handlers[kind] = handler
        return handler

    return register


def start_job(kind: str, subject: Model, *, quick: bool = False, **arguments: Any) -> Job:
    """Queue a job. A `quick` one costs less than a child's start, so it runs here, on commit."""
    job = Job.objects.create(kind=kind, subject=subject_of(subject), arguments=arguments)
    if quick:
        transaction.on_commit(lambda: run_here(job.pk))
    else:
        nudge(run_job, job.pk)
    return job


def latest_job(kind: str, subject: Model) -> Job | None:
    return Job.objects.filter(kind=kind, subject=subject_of(subject)).order_by("pk").last()


def wait_for(job: Job) -> Job:
    """The job once it has ended, or as it stands when its time budget has passed."""
    give_up = time.monotonic() + settings.JOB_SECONDS
    job.refresh_from_db()
    while job.queued and time.monotonic() < give_up:
        time.sleep(0.05)
        job.refresh_from_db()
    return job


def run_here(pk: int) -> None:
    with claim(Job, pk) as won:
        if won:
            perform(pk)


@shared_task(name="run_job")
def run_job(pk: int) -> None:
    with claim(Job, pk) as won:
        if not won:
            return
        if Job.objects.get(pk=pk).tries > MAX_TRIES:
            _end(pk, "failed", "This work stopped several times. The server's log has the cause.")
            return
        try:
            run_apart(perform, pk, seconds=settings.JOB_SECONDS)
        except subprocess.TimeoutExpired:
            _end(pk, "failed", f"This work took over {settings.JOB_SECONDS // 60} minutes.")


def perform(pk: int) -> None:
    job = Job.objects.get(pk=pk)
    try:
        _handlers[job.kind](job)
    except BadInput as error:
        _end(pk, "rejected", *error.problems)
    except Refusal as error:
        _end(pk, "rejected", str(error))
    else:
        _end(pk, "done")


def _end(pk: int, status: str, *problems: str) -> None:
    Job.objects.filter(pk=pk, status="queued").update(status=status, problems=problems, progress=1)
