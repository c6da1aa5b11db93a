"""Paired comparisons on the same rows: who is clearly ahead, and which ranks a team could hold."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.special import stdtrit

from scoring.arrays import Bools, Floats, Ints
from scoring.inference.clear_counts import clear_counts
from scoring.inference.persistence import further, pair_widenings
from scoring.inference.tally import Tally, mean_and_se, profiles_of, unrooted

LEVEL = 0.05  # the chance that a team's range misses its true rank
DRAWS = 1000
TIE = 1e-12  # relative differences under this are rounding error
Loss = TypeVar("Loss", float, Floats)


class Standing(NamedTuple):
    rank: int
    rank_low: int
    rank_high: int
    first_share: float


def paired(a: Tally, b: Tally) -> tuple[float, float]:
    """The mean loss difference a - b, and its standard error, from differences by block."""
    difference, se = mean_and_se(a.sums - b.sums, a.sizes)
    if a.rooted and a.widening > 1 and se:  # √x - √y = (x - y) / (√x + √y)
        se = mean_and_se(np.subtract(*_compared([a, b])), a.sizes)[1] / (a.loss + b.loss)
    return difference, se * widening_of(a, b)


def compared(sums: Floats, sizes: Floats, widening: float, rooted: bool) -> Floats:
    """The sums by block that pairs are tested on. Where errors persist, roots are squared.

    Once a drift has put two forecasts on one side of the outcomes, the gap between their roots
    hardly varies, and so would seem sure. That between the squares varies with the drift.
    """
    return unrooted(sums, sizes) if rooted and widening > 1 else sums


def _compared(tallies: Sequence[Tally]) -> Floats:
    one = tallies[0]
    return compared(np.array([own.sums for own in tallies]), one.sizes, one.widening, one.rooted)


def widening_of(a: Tally, b: Tally) -> float:
    """Of the standard error of their difference, for errors that persist."""
    if not a.profile.size:
        return a.widening
    return float(pair_widenings(a.widening, a.profile[None], b.profile[None])[0, 0])


@lru_cache(maxsize=4)  # a competition's boards are rebuilt many times from one seed
def resamples(blocks: int, seed: int, draws: int) -> Floats:
    """Bootstrap counts: how often each block (columns) is drawn in each resample (rows)."""
    picks = np.random.default_rng(seed).integers(blocks, size=(draws, blocks), dtype=np.uint16)
    return np.array([np.bincount(picked, minlength=blocks) for picked in picks], np.float64)


def resampled_losses(tallies: Sequence[Tally], seed: int, draws: int) -> Floats:
    """Each entry's mean loss (columns) on hidden sets drawn with replacement (rows)."""
    if not tallies:
        return np.empty((draws, 0))
    one, sums = tallies[0], np.array([tally.sums for tally in tallies])
    counts = resamples(len(one.sizes), seed, draws)
    return drawn_losses(counts, sums, one.sizes, one.widening, one.rooted, profiles_of(tallies))


def drawn_losses(
    counts: Floats, sums: Floats, sizes: Floats, widening: float, rooted: bool, profiles: Floats
) -> Floats:
    """Each row of `sums` as a mean loss, with the blocks drawn so often (the last axis).

    The draws are widened on the scale on which pairs are `compared`. That can take a square below
    0, so its root keeps the sign, and with it the order.
    """
    sums = compared(sums, sizes, widening, rooted)
    losses: Floats = counts @ sums.T
    losses /= (counts @ sizes)[..., None]
    if widening <= 1:
        return losses
    actual = sums.sum(axis=1) / sizes.sum()
    losses += further(losses - actual, widening, profiles, int(actual.argmin()))
    return np.copysign(np.sqrt(np.abs(losses)), losses) if rooted else losses


def ceiling(tally: Tally, level: float = LEVEL) -> float:
    """An upper confidence bound on the true loss: loss + t(1 - level / 2, units - 1) · se.

    An entry whose `floor` is above it is behind. It is infinite for a single unit.
    """
    return ceiling_of(tally.loss, tally.score.se, tally.units, level)


def ceiling_of(loss: Loss, se: Loss, units: int, level: float = LEVEL) -> Loss:
    """The `ceiling` of one loss with its standard error, or of an array of them."""
    if units < 2:
        return loss + np.inf
    return loss + t_quantile(units, level) * se + TIE * abs(loss)


@lru_cache(maxsize=64)  # every entry on a board asks for the same one
def t_quantile(draws: int, level: float = LEVEL) -> float:
    """How many standard errors make half a t interval, for a mean of so many draws."""
    return float(stdtrit(max(draws - 1, 1), 1 - level / 2))


def clearly_ahead(a: Tally, b: Tally, level: float = LEVEL) -> bool:
    """Whether `a` beats `b` in a paired t-test at the two-sided `level`.

    It also does if `b`'s floor is above `a`'s ceiling: one huge loss inflates the standard error as
    much as the difference, so the t-test alone would miss it.
    """
    leads = evened(np.subtract(*_compared([b, a])), a.sizes, a.widening)
    return bool(beyond_noise(leads, level, widening_of(a, b))) or b.floor > ceiling(a, level)


def evened(sums: Floats, sizes: Floats, widening: float) -> Floats:
    """For a widened test: sums by block (the last axis), as if the blocks were of one size.

    The tests take blocks of one and two days for noise. Widened, that would hide any lead.
    """
    if widening == 1:
        return sums
    means = sums.sum(axis=-1, keepdims=True) / sizes.sum()
    return np.asarray(sums + means * (sizes.mean() - sizes))


def beyond_noise(leads: Floats, level: float = LEVEL, widening: float | Floats = 1.0) -> Bools:
    """Whether differences by block (the last axis) are above 0 in a t-test at that level."""
    size = np.sqrt(np.einsum("...i,...i->...", leads, leads))
    bar = critical_ratio(level / 2, leads.shape[-1], widening)
    return np.asarray(leads.sum(axis=-1) > bar * size)


def critical_ratio(level: float | Floats, blocks: int, widening: float | Floats = 1.0) -> Floats:
    """What sum(d) / sqrt(sum(d²)) must pass in a one-sided paired t-test of the differences d.

    That ratio is at most sqrt(blocks). The bar is put out of its reach where even a win on every
    block would be no surprise, as on three rows. `widening` multiplies the test's standard error.
    """
    t = -stdtrit(max(blocks - 1, 1), level) * widening
    return np.where(0.5**blocks <= level, t * np.sqrt(blocks / (blocks - 1 + t * t)), 2.0 * blocks)


def standings(tallies: Sequence[Tally], copies: Ints, seed: int) -> list[Standing]:
    """Each tally's rank, range of ranks and share of wins.

    A tally stands for `copies` teams with the same predictions. With `clear_counts`, its range is

        rank_low = 1 + teams clearly better
        rank_high = teams - teams clearly worse

    Its share of wins is over `DRAWS` bootstrap resamples of the blocks, with ties split.
    """
    ranks = ranks_of(np.array([tally.loss for tally in tallies]), copies)
    floors = np.array([tally.floor for tally in tallies])
    ceilings = np.array([ceiling(tally, LEVEL / max(len(tallies) - 1, 1)) for tally in tallies])
    sizes, widening = tallies[0].sizes, tallies[0].widening
    sums = evened(_compared(tallies), sizes, widening)
    low, high = rank_ranges(sums, copies, floors, ceilings, widening, profiles_of(tallies))
    # A third of the resamples leave out any one row, which must not put a wild entry first.
    sane = np.flatnonzero(floors <= ceilings.min()).tolist()
    shares = np.zeros(len(tallies))
    shares[sane] = _first_shares([tallies[place] for place in sane], copies[sane], seed)
    columns = (ranks, low, high, shares)
    return [Standing(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def ranks_of(losses: Floats, copies: Ints) -> Ints:
    """1 + the teams with a lower loss, where each loss stands for `copies` teams."""
    order = np.argsort(losses)
    ahead = np.searchsorted(losses[order], losses - TIE * np.abs(losses))
    return np.asarray(1 + np.concatenate([[0], np.cumsum(copies[order])])[ahead])


def rank_ranges(
    sums: Floats, copies: Ints, floors: Floats, ceilings: Floats, widening: float, profiles: Floats
) -> tuple[Ints, Ints]:
    """The best and the worst rank that each row of losses by block could hold."""
    levels = LEVEL / np.maximum(np.arange(2.0 * len(sums)), 1)
    bars = critical_ratio(levels, sums.shape[1], widening)
    better, worse = clear_counts(sums, copies, floors, ceilings, bars, widening, profiles)
    return 1 + better, copies.sum() - worse


def lowest(losses: Floats, slack: float | Floats = 0.0) -> Bools:
    """Which tie for the lowest loss along the last axis, to within rounding error and `slack`."""
    least = losses.min(axis=-1, keepdims=True)
    return np.asarray(losses <= least + TIE * np.abs(least) + slack)


def win_shares(losses: Floats, slack: float | Floats = 0.0) -> Floats:
    """Each rival's share of the wins, from losses by split and then by rival. A tie is shared."""
    won = lowest(losses, slack)
    return np.asarray((won / won.sum(axis=1, keepdims=True)).mean(axis=0))


def _first_shares(tallies: Sequence[Tally], copies: Ints, seed: int) -> Floats:
    draw, winner = np.nonzero(lowest(resampled_losses(tallies, seed, DRAWS)))
    sharing = np.bincount(draw, copies[winner])
    return np.bincount(winner, 1 / sharing[draw], len(tallies)) / DRAWS
