"""Claims on queued rows. A Celery message is only a prompt: it may be lost or come twice."""

import logging
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

from django.db import Error as DatabaseError
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from kombu.exceptions import OperationalError as BrokerError

from competition.core.errors import is_outage
from competition.core.models import Claimable, WorkerSeen

LEASE = timedelta(seconds=12)
MAX_TRIES = 4
Row = TypeVar("Row", bound=Claimable)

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


def _unclaimed(model: type[Row]) -> QuerySet[Row]:
    free = Q(lease_until=None) | Q(lease_until__lt=timezone.now())
    return model._default_manager.filter(free, status="queued")


def _lock(rows: QuerySet[Row]) -> QuerySet[Row]:
    """Without those that are locked: two writers that wait could each hold what the other wants."""
    return rows.select_for_update(skip_locked=True, no_key=True)


@contextmanager
def claim(model: type[Row], *pks: int) -> Iterator[list[Row]]:
    """The rows that this caller won. Work that it leaves unfinished is free again afterwards."""
    with transaction.atomic():
        won = sorted(_lock(_unclaimed(model).filter(pk__in=pks)), key=lambda row: pks.index(row.pk))
        rows = model._default_manager.filter(pk__in=[row.pk for row in won], status="queued")
        rows.update(lease_until=timezone.now() + LEASE, tries=F("tries") + 1)
    for row in won:
        row.tries += 1
    held = {(model, row.pk) for row in won}
    _held.update(held)
    try:
        yield won
    except Exception as error:
        # An outage is not the row's fault, so it costs no try.
        with suppress(DatabaseError):
            rows.update(lease_until=None, tries=F("tries") - int(is_outage(error)))
        raise
    finally:
        _held.difference_update(held)


def renew_leases() -> None:
    held = _held.copy()
    for model in {model for model, _ in held}:
        pks = [pk for own, pk in held if own is model]
        rows = model._default_manager.filter(pk__in=pks, status="queued", lease_until__isnull=False)
        with transaction.atomic():
            rows.filter(pk__in=_lock(rows)).update(lease_until=timezone.now() + LEASE)


def resend(model: type[Claimable], task: Any, queue: str | None = None, **among: Any) -> None:
    """Enqueue the oldest few of the waiting rows again."""
    waiting = _unclaimed(model).filter(**among)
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
