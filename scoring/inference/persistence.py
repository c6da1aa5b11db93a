"""Errors that last from one time to the next, and how much they widen a standard error."""

from typing import NamedTuple, Self

import numpy as np

from scoring.arrays import Floats


class Persistence(NamedTuple):
    """Independent noise, plus a level that drifts as an AR(1) process does."""

    strength: float  # over a long period, the drift's variance as a multiple of the noise's
    reach: float  # the rows over which the drift's correlation falls to 1 / e

    def thinned(self, share: float) -> Self:
        """That of a random share of the blocks, which lie further apart."""
        return type(self)(self.strength * share, self.reach * share)


def widening(persistence: Persistence | None, blocks: int, rows: float) -> float:
    """What to multiply a standard error by, where it takes blocks of time as independent.

    If a sum over r rows has the variance V(r), then for B blocks with N rows in all it is

        sqrt((B - 1) · V(N) / (B² · V(N / B) - V(N)))
    """
    if not persistence or not persistence.strength or blocks < 2:
        return 1.0
    strength, reach = persistence
    lengths: Floats = np.array([rows, rows / blocks])
    whole, block = lengths + strength * (lengths + reach * np.expm1(-lengths / reach))
    return float(np.sqrt((blocks - 1) * whole / (blocks**2 * block - whole)))
