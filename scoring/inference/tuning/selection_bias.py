"""Advice for a team's own page: what taking the best of many public scores is worth."""

import math
from collections.abc import Sequence

import numpy as np

from scoring.inference import flags
from scoring.inference.entries import BoardConfig
from scoring.inference.flags import Flag
from scoring.inference.ranking import ceiling, paired, resamples
from scoring.inference.tally import Tally

DRAWS = 200
GAIN_MATTERS = 0.25  # of the score's standard error
FLATTERY_MATTERS = 0.05


def shared_decimals(*tallies: Tally) -> int:
    """The fewest decimals that any of these scores shows, so that a difference leaks no more."""
    return min((t.score.decimals for t in tallies if t.score.score or t.score.se), default=0)


def flattery(tallies: Sequence[Tally], best: Tally, seed: int) -> float:
    """How much worse than `best` the best of these scores can be expected to do on fresh rows.

    The best is picked on a resample of the units and scored on the units left out: the bootstrap
    bias correction of Tsamardinos and others (2018). `best` is scored on the same units, so that
    their luck cancels.
    """
    counts = resamples(len(best.sizes), seed, DRAWS)
    left_out = counts == 0
    rows = left_out @ best.sizes
    if not rows.any():
        return 0.0
    # A third of the resamples leave out any one row, which must not put a wild entry first.
    limit = ceiling(best)
    excess = np.array([tally.sums - best.sums for tally in tallies if tally.floor <= limit])
    picks = (counts @ excess.T).argmin(axis=1)
    return max(float((excess[picks] * left_out).sum() / rows.sum()), 0.0)


def best_of_many(tallies: Sequence[Tally], best: Tally, config: BoardConfig) -> Flag | None:
    """The `flattery` in words, where it is large enough to matter."""
    estimate, decimals = flattery(tallies, best, config.seed), best.score.decimals - 1
    if estimate <= FLATTERY_MATTERS * best.score.se or not round(estimate, decimals):
        return None
    expected = best.score.rounded().score + config.metric.sign * round(estimate, decimals)
    return flags.best_of_many(len(tallies), estimate, expected, decimals, config.unit)


def unproven_gain(best: Tally, earlier: Sequence[tuple[int, Tally]], unit: str) -> Flag | None:
    """Advice to a team whose gain over m submissions is under (sqrt(m) / 2 + 1) · paired se.

    Keeping whatever scores better can gain that much by chance. `earlier` holds former bests,
    oldest first, each with its m.
    """
    for looks, former in earlier:
        gain, se = paired(former, best)
        by_chance = (math.sqrt(looks) / 2 + 1) * se
        unproven = GAIN_MATTERS * best.score.se < gain < by_chance and former.floor <= ceiling(best)
        if unproven:
            decimals = shared_decimals(best, former)
            return flags.unproven_gain(looks, gain, by_chance, decimals, best.units, unit)
    return None
