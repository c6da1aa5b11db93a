"""Bringing the database up to this release."""

from pathlib import Path

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from competition.core.space import let_sqlite_shrink
from competition.core.upgrade_copies import new_upgrade_copy

MIGRATION_LOCK = 0x486F6C64


def is_current() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def migrate() -> Path | None:
    """Returns where an SQLite database was copied to, if it had to change."""
    copy = None if is_current() else _apply_migrations()
    let_sqlite_shrink()
    return copy


def _apply_migrations() -> Path | None:
    copy = None
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":  # web servers that start together take turns
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        elif MigrationExecutor(connection).loader.applied_migrations:
            copy = new_upgrade_copy()
            cursor.execute("VACUUM INTO %s", [str(copy)])
    call_command("migrate", verbosity=0)
    connection.close()  # which releases the lock
    return copy
