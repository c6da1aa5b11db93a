"""A model's MSE as the variance of its predictions and the rest."""

import time
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from scoring.arrays import Bools, Floats, Ints, Values
from scoring.debrief.reference_fitter import ReferenceFitter, at_most
from scoring.inference.ranking import t_quantile
from scoring.metrics.columns import columns_of, with_columns
from scoring.spec import Reference
from scoring.splits import Split
from scoring.splits.layout import UNIT

FEWEST_PARTS, MOST_PARTS, FEWEST_ROWS = 5, 10, 30
FEWEST_DRAWS, MOST_DRAWS = 5, 30
NEGLIGIBLE = 0.001  # of a model's MSE


@dataclass(frozen=True)
class ErrorParts:
    model: str
    mse: float
    variance: float
    # Bias², which holds the noise too where the truth is unknown. None if within its own error.
    bias: float | None
    most_biased: bool


@dataclass(frozen=True)
class BiasVariance:
    fits: int  # of each model
    fit_rows: int
    training_rows: int
    hidden_rows: int
    noise: float | None  # the truth's own MSE
    models: list[ErrorParts]


@dataclass(frozen=True)
class Estimates:
    """For each model. Those of bias are also given with each independent draw left out."""

    mse: Floats
    variance: Floats
    bias: Floats
    bias_without: Floats


def bias_variance(
    split: Split, references: Sequence[Reference], seconds: float = 15
) -> BiasVariance | None:
    """Each reference's MSE on the hidden rows, as bias², variance and noise.

    For predictions p over refits, and the truth f, these are means over the rows of

        MSE = (E p − f)² + Var p + (y − f)²

    With `data.truth`, models are fitted on the training rows with their noise drawn again, for up
    to `seconds` of CPU time. Without it they are fitted on separate parts of those rows.
    None for classes, or with too few training rows to make such parts.
    """
    # A forecaster that is fitted on a part of its history is another forecaster.
    references = [reference for reference in references if not reference.forecasts]
    if not split.target.has_bias_and_variance or not references:
        return None
    rng = np.random.default_rng(0)
    hidden = at_most(split.scored_positions, rng)
    fitter, noise = ReferenceFitter(split, references, split.target), None
    if split.spec.data.truth:
        truth = split.target.written(split.frame[split.spec.data.truth]).to_numpy()
        noise = float(np.square(fitter.outcome - truth)[hidden].mean())
        training = at_most(split.training_positions, rng)
        pairs = _with_redrawn_noise(fitter, truth, training, hidden, rng, seconds)
        found, fits, rows = _estimates(pairs - truth[hidden], noise), 2 * len(pairs), len(training)
    elif parts := _parts(split, references, rng):
        predicted = np.array([[fitter.predictions(part, hidden)] for part in parts])
        found = _estimates(predicted - fitter.outcome[hidden], 0)
        fits, rows = len(parts), sum(map(len, parts)) // len(parts)
    else:
        return None
    known = _stands_out(found.bias, found.bias_without, found.mse)
    most = _most_biased(found, known, with_noise=noise is None)
    models = [
        ErrorParts(
            reference.name,
            float(found.mse[at]),
            float(found.variance[at]),
            float(found.bias[at]) if known[at] else None,
            bool(most[at]),
        )
        for at, reference in enumerate(references)
    ]
    return BiasVariance(fits, rows, len(split.training_positions), len(hidden), noise, models)


def _with_redrawn_noise(
    fitter: ReferenceFitter,
    truth: Floats,
    training: Ints,
    hidden: Ints,
    rng: np.random.Generator,
    seconds: float,
) -> Floats:
    """Predictions by draw, then by its two fits, by model and by row.

    Each row keeps the size of its noise and draws the sign (a wild bootstrap). A draw's second fit
    has the opposite signs, so the mean of the two is exact for a model that is linear in outcomes.
    """
    deadline, noise, redrawn = time.process_time() + seconds, fitter.outcome - truth, copy(fitter)
    draws: list[list[list[Values]]] = []
    while len(draws) < (MOST_DRAWS if time.process_time() < deadline else FEWEST_DRAWS):
        drawn = noise[training] * rng.choice((-1, 1), len(training))
        draws.append([])
        for side in (drawn, -drawn):
            redrawn.outcome = with_columns(truth.copy(), columns_of(fitter.outcome))
            redrawn.outcome[training] += side
            draws[-1].append(redrawn.predictions(training, hidden))
    return np.array(draws)


def _parts(split: Split, references: Sequence[Reference], rng: np.random.Generator) -> list[Ints]:
    """Whole units, and no row twice: bootstrapped fits share rows, which hides variance."""
    training = split.training_positions
    distinct, units = np.unique(split.frame[UNIT].to_numpy()[training], return_inverse=True)
    rows_needed = max(FEWEST_ROWS, *(reference.k or 0 for reference in references))
    count = min(MOST_PARTS, len(distinct), len(training) // rows_needed)
    if count < FEWEST_PARTS:
        return []
    assigned = (rng.permutation(len(distinct)) % count)[units]
    return [at_most(training[assigned == part], rng) for part in range(count)]


def _estimates(errors: Floats, noise: float) -> Estimates:
    """From errors by independent draw, then by its fits, by model and by row.

    The mean product of two different draws' errors is unbiased for bias², where the square of
    their mean would take in some of the variance.
    """
    draws, means = len(errors), errors.mean(axis=1)
    products = np.einsum("amr,bmr->abm", means, means) / errors.shape[-1]
    products[np.diag_indices(draws)] = 0
    total = products.sum(axis=(0, 1))
    bias, squares = total / (draws * (draws - 1)), np.square(errors).mean(axis=(0, 1, 3))
    without = (total - 2 * products.sum(axis=1)) / ((draws - 1) * (draws - 2))
    return Estimates(squares + noise, np.clip(squares - bias, 0, squares), bias, without)


def _stands_out(estimate: Floats, without: Floats, mse: Floats) -> Bools:
    """Whether it passes the 95% margin of its jackknife standard error, and is worth a word."""
    draws = len(without)
    margin = t_quantile(draws) * np.sqrt((draws - 1) * without.var(axis=0))
    return np.asarray(estimate > np.maximum(margin, NEGLIGIBLE * mse))


def _most_biased(found: Estimates, known: Bools, *, with_noise: bool) -> Bools:
    """Where the noise is mixed in, only an excess over another model shows that there is bias."""
    if not known.any():
        return known
    most = known & np.isclose(found.bias, found.bias[known].max(), rtol=1e-9, atol=0)
    if with_noise:
        least = np.argmin(np.where(known, found.bias, np.inf))
        without = found.bias_without - found.bias_without[:, [least]]
        most &= _stands_out(found.bias - found.bias[least], without, found.mse)
    return np.asarray(most)
