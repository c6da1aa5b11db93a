"""Starting the debrief's jobs before anyone asks, so that the class doesn't wait for them."""

import time

from competition.debrief import parts
from competition.definition.hidden import solution_of
from competition.definition.models import Competition, Solution
from competition.leaderboard.models import Snapshot

LOOK_SECONDS = 2
QUIET_SECONDS = 30  # without a change, before an open competition's entries are reviewed


def start_revealed(competition: Competition, **_: object) -> None:
    """Start what is missing. While entries are still being scored, the class's part waits."""
    solution = solution_of(competition)
    if solution.facts.has_no_results:
        return
    if not competition.submissions.filter(status="queued", practice=False).exists():
        parts.start_once(competition, parts.CLASS, quick=parts.class_is_small(solution))
        parts.ask_for_methods(solution, competition)
    parts.start_resplits(solution)


class Precomputer:
    """Call `start_jobs` every LOOK_SECONDS."""

    def __init__(self) -> None:
        # By competition: its version, and since when that has stood. None once it is reviewed.
        self.seen: dict[int, tuple[int, float | None]] = {}
        self.revisions: dict[int, int] = {}

    def start_jobs(self) -> None:
        before = self.revisions
        self.revisions = dict(Competition.objects.values_list("pk", "revision"))
        changed = [pk for pk, now in self.revisions.items() if before.get(pk, now) != now]
        for competition in Competition.objects.filter(
            pk__in=changed, revealed_at__isnull=False, rounds=None
        ):
            start_revealed(competition)
        # The first submission fixes the split.
        running = Competition.objects.filter(revealed_at=None, received__gt=0)
        for competition in running.exclude(solution=None).select_related("course"):
            solution = solution_of(competition)
            if solution.facts.has_no_results:
                continue
            if not competition.submissions.filter(status="queued").exists():  # scores come first
                parts.start_resplits(solution, parts.REFERENCES_AHEAD)
            version, since = self.seen.get(competition.pk, (None, None))
            quiet = 0 if competition.state == "closed" else QUIET_SECONDS
            if version != competition.version:
                self.seen[competition.pk] = competition.version, time.monotonic()
            elif since is not None and time.monotonic() - since >= quiet and _reviewed(solution):
                self.seen[competition.pk] = competition.version, None


def _reviewed(solution: Solution) -> bool:
    """Whether the present entries are. If not, their job is started."""
    current = solution.snapshots.filter(version__gte=solution.competition.version)
    for snapshot in current.filter(kind=Snapshot.Kind.FINAL):
        key = parts.class_key(snapshot.standings)
        if parts.stored_part(solution, parts.CLASS, key).exists():
            return True
        parts.start_once(solution.competition, parts.CLASS, key)
    return False
