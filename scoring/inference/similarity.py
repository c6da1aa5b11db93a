"""Which entries are the same predictions, judged from a small summary of each."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from scoring.arrays import Bools, Floats, Ints, Values
from scoring.inference.ranking import paired
from scoring.inference.tally import Tally

BUCKETS = 254
SAMPLE = 2000
ROUNDING = 0.01  # tolerances, as a share of the predictions' size and of the score's standard error
NEARLY = 0.05
LAST_DIGITS = 1e-6
CHUNK = 64


def sketch(predicted: Values) -> Floats:
    """A short summary of predictions, from which distances between them can be estimated.

    It holds the median, the interquartile range, then sums of the predictions under fixed random
    signs: the count sketch of Charikar, Chen and Farach-Colton (2002). The distance between two
    sketches' sums estimates the root mean square difference of the predictions, and is exactly that
    for up to BUCKETS values.
    """
    values = np.ravel(predicted)
    count = len(values)
    signed = np.zeros(-(-count // BUCKETS) * BUCKETS)
    np.multiply(values, _signs(count), out=signed[:count])
    sample = np.sort(values[:: count // SAMPLE + 1]).astype(np.float64)
    low, middle, high = sample[np.arange(1, 4) * (len(sample) - 1) // 4]
    sums = signed.reshape(-1, BUCKETS).sum(axis=0) / np.sqrt(count)
    return np.concatenate([[middle, high - low], sums])


@lru_cache(maxsize=4)
def _signs(count: int) -> Values:
    # A bit generator's raw stream is fixed across numpy versions, as stored sketches need.
    words = np.random.PCG64(0).random_raw(count // 64 + 1).astype("<u8")
    return 1 - 2 * np.unpackbits(words.view(np.uint8), count=count).view(np.int8)


def originals(sketches: Sequence[Floats], tallies: Sequence[Tally], tolerance: float) -> Ints:
    """For each entry, the position of the first entry that it matches, which may be its own.

    The losses must agree too: where models are very accurate, predictions that look alike can
    still have different scores.
    """
    # An exact copy matches whatever its first appearance does.
    firsts: dict[object, int] = {}
    copied = []
    for place, (own, tally) in enumerate(zip(sketches, tallies, strict=True)):
        first = firsts.setdefault((own.item(2), tally.loss, tally.score.se), place)
        same = first == place or own.tobytes() == sketches[first].tobytes()
        copied.append(first if same else place)
    distinct, place_among = np.unique(copied, return_inverse=True)
    kept = distinct.tolist()
    found = _originals(np.array([sketches[p] for p in kept]), [tallies[p] for p in kept], tolerance)
    return distinct[found[place_among]]


def _originals(stacked: Floats, tallies: Sequence[Tally], tolerance: float) -> Ints:
    middle, spread, sums = stacked[:, 0], stacked[:, 1], stacked[:, 2:]
    # A constant has no spread, yet can be rounded.
    reach = tolerance * (spread + np.abs(middle) / 20)
    losses = np.array([tally.loss for tally in tallies])
    noise = tolerance * np.array([tally.score.se for tally in tallies])
    first_sums = sums[:, 0].copy()
    found = np.arange(len(tallies))
    is_original = np.ones(len(tallies), bool)
    may_match = _may_be_near(sums, reach, losses, 3 * noise)
    may_match |= _may_be_equal(sums, LAST_DIGITS * spread)
    for own in np.flatnonzero(may_match).tolist():
        last_digits = LAST_DIGITS * spread[own]
        alike = np.abs(losses[:own] - losses[own]) <= 3 * noise[own]
        alike |= np.abs(first_sums[:own] - first_sums[own]) <= last_digits
        others = np.flatnonzero(alike & is_original[:own])
        apart = sums[others] - sums[own]
        distances = np.sqrt(np.einsum("ij,ij->i", apart, apart))
        near = distances <= reach[own]
        for other, distance in zip(others[near], distances[near], strict=True):
            difference, se = paired(tallies[own], tallies[other])
            # Rounding error breaks an AUC's ties at random, but tiny probabilities can hold skill.
            by_chance = abs(difference) <= max(3 * se, LAST_DIGITS * (1 + spread[own]) ** 2)
            equal = distance <= last_digits and by_chance
            if equal or max(abs(difference) / 3, se) <= noise[own]:
                found[own], is_original[own] = other, False
                break
    return found


def _may_be_near(sums: Floats, reach: Floats, losses: Floats, window: Floats) -> Bools:
    """False where no entry with a loss in the window is within reach. It errs only toward True."""
    order = np.argsort(losses)
    sums, reach, losses, window = sums[order], reach[order], losses[order], 1.01 * window[order]
    halves = np.einsum("ij,ij->i", sums, sums) * (0.5 - 1e-12)  # a little less, for rounding
    firsts = np.searchsorted(losses, losses - window)
    ends = np.searchsorted(losses, losses + window, "right")
    near = np.empty(len(order), bool)
    for start in range(0, len(order), CHUNK):
        own = slice(start, start + CHUNK)
        first, end = firsts[own].min(), ends[own].max()
        closeness = sums[own] @ sums[first:end].T - halves[first:end]
        np.fill_diagonal(closeness[:, start - first :], -np.inf)
        near[order[own]] = 2 * (halves[own] - closeness.max(axis=1)) <= np.square(reach[own])
    return near


def _may_be_equal(sums: Floats, within: Floats) -> Bools:
    """False where, in one of the first buckets, no other entry's sum is so close."""
    close = np.ones(len(sums), bool)
    for bucket in sums.T[:8]:
        order = np.argsort(bucket)
        gaps = np.diff(bucket[order], prepend=-np.inf, append=np.inf)
        close[order] &= np.minimum(gaps[:-1], gaps[1:]) <= within[order]
    return close
