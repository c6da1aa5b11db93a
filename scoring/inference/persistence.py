"""Errors that last from one time to the next, and how much they widen a standard error."""

import math
from typing import NamedTuple, Self


class Persistence(NamedTuple):
    """Independent noise, plus a level that drifts as an AR(1) process does."""

    strength: float  # over a long period, the drift's variance as a multiple of the noise's
    reach: float  # the rows over which the drift's correlation falls to 1 / e

    def thinned(self, share: float) -> Self:
        """That of a random share of the blocks, which lie further apart."""
        return type(self)(self.strength * share, self.reach * share)


def variance_of_sum(persistence: Persistence | None, rows: float) -> float:
    """Of the errors of so many consecutive rows, where a row's own noise has the variance 1."""
    strength, reach = persistence or (0.0, 1.0)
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
