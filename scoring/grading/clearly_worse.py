"""A paired test that no entry can pass by making some of its predictions worse.

One large loss raises a t-test's standard error more than its mean, and so can hide a clear gap.
Here an entry is clearly worse if the t-test says so once its largest excess losses are forgiven
down to some cap. That is the t-test itself unless a few units make up much of the noise.
"""

import math

import numpy as np

from scoring.arrays import Bools, Floats, Ints
from scoring.inference.persistence import pair_widenings
from scoring.inference.ranking import LEVEL, beyond_noise, critical_ratio

LOWEST_CAP = 4.0  # set by simulation, to keep the level
PROBES = 16  # rivals that show whether an entry needs comparing with all of them


def clearly_worse(excess: Floats, level: float = LEVEL, widening: float | Floats = 1.0) -> Bools:
    """For each row of excess losses by block, whether it or any row below it is `beyond_noise`."""
    widening = np.full(len(excess), widening)
    worse = beyond_noise(excess, level, widening)
    bar = critical_ratio(level / 2, excess.shape[1], widening)
    # A cap can only change the verdict where one block has over 1 / bar² of the sum of squares.
    lopsided = bar * excess.max(axis=1) > np.sqrt(np.einsum("ij,ij->i", excess, excess))
    unsure = lopsided & ~worse & (excess.sum(axis=1) > 0)
    if unsure.any():
        worse[unsure] = _best_capped_ratio(excess[unsure], widening[unsure, None]) > bar[unsure]
    return worse


def _best_capped_ratio(excess: Floats, widening: Floats) -> Floats:
    """The most that sum(d) / sqrt(sum(d²)) can be for d = min(excess, cap).

    Between two neighbouring values, the best cap is sum(d²) / sum(d) of those under it.
    Where errors persist, an equal entry is often behind in every block, and a low cap would make
    that look clear. So the cap then stays above the least excess, by a multiple of its gap to the
    median.
    """
    ordered = np.sort(excess, axis=1)
    under, capped = ordered[:, :-1], np.arange(ordered.shape[1] - 1, 0, -1)
    sums, squares = under.cumsum(axis=1), np.square(under).cumsum(axis=1)
    caps = np.divide(squares, sums, out=np.full_like(sums, np.inf), where=sums > 0)
    least, median = ordered[:, :1], np.median(ordered, axis=1, keepdims=True)
    lowest = least + LOWEST_CAP * (1 - 1 / widening) * (median - least)
    caps = np.clip(np.maximum(caps, lowest), under, ordered[:, 1:])
    sizes = np.sqrt(squares + capped * caps * caps + np.finfo(float).tiny)
    return np.asarray(((sums + capped * caps) / sizes).max(axis=1, initial=0, where=caps >= lowest))


def teams_clearly_ahead(sums: Floats, copies: Ints, widening: float, profiles: Floats) -> Ints:
    """For each row of losses by block, best first: the teams ahead, where a cap shows more of them.

    A row stands for `copies` teams. The level is a tenth of the strictest that a range of ranks
    uses, so this seldom finds more than the range does unless a few losses are far too large.
    """
    level, ahead = LEVEL / max(len(sums) - 1, 1), np.zeros(len(sums), np.intp)

    def against(place: int, rivals: slice) -> tuple[Floats, Floats]:
        wider = pair_widenings(widening, profiles[place, None], profiles[rivals])[0]
        return sums[place] - sums[rivals], wider

    for place in range(1, len(sums)):
        probed, wider = against(place, slice(0, place, math.ceil(place / PROBES)))
        if (clearly_worse(probed, level / 10, wider) & ~beyond_noise(probed, level, wider)).any():
            excess, wider = against(place, slice(place))
            ahead[place] = copies[:place] @ clearly_worse(excess, level / 10, wider)
    return ahead
