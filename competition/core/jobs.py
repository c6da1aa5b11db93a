"""Slow work: it has its own queue, a child process, a time budget and a progress report."""

import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from typing import Self

from celery import shared_task
from django.conf import settings
from django.db import connection, transaction
from django.db.models import Model
from django.utils.module_loading import import_string

from competition.core.errors import NotFound, Refusal
from competition.core.models import Job, subject_of
from competition.core.queue import MAX_TRIES, claim, enqueue, resend, run_in_child
from competition.core.shapes import Shape
from scoring.errors import BadInput

# The jobs' queues, each with a worker of its own, and how far its children yield the processor.
NICENESS = {"slow": 5, "debrief": 5, "references": 10, "resplits": 19}

# The web server sets this, so that a request which waits for a job holds up no other.
freeing_thread: ContextVar[Callable[[], AbstractContextManager[None]]] = ContextVar(
    "freeing_thread", default=nullcontext
)
_running_here: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
_polling = threading.Lock()


class Arguments(Shape):
    """What a job was started with. They never change."""

    @classmethod
    def of(cls, job: Job) -> Self:
        return cls.model_validate(job.arguments)


def start_job(kind: str, subject: Model, arguments: Arguments, *, quick: bool = False) -> Job:
    """Queue a job. A `quick` one costs less than a child's start, so it runs here, on commit."""
    stored = arguments.model_dump(mode="json")
    job = Job.objects.create(kind=kind, subject=subject_of(subject), arguments=stored)
    if quick:
        transaction.on_commit(lambda: _run_in_turn(job))
    else:
        enqueue(run_job, job.pk, settings.JOBS[kind][0])
    return job


def kinds_in(queue: str) -> list[str]:
    return [kind for kind, (own, _) in settings.JOBS.items() if own == queue]


def resend_jobs() -> None:
    for queue in NICENESS:
        resend(Job, run_job, queue, kind__in=kinds_in(queue))


def latest_job(kind: str, subject: Model) -> Job | None:
    return Job.objects.filter(kind=kind, subject=subject_of(subject)).order_by("pk").last()


def wait_for(job: Job) -> Job:
    """The job once it has ended, or as it stands when its time budget has passed."""
    started = time.monotonic()
    _refresh(job)
    with freeing_thread.get()():
        while job.queued and (waited := time.monotonic() - started) < settings.JOB_SECONDS:
            connection.close()  # however many wait, they use one connection at a time
            time.sleep(min(0.05 + waited / 20, 1))
            with _polling:
                _refresh(job)
                if job.queued:
                    connection.close()
    return job


def _refresh(job: Job) -> None:
    try:
        job.refresh_from_db()
    except Job.DoesNotExist:
        raise NotFound("This competition has been deleted.") from None


def _run_in_turn(job: Job) -> None:
    """A process runs one quick job of a kind at a time, which leaves it free for its requests."""
    turn = _running_here[job.kind]
    with freeing_thread.get()():
        if turn.locked():
            connection.close()
        with turn:
            run_here(job.pk)


def run_here(pk: int) -> None:
    with claim(Job, pk) as won:
        if won:
            perform(pk)


@shared_task(name="run_job")
def run_job(pk: int) -> None:
    with claim(Job, pk) as won:
        if not won:
            return
        [job] = won
        if job.tries > MAX_TRIES:
            _end(pk, "failed", "This work stopped several times. The server's log has the cause.")
            return
        queue, _ = settings.JOBS[job.kind]
        try:
            run_in_child(perform, pk, seconds=settings.JOB_SECONDS, nice=NICENESS[queue])
        except subprocess.TimeoutExpired:
            _end(pk, "failed", f"This work took over {settings.JOB_SECONDS // 60} minutes.")


def perform(pk: int) -> None:
    """A job is deleted with what it works on, at any moment. It then ends quietly."""
    try:
        job = Job.objects.get(pk=pk)
        import_string(settings.JOBS[job.kind][1])(job)
    except BadInput as error:
        _end(pk, "rejected", *error.problems)
    except Refusal as error:
        _end(pk, "rejected", str(error))
    except Exception:
        if Job.objects.filter(pk=pk).exists():
            raise
    else:
        _end(pk, "done")


def _end(pk: int, status: str, *problems: str) -> None:
    Job.objects.filter(pk=pk, status="queued").update(status=status, problems=problems, progress=1)
