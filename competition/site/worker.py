"""A Celery worker for each queue, and the sweep, as threads of the calling process."""

import gc
import logging
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial

from celery.signals import task_prerun
from celery.worker import WorkController
from django.db import close_old_connections
from django.utils import timezone

from competition.core import queue
from competition.core.jobs import NICENESS, resend_jobs
from competition.core.models import Job, WebProcess, WorkerSeen
from competition.debrief.ahead import LOOK_SECONDS, Precomputer
from competition.definition.rounds.opening import open_due_rounds
from competition.leaderboard.tasks import resend_stale_standings
from competition.organize.housekeeping.tidying import TIDY_SECONDS, Tidier
from competition.refits.models import Refit
from competition.refits.tasks import score_refits
from competition.site.celery import make_app
from competition.submissions.deadlines import reveal_on_schedule
from competition.submissions.models import Submission
from competition.submissions.tasks import score

# Each has its own worker, so that no standings, refits or slow jobs hold up a score.
# The seconds are how often it looks at an in-memory queue.
QUEUES = {"scores": 0.004, "standings": 0.01, "refits": 0.03, **dict.fromkeys(NICENESS, 0.1)}
SWEEP_SECONDS = 1.0
NAME = f"{socket.gethostname()}:{os.getpid()}"

log = logging.getLogger(__name__)
task_prerun.connect(close_old_connections)  # those that are broken


@contextmanager
def until_stopped() -> Iterator[None]:
    """Ctrl-C or SIGTERM ends the block quietly. No job's child process outlasts it."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        queue.stop_children()


def start_workers() -> None:
    # What is loaded by now stays for good, so the garbage collector needn't keep walking it.
    gc.freeze()
    for name in QUEUES:
        _repeat(1, name, partial(_consume, name))
    _repeat(3, "The heartbeat", show_life)
    _repeat(SWEEP_SECONDS, "The sweep", sweep)
    _repeat(LOOK_SECONDS, "Starting debriefs", Precomputer().start_jobs)
    _repeat(TIDY_SECONDS, "Tidying", Tidier().tidy)


def _consume(name: str) -> None:
    WorkController(
        app=make_app(QUEUES[name]),
        hostname=f"{name}@{NAME}",
        queues=[name],
        pool_cls="solo",
        concurrency=1,
        use_eventloop=False,
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    ).start()


def take_back_claims() -> None:
    """With the only worker starting, every claim belongs to a process that is gone."""
    for model in (Submission, Refit, Job):
        model.objects.filter(status="queued").update(lease_until=None)
    WorkerSeen.objects.all().delete()
    WebProcess.objects.all().delete()


def show_life() -> None:
    queue.renew_leases()
    WorkerSeen.objects.filter(seen_at__lt=timezone.now() - timedelta(days=7)).delete()
    WorkerSeen(name=NAME, seen_at=timezone.now()).save()


def sweep() -> None:
    queue.resend(Submission, score)
    queue.resend(Refit, score_refits)
    resend_jobs()
    resend_stale_standings()
    reveal_on_schedule()
    open_due_rounds()


def _repeat(seconds: float, name: str, step: Callable[[], None]) -> None:
    def loop() -> None:
        while True:
            try:
                close_old_connections()
                step()
            except Exception:
                log.exception("%s failed, and will run again.", name)
            time.sleep(seconds)

    threading.Thread(target=loop, name=name, daemon=True).start()
