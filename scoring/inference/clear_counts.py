"""For each entry, how many teams are clearly ahead of it and behind it, by Holm's method.

Each pair is compared once. Most are clear by the strictest bar that Holm's steps could use, or
unclear by the mildest, so only the few between are kept for the steps.
"""

import numpy as np

from scoring.arrays import Floats, Ints, Values
from scoring.inference.persistence import CANCELLING, pair_widenings

CHUNK = 64  # entries compared with the others at once, which then fit in the processor's cache


def clear_counts(
    sums: Floats,
    copies: Ints,
    floors: Floats,
    ceilings: Floats,
    bars: Floats,
    widening: float,
    profiles: Floats,
) -> tuple[Ints, Ints]:
    """For each entry, the numbers of teams that are clearly better and clearly worse.

    `sums` has a row of losses for each entry, which stands for `copies` teams. An entry whose floor
    is above another's ceiling is behind it without a test. Each other entry could be better or
    worse, and with k of those claims open, sum(d) / sqrt(sum(d²)) must pass `bars[k]`, where d is
    the pair's difference by block. This is the step-down procedure of Holm (1979), "A simple
    sequentially rejective multiple test procedure".

    The bars allow for the whole `widening`. Where a pair's is less, the spread of d is shrunk.
    """
    count, order = len(sums), np.argsort(sums.sum(axis=1))
    sums, copies, floors, ceilings = sums[order], copies[order], floors[order], ceilings[order]
    far = np.searchsorted(np.sort(ceilings), floors)
    far += count - np.searchsorted(np.sort(floors), ceilings, "right")
    # A wild entry leaves no claim open, so it does not blunt the other comparisons.
    claims, bars = 2 * (count - 1) - far, np.square(bars)
    strictest, mildest = bars[claims.max()], bars[np.maximum(claims - (count - 1), 0)]
    totals, ones = sums.sum(axis=1), np.ones(count)
    squares = np.einsum("ij,ij->i", sums, sums) * (1 + CANCELLING) + np.finfo(float).tiny
    left, right = (
        np.column_stack([-2 * sums, squares, ones]),
        np.column_stack([sums, ones, squares]),
    )
    weights = np.column_stack([ones, copies]).astype(np.float32)
    ahead, behind = np.zeros((2, count, 2))  # entries, and teams
    between = []
    for start in range(0, count, CHUNK):
        own, rest = slice(start, start + CHUNK), slice(start, None)
        strength = totals[rest] - totals[own, None]
        strength *= strength
        strength /= left[own] @ right[rest].T
        if profiles.size:
            pairs = pair_widenings(widening, profiles[order[own]], profiles[order[rest]])
            shrunk = np.square(pairs / widening)
            strength /= shrunk + (1 - shrunk) * strength / sums.shape[1]
        if far[own].any():
            strength[floors[rest] > ceilings[own, None]] = np.inf
        strength[:, :CHUNK] = np.triu(strength[:, :CHUNK], 1)
        clear = strength > strictest
        counted = clear.astype(np.float32)
        behind[own] += counted @ weights[rest]
        ahead[rest] += counted.T @ weights[own]
        maybe = strength > np.minimum(mildest[rest], mildest[own].min())
        places = np.flatnonzero(maybe ^ clear)
        rows, columns = np.divmod(places, count - start)
        between.append((rows + start, columns + start, strength.ravel()[places]))
    leaders, trailers, strengths = map(np.concatenate, zip(*between, strict=True))
    sure = settled = (ahead[:, 0] + behind[:, 0]).astype(np.intp)
    while True:
        bar = bars[claims - settled]
        leads, trails = strengths > bar[leaders], strengths > bar[trailers]
        passing = sure + _sum(leaders, leads, count) + _sum(trailers, trails, count)
        if (passing <= settled).all():
            break
        settled = np.maximum(passing, settled)
    better, worse = np.empty((2, count), np.intp)
    better[order] = ahead[:, 1] + _sum(trailers, trails * copies[leaders], count)
    worse[order] = behind[:, 1] + _sum(leaders, leads * copies[trailers], count)
    return better, worse


def _sum(entries: Ints, values: Values, count: int) -> Ints:
    return np.bincount(entries, values, count).astype(np.intp)
