"""The board across splits, built from one refit for each team."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from competition.definition.hidden import config_of
from competition.definition.models import Solution
from competition.leaderboard.content import SplitsStandings
from competition.leaderboard.models import Contender
from competition.refits.queries import (
    baselines_among,
    candidates_of,
    references_of,
    scores_of,
    standing_refit,
)
from competition.refits.references import missing_seeds, request_references
from scoring.inference.flags import outcomes_missing
from scoring.refits.boards import SplitsBoard, revealed_board, splits_board
from scoring.refits.results import RefitEntry


class _Shown(NamedTuple):
    team: int
    name: str
    refit: int
    split_seed: int | None
    refits: int


def splits_standings(
    solution: Solution, splits: int, teams: Iterable[Contender]
) -> SplitsStandings:
    """Until the reveal, it reads nothing that depends on a hidden outcome."""
    candidates, shown, members = candidates_of(solution), [], {}
    for team in teams:
        if own := candidates.get(team.key):
            refit = standing_refit(own, team.summary.final_entries)
            shown.append(_Shown(team.key, team.name, refit.id, refit.split_seed, len(own)))
            members[team.key] = team.members
    if missing := frozenset(missing_seeds(solution, splits)):
        request_references(solution, splits)
    revealed = solution.competition.revealed and not solution.facts.waits_for("hidden")
    board = _board(solution, solution.split_file, splits, tuple(shown), missing, revealed)
    unknown, rows = solution.facts.rows_of("hidden")
    if revealed and unknown:
        board = replace(board, flags=[outcomes_missing(unknown, rows, "hidden"), *board.flags])
    return SplitsStandings(
        **vars(board),
        members=members,
        splits=splits,
        entries={one.team: one.refit for one in shown},
        references_missing=bool(missing),
    )


@lru_cache(maxsize=8)
def _board(
    solution: Solution,
    split_file: str,
    splits: int,
    shown: tuple[_Shown, ...],
    missing: frozenset[int | None],
    revealed: bool,
) -> SplitsBoard:
    """The arguments are all that it depends on, so most submissions leave it as it is."""
    scores = scores_of(solution, [one.refit for one in shown], revealed=revealed)
    seeds = {None, *(one.split_seed for one in shown)} - missing
    references = references_of(solution, splits, seeds, revealed=revealed)
    baselines = baselines_among(solution, references)
    teams = [
        RefitEntry(
            one.team, one.name, *scores[one.refit], baselines.get(one.split_seed), one.refits
        )
        for one in shown
    ]
    build = revealed_board if revealed else splits_board
    return build(
        teams, references.get(None, []), config_of(solution), solution.competition.per_team
    )
