"""Paired comparisons on the same rows: who is clearly ahead, and which ranks a team could hold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from scoring.arrays import Floats, Ints
from scoring.tally import Tally, mean_and_se

LEVEL = 0.05  # the chance that a team's range misses its true rank
DRAWS = 1000
CHUNK = 256  # teams compared with all the others at once, which bounds memory
TIE = 1e-12  # relative differences under this are rounding error


@dataclass(frozen=True)
class Standing:
    rank: int
    rank_low: int
    rank_high: int
    first_share: float


def paired(a: Tally, b: Tally) -> tuple[float, float]:
    """The mean loss difference a - b, and its standard error."""
    return mean_and_se(a.sums - b.sums, a.sizes)


def resampled_losses(tallies: Sequence[Tally], seed: int, draws: int) -> Floats:
    """Each entry's mean loss (columns) on hidden sets drawn with replacement (rows)."""
    if not tallies:
        return np.empty((draws, 0))
    sizes = tallies[0].sizes
    blocks = len(sizes)
    picks = np.random.default_rng(seed).integers(blocks, size=(draws, blocks), dtype=np.uint16)
    counts = np.empty((draws, blocks))
    for draw, picked in enumerate(picks):
        counts[draw] = np.bincount(picked, minlength=blocks)
    losses: Floats = counts @ np.array([tally.sums for tally in tallies]).T
    losses /= (counts @ sizes)[:, None]
    return losses


def ceiling(tally: Tally, level: float = LEVEL) -> float:
    """A loss that the true one is clearly under. An entry whose floor is above it is behind."""
    if tally.units < 2:
        return np.inf
    return tally.loss + float(stdtrit(tally.units - 1, 1 - level / 2)) * tally.score.se


def clearly_ahead(a: Tally, b: Tally, level: float = LEVEL) -> bool:
    """Whether a beats b by more than chance explains, in one comparison."""
    lead = b.sums - a.sums
    beyond_noise = lead.sum() > -ndtri(level / 2) * np.sqrt(lead @ lead)
    return bool(beyond_noise) or b.floor > ceiling(a, level)


def standings(tallies: Sequence[Tally], copies: Ints, seed: int) -> list[Standing]:
    """One standing for each tally, which stands for `copies` teams with the same predictions."""
    losses = np.array([tally.loss for tally in tallies])
    order = np.argsort(losses)
    ahead = np.searchsorted(losses[order], losses - TIE * np.abs(losses))
    ranks = 1 + np.concatenate([[0], np.cumsum(copies[order])])[ahead]
    better, worse = _clear_counts(tallies, copies)
    columns = (ranks, 1 + better, copies.sum() - worse, _first_shares(tallies, copies, seed))
    return [Standing(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def _first_shares(tallies: Sequence[Tally], copies: Ints, seed: int) -> Floats:
    losses = resampled_losses(tallies, seed, DRAWS)
    least = losses.min(axis=1, keepdims=True)
    draw, winner = np.nonzero(losses <= least + TIE * np.abs(least))
    sharing = np.bincount(draw, copies[winner])
    return np.bincount(winner, 1 / sharing[draw], len(tallies)) / DRAWS


def _clear_counts(tallies: Sequence[Tally], copies: Ints) -> tuple[Ints, Ints]:
    """For each entry, the teams clearly better and clearly worse, by Holm's step-down method.

    The statistic is sum(d) / sqrt(sum(d²)) over the blocks' loss differences d. It orders pairs as
    the paired t does, but cannot exceed the root of the number of blocks, so a few rows that
    happen to agree prove nothing.
    """
    count = len(tallies)
    sums = np.array([tally.sums for tally in tallies])
    totals, squares = sums.sum(axis=1), np.einsum("ij,ij->i", sums, sums)
    squares *= 1 + TIE  # keeps the sum of d² positive where its terms cancel
    floors = np.array([tally.floor for tally in tallies])
    ceilings = np.array([ceiling(tally, LEVEL / max(count - 1, 1)) for tally in tallies])
    # Once k comparisons are settled, the next must pass critical[k].
    critical = -ndtri(LEVEL / 2 / np.maximum(count - 1 - np.arange(count), 1))
    better, worse = np.empty((2, count), np.int64)
    for start in range(0, count, CHUNK):
        own = slice(start, start + CHUNK)
        spread = squares[own, None] + squares - 2 * (sums[own] @ sums.T)
        behind = (totals[own, None] - totals) / np.sqrt(np.maximum(spread, np.finfo(float).tiny))
        behind[floors[own, None] > ceilings] = np.inf
        behind[floors > ceilings[own, None]] = -np.inf
        strongest = np.sort(np.abs(behind), axis=1)[:, ::-1]
        # An entry's comparison with itself is 0, so every row stops somewhere.
        bar = critical[np.argmax(strongest <= critical, axis=1), None]
        better[own], worse[own] = (behind > bar) @ copies, (behind < -bar) @ copies
    return better, worse
