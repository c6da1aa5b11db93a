"""Each team's points under each rule."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np

from scoring.arrays import Floats
from scoring.grading.boards import GradedBoard
from scoring.spec.grading import ByScore, Rank, Reach, Rows, Rule, Scale, Submitted

BARS = 10  # of the spread of marks


class Sent(NamedTuple):
    """A scored submission."""

    at: datetime
    days_late: int = 0


@dataclass(frozen=True)
class Cutoff:
    """The class's entries, had nothing been sent more than so many days late."""

    days_late: int
    boards: Mapping[Rows, GradedBoard]  # those that the rules ask for; none without entries
    sent: Mapping[int, Sequence[Sent]]  # for each team to be graded, all of its submissions
    percent_a_day: float = 0.0  # the penalty for lateness

    @property
    def percent_lost(self) -> float:
        return min(self.percent_a_day * self.days_late, 100)


@dataclass(frozen=True)
class Mark:
    earned: list[float]  # under each rule
    cutoff: Cutoff

    @property
    def penalty(self) -> float:
        """The points lost for lateness."""
        return round_points(sum(self.earned) * self.cutoff.percent_lost / 100)

    @property
    def total(self) -> float:
        return round_points(sum(self.earned) - self.penalty)

    def score_and_rank(self, team: int) -> tuple[float, int] | None:
        """On the private rows at its cutoff, if a rule goes by them."""
        board = self.cutoff.boards.get("private")
        if board is None or (place := board.place_of.get(team)) is None:
            return None
        return float(board.sign * board.losses[place]), int(board.ranks[place])


@dataclass(frozen=True)
class Share:
    """The students whose marks lie from `low` to `high`."""

    low: float
    high: float
    students: int


def round_points(points: float) -> float:
    """To two decimals: 5 rather than 5.0, and 0.3 for 0.1 + 0.2."""
    points = round(points, 2)
    return points if points % 1 else int(points)


def possible(rules: Sequence[Rule]) -> float:
    """Full marks."""
    return round_points(sum(round_points(rule.points) for rule in rules))


def spread_of(points: Sequence[float], full_marks: float) -> list[Share]:
    """Best first. Many different marks are put in equal steps."""
    if len(counts := Counter(points)) <= BARS:
        return [Share(mark, mark, counts[mark]) for mark in sorted(counts, reverse=True)]
    # In hundredths, so that no mark lies between two steps or in both.
    hundredths = np.rint(np.array(points) * 100)
    edges = np.unique(np.rint(np.linspace(0, max(hundredths.max(), full_marks * 100), BARS + 1)))
    highs = [*(edges[1:-1] - 1).tolist(), edges[-1].item()]
    steps = zip(edges.tolist(), highs, np.histogram(hundredths, edges)[0].tolist(), strict=False)
    shares = [Share(round_points(low / 100), round_points(high / 100), n) for low, high, n in steps]
    return shares[::-1]


def marks(rules: Sequence[Rule], cutoffs: Sequence[Cutoff]) -> dict[int, Mark]:
    """By team, its best mark at the cutoffs, which are in order. A team that sent nothing has none.

    Each cutoff has its own boards, so a late submission lowers neither its sender's mark nor the
    rank of a team that was on time. A rule's `by` must have its time zone.
    """
    best: dict[int, Mark] = {}
    for cutoff in cutoffs:
        for team, mark in _marks_at(rules, cutoff):
            sent_then = any(one.days_late == cutoff.days_late for one in cutoff.sent[team])
            if team not in best or (sent_then and mark.total > best[team].total):
                best[team] = mark
    return best


def _marks_at(rules: Sequence[Rule], cutoff: Cutoff) -> Iterator[tuple[int, Mark]]:
    by_rule = [_points_by_team(rule, cutoff) for rule in rules]
    for team, sent in cutoff.sent.items():
        on_a_board = any(team in board.place_of for board in cutoff.boards.values())  # by a refit
        if on_a_board or any(one.days_late <= cutoff.days_late for one in sent):
            earned = [round_points(points.get(team, 0)) for points in by_rule]
            yield team, Mark(earned, cutoff)


def _points_by_team(rule: Rule, cutoff: Cutoff) -> dict[int, float]:
    if isinstance(rule, Submitted):
        return {t: rule.points * (sent_count(rule, cutoff, t) >= rule.count) for t in cutoff.sent}
    if isinstance(rule, ByScore) and (board := cutoff.boards.get(rule.rows)):
        return dict(zip(board.teams, points_on(rule, board).tolist(), strict=True))
    return {}


def sent_count(rule: Submitted, cutoff: Cutoff, team: int) -> int:
    """How many of a team's submissions the rule counts."""
    return sum(
        one.days_late <= cutoff.days_late and (rule.by is None or one.at <= rule.by)
        for one in cutoff.sent.get(team, ())
    )


def points_on(rule: Reach | Scale | Rank, board: GradedBoard) -> Floats:
    """What each team on the board earns under a rule."""
    match rule:
        case Reach():
            close = board.within_noise(rule.bars[0]) if rule.within_noise else None
            passed = board.reached(rule.bars[0]) | (False if close is None else close)
            return np.where(passed, rule.points, 0.0)
        case Scale():
            (start, _), (end, _) = board.bar(rule.start), board.bar(rule.to)
            span = np.inf if is_all_or_nothing(rule, board) else start - end
            share = np.clip((start - board.team_losses) / span, 0, 1)
            return rule.points * np.where(board.reached(rule.to), 1.0, share)
        case Rank():
            ranks = board.best_ranks if rule.within_noise else board.ranks
            places = np.searchsorted([band.through for band in rule.bands], ranks)
            return np.array([*(band.points for band in rule.bands), 0.0])[places]


def is_all_or_nothing(rule: Scale, board: GradedBoard) -> bool:
    """Whether a scale's far end has turned out no better than its near one."""
    return board.bar(rule.to)[0] >= board.bar(rule.start)[0]
