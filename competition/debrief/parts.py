"""The debrief's stored parts. Asking for one that is missing starts its job, once."""

import hashlib
from dataclasses import dataclass
from datetime import timedelta
from typing import Generic, TypeVar

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from competition.core.jobs import Arguments, start_job
from competition.core.models import Job, subject_of
from competition.core.shapes import Shape
from competition.debrief.content import MethodsPart
from competition.debrief.models import DebriefPart
from competition.definition.actions import locked
from competition.definition.models import Competition, Solution
from competition.leaderboard.content import Standings

CLASS, REFERENCES, PAIR = "debrief_class", "debrief_references", "debrief_pair"
REFERENCES_AHEAD = "debrief_references_ahead"  # a job that stores REFERENCES, while nobody waits
METHODS = "debrief_methods"
KEPT = {CLASS: 1, METHODS: 1, REFERENCES: 1, PAIR: 200}
RETRY_AFTER = timedelta(minutes=30)
# Work up to these sizes costs less than the start of a child process.
QUICK_CELLS = 300_000  # of a split
QUICK_PREDICTIONS = 1_000_000  # in the final entries
QUICK_UPLOADS = 400  # refits and submissions
Content = TypeVar("Content", bound=Shape)


class PartArguments(Arguments):
    solution: int | None
    key: str


@dataclass(frozen=True)
class Asked(Generic[Content]):
    content: Content  # empty until it is stored
    job: Job | None = None  # the one that is at work on it, or that failed

    @property
    def pending(self) -> bool:
        return self.job is not None and self.job.status in ("queued", "done")


def final_entries(standings: Standings) -> dict[int, int]:
    """Each team's final submission, in the board's order."""
    return {r.key: standings.entries[r.key] for r in standings.rows if not r.reference}


def class_key(standings: Standings) -> str:
    """Of all that the class's part depends on. A new alias leaves it as it is."""
    references = sorted(row.key for row in standings.rows if row.reference)
    return hashlib.sha256(repr((final_entries(standings), references)).encode()).hexdigest()


def sources(standings: Standings, keys: list[int]) -> list[int]:
    """For rows of the board: a team's final submission, or a reference model's own key."""
    return [standings.entries.get(key, key) for key in keys]


def opening_pair(standings: Standings) -> list[int]:
    """The winner and the next entry that scored differently, a team if there is one."""
    rows = sorted(standings.rows, key=lambda row: row.reference)
    others = sorted(rows[1:], key=lambda row: row.score == rows[0].score)
    return [row.key for row in rows[:1] + others[:1]]


def stored_part(solution: Solution, kind: str, key: str = "") -> QuerySet[DebriefPart]:
    return DebriefPart.objects.filter(solution=solution, kind=kind, key=key)


@transaction.atomic
def keep(solution: Solution, kind: str, key: str, content: Shape) -> None:
    if not Solution.objects.filter(pk=solution.pk).exists():
        return  # deleted while its job ran
    part = DebriefPart(solution=solution, kind=kind, key=key, content=content.model_dump_json())
    DebriefPart.objects.bulk_create([part], ignore_conflicts=True)
    same_kind = DebriefPart.objects.filter(solution=solution, kind=kind).order_by("-pk")
    same_kind.filter(pk__in=list(same_kind.values_list("pk", flat=True)[KEPT[kind] :])).delete()


def ask_for(
    solution: Solution, kind: str, shape: type[Content], key: str = "", *, quick: bool = False
) -> Asked[Content]:
    if solution.facts.has_no_results:  # there is nothing to compute yet
        return Asked(shape())
    found = stored_part(solution, kind, key).values_list("content", flat=True)
    if content := found.first():
        return Asked(shape.model_validate_json(content))
    job = start_once(solution.competition, kind, key, quick=quick)
    if content := found.first():
        return Asked(shape.model_validate_json(content))
    return Asked(shape(), job)


def split_is_small(solution: Solution) -> bool:
    sizes = solution.facts.sizes
    extra = sum(test.rows for test in sizes.extra_tests)
    rows = sizes.training.rows + sizes.test_rows + extra
    return rows * (len(solution.facts.columns) + 1) <= QUICK_CELLS


def class_is_small(solution: Solution) -> bool:
    if solution.spec.data.files:  # its pictures are opened in a job
        return False
    competition = solution.competition
    predictions = competition.teams.count() * solution.facts.sizes.test_rows
    return (
        split_is_small(solution) and not competition.per_team and predictions <= QUICK_PREDICTIONS
    )


def ask_for_methods(solution: Solution, competition: Competition) -> Asked[MethodsPart]:
    """Any refit or submission can change it, so it is kept for one version of the competition."""
    refits = competition.sent_refits.on_board().count()
    sent = competition.submissions.ranked()
    if not (refits or sent.exclude(settings={}).exists()):
        return Asked(MethodsPart())
    quick = refits + sent.count() <= QUICK_UPLOADS
    return ask_for(solution, METHODS, MethodsPart, str(competition.version), quick=quick)


def start_resplits(solution: Solution, kind: str = REFERENCES) -> None:
    if not stored_part(solution, REFERENCES).exists():
        start_once(solution.competition, kind)


def start_once(competition: Competition, kind: str, key: str = "", *, quick: bool = False) -> Job:
    """A competition has one job of a kind at a time, and work that failed rests before a retry."""
    jobs = Job.objects.filter(kind=kind, subject=subject_of(competition))
    arguments = PartArguments(solution=competition.solution_id, key=key)

    def standing_in() -> Job | None:
        for job in jobs.exclude(status="done"):
            same = PartArguments.of(job) == arguments
            recent = job.received_at > timezone.now() - RETRY_AFTER
            if (job.queued and (same or not quick)) or (same and recent):
                return job
        return None

    if job := standing_in():
        return job
    with transaction.atomic():
        locked(competition)
        if job := standing_in():
            return job
        jobs.exclude(status="queued").delete()
        return start_job(kind, competition, arguments, quick=quick)
