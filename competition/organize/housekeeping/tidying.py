"""Clearing away what nothing needs: replaced solutions, orphaned files and free space."""

import logging
import time
from contextlib import suppress
from datetime import timedelta

from django.apps import apps
from django.core.files.storage import default_storage
from django.db.models import BigIntegerField, CharField, Exists, Max, OuterRef, Q, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce, Concat
from django.utils import timezone

from competition.core.discarding import discard
from competition.core.jobs import kinds_in
from competition.core.models import Job
from competition.core.space import give_back_space
from competition.core.storage import STORED_NAME
from competition.definition.models import Competition, Solution, TypedTable
from competition.organize.housekeeping.file_store_marks import (
    database_created,
    last_submission_number,
    renew_mark,
)
from competition.organize.housekeeping.files import mentioned_files, stored_files
from competition.organize.running.deleting import delete_in_batches
from competition.refits.models import RefitResult
from competition.submissions.models import Result

TIDY_SECONDS = 5  # between turns, and so the time that requests get to finish with a solution
ORPHAN_SECONDS = 3600
# A file is stored before its row. No request takes nearly so long between the two.
ORPHAN_AGE = timedelta(hours=1)
TYPED_AGE = timedelta(days=1)  # the form is long done by then, and a table is stored only once
# A bucket may hold others' folders too.
SWEPT = {"attachments", "benchmarks", "handins", "splits", "submissions", "tables", "uploads"}

log = logging.getLogger(__name__)


class Tidier:
    """Call `tidy` every TIDY_SECONDS."""

    def __init__(self) -> None:
        self.unused: set[int] = set()
        self.next_sweep = 0.0
        self.last_seen: object = None
        self.marked: int | None = None

    def tidy(self) -> None:
        if self.marked != (last := last_submission_number()):
            with suppress(OSError):  # a full disk needs the rest all the more
                renew_mark(_mostly_unknown)
                self.marked = last
        seen_before, self.unused = self.unused, unused_solutions()
        for pk in self.unused & seen_before:
            Job.objects.filter(kind__in=kinds_in("resplits"), arguments__solution=pk).delete()
            delete_in_batches(Result.objects.filter(solution=pk))
            delete_in_batches(RefitResult.objects.filter(solution=pk))
            Solution.objects.filter(pk=pk).delete()
        if time.monotonic() >= self.next_sweep and not Job.objects.filter(status="queued").exists():
            self.next_sweep, self.last_seen = time.monotonic() + ORPHAN_SECONDS, None
            TypedTable.objects.filter(made_at__lt=timezone.now() - TYPED_AGE).delete()
            sweep_orphans()
        # Once a rescore or a deletion has ended: only those leave much room.
        seen = Solution.objects.aggregate(Max("pk")), Solution.objects.count()
        give_back_space(Result, after_deleting=seen != self.last_seen)
        self.last_seen = seen


def unused_solutions() -> set[int]:
    """Those that were replaced, or left by a job that failed. No job can be building or reading.

    A job that was started for a later solution reads none of them. Nor are re-splits waited for:
    a busy machine starves them, and they are of no use once their solution is gone.
    """
    # A round's solution may be built by its whole's job, or by another round's.
    own, whole = (OuterRef(OuterRef(key)) for key in ("competition_id", "competition__whole_id"))
    builders = Competition.objects.filter(Q(pk=own) | Q(pk=whole) | Q(whole=whole)).values(
        subject=Concat(Value("competition:"), "pk", output_field=CharField())
    )
    started_for = Coalesce(
        Cast(KT("arguments__solution"), BigIntegerField()), 0, output_field=BigIntegerField()
    )
    queued = Job.objects.filter(status="queued").exclude(kind__in=kinds_in("resplits"))
    at_work = queued.alias(first=started_for).filter(
        subject__in=builders, first__lte=OuterRef("pk")
    )
    current = Competition.objects.filter(solution=OuterRef("pk"))
    unused = Solution.objects.filter(~Exists(current), ~Exists(at_work))
    return set(unused.values_list("pk", flat=True))


def sweep_orphans() -> None:
    """Delete the stored files that a crash left with no row. No job may be queued at the start."""
    created, before = database_created(), timezone.now() - ORPHAN_AGE
    if others := renew_mark(_mostly_unknown):
        log.warning(
            "Another database has used these files, so none is swept. If it is gone for good, "
            "and its files can go too, delete %s.",
            ", ".join(others),
        )
        return
    orphans = set()
    for name in _listed() - stored_files():
        with suppress(FileNotFoundError):
            if created <= default_storage.get_modified_time(name) < before:
                orphans.add(name)
    if orphans:
        discard(orphans - mentioned_files(apps.get_models(include_auto_created=True)))


def _mostly_unknown() -> bool:
    listed, named = _listed(), stored_files()
    return len(listed - named) > len(listed & named)


def _listed() -> set[str]:
    try:
        folders = SWEPT.intersection(default_storage.listdir("")[0])
    except FileNotFoundError:  # before the first file
        return set()
    names = (f"{own}/{file}" for own in folders for file in default_storage.listdir(own)[1])
    return {name for name in names if STORED_NAME.fullmatch(name)}
