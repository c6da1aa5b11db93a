"""Giving the database's free space back to the disk, in steps that hold up no request."""

import time
from collections.abc import Iterable
from functools import partial

from django.db import OperationalError, connection
from django.db.models import BigIntegerField, BinaryField, F, Func, Model, Sum

SLACK_BYTES = 2**20
ROUNDS = 10
BATCH = 100
WIPE_WAITS_SECONDS = 3


def let_sqlite_shrink() -> None:
    """From now on each commit gives up its free pages. It takes one rewrite, before serving."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            if not cursor.execute("PRAGMA auto_vacuum").fetchone()[0]:
                cursor.execute("PRAGMA auto_vacuum = FULL")
                cursor.execute("VACUUM")


def give_back_space(largest: type[Model], *, after_deleting: bool) -> None:
    """`largest` is the model whose binary fields take most of the room."""
    if connection.vendor == "sqlite":
        _empty_the_log()
    elif after_deleting:
        _close_gaps(largest)


def wipe_free_pages(models: Iterable[type[Model]]) -> None:
    """Leave no bytes of deleted rows, by writing these tables afresh, or SQLite's whole file.

    Unlike the rest, this holds up writers. It raises OperationalError while a long read, such as
    a backup, still needs the old pages. Call it outside any transaction.
    """
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("VACUUM")
            give_up = time.monotonic() + WIPE_WAITS_SECONDS
            while not _empty_the_log():
                if time.monotonic() > give_up:
                    raise OperationalError("The database's log is still being read.")
                time.sleep(0.05)
            return
        cursor.execute(f"SET lock_timeout = '{WIPE_WAITS_SECONDS}s'")
        try:
            for model in models:  # ANALYZE, since the planner's statistics quote values
                table = connection.ops.quote_name(model._meta.db_table)
                cursor.execute(f"VACUUM (FULL, ANALYZE) {table}")
        finally:
            cursor.execute("RESET lock_timeout")


def _empty_the_log() -> bool:
    """The file shrinks when its log is written back."""
    with connection.cursor() as cursor:
        [patience] = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute("PRAGMA busy_timeout = 0")  # to wait for a reader would stop every writer
        try:
            cursor.execute("PRAGMA wal_checkpoint(PASSIVE)")
            [in_use, *_] = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {patience}")
    return not in_use


def _close_gaps(model: type[Model]) -> None:
    """VACUUM FULL would lock the table, and a plain VACUUM cuts off only an empty end.

    So rows are written again, a few at a time. PostgreSQL puts them in the earliest gaps.
    """
    rows = model._base_manager
    names = [field.name for field in model._meta.concrete_fields if isinstance(field, BinaryField)]
    stored = partial(Func, function="pg_column_size", output_field=BigIntegerField())
    sizes = rows.aggregate(**{f"{name}_size": Sum(stored(name)) for name in names})
    keys = list(rows.order_by("-pk").values_list("pk", flat=True))
    needed = 1.4 * sum(filter(None, sizes.values())) + 1000 * len(keys) + SLACK_BYTES
    anew = {name: Func(F(name), template="%(expressions)s || ''::bytea") for name in names}
    size, step = _vacuum(model), len(keys) // ROUNDS + 1
    if size <= needed:
        return
    for start in range(0, len(keys), step):
        moved = keys[start : start + step]
        for first in range(0, len(moved), BATCH):
            rows.filter(pk__in=moved[first : first + BATCH]).update(**anew)
        if _vacuum(model) > 1.05 * size:  # a long transaction, such as a backup, keeps the gaps
            return


def _vacuum(model: type[Model]) -> int:
    """Returns the table's size afterwards."""
    table = connection.ops.quote_name(model._meta.db_table)
    with connection.cursor() as cursor:
        cursor.execute(f"VACUUM (SKIP_LOCKED) {table}")
        cursor.execute("SELECT pg_table_size(%s)", [table])
        return int(cursor.fetchone()[0])
