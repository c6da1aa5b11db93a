"""A rule, and how a team did under it, as students read them."""

from collections.abc import Callable
from datetime import datetime

import numpy as np

from scoring.grading.boards import GradedBoard
from scoring.grading.marks import Cutoff, is_all_or_nothing, points_on, round_points, sent_count
from scoring.spec.grading import Bar, Rank, Reach, Rows, Rule, Scale, Submitted
from scoring.wording import count_of, format_score, joined

ROWS: dict[Rows, str] = {
    "private": "the private rows",
    "public": "the public rows",
    "overall": "all hidden rows",
    "splits": "the board across splits",
}


def points_in_words(points: float) -> str:
    """Such as "1 point" or "2.5 points"."""
    return f"{round_points(points)} point{'s' * (round_points(points) != 1)}"


def sentence(rule: Rule, label: str, when: Callable[[datetime], str]) -> str:
    """What a rule gives, and for what. `label` names the metric, and `when` writes a time."""
    points = points_in_words(rule.points)
    match rule:
        case Reach():
            bar = "that of " * (rule.reference is not None) + _bar(rule.bars[0])
            noise = ", or not clearly worse: a gap within the noise of those rows costs nothing"
            return (
                f"{points} if your final entry’s {label} on {ROWS[rule.rows]} is at least as good "
                f"as {bar}{noise * rule.within_noise}."
            )
        case Scale():
            return (
                f"Up to {points} for your final entry’s {label} on {ROWS[rule.rows]}: none at "
                f"{_bar(rule.start)} or worse, all at {_bar(rule.to)} or better, and in a straight "
                "line between."
            )
        case Rank():
            starts = [1, *(band.through + 1 for band in rule.bands)]
            bands = [
                f"{points_in_words(band.points)} for {_ranks(start, band.through)}"
                for start, band in zip(starts, rule.bands, strict=False)
            ]
            ties = (
                "Only teams that are clearly better count as ahead of you."
                if rule.within_noise
                else "Teams that tie share the better rank."
            )
            return f"{joined(bands)}, by your final entry’s {label} on {ROWS[rule.rows]}. {ties}"
        case Submitted():
            by = f" by {when(rule.by)}" if rule.by else ""
            return f"{points} for at least {count_of(rule.count, 'scored submission')}{by}."


def finding(rule: Rule, cutoff: Cutoff, team: int) -> str:
    """Why a team gets what it does under a rule."""
    if isinstance(rule, Submitted):
        count = count_of(sent_count(rule, cutoff, team), "scored submission")
        return f"You have {count}{' by then' * bool(rule.by)}."
    board = cutoff.boards.get(rule.rows)
    if board is None or team not in board.place_of:
        return f"You have no {'ranked refit' if rule.rows == 'splits' else 'scored entry'}."
    place = board.place_of[team]
    if isinstance(rule, Rank):
        best = board.best_ranks[place] if rule.within_noise else board.ranks[place]
        could = f", and could rank {best}" * bool(best < board.ranks[place])
        return f"You rank {board.ranks[place]}{could}."
    scores = [f"Your score is {_score(board, place)}"] + [
        f"“{name}” has {_score(board, board.place_of_reference(name))}" for name in rule.references
    ]
    verdict = f" {_verdict(rule, board, place)}" if isinstance(rule, Reach) else ""
    return f"{joined(scores)}.{verdict}"


def caution(rule: Reach | Scale | Rank, board: GradedBoard) -> str:
    """What an organizer may not expect of a rule on this board. It follows the rule's name."""
    if isinstance(rule, Scale):
        crossed = is_all_or_nothing(rule, board)
        return "gives all or nothing: here its end is no better than its start." * crossed
    points = points_on(rule, board)[np.argsort(board.team_losses)]
    if rule.within_noise and (np.diff(points) > 0).any():
        return (
            "gives some team more than one with a better score. Its errors vary more, "
            "so its gap is less clear."
        )
    return ""


def lateness(cutoff: Cutoff, team: int) -> str:
    """Which day's entry gave a team its mark. Empty if it sent nothing late."""
    if not any(one.days_late for one in cutoff.sent.get(team, ())):
        return ""
    if not cutoff.days_late:
        return "The entry that was on time counts, since a late one would give no more."
    days = count_of(cutoff.days_late, "day")
    return f"The entry that counts was {days} late, which costs {cutoff.percent_lost:g}%."


def _verdict(rule: Reach, board: GradedBoard, place: int) -> str:
    if board.reached(rule.bars[0])[place]:
        return "That is at least as good."
    if not rule.within_noise:
        return "That falls short."
    close = board.within_noise(rule.bars[0])
    if close is None:
        return "That falls short, but will still count if the gap is within the noise."
    return "The gap is within the noise." if close[place] else "That is clearly worse."


def _score(board: GradedBoard, place: int) -> str:
    return format_score(float(board.sign * board.losses[place]), float(board.ses[place]))


def _bar(bar: Bar) -> str:
    return f"“{bar}”" if isinstance(bar, str) else f"{bar:.12g}"


def _ranks(start: int, end: int) -> str:
    return f"rank {end}" if start == end else f"ranks {start} to {end}"
