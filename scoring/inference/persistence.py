"""Errors that last from one time to the next, and how much they widen a standard error."""

import math
import zlib
from typing import NamedTuple, Self

import numpy as np

from scoring.arrays import Floats, Ints

BUCKETS = 128  # more rows than this are folded together, with random signs
# How much of a difference in pattern counts as one in level. With less, an entry that is clearly
# worse could get within noise by shifting its level.
PATTERN = 0.5
CANCELLING = 1e-12  # added to a sum of squares, this share keeps it positive where terms cancel


class Persistence(NamedTuple):
    """Independent noise, plus a level that drifts as an AR(1) process does."""

    strength: float  # over a long period, the drift's variance as a multiple of the noise's
    reach: float  # the rows over which the drift's correlation falls to 1 / e
    noise: float = 0.0  # the variance of a row's noise, or 0 where a time has several rows

    def thinned(self, share: float) -> Self:
        """That of a random share of the blocks, which lie further apart."""
        return self._replace(strength=self.strength * share, reach=self.reach * share)


def variance_of_sum(persistence: Persistence | None, rows: float) -> float:
    """Of the errors of so many consecutive rows, where a row's own noise has the variance 1."""
    strength, reach, _ = persistence or Persistence(0.0, 1.0)
    return rows + strength * (rows + reach * math.expm1(-rows / reach))


def widening(persistence: Persistence | None, blocks: int, rows: float) -> float:
    """What to multiply a standard error by, where it takes blocks of time as independent.

    With V for `variance_of_sum`, on B blocks with N rows in all, it is

        sqrt((B - 1) · V(N) / (B² · V(N / B) - V(N)))
    """
    if not persistence or not persistence.strength or blocks < 2:
        return 1.0
    whole, block = (variance_of_sum(persistence, length) for length in (rows, rows / blocks))
    return math.sqrt((blocks - 1) * whole / (blocks**2 * block - whole))


def error_profile(
    persistence: Persistence, outcome: Floats, predicted: Floats, blocks: Ints
) -> Floats:
    """What `pair_widenings` needs of an entry, in one array.

    That is the spread of its errors by block, their level, their pattern in `BUCKETS` numbers, and
    their squares by block. The outcomes seed the signs, so that no entry can be made to suit them.
    """
    errors, rows = outcome - predicted, len(outcome)
    pattern = errors - errors.mean()
    signs = np.random.default_rng(zlib.crc32(outcome.tobytes())).choice([-1, 1], rows)
    folded = np.bincount(np.arange(rows) % BUCKETS, signs * pattern, BUCKETS)
    count = blocks.max() + 1
    whole, block = (variance_of_sum(persistence, length) for length in (rows, rows / count))
    # An entry that follows the drift shows little of it, but its rival may not follow it.
    least = persistence.noise * (count * block - whole / count) / 2
    spread = max(np.square(np.bincount(blocks, pattern)).sum(), least)
    squares = np.bincount(blocks, errors**2 - np.mean(errors**2))
    return np.concatenate([[spread, errors.mean()], folded * math.sqrt(PATTERN / rows), squares])


def pair_widenings(widest: float, a: Floats, b: Floats) -> Floats:
    """The widening for each of the `error_profile`s a (rows) against each of b (columns).

    Where predictions differ by d, errors e add 2 d e to the difference of their squared errors.
    The rest of its variance V between blocks comes from d alone, and doesn't persist. With Q for
    the lesser of the two entries' variances of e between blocks, but at least half of what the
    training rows suggest, the widening is

        sqrt(1 + (widest² - 1) · min(1, 4 Q · (mean(d)² + PATTERN · var(d)) / V))

    It is `widest` where d is constant, and for empty profiles.
    """
    if not a.size or not b.size:
        return np.full((len(a), len(b)), widest)
    apart, squares = slice(1, BUCKETS + 2), slice(BUCKETS + 2, None)
    lasting = 4 * np.minimum(a[:, :1], b[:, 0]) * _distances(a[:, apart], b[:, apart], CANCELLING)
    whole = _distances(a[:, squares], b[:, squares], -CANCELLING)
    share = np.divide(lasting, whole, out=np.ones_like(whole), where=lasting < whole)
    return np.asarray(np.sqrt(1 + (widest**2 - 1) * share))


def further(moves: Floats, widest: float, profiles: Floats, leader: int) -> Floats:
    """What to add to the entries' `moves` (the last axis) in a bootstrap, which are too small.

    The leader's move is widened in full, and each other's gap to it as that pair is.
    """
    led = moves[..., leader, None]
    pairs = pair_widenings(widest, profiles[leader, None], profiles)[0]
    return np.asarray((widest - 1) * led + (pairs - 1) * (moves - led))


def _distances(a: Floats, b: Floats, slack: float) -> Floats:
    """Squared, between rows. Rounding error goes the way of `slack`."""
    lengths = np.einsum("ij,ij->i", a, a)[:, None] + np.einsum("ij,ij->i", b, b)
    return np.asarray((1 + slack) * lengths - 2 * a @ b.T)
