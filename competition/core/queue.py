"""Claims on queued rows. A Celery message is only a nudge: it may be lost or come twice."""

import logging
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, TypeVar

from django.db import Error as DatabaseError
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from kombu.exceptions import OperationalError as BrokerError

from competition.core.models import Claimable

LEASE = timedelta(seconds=12)
MAX_TRIES = 4
Work = TypeVar("Work", bound=Claimable)

log = logging.getLogger(__name__)
_held: set[tuple[type[Claimable], int]] = set()
_last_claim: dict[type[Claimable], float] = {}
_children: set[subprocess.Popen[bytes]] = set()


def nudge(task: Any, pk: int) -> None:
    """Tell a worker once the row is committed. If the broker is down, the sweep tells it later."""

    def send() -> None:
        try:
            task.apply_async((pk,), retry=False)
        except BrokerError as error:
            log.warning("The broker is unreachable (%s); %s will wait.", error, task.name)

    transaction.on_commit(send, robust=True)


def unclaimed(model: type[Work]) -> QuerySet[Work]:
    free = Q(lease_until=None) | Q(lease_until__lt=timezone.now())
    return model._default_manager.filter(free, status="queued")


@contextmanager
def claim(rows: QuerySet[Work], pk: int) -> Iterator[Work | None]:
    """The row if this caller won it, else None. Unfinished work is free again afterwards."""
    model = rows.model
    lease = {"lease_until": timezone.now() + LEASE, "tries": F("tries") + 1}
    if not unclaimed(model).filter(pk=pk).update(**lease):
        yield None
        return
    _last_claim[model] = time.monotonic()
    _held.add((model, pk))
    still_queued = model._default_manager.filter(pk=pk, status="queued")
    try:
        yield rows.get(pk=pk)
    except Exception as error:
        # An outage is not the row's fault, so it costs no try.
        outage = isinstance(error, OperationalError | InterfaceError | OSError)
        refund = int(outage and not isinstance(error, FileNotFoundError))
        with suppress(DatabaseError):
            still_queued.update(lease_until=None, tries=F("tries") - refund)
        raise
    finally:
        _held.discard((model, pk))


def renew_leases() -> None:
    for model, pk in _held.copy():
        rows = model._default_manager.filter(pk=pk, status="queued", lease_until__isnull=False)
        rows.update(lease_until=timezone.now() + LEASE)


def resend(model: type[Claimable], task: Any) -> None:
    """Nudge again for the oldest waiting rows: a few if messages are flowing, else many."""
    flowing = time.monotonic() - _last_claim.get(model, -10) < 0.5
    oldest = unclaimed(model).order_by("pk").values_list("pk", flat=True)
    for pk in oldest[: 5 if flowing or _held else 500]:
        nudge(task, pk)


def run_apart(function: Callable[[int], None], pk: int, *, seconds: float) -> None:
    """Call `function(pk)` in a child process, which can die or be stopped without harm to this."""
    path = f"{function.__module__}.{function.__name__}"
    command = [sys.executable, "-m", "competition.core.apart", path, str(pk)]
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
