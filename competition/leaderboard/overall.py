"""The overall board of a competition in rounds. It reads only rounds that are revealed.

A row is the students who shared a team in every round, so whoever moves keeps their own results.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from competition.definition.hidden import config_of, hidden_of, solution_of
from competition.definition.models import Competition, Solution
from competition.definition.rounds.family import rounds_of
from competition.leaderboard.content import RoundResult, Standings
from competition.leaderboard.models import Snapshot
from competition.leaderboard.results import read_entries
from competition.submissions.teams import name_of, student_places
from scoring.inference import flags
from scoring.inference.boards import BoardRow, ranked
from scoring.inference.entries import Entry, Sketched
from scoring.inference.pooling import pooled

Path = tuple[int | None, ...]  # a team in each pooled round, or None where it has no entry
EntriesOf = Callable[[Solution, Standings], Mapping[int, int]]  # a submission for each team


def pooled_rounds(whole: Competition) -> list[Competition]:
    """Those that are revealed and have outcomes, unless a rescore has yet to reach them."""
    return [
        one
        for one in rounds_of(whole)
        if one.revealed and one.spec.score == whole.spec.score
        if not solution_of(one).facts.has_no_results
    ]


@dataclass
class _Round:
    """A revealed round's entries, on one part of its hidden rows."""

    competition: Competition
    final: Standings
    weight: float
    teams: dict[int, Sketched]
    references: dict[str, Sketched]
    stand_in: tuple[str, Sketched]  # for whoever missed it

    def row_of(self, team: int) -> BoardRow:
        return self.final.rows[self.final.place_of[team]]


def _read_round(competition: Competition, part: str, entries_of: EntriesOf | None) -> _Round | None:
    """None for a round with no entry and no reference model."""
    solution = solution_of(competition)
    final = solution.snapshots.get(kind=Snapshot.Kind.FINAL).standings
    entries = entries_of(solution, final) if entries_of else final.entries
    teams, references = read_entries(solution, entries, part)
    if references:
        stand_in = next((f"“{name}”", own) for name, own in references.items())
    elif teams:
        stand_in = "the weakest entry", max(teams.values(), key=lambda own: own[1].loss)
    else:
        return None
    weight = float(stand_in[1][1].score.n)
    if weight and solution.spec.data.weight:
        hidden = hidden_of(solution)
        rows = getattr(hidden, part) or hidden.overall
        weight = weight if rows.weights is None else float(rows.weights.sum())
    return _Round(competition, final, weight, teams, references, stand_in)


class Pool:
    """The revealed rounds of a whole, whose own standings must be up to date.

    It pools their final entries, unless `entries_of` picks others.
    """

    def __init__(
        self, whole: Competition, part: str = "private", entries_of: EntriesOf | None = None
    ) -> None:
        self.metric = solution_of(whole).metric
        read = (_read_round(one, part, entries_of) for one in pooled_rounds(whole))
        self.rounds = [one for one in read if one]

    @cached_property
    def students(self) -> dict[Path, list[int]]:
        """Their memberships in order. The first is the row's key."""
        places = student_places(*(one.competition for one in self.rounds))
        teams, students = defaultdict(set), defaultdict(list)
        for member, team in places.order_by("membership").values_list("membership", "team"):
            teams[member].add(team)
        for member, own in teams.items():
            path = tuple(next((t for t in own if t in one.teams), None) for one in self.rounds)
            if any(path):
                students[path].append(member)
        return dict(students)

    def along(self, path: Path) -> Sketched:
        """The results of these teams, one in each round, taken together."""
        each = zip(self.rounds, path, strict=True)
        return self._pooled([one.teams[team] if team else one.stand_in[1] for one, team in each])

    @property
    def references(self) -> dict[str, Sketched]:
        """Those that every round has."""
        return {
            name: self._pooled([one.references[name] for one in self.rounds])
            for name in (self.rounds[0].references if self.rounds else ())
            if all(name in one.references for one in self.rounds)
        }

    def _pooled(self, each: list[Sketched]) -> Sketched:
        # Side by side, sketches of the rounds measure the distance between all the predictions.
        sketches = np.array([sketch for sketch, _ in each])
        sums = sketches[:, 2:].ravel() / np.sqrt(len(each))
        kept = [place for place, one in enumerate(self.rounds) if one.weight] or [0]
        weights = [self.rounds[place].weight for place in kept]
        tally = pooled(self.metric, [each[place][1] for place in kept], weights)
        return np.concatenate([sketches[:, :2].mean(axis=0), sums]), tally


def overall_standings(solution: Solution) -> Standings:
    whole = solution.competition
    pool = Pool(whole)
    people = whole.course.memberships.values_list("pk", "alias", "user__name")
    aliases, names = {pk: alias for pk, alias, _ in people}, {pk: name for pk, _, name in people}
    played = {
        path: [(one, team) for one, team in zip(pool.rounds, path, strict=True) if team]
        for path in pool.students
    }
    latest = {path: own[-1][0].row_of(own[-1][1]).team for path, own in played.items()}
    sharing = Counter(latest.values())
    scored, shown = [], {}
    for path, members in pool.students.items():
        key, own = members[0], played[path]
        last, team = own[-1]
        intact = len(last.final.members[team]) == len(members) and sharing[latest[path]] == 1
        shown[key] = name_of(latest[path] * intact, (aliases[pk] for pk in members))
        missed = [
            (one.competition.round_name, one.stand_in[0])
            for one, team in zip(pool.rounds, path, strict=True)
            if not team
        ]
        sent = sum(one.row_of(team).submissions for one, team in own)
        flag = flags.missed_rounds(missed) if missed else None
        scored.append(Entry(key, shown[key], *pool.along(path), sent, flag))
    references = enumerate(pool.references.items())
    scored += [Entry(-1 - place, name, *own) for place, (name, own) in references]
    board = ranked([(entry, entry.public) for entry in scored], config_of(solution))
    left_out = [
        one.round_name
        for one in rounds_of(whole)
        if one.revealed and one.spec.score != whole.spec.score
    ]
    return Standings(
        flags=board.flags + ([flags.rounds_left_out(left_out)] if left_out else []),
        rows=board.rows,
        members={own[0]: [names[pk] for pk in own] for own in pool.students.values()},
        entries=dict.fromkeys(shown, 0),
        rounds=[_result(pool, place) for place in range(len(pool.rounds))],
        row_keys={pk: own[0] for own in pool.students.values() for pk in own},
    )


def _result(pool: Pool, place: int) -> RoundResult:
    one = pool.rounds[place]
    first = {row.key: row for row in one.final.rows if row.rank == 1}
    best = next(iter(first.values()), None)
    return RoundResult(
        name=one.competition.round_name,
        slug=one.competition.slug,
        winners=[row.team for row in first.values()],
        score=best.score if best else None,
        se=best.se if best else None,
        could_be_first=sum(row.could_be_first for row in one.final.rows),
        keys=[own[0] for path, own in pool.students.items() if path[place] in first],
    )
