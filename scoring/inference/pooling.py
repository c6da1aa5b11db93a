"""One tally from those of several rounds, each on rows of its own."""

import math
from collections.abc import Sequence

import numpy as np

from scoring.inference.persistence import widening
from scoring.inference.tally import Score, Tally, floor_of, mean_and_se, unrooted
from scoring.metrics import Metric


def pooled(metric: Metric, tallies: Sequence[Tally], weights: Sequence[float]) -> Tally:
    """The score over all the rounds' rows. `weights` has each round's rows, or their total weight.

    It is the weighted mean of the rounds' scores or, for a root, the root of that of their squares.
    The draws are all the rounds' blocks, measured from the pooled score, so differences between
    rounds add to the standard error. Errors persist through them as in the last round, which has
    the most training rows.
    """
    if len(tallies) == 1:
        return tallies[0]
    counts = [len(tally.sizes) for tally in tallies]
    sums = np.concatenate([unrooted(t.sums, t.sizes) if metric.rooted else t.sums for t in tallies])
    sizes = np.concatenate([tally.sizes for tally in tallies])
    losses = np.array([tally.loss for tally in tallies])
    rows, shares = np.array([tally.score.n for tally in tallies]), np.divide(weights, sum(weights))
    loss = float(shares @ (losses**2 if metric.rooted else losses))
    deviations = (sums - loss * sizes) * np.repeat(shares * rows.sum() / rows, counts)
    if metric.rooted and loss:
        loss = math.sqrt(loss)
        deviations /= 2 * loss
    sums = loss * sizes + deviations
    units, persistence = sum(tally.units for tally in tallies), tallies[-1].persistence
    se = mean_and_se(sums, sizes)[1] * widening(persistence, units, rows.sum())
    if not se:  # the rounds' effective units add up like this
        unseen = [t.score.se or metric.unseen_se(t.score.score, t.units) for t in tallies]
        se = float(shares**2 @ unseen)
    score = Score(metric.sign * loss + 0.0, se, int(rows.sum()))
    floor = floor_of(metric, score.score)
    return Tally(score, units, 0.0, sums, sizes, floor, 0.0, persistence, metric.rooted)
