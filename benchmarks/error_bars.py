"""How well standard errors hold where a few rows decide: under uneven weights or a rare class."""

from collections.abc import Iterable, Iterator

import numpy as np

from benchmarks.encodings import encoding_for, target_of
from scoring.arrays import Floats
from scoring.inference.tally import Part, Score, score_own

ROWS = 1000
EVERYONE = 400_000  # rows, whose score stands for the truth


def _scored(metric: str, outcome: Floats, said: Floats, weights: Floats | None = None) -> Score:
    encoding, every = encoding_for(metric), np.arange(len(outcome))
    part = Part.of(every, encoding.outcomes(outcome), every, weights)
    return score_own(target_of(metric).metric, part, encoding.predictions(said))[0]


def _held(scores: Iterable[Score], truth: float) -> tuple[float, float]:
    """The root mean square standard error over the true one, and how often ± 2 holds the truth."""
    found, errors = np.array([(score.score, score.se) for score in scores]).T
    ratio = np.sqrt(np.mean(errors**2)) / found.std()
    return float(ratio), float(np.mean(np.abs(found - truth) <= 2 * errors))


def under_weights(metric: str, spread: float, runs: int, rows: int = ROWS) -> tuple[float, float]:
    """`_held` under log-normal weights, whose logs have the sd `spread`."""
    rng = np.random.default_rng([rows, *metric.encode()])

    def draw(rows: int, spread: float) -> Score:
        truth = rng.normal(0, 1.5, rows)
        weights = rng.lognormal(0, spread, rows)
        return _scored(metric, rng.normal(truth, 1), rng.normal(truth, 0.5), weights)

    return _held([draw(rows, spread) for _ in range(runs)], draw(EVERYONE, 0).score)


def with_few(metric: str, apart: float, positives: int, runs: int) -> tuple[float, float]:
    """`_held` where the two classes' predictions are normal, with means `apart` by so many sds."""
    rng = np.random.default_rng([positives, *metric.encode()])

    def draw(rows: int) -> Score:
        positive = np.arange(rows) < positives * rows // ROWS
        return _scored(metric, positive - 0.5, rng.normal(apart * (positive - 0.5)))

    return _held([draw(ROWS) for _ in range(runs)], draw(5 * EVERYONE).score)


def weight_rows(runs: int) -> Iterator[list[str]]:
    for metric in ("mae", "rmse", "accuracy", "f1", "auc"):
        found = (under_weights(metric, spread, runs) for spread in (1, 2, 3))
        yield [f"`{metric}`", *(f"{ratio:.2f}, {held:.0%}" for ratio, held in found)]


def rare_rows(runs: int) -> Iterator[list[str]]:
    for metric in ("auc", "average_precision"):
        for auc, apart in ((0.7, 0.74), (0.85, 1.47), (0.95, 2.33)):
            found = (with_few(metric, apart, positives, runs) for positives in (6, 10, 20, 50, 200))
            yield [f"`{metric}`", str(auc), *(f"{ratio:.2f}, {held:.0%}" for ratio, held in found)]
