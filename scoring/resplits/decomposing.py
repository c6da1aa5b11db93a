"""A model's MSE as the variance of its predictions and the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.arrays import Floats, Ints
from scoring.resplits.bench import Bench, at_most
from scoring.spec import Reference
from scoring.splits import Split
from scoring.splits.layout import IGNORED, UNIT, USAGE
from scoring.tables import encode_outcome

FEWEST_PARTS, MOST_PARTS, FEWEST_ROWS = 5, 10, 30


@dataclass(frozen=True)
class ErrorParts:
    model: str
    kind: str
    flexibility: int | None
    mse: float
    variance: float
    rest: float  # mse - variance: bias² and noise together
    bias_squared: float | None  # where the data has a truth column


@dataclass(frozen=True)
class BiasVariance:
    parts: int  # disjoint parts of the training rows; each model is fitted on each
    part_rows: int
    hidden_rows: int
    noise: float | None  # the truth's own MSE
    models: list[ErrorParts]


def bias_variance(split: Split, references: Sequence[Reference]) -> BiasVariance | None:
    """None for classes, or with too few training rows to make independent fits."""
    rng = np.random.default_rng(0)
    if split.classes or not references or not (parts := _parts(split, references, rng)):
        return None
    hidden = split.test_positions()
    hidden = at_most(hidden[split.frame[USAGE].to_numpy()[hidden] != IGNORED], rng)
    bench = Bench(split, references, "number")
    outcome, truth, noise = bench.outcome[hidden], None, None
    if split.spec.data.truth:
        truth = encode_outcome(split.frame[split.spec.data.truth].iloc[hidden], "number", ())
        noise = float(np.square(outcome - truth).mean())
    fits = np.array([bench.predictions(part, hidden) for part in parts])
    models = [_decompose(r, fits[:, index], outcome, truth) for index, r in enumerate(references)]
    return BiasVariance(len(parts), sum(map(len, parts)) // len(parts), len(hidden), noise, models)


def _parts(split: Split, references: Sequence[Reference], rng: np.random.Generator) -> list[Ints]:
    """Whole units, and no row twice: bootstrapped fits share rows, which hides variance."""
    training = split.training_positions
    distinct, units = np.unique(split.frame[UNIT].to_numpy()[training], return_inverse=True)
    rows_needed = max(FEWEST_ROWS, *(reference.k or 0 for reference in references))
    count = min(MOST_PARTS, len(distinct), len(training) // rows_needed)
    if count < FEWEST_PARTS:
        return []
    dealt = (rng.permutation(len(distinct)) % count)[units]
    return [at_most(training[dealt == part], rng) for part in range(count)]


def _decompose(
    reference: Reference, fits: Floats, outcome: Floats, truth: Floats | None
) -> ErrorParts:
    mse, variance = float(np.square(fits - outcome).mean()), float(fits.var(axis=0, ddof=1).mean())
    bias_squared = None
    if truth is not None:  # the mean of a few fits still varies, and that is no bias
        distance = float(np.square(fits.mean(axis=0) - truth).mean())
        bias_squared = max(0.0, distance - variance / len(fits))
    name, flexibility = reference.name, reference.k or reference.degree
    rest = max(0.0, mse - variance)
    return ErrorParts(name, reference.model, flexibility, mse, variance, rest, bias_squared)
