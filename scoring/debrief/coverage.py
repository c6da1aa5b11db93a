"""How often intervals and quantiles held, against how often they promised to."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from scoring.arrays import Values
from scoring.inference.ranking import LEVEL
from scoring.inference.tally import Part, mean_and_se
from scoring.targets.target import Promise


@dataclass(frozen=True)
class Coverage:
    promised: float
    actual: float
    low: float  # a 95% confidence interval of the actual share
    high: float
    width: float | None  # the mean, of a range


def clopper_pearson(share: float, draws: float, tail: float) -> tuple[float, float]:
    """The exact interval for a share of some draws, which misses on each side with chance `tail`.

    With h hits and m misses its ends are quantiles of Beta(h, m + 1) and Beta(h + 1, m).
    """
    hits, misses = draws * share, draws * (1 - share)
    low = float(betaincinv(hits, misses + 1, tail)) if hits > 0 else 0.0
    high = float(betaincinv(hits + 1, misses, 1 - tail)) if misses > 0 else 1.0
    return low, high


def coverage_of(promise: Promise, part: Part) -> Coverage:
    """The share of a part's rows on which a promise was kept.

    Its interval is Clopper and Pearson's, at the number of independent rows that would give the
    same standard error as these units do (Korn and Graubard, 1998). So it never shrinks to nothing.
    """
    weights = np.ones(len(part.rows)) if part.weights is None else part.weights
    sizes: Values = np.bincount(part.units, weights)
    kept: Values = np.bincount(part.units, weights * promise.kept)
    actual, se = mean_and_se(kept, sizes)
    se *= part.widening
    if se:
        rows = min(actual * (1 - actual) / se**2, weights.sum() ** 2 / (weights @ weights))
    else:
        rows = sizes.sum() ** 2 / (sizes @ sizes)
    low, high = clopper_pearson(actual, rows, LEVEL / 2)
    width = None if promise.widths is None else float(np.average(promise.widths, weights=weights))
    return Coverage(promise.share, actual, low, high, width)
