"""Reading what the rules are applied to: the final entries' results, and who sent what when."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from django.db.models import QuerySet

from competition.definition.models import Competition, Solution
from competition.leaderboard.content import SplitsStandings, Standings
from competition.leaderboard.models import SPLITS_KINDS
from competition.leaderboard.overall import Pool, pooled_rounds
from competition.leaderboard.queries import BoardView
from competition.leaderboard.results import read_entries
from competition.refits.queries import references_of, scores_of
from competition.submissions.final_entries import best_on_private, entries_by_day
from competition.submissions.models import Submission
from scoring.grading.boards import TalliedBoard
from scoring.grading.marks import Cutoff, Sent
from scoring.inference.entries import Sketched
from scoring.refits.averaging import for_comparing
from scoring.refits.results import CrossValidated, Revealed
from scoring.spec.grading import ByScore, Rank, Rows, Rule


@dataclass(frozen=True)
class _AsOf:
    """Picks each team's entry as the class stood so many days after the deadline."""

    days_late: int
    ranked: bool  # whether a rule goes by the private rank
    version: object  # for the caches

    def __call__(self, solution: Solution, final: Standings) -> dict[int, int]:
        by_day = _entries_by_day(solution, self.version, tuple(final.entries), self.ranked)
        return by_day[max(d for d in by_day if d <= self.days_late)] if by_day else final.entries


def cutoffs_for(
    solution: Solution, final: BoardView, rules: Sequence[Rule], team: int | None = None
) -> list[Cutoff]:
    """Enough to grade every team, or only `team`.

    A cutoff applies to all of a competition's rounds at once. One with no entry by then is missed.
    """
    competition, teams = solution.competition, tuple(final.standings.entries)
    parts = {rule.rows for rule in rules if isinstance(rule, ByScore)}
    ranked = any(isinstance(rule, Rank) and rule.rows == "private" for rule in rules)
    version = (solution.split_file, competition.version)
    if competition.has_rounds:
        scored = Submission.objects.on_board().filter(competition__in=pooled_rounds(competition))
        sent = _sent(scored, "teams__members__membership", teams)  # a row's key is a student's
        late = {one.days_late for own in sent.values() for one in own} - {0}
    else:
        sent = sent_by_team(competition, team)
        late = set(_entries_by_day(solution, version, teams, ranked))
    cutoffs = []
    for days in sorted({0, *late}):
        as_of = _AsOf(days, ranked, version) if late else None
        found = {rows: board_of(solution, final, rows, as_of) for rows in parts}
        boards = {rows: board for rows, board in found.items() if board}
        cutoffs.append(Cutoff(days, boards, sent, competition.rules.late_penalty))
    return cutoffs


@lru_cache(maxsize=16)  # it reads every team's history
def _entries_by_day(
    solution: Solution, version: object, teams: tuple[int, ...], ranked: bool
) -> dict[int, dict[int, int]]:
    """By days late, each team's entry of that day, or else its earliest one up to then.

    If they are `ranked`, its best so far: a rival's poor late try must not lift another late team.
    It is empty if nothing was late.
    """
    if not solution.competition.submissions.on_board().filter(days_late__gt=0).exists():
        return {}
    current = set(teams)  # not those whose students have all been removed
    by_team = {team: own for team, own in entries_by_day(solution).items() if team in current}

    def as_of(days: int) -> dict[int, int]:
        present = {team: own for team, own in by_team.items() if min(own) <= days}
        if not ranked:
            return {team: own.get(days, own[min(own)]) for team, own in present.items()}
        so_far = {team: [own[day] for day in own if day <= days] for team, own in present.items()}
        return best_on_private(solution, so_far)

    return {days: as_of(days) for days in sorted({0}.union(*by_team.values()))}


def sent_by_team(competition: Competition, team: int | None = None) -> dict[int, list[Sent]]:
    """Each team's scored submissions, without repeats and excluded ones."""
    keys = competition.teams.values_list("pk", flat=True) if team is None else [team]
    return _sent(competition.submissions.on_board(), "teams", list(keys))


def _sent(scored: QuerySet[Submission], holder: str, keys: Sequence[int]) -> dict[int, list[Sent]]:
    """For each of `keys`, which are values of the field `holder`."""
    sent: dict[int, list[Sent]] = {key: [] for key in keys}  # a refit alone can earn points
    held = scored.filter(**{f"{holder}__in": keys})
    for key, at, days_late in held.values_list(holder, "received_at", "days_late"):
        sent[key].append(Sent(at, days_late))
    return sent


def board_of(
    solution: Solution, final: BoardView, rows: Rows, as_of: _AsOf | None = None
) -> TalliedBoard | None:
    """Of the final entries, or of those `as_of` a day. There is no board without any."""
    standings, version = final.standings, (solution.split_file, final.digest)
    if rows == "splits":
        revealed = solution.competition.revealed
        snapshot = solution.snapshots.filter(kind=SPLITS_KINDS[revealed]).only("digest").first()
        return _across_splits(solution, revealed, snapshot.digest) if snapshot else None
    if solution.competition.has_rounds:
        return _across_rounds(solution, version, rows, tuple(standings.entries), as_of)
    entries = as_of(solution, standings) if as_of else standings.entries
    return _tallied(solution, version, rows, tuple(entries.items())) if entries else None


@lru_cache(maxsize=8)  # a whole class asks for the same board when the grades are released
def _tallied(
    solution: Solution, version: object, rows: Rows, entries: tuple[tuple[int, int], ...]
) -> TalliedBoard:
    return TalliedBoard.of(*read_entries(solution, dict(entries), rows), solution.metric.sign)


@lru_cache(maxsize=16)
def _across_rounds(
    whole: Solution, version: object, rows: Rows, keys: tuple[int, ...], as_of: _AsOf | None
) -> TalliedBoard | None:
    pool = Pool(whole.competition, rows, as_of)
    path_of = {member: path for path, members in pool.students.items() for member in members}
    teams = {key: pool.along(path_of[key]) for key in keys if key in path_of}
    return TalliedBoard.of(teams, pool.references, whole.metric.sign) if teams else None


@lru_cache(maxsize=4)
def _across_splits(solution: Solution, revealed: bool, digest: str) -> TalliedBoard | None:
    """The refits that have a rank on that board, and on the same rows."""

    def sketched(cv: CrossValidated, whole: Revealed | None) -> Sketched:
        return (whole or cv).sketch, for_comparing(whole.overall if whole else cv.tally)

    stored = solution.snapshots.get(kind=SPLITS_KINDS[revealed]).content
    standings = SplitsStandings.model_validate_json(stored)
    entries = {row.key: standings.entries[row.key] for row in standings.rows if row.rank}
    if not entries:
        return None
    scores = scores_of(solution, entries.values(), revealed=revealed)
    references = references_of(solution, standings.splits, [None], revealed=revealed)
    return TalliedBoard.of(
        {team: sketched(*scores[pk]) for team, pk in entries.items()},
        {one.name: sketched(one.cv, one.revealed) for one in references.get(None, ())},
        solution.metric.sign,
    )
