"""Claims on queued rows. A Celery message is only a prompt: it may be lost or come twice."""

import logging
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.db import Error as DatabaseError
from django.db import transaction
from django.db.models import BooleanField, F, QuerySet
from django.db.models.expressions import RawSQL
from django.utils import timezone
from kombu.exceptions import OperationalError as BrokerError

from competition.core.errors import is_outage
from competition.core.models import Claimable, WorkerSeen
from competition.core.sql import change, stored_time

LEASE = timedelta(seconds=12)
MAX_TRIES = 4
_UNCLAIMED = "status = 'queued' AND (lease_until IS NULL OR lease_until < %s)"

log = logging.getLogger(__name__)
_held: set[tuple[type[Claimable], int]] = set()
_broker_down_until = 0.0
_children: set[subprocess.Popen[bytes]] = set()


def enqueue(task: Any, pk: int, queue: str | None = None) -> None:
    """Tell a worker once the row is committed. If the broker is down, the sweep tells it later."""

    def send() -> None:
        global _broker_down_until
        if time.monotonic() < _broker_down_until:
            return
        try:
            task.apply_async((pk,), queue=queue, retry=False)
        except BrokerError as error:
            _broker_down_until = time.monotonic() + 2  # so that uploads don't each wait for it
            log.warning("The broker is unreachable (%s). Work waits in the database.", error)

    transaction.on_commit(send, robust=True)


@contextmanager
def claim(model: type[Claimable], pk: int) -> Iterator[bool]:
    """Whether this caller won the row. Work that it leaves unfinished is free again afterwards."""
    now = timezone.now()
    take = f"UPDATE {model._meta.db_table} SET lease_until = %s, tries = tries + 1 WHERE id = %s"
    if not change(f"{take} AND {_UNCLAIMED}", stored_time(now + LEASE), pk, stored_time(now)):
        yield False
        return
    _held.add((model, pk))
    try:
        yield True
    except Exception as error:
        # An outage is not the row's fault, so it costs no try.
        refund = int(is_outage(error))
        with suppress(DatabaseError):
            still_queued = model._default_manager.filter(pk=pk, status="queued")
            still_queued.update(lease_until=None, tries=F("tries") - refund)
        raise
    finally:
        _held.discard((model, pk))


def renew_leases() -> None:
    for model, pk in _held.copy():
        rows = model._default_manager.filter(pk=pk, status="queued", lease_until__isnull=False)
        rows.update(lease_until=timezone.now() + LEASE)


def resend(model: type[Claimable], task: Any, queue: str | None = None, **among: Any) -> None:
    """Enqueue the oldest few of the waiting rows again."""
    unclaimed = RawSQL(_UNCLAIMED, [stored_time(timezone.now())], BooleanField())
    waiting = model._default_manager.filter(unclaimed, **among)
    for pk in waiting.order_by("pk").values_list("pk", flat=True)[:3]:
        enqueue(task, pk, queue)


def live_workers() -> QuerySet[WorkerSeen]:
    return WorkerSeen.objects.filter(seen_at__gt=timezone.now() - LEASE)


def run_in_child(
    function: Callable[[int], None], pk: int, *, seconds: float, nice: int = 5
) -> None:
    """Call `function(pk)` in a child process, which can die or be stopped without harm to this."""
    path = f"{function.__module__}.{function.__name__}"
    # -P: a scoring.py of the organizer's, in the working folder, must not stand in for ours.
    script = str(Path(__file__).with_name("child_process.py"))
    command = [sys.executable, "-P", script, path, str(pk), str(nice)]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as child:
        _children.add(child)
        try:
            if child.wait(seconds):
                raise subprocess.CalledProcessError(child.returncode, path)
        finally:
            _children.discard(child)
            child.kill()


def stop_children() -> None:
    for child in _children.copy():
        child.kill()
