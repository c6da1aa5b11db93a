"""Deleting stored files that no row names, except while a backup may yet have to copy them."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.files import locks
from django.core.files.storage import default_storage
from django.db import connection

from competition.core.errors import Refusal

BACKUP_LOCK = 0x4261636B

_asking = threading.Lock()  # two threads that ask at once would take each other for a backup


def discard(names: Iterable[str]) -> None:
    """Call it once their rows' deletion is committed. What it leaves, `tidy` finds later."""
    if not _backup_running():
        for name in filter(None, names):
            default_storage.delete(name)


@contextmanager
def files_kept() -> Iterator[None]:
    """No process discards a file meanwhile. The lock ends with this process, however that ends."""
    if connection.vendor == "sqlite":
        with (settings.DATA_DIR / "backing-up").open("a+") as file:
            locks.lock(file, locks.LOCK_SH)
            yield
        return
    with connection.cursor() as cursor:  # the processes may share no folder
        cursor.execute("SELECT pg_advisory_lock_shared(%s)", [BACKUP_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock_shared(%s)", [BACKUP_LOCK])


def _backup_running() -> bool:
    if connection.vendor == "sqlite":
        with _asking, (settings.DATA_DIR / "backing-up").open("a+") as file:
            return not locks.lock(file, locks.LOCK_EX | locks.LOCK_NB)
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM pg_locks JOIN pg_database ON database = pg_database.oid "
            "WHERE datname = current_database() AND locktype = 'advisory' AND objid = %s",
            [BACKUP_LOCK],
        )
        return cursor.fetchone() is not None


@contextmanager
def deleted_if_refused(name: str) -> Iterator[None]:
    """For a file that is stored before its row is committed."""
    try:
        yield
    except Refusal:
        default_storage.delete(name)
        raise
