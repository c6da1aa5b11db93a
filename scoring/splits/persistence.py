"""How long errors last in a split by time, judged from the training rows alone.

The hidden period can't tell: in a month that is warm throughout, an error that lasts looks just
like a better forecast. The training rows hold many such months.
"""

from dataclasses import replace
from itertools import product, starmap
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from scoring.arrays import Floats, Ints, Values
from scoring.inference.persistence import Persistence, widening
from scoring.splits.layout import TEST, TRAIN, UNIT, USAGE
from scoring.splits.split import Split
from scoring.splits.strategies import FEWEST_BLOCKS, codes_of, time_ranks, unit_codes
from scoring.splits.timeline import trend_terms

LATEST_BLOCKS, MOST_POINTS = 2000, 4000  # how much of a long history is read, and how finely
MOST_INPUTS, MOST_CATEGORIES, POINTS_PER_INPUT = 30, 8, 10
# The candidates, with their reach in blocks. The first is independence.
MODELS = [
    Persistence(0.0, 1.0),
    *starmap(Persistence, product(np.geomspace(0.5, 2000, 20), np.geomspace(0.25, 30, 16))),
]
# These two were set by simulation, for 95% coverage at little cost where errors are independent.
INDEPENDENT = 0.8  # the prior chance
CAUTION = 0.8  # the posterior chance that the widening is enough
# A trend is curved if growth explains so many times what the drift around it would. This too was
# set by simulation. A freer curve, such as a polynomial, takes a wandering slope for a trend.
CURVED, FEWEST_COSINES = 400, 20
RATES = np.linspace(-6, 6, 240)  # of that growth, over the whole history
CURVE_COSINE = 3  # the drift's power there is what chance would give the curve


class _Fit(NamedTuple):
    model: Persistence
    unexplained: float  # the residuals' sum of squares
    by_drift: float  # what one more slow term would explain of that by chance


def with_persistence(split: Split) -> Split:
    """The split with the `Persistence` of what a regression leaves of its training outcomes.

    The outcomes are averaged by time, and regressed on a trend with seasons, the inputs and their
    squares. The trend is a line, with exponential growth where that is clear. Classes and lists
    count as whether a row has the commonest. Of several outcomes, the most persistent decides.
    """
    if not split.in_blocks:
        return split
    spec, timeline = split.spec, split.timeline
    rows = split.frame[split.frame[TEST] == 0]
    times, hidden = time_ranks(rows, unit_codes(rows, spec), spec), rows[USAGE].to_numpy() != TRAIN
    blocks = rows[UNIT][hidden].nunique()
    block_times, block_rows = (np.ptp(times[hidden]) + 1) / blocks, hidden.sum() / blocks
    read = np.flatnonzero(~hidden & (times[hidden].min() - times <= LATEST_BLOCKS * block_times))
    if (weights := split.weights(read)) is not None and weights.any():
        read = read[weights > 0]
    step = np.ptp(times[read]) // MOST_POINTS + 1
    inputs, found = _inputs(split, read), [MODELS[0]]
    # The target reads the outcomes: their column's type can turn on a private one.
    for target, known, outcome in split.target.each_outcome(split.outcomes(read)):
        if not known.any() or target.is_uniform(outcome):
            continue
        if (amounts := target.as_amounts(outcome)) is None:
            classes = pd.Series(target.as_categories(outcome))
            amounts = np.asarray(classes.isin(classes.mode()[:1]), np.float64)
        own, points = read[known], times[read[known]] // step
        means = _by_time(np.column_stack([amounts, inputs[known]]), timeline.series[own], points)
        steps = pd.Series(timeline.steps[own]).groupby(points).mean().to_numpy()
        terms = trend_terms(steps, len(steps), timeline.cycles)
        given = _scaled(means[:, 1:])
        given = np.column_stack([given, given**2])[:, : len(means) // POINTS_PER_INPUT]
        curve = _growth(means[:, 0], np.column_stack([terms, given]), steps)
        straight, curved = (
            _fitted(means[:, 0], np.column_stack([terms, given, *more]), block_times / step)
            for more in ([], [curve])
        )
        explained = (straight.unexplained - curved.unexplained) / 2  # a size and a rate
        found.append((curved if explained > CURVED * curved.by_drift else straight).model)
    strength, reach, noise = max(found, key=_typical_widening)
    # A few times may be there twice, as when the clocks go back.
    one_series = len(np.unique(timeline.steps[read])) > 0.99 * len(read)
    measured = Persistence(
        float(strength), float(reach * block_rows), float(noise * step * one_series)
    )
    return replace(split, persistence=measured)


def _inputs(split: Split, positions: Ints) -> Floats:
    """Numbers as they are, and indicators of a few categories, such as rain or a promotion."""
    allowed_for = {split.spec.split.column, *split.timeline.named_by}
    names = [name for name in split.spec.data.inputs if name not in allowed_for]
    columns: list[Values] = [np.empty((len(positions), 0))]
    for _, column in split.frame[names[:MOST_INPUTS]].iloc[positions].items():
        if is_numeric_dtype(column):
            columns.append(column.to_numpy(float, na_value=np.nan))
        elif (codes := codes_of(column)).max() < MOST_CATEGORIES:
            columns.append(codes[:, None] == np.arange(1, codes.max() + 1))
    return np.column_stack(columns)[:, :MOST_INPUTS]


def _scaled(columns: Floats) -> Floats:
    """Those that aren't all 0, with a largest size of 1."""
    sizes = np.abs(columns).max(axis=0, initial=0)
    return np.asarray(columns[:, sizes > 0] / sizes[sizes > 0])


def _by_time(values: Floats, series: Ints, times: Ints) -> Floats:
    """Each time's means, from each series' own level, so that a gap in one is no change of level.

    Short series, such as visits, share a level: one of their own would take the drift with it.
    """
    own = pd.Series(times).groupby(series)
    lasting = own.transform("max") - own.transform("min") > np.ptp(times) / 2
    table = pd.DataFrame(values)
    table -= table.groupby(np.where(lasting, series, -1)).transform("mean")
    means: Floats = table.groupby(times).mean().to_numpy()
    return np.nan_to_num(means, posinf=0, neginf=0)


def _growth(series: Floats, regressors: Floats, steps: Floats) -> Floats:
    """The exponential curve that explains the most of what the regressors leave."""
    curves = np.exp(np.outer((steps - steps.min()) / (np.ptp(steps) or 1), RATES))
    known = np.column_stack([np.ones(len(series)), _scaled(regressors)])
    left = curves - known @ np.linalg.lstsq(known, curves)[0]
    explained = np.abs(series @ left) / (np.linalg.norm(left, axis=0) + 1e-9)
    return np.asarray(curves[:, explained.argmax()])


def _fitted(series: Floats, regressors: Floats, block: float) -> _Fit:
    """The likeliest of the `MODELS` that widen enough, for a series with `block` points a block.

    The likelihood is Whittle's, on the residuals' cosines that are slower than a block. Each is
    made up for what the regression takes from it, or left out if that is over half.
    """
    from scipy.fft import dct  # here, since reading a split and scoring load no scipy
    from scipy.linalg import orth

    count = len(series)
    basis = orth(np.column_stack([np.ones(count), _scaled(regressors)]))
    scale = np.abs(series).max() or 1
    series = series / scale
    residuals = series - basis @ (basis.T @ series)
    unexplained = float(residuals @ residuals)
    # A holiday or a typing error would pass for noise, and drown the drift of all other times.
    limit = 2 * np.quantile(np.abs(residuals), 0.9)
    residuals = residuals.clip(-limit, limit)
    residuals -= basis @ (basis.T @ residuals)
    left = 1 - np.square(dct(basis, norm="ortho", axis=0)).sum(axis=1)
    cosines = np.flatnonzero(left[: int(count / block)] > 0.5)
    power = dct(residuals, norm="ortho")[cosines] ** 2 / left[cosines]
    unknown = np.inf if len(cosines) < FEWEST_COSINES else 0.0
    if power.sum() < 1e-18:  # nothing but rounding is left
        return _Fit(MODELS[0], unexplained, unknown)
    strength, reach, _ = np.array(MODELS).T[:, :, None]
    rates = np.pi * np.append(CURVE_COSINE, cosines) * block / count
    at_curve, spectra = np.hsplit(1 + strength / (1 + (rates * reach) ** 2), [1])
    fit = -(np.log(spectra).sum(axis=1) + len(power) * np.log((power / spectra).sum(axis=1))) / 2
    posterior = np.exp(fit - fit.max())
    posterior[0] *= INDEPENDENT / (1 - INDEPENDENT) * (len(MODELS) - 1)
    enough = np.quantile(_WIDENINGS, CAUTION, weights=posterior, method="inverted_cdf")
    best = np.where(enough <= _WIDENINGS, posterior, 0).argmax()
    noise = np.mean(power / spectra[best])
    model = MODELS[best]._replace(noise=noise * scale**2)
    return _Fit(model, unexplained, unknown or noise * at_curve[best, 0])


def _typical_widening(model: Persistence) -> float:
    """On half the usual number of hidden blocks."""
    return widening(model, FEWEST_BLOCKS // 2, FEWEST_BLOCKS // 2)


_WIDENINGS = np.array([_typical_widening(model) for model in MODELS])
