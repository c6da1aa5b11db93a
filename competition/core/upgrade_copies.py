"""The copies of an SQLite database that upgrades leave in the data folder."""

from pathlib import Path

from django.conf import settings
from django.utils import timezone

NAME = "before-upgrade-{}.sqlite3"


def new_upgrade_copy() -> Path:
    return Path(settings.DATA_DIR, NAME.format(f"{timezone.now():%Y%m%d-%H%M%S}"))


def upgrade_copies() -> list[str]:
    return sorted(path.name for path in Path(settings.DATA_DIR).glob(NAME.format("*")))


def delete_upgrade_copy(name: str) -> None:
    for ending in ("-wal", "-shm", "-journal", ""):  # the first three, if someone has opened it
        Path(settings.DATA_DIR, name + ending).unlink(missing_ok=True)
