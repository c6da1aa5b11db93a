"""Clearing away what nothing needs: replaced solutions, orphaned files and free space."""

import logging
import time
from contextlib import suppress
from datetime import timedelta

from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import CharField, Exists, Max, OuterRef, Value
from django.db.models.functions import Concat
from django.utils import timezone

from competition.core.discarding import discard
from competition.core.models import Job
from competition.core.space import give_back_space
from competition.core.storage import STORED_NAME
from competition.definition.models import Competition, Solution
from competition.organize.deleting import delete_in_batches
from competition.organize.files import mentioned_files, stored_files
from competition.submissions.models import Result

TIDY_SECONDS = 5  # between turns, and so the time that requests get to finish with a solution
ORPHAN_SECONDS = 3600
# A file is stored before its row. No request takes nearly so long between the two.
ORPHAN_AGE = timedelta(hours=1)
SWEPT = {"splits", "submissions", "tables", "uploads"}  # a bucket may hold others' folders too
USERS_FOLDER = "databases"

log = logging.getLogger(__name__)


class Tidier:
    """Call `tidy` every TIDY_SECONDS."""

    def __init__(self) -> None:
        self.unused: set[int] = set()
        self.next_sweep = 0.0
        self.last_seen: object = None

    def tidy(self) -> None:
        seen_before, self.unused = self.unused, unused_solutions()
        for pk in self.unused & seen_before:
            delete_in_batches(Result.objects.filter(solution=pk))
            Solution.objects.filter(pk=pk).delete()
        if time.monotonic() >= self.next_sweep and not Job.objects.filter(status="queued").exists():
            self.next_sweep, self.last_seen = time.monotonic() + ORPHAN_SECONDS, None
            sweep_orphans()
        # Once a rescore or a deletion has ended: only those leave much room.
        seen = Solution.objects.aggregate(Max("pk")), Solution.objects.count()
        give_back_space(Result, after_deleting=seen != self.last_seen)
        self.last_seen = seen


def unused_solutions() -> set[int]:
    """Those that were replaced, or left by a job that failed. No job can be building or reading."""
    subject = Concat(Value("competition:"), OuterRef("competition_id"), output_field=CharField())
    at_work = Job.objects.filter(status="queued", subject=subject)
    current = Competition.objects.filter(solution=OuterRef("pk"))
    unused = Solution.objects.filter(~Exists(current), ~Exists(at_work))
    return set(unused.values_list("pk", flat=True))


def sweep_orphans() -> None:
    """Delete the stored files that a crash left with no row. No job may be queued at the start."""
    before = timezone.now() - ORPHAN_AGE
    created = MigrationRecorder.Migration.objects.earliest("applied").applied
    if not _only_user(f"{created:%Y%m%d-%H%M%S-%f}"):
        return
    named = stored_files()
    times = {}
    for name in _listed() - named:
        with suppress(FileNotFoundError):
            times[name] = default_storage.get_modified_time(name)
    orphans = {name for name, written in times.items() if written < before}
    if sum(times[name] < created for name in orphans) > len(named):
        log.warning("Most stored files are older than this database. None is swept.")
    elif orphans:
        discard(orphans - mentioned_files(apps.get_models(include_auto_created=True)))


def _listed() -> set[str]:
    folders = SWEPT.intersection(default_storage.listdir("")[0])
    names = (f"{own}/{file}" for own in folders for file in default_storage.listdir(own)[1])
    return {name for name in names if STORED_NAME.fullmatch(name)}


def _only_user(own: str) -> bool:
    """Each database leaves its mark among the files, so that none sweeps away another's."""
    if not default_storage.exists(f"{USERS_FOLDER}/{own}"):
        default_storage.save(f"{USERS_FOLDER}/{own}", ContentFile(b""))
    others = [mark for mark in default_storage.listdir(USERS_FOLDER)[1] if not mark.startswith(own)]
    if others:
        log.warning(
            "Another database has used these files, so none is swept. If it is gone for good, "
            "delete %s.",
            ", ".join(f"{USERS_FOLDER}/{mark}" for mark in others),
        )
    return not others
