"""Reading what the rules are applied to: the final entries' results, and who sent what when."""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from competition.definition.models import Scored, Solution
from competition.leaderboard.content import SplitsStandings, Standings
from competition.leaderboard.models import SPLITS_KINDS
from competition.leaderboard.overall import Pool, pooled_rounds
from competition.leaderboard.queries import BoardView
from competition.leaderboard.results import Stored, read_results
from competition.refits.queries import references_of, scores_of
from competition.submissions.final_entries import best_on_private, entries_by_day
from competition.submissions.models import Submission
from scoring.arrays import Floats
from scoring.grading.boards import GradedBoard, TalliedBoard
from scoring.grading.marks import Cutoff, Sent
from scoring.inference.tally import Tally
from scoring.refits import CrossValidated, Revealed
from scoring.refits.averaging import for_comparing
from scoring.spec.grading import ByScore, Rank, Rows, Rule


def cutoffs_for(
    solution: Solution, final: BoardView, rules: Sequence[Rule], team: int | None = None
) -> list[Cutoff]:
    """Enough to grade every team, or only `team`."""
    rows = {rule.rows for rule in rules if isinstance(rule, ByScore)}
    if final.standings.rounds:
        return _overall_cutoffs(solution, final, rows, _is_ranked(rules))
    sent = sent_by_team(solution, team)
    competition, by_day = solution.competition, {0: final.standings.entries}
    if competition.submissions.on_board().filter(days_late__gt=0).exists():
        version = (solution.split_file, competition.version)
        teams = tuple(final.standings.entries)
        by_day = _entries_as_of(solution, version, teams, _is_ranked(rules))
    return [
        Cutoff(
            days, boards_of(solution, final, rows, entries), sent, competition.rules.late_penalty
        )
        for days, entries in by_day.items()
    ]


def _is_ranked(rules: Sequence[Rule]) -> bool:
    return any(isinstance(rule, Rank) and rule.rows == "private" for rule in rules)


def _overall_cutoffs(
    whole: Solution, overall: BoardView, rows: Collection[Rows], ranked: bool
) -> list[Cutoff]:
    """A cutoff applies to all the rounds at once. A round with no entry by then is missed."""
    competition, sent = whole.competition, sent_by_row(whole, overall)
    penalty = competition.rules.late_penalty
    late = {one.days_late for own in sent.values() for one in own}
    if not any(late):
        return [
            Cutoff(0, boards_of(whole, overall, rows, overall.standings.entries), sent, penalty)
        ]
    version, keys = (whole.split_file, competition.version), tuple(overall.standings.entries)
    cutoffs = []
    for days in sorted({0, *late}):
        boards: dict[Rows, GradedBoard] = {
            part: board
            for part in rows
            if part != "splits"
            if (board := _pooled_as_of(whole, version, part, keys, days, ranked))
        }
        cutoffs.append(Cutoff(days, boards, sent, penalty))
    return cutoffs


@lru_cache(maxsize=16)
def _pooled_as_of(
    whole: Solution, version: object, rows: Rows, keys: tuple[int, ...], days: int, ranked: bool
) -> TalliedBoard | None:
    def entries_of(own: Solution, final: Standings) -> dict[int, int]:
        if not own.competition.submissions.on_board().filter(days_late__gt=0).exists():
            return final.entries
        by_day = _entries_as_of(own, version, tuple(final.entries), ranked)
        return by_day[max(day for day in by_day if day <= days)]

    pool = Pool(whole.competition, rows, entries_of)
    path_of = {member: path for path, members in pool.students.items() for member in members}
    teams = {key: pool.along(path_of[key]) for key in keys if key in path_of}
    return TalliedBoard.of(teams, pool.references, whole.metric.sign) if teams else None


@lru_cache(maxsize=4)  # it reads every team's history
def _entries_as_of(
    solution: Solution, version: object, teams: tuple[int, ...], ranked: bool
) -> dict[int, dict[int, int]]:
    """By days late, each team's entry of that day, or else its earliest one up to then.

    If they are `ranked`, its best so far: a rival's poor late try must not lift another late team.
    """
    current = set(teams)  # not those whose students have all been removed
    by_team = {team: own for team, own in entries_by_day(solution).items() if team in current}

    def as_of(days: int) -> dict[int, int]:
        present = {team: own for team, own in by_team.items() if min(own) <= days}
        if not ranked:
            return {team: own.get(days, own[min(own)]) for team, own in present.items()}
        so_far = {team: [own[day] for day in own if day <= days] for team, own in present.items()}
        return best_on_private(solution, so_far)

    return {days: as_of(days) for days in sorted({0}.union(*by_team.values()))}


def sent_by_team(solution: Solution, team: int | None = None) -> dict[int, list[Sent]]:
    """Each team's scored submissions, without repeats and excluded ones."""
    competition, scored = solution.competition, solution.competition.submissions.on_board()
    held = scored.filter(teams__isnull=False) if team is None else scored.filter(teams=team)
    keys = competition.teams.values_list("pk", flat=True) if team is None else [team]
    sent: dict[int, list[Sent]] = {key: [] for key in keys}  # a refit alone can earn points
    for key, at, days_late in held.values_list("teams", "received_at", "days_late"):
        sent.setdefault(key, []).append(Sent(at, days_late))
    return sent


def sent_by_row(solution: Solution, overall: BoardView) -> dict[int, list[Sent]]:
    """The same for the rows of an overall board, in the rounds that it pools."""
    scored = Submission.objects.on_board().filter(
        competition__in=pooled_rounds(solution.competition),
        teams__members__membership__in=overall.standings.entries,
    )
    sent: dict[int, list[Sent]] = {key: [] for key in overall.standings.entries}
    fields = ("teams__members__membership", "received_at", "days_late")
    for key, at, days_late in scored.values_list(*fields):
        sent[key].append(Sent(at, days_late))
    return sent


def boards_of(
    solution: Solution, final: BoardView, rows: Collection[Rows], entries: Mapping[int, int]
) -> dict[Rows, GradedBoard]:
    """`entries` names a submission for each team. There is no board without any."""
    version, pairs = (solution.split_file, final.digest), tuple(entries.items())
    boards: dict[Rows, GradedBoard] = {
        part: _tallied(solution, version, part, pairs)
        for part in rows
        if pairs and part != "splits"
    }
    if "splits" in rows and (across := _across_splits(solution)):
        boards["splits"] = across
    return boards


def _across_splits(solution: Solution) -> TalliedBoard | None:
    """The refits that have a rank on that board, and on the same rows."""
    revealed = solution.competition.revealed
    snapshot = solution.snapshots.filter(kind=SPLITS_KINDS[revealed]).only("digest").first()
    return _tallied_refits(solution, revealed, snapshot.digest) if snapshot else None


@lru_cache(maxsize=4)
def _tallied_refits(solution: Solution, revealed: bool, digest: str) -> TalliedBoard | None:
    def scored(cv: CrossValidated, whole: Revealed | None) -> tuple[Floats, Tally]:
        return (whole or cv).sketch, for_comparing(whole.overall if whole else cv.tally)

    stored = solution.snapshots.get(kind=SPLITS_KINDS[revealed]).content
    standings = SplitsStandings.model_validate_json(stored)
    entries = {row.key: standings.entries[row.key] for row in standings.rows if row.rank}
    if not entries:
        return None
    scores = scores_of(solution, entries.values(), revealed=revealed)
    references = references_of(solution, standings.splits, [None], revealed=revealed)
    return TalliedBoard.of(
        {team: scored(*scores[pk]) for team, pk in entries.items()},
        {one.name: scored(one.cv, one.revealed) for one in references.get(None, ())},
        solution.metric.sign,
    )


@lru_cache(maxsize=8)  # a whole class asks for the same board when the grades are released
def _tallied(
    solution: Solution, version: object, rows: Rows, entries: tuple[tuple[int, int], ...]
) -> TalliedBoard:
    def scored(stored: Stored) -> tuple[Floats, Tally]:
        # Where no row is private, the final board goes by the public ones.
        tally = Tally.from_bytes(stored[rows] or stored["overall"])
        return Scored.read_sketch(stored["sketch"]), tally

    if solution.competition.has_rounds:
        pool = Pool(solution.competition, rows)
        return TalliedBoard.of(pool.teams, pool.references, solution.metric.sign)
    fields = {"sketch", rows, "overall"}
    results = read_results(solution, [pk for _, pk in entries], *fields)
    fits = solution.referencefits.values("reference", *fields)
    return TalliedBoard.of(
        {team: scored(results[pk]) for team, pk in entries},
        {fit["reference"]["name"]: scored(fit) for fit in fits},
        solution.metric.sign,
    )
