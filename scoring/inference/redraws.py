"""The board on other hidden sets, drawn with replacement from the one that there is."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scoring.arrays import Floats
from scoring.inference.entries import BoardConfig
from scoring.inference.ranking import DRAWS, LEVEL, TIE, ceiling, lowest, ranks_of, resampled_losses
from scoring.inference.similarity import ROUNDING, originals
from scoring.inference.tally import Tally

BAND_ENDS = (*range(1, 11), 15, 20, 30, 50, 100, 200, 500, 1000)
BOARDS, BOARD_ROWS = 200, 10


@dataclass(frozen=True)
class Redraws:
    bands: list[tuple[int, int]]  # ranks, from and to
    shares: list[list[float]]  # for each leading team, the share of draws that put it in each band
    alone: list[float]  # for each leading team, the share of draws in which it alone is first
    ever_first: list[bool]  # for every team
    boards: list[list[tuple[int, int]]]  # the top of some draws: a team's place, and its rank there


def redraw(
    tallies: Sequence[Tally], sketches: Sequence[Floats], config: BoardConfig, leading: int
) -> Redraws:
    """The teams' ranks on bootstrap resamples of the hidden units.

    Teams are given in the board's order, and those that tie get the best rank that they span. The
    resamples are those behind the board's `first_share`, which splits a tie among its teams.
    """
    count = len(tallies)
    matches = originals(sketches, tallies, ROUNDING)
    losses = resampled_losses(tallies, config.seed, DRAWS)[:, matches]
    # A third of the draws leave out any one row, which must not put a wild entry first.
    level = LEVEL / max(len(set(matches)) - 1, 1)
    least = min(ceiling(tally, level) for tally in tallies)
    for place, tally in enumerate(tallies):
        if tally.floor > least:
            losses[:, place] = np.maximum(losses[:, place], tally.loss)
    ends = np.array([0, *(end for end in BAND_ENDS if end < count), count])
    shares = []
    for own in losses.T[:leading, :, None]:
        ahead = (losses < own - TIE * np.abs(own)).sum(axis=1)
        shares.append((np.histogram(ahead + 0.5, ends)[0] / DRAWS).tolist())
    first = lowest(losses)
    alone = first[:, :leading] & (first.sum(axis=1, keepdims=True) == 1)
    ever_first = np.asarray(first.any(axis=0)).tolist()
    bands = [(start + 1, end) for start, end in pairwise(ends.tolist())]
    boards = [_top(drawn) for drawn in losses[:BOARDS]]
    return Redraws(bands, shares, alone.mean(axis=0).tolist(), ever_first, boards)


def _top(losses: Floats) -> list[tuple[int, int]]:
    places = np.argsort(losses, kind="stable")[:BOARD_ROWS]
    ranks = ranks_of(losses[places], np.ones_like(places))
    return list(zip(places.tolist(), ranks.tolist(), strict=True))
