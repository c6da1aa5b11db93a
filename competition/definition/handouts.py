"""Which files classes have been given, and the leaks that follow for a split."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import pandas as pd
from django.db import transaction
from django.db.models import F

from competition.core.errors import Conflict
from competition.core.jobs import Arguments, latest_job, start_job
from competition.core.models import Job
from competition.core.storage import Damaged, open_stored
from competition.core.web import etag_of
from competition.courses.models import Membership
from competition.definition.access import CompetitionAccess
from competition.definition.actions import is_quick_to_prepare, locked
from competition.definition.attachments.queries import attached_to_others
from competition.definition.hidden import solution_of, split_of
from competition.definition.models import Competition, Handout, Solution, StoredSplit
from competition.definition.row_files import hidden_files
from competition.definition.source import source_of
from scoring.leaks import Leak, attached, earlier
from scoring.leaks.checked_rows import CheckedRows
from scoring.spec import Spec
from scoring.splits import Split
from scoring.splits.selecting import kept_columns


def record_download(*, access: CompetitionAccess, name: str) -> None:
    """Record that a file was handed out. An organizer's download counts once it is opened."""
    competition, solution = access.competition, access.solution
    recorded = Handout.objects.filter(split_file=solution.split_file, name=name)
    if not competition.published or name not in access.as_student().files or recorded.exists():
        return
    with transaction.atomic():
        if not locked(competition).solutions.filter(pk=solution.pk).exists():
            raise Conflict("The split has just changed. Download the file again.")
        Handout.objects.get_or_create(
            split_file=solution.split_file,
            name=name,
            defaults={
                "course": competition.course,
                "competition": competition,
                "title": competition.title,
                "definition": solution.definition,
            },
        )


@dataclass
class _Source:
    """One split of which a class has files, or can get them."""

    title: str | None  # None for the competition that is being checked
    split: StoredSplit
    names: set[str]
    running: bool = False


class Handouts:
    """What bears on one split, in every course of its competition's organizers."""

    def __init__(self, competition: Competition, spec: Spec, own_file: str = "") -> None:
        self.shares_solution = competition.rules.share_solution
        self.sources: dict[object, dict[str, _Source]] = defaultdict(dict)  # by competition, file
        self.attachments = attached_to_others(competition)
        self.running: list[Competition] = []  # those yet to be revealed, whatever their columns
        organizers = competition.course.memberships.filter(is_organizer=True).values("user")
        courses = Membership.objects.filter(user__in=organizers, is_organizer=True).values("course")
        columns = set(kept_columns(spec))

        def add(key: object, source: _Source) -> None:
            file = source.split.file
            if file != own_file and not columns.isdisjoint(kept_columns(source.split.spec)):
                self.sources[key].setdefault(file, source).names |= source.names

        others = Competition.objects.filter(course__in=courses, published=True)
        # Rounds open in turn, so among them only what was really handed out counts.
        whole = competition.whole_id or competition.pk
        others = others.exclude(pk=whole).exclude(whole=whole)
        for other in others.select_related("solution").order_by("-pk"):
            if solution := other.solution:
                shared = other.rules.share_solution
                names = set(solution.files if shared else solution.facts.student_files)
                running = not other.revealed and not other.per_team
                add(other.pk, _Source(other.title, solution.stored_split, names, running))
                if running:
                    self.running.append(other)
        for handout in Handout.objects.filter(course__in=courses).order_by("-pk"):
            title = None if handout.competition_id == competition.pk else handout.title
            source = _Source(title, handout.stored_split, {handout.name})
            add(handout.competition_id or handout.title, source)

    @classmethod
    def of(cls, solution: Solution) -> Self:
        return cls(solution.competition, solution.spec, solution.split_file)

    @property
    def version(self) -> str:
        """Differs whenever the leaks could."""
        files = sorted(
            (file, sorted(source.names), source.running)
            for sources in self.sources.values()
            for file, source in sources.items()
        )
        attachments = sorted(one.file for one in self.attachments)
        return etag_of((files, bool(files) and self.shares_solution, *attachments))

    def leaks(self, table: pd.DataFrame, split: Split, zips: Mapping[str, str]) -> list[Leak]:
        """`zips` has the split's stored zips, by name."""
        outcomes = [(CheckedRows.of(table, own), own) for own in split.by_outcome]
        files = [*split.student_files, *(split.solution_files if self.shares_solution else [])]
        found: list[Leak] = []
        for sources in self.sources.values():  # one competition's splits in memory at a time
            splits = [(source.split.read(), source) for source in sources.values()]
            given = earlier.GivenOut(
                splits[0][1].title,
                [(theirs, source.names) for theirs, source in splits],
                next((theirs for theirs, source in splits if source.running), None),
            )
            each = (earlier.find(*own, files, given, split) for own in outcomes)
            found += list({leak.message: leak for leak in each if leak}.values())
        return [*found, *self._in_attachments(split, zips)]

    def _in_attachments(self, split: Split, zips: Mapping[str, str]) -> Iterator[Leak]:
        own = [(None, files) for files in hidden_files(zips)] if self.attachments else []
        for one in self.attachments:
            name = f"“{one.name}”, attached to “{one.competition.title}”,"
            with suppress(Damaged), open_stored(one.file) as file:
                leaks = attached.find(file, split, name=name, row_files=own)
                for leak in [leak for leak in leaks if leak.kind == attached.OWN][:1]:
                    yield Leak(earlier.KIND, leak.message, [])


def leaks_are_current(solution: Solution) -> bool:
    return solution.checked_against == Handouts.of(solution).version


class LeakCheckArguments(Arguments):
    solution: int


def start_leak_check(competition: Competition) -> Job | None:
    """The job that renews a draft's leaks, if anything was handed out since they were found."""
    solution = competition.solutions.filter(competition__solution=F("pk")).first()
    if competition.published or solution is None or leaks_are_current(solution):
        return None
    job = latest_job("check_leaks", competition)
    if not job or not job.queued:
        quick = is_quick_to_prepare(competition, solution.spec)
        arguments = LeakCheckArguments(solution=solution.pk)
        job = start_job("check_leaks", competition, arguments, quick=quick)
    job.refresh_from_db()
    return job


def check_leaks(job: Job) -> None:
    if solution := Solution.objects.filter(pk=LeakCheckArguments.of(job).solution).first():
        job.report(0.1, "Comparing it with the files that were handed out")
        handouts = Handouts.of(solution)
        table = source_of(solution.competition, solution.spec).frame
        leaks = [leak for leak in solution.leaks if leak.kind != earlier.KIND]
        leaks += handouts.leaks(table, split_of(solution), solution.files)
        Solution.objects.filter(pk=solution.pk).update(
            leaks=leaks, checked_against=handouts.version
        )


def require_safe_to_share(solution: Solution) -> None:
    """Refuse to share a solution that holds the hidden outcomes of a running competition."""
    for other in Handouts.of(solution).running:
        split, theirs = split_of(solution), split_of(solution_of(other))
        if count := earlier.outcomes_given_away(split, split.solution_files, theirs):
            raise Conflict(
                f"Sharing the hidden outcomes would give out {count:,} of those of "
                f"“{other.title}”. Share them once that is revealed."
            )
