"""Whether the stored files are all this database's, and so whether one with no row is an orphan.

Each database leaves a mark among the files: when it was created, and its last submission's number.
By that number, a copy of it from earlier knows that the files have gone on without it.
"""

import re
from collections.abc import Callable
from datetime import datetime

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from competition.refits.models import Refit
from competition.submissions.models import Submission

FOLDER = "databases"


def database_created() -> datetime:
    created: datetime = MigrationRecorder.Migration.objects.earliest("applied").applied
    return created


def last_submission_number() -> int:
    """With refits counted too. Unlike the highest key, no deletion lowers it."""
    return sum(_last_number(model._meta.db_table) for model in (Submission, Refit))


def _last_number(table: str) -> int:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT max(seq) FROM sqlite_sequence WHERE name = %s"
            if connection.vendor == "sqlite"
            else "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))",
            [table],
        )
        return cursor.fetchone()[0] or 0


def renew_mark(mostly_unknown: Callable[[], bool]) -> list[str]:
    """Returns the other databases' marks. `mostly_unknown` is asked of files with no mark yet."""
    try:
        marks = default_storage.listdir(FOLDER)[1]
    except FileNotFoundError:
        marks = []
    # Read after the listing, so that another worker's mark is never ahead of it.
    created, last = f"{database_created():%Y%m%d-%H%M%S-%f}", last_submission_number()
    pattern = re.compile(rf"{created}-(\d+)")
    own = {mark: int(found[1]) for mark in marks if (found := pattern.match(mark))}
    others = [f"{FOLDER}/{mark}" for mark in marks if mark not in own]
    if max(own.values(), default=0) > last:
        others.append(_leave("a-later-copy-of-this-one"))
    elif not marks and mostly_unknown():
        others.append(_leave("an-earlier-one"))
    if last not in own.values():
        _leave(f"{created}-{last}")
    for mark, number in own.items():
        if number != last:
            default_storage.delete(f"{FOLDER}/{mark}")
    return others


def _leave(mark: str) -> str:
    return default_storage.save(f"{FOLDER}/{mark}", ContentFile(b""))
