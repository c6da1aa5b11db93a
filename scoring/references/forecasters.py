"""Forecasters' reference models: the last value, the last season's, and a trend with seasons.

The first two are the naive and seasonal naive methods. Each model is fitted to each series apart,
on any of its rows. A series without training rows is forecast from all the others together.
"""

import warnings
from collections.abc import Iterator

import numpy as np

from scoring.arrays import Floats, Ints, Values
from scoring.references.models import in_proportion
from scoring.spec import Reference
from scoring.splits.strategies import pair_codes
from scoring.splits.timeline import MOST_STEPS, Timeline, trend_terms
from scoring.targets.target import Target

HORIZONS = 32  # at which past errors are measured; the others are interpolated
ERROR_ROWS = 20_000
FEWEST_ERRORS = 5
POOLED_ROWS = 50_000


def forecast(
    reference: Reference,
    timeline: Timeline,
    training: Ints,
    targets: Ints,
    outcome: Values,
    target: Target,
    weights: Floats | None = None,
) -> Values:
    """Predict the rows `targets` from the rows `training`, whose outcomes and weights are given."""
    constant = target.constant(outcome)
    found = list(target.apart(np.repeat(constant[None], len(targets), axis=0)))
    for (part, known, own), predicted in zip(target.each_outcome(outcome), found, strict=True):
        if not len(rows := training[known]):
            continue
        if reference.model == "trend":
            drawn = np.arange(len(rows)) if weights is None else in_proportion(weights[known])
            _fill_by_trend(predicted, timeline, rows[drawn], targets, own[drawn], part)
        else:
            season = timeline.season if reference.model == "seasonal" else 1
            _fill_by_last(predicted, timeline, season, rows, targets, own, part)
        # A line or a spread would otherwise take counts and prices below 0.
        if (amounts := part.as_amounts(own)) is not None and amounts.min() >= 0:
            predicted.clip(0, out=predicted)
    return target.side_by_side(found)


class _History:
    """Training rows in cells, each with those of one key at one step."""

    def __init__(self, keys: Ints, steps: Ints, training: Ints) -> None:
        self.keys, self.steps, self.training = keys, steps, training
        codes = keys[training] * MOST_STEPS + steps[training]
        self.order = np.argsort(codes, kind="stable")
        self.cells, self.starts, self.sizes = np.unique(
            codes[self.order], return_index=True, return_counts=True
        )

    def latest(self, rows: Ints, lag: int = 1) -> Ints:
        """For each row, its key's last cell that is at least `lag` steps before it, or -1."""
        keys = self.keys[rows]
        found = np.searchsorted(self.cells, keys * MOST_STEPS + self.steps[rows] - lag, "right") - 1
        return np.where(self.cells[found] // MOST_STEPS == keys, found, -1)

    def by_size(self, cells: Ints) -> Iterator[tuple[Ints, Ints]]:
        """For each size among these cells: their places, and a line of training rows for each."""
        for size in np.unique(self.sizes[cells]):
            own = np.flatnonzero(self.sizes[cells] == size)
            yield own, self.order[self.starts[cells[own], None] + np.arange(size)]


def _fill_by_last(
    predicted: Values,
    timeline: Timeline,
    season: int,
    training: Ints,
    targets: Ints,
    outcome: Values,
    target: Target,
) -> None:
    """From the same series and point of the season, or failing that from the nearest thing."""
    phase, series = timeline.steps % season, timeline.series
    waiting, amounts = np.arange(len(targets)), target.as_amounts(outcome)
    for keys in (pair_codes(series, phase), series, phase, np.zeros_like(phase)):
        history = _History(keys, timeline.steps, training)
        cells = history.latest(targets[waiting])
        found, cells, waiting = waiting[cells >= 0], cells[cells >= 0], waiting[cells < 0]
        if len(found) and amounts is not None and target.shape:
            predicted[found] = _with_spread(history, series, targets[found], cells, amounts, target)
        elif len(found):
            distinct, places = np.unique(cells, return_inverse=True)
            answers = predicted[: len(distinct)].copy()
            for own, rows in history.by_size(distinct):
                answers[own] = target.from_neighbors(outcome[rows])
            predicted[found] = answers[places]
        if not len(waiting):
            return


def _with_spread(
    history: _History, series: Ints, rows: Ints, cells: Ints, amounts: Floats, target: Target
) -> Floats:
    """Each cell's median, with the quantiles of this method's past errors as far ahead.

    Errors count in both directions, and in units of their series' mean error one step ahead.
    Past half the history's length they grow as a random walk's do, with the horizon's root.
    """
    medians, training = np.empty(len(history.cells)), history.training
    for own, members in history.by_size(np.arange(len(medians))):
        medians[own] = np.median(amounts[members], axis=1)

    def errors(places: Ints, lag: int) -> tuple[Ints, Floats]:
        source = history.latest(training[places], lag)
        known = source >= 0
        return series[training[places[known]]], amounts[places[known]] - medians[source[known]]

    whose, misses = errors(np.arange(len(training)), 1)
    if not len(misses):
        return np.asarray(medians[cells, None] + target.constant(amounts - np.median(amounts)))
    totals, counts = (np.bincount(whose, w, series.max() + 1) for w in (np.abs(misses), None))
    scale = np.where(counts > 0, totals / np.maximum(counts, 1), np.abs(misses).mean())
    ahead = history.steps[rows] - history.cells[cells] % MOST_STEPS
    lags = np.unique(ahead.clip(1, max(int(np.ptp(history.steps[training])) // 2, 1)))
    if len(lags) > HORIZONS:
        lags = np.unique(np.geomspace(lags[0], lags[-1], HORIZONS).round().astype(np.intp))
    sample, spreads = np.random.default_rng(0).permutation(len(training))[:ERROR_ROWS], {}
    for lag in dict.fromkeys([1, *lags.tolist()]):
        whose, misses = errors(sample, lag)
        scaled = misses[scale[whose] > 0] / scale[whose][scale[whose] > 0]
        if lag == 1 or len(scaled) >= FEWEST_ERRORS:
            spreads[lag] = target.constant(np.concatenate([scaled, -scaled, [0.0]]))
    spread = np.array(
        [np.interp(ahead, list(spreads), q) for q in np.transpose([*spreads.values()])]
    )
    spread *= scale[series[rows]] * np.sqrt(np.maximum(ahead / max(spreads), 1))
    return np.asarray((medians[cells] + spread).T)


def _fill_by_trend(
    predicted: Values,
    timeline: Timeline,
    training: Ints,
    targets: Ints,
    outcome: Values,
    target: Target,
) -> None:
    known, wanted = (_by_series(timeline.series[rows]) for rows in (training, targets))
    fits = [(known[series], own) for series, own in wanted.items() if series in known]
    if new := [own for series, own in wanted.items() if series not in known]:
        pooled = np.random.default_rng(0).permutation(len(training))[:POOLED_ROWS]
        fits.append((pooled, np.concatenate(new)))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # as for the other references
        for rows, own in fits:
            steps = timeline.steps[np.concatenate([training[rows], targets[own]])]
            x, y = trend_terms(steps, len(rows), timeline.cycles), outcome[rows]
            if x.shape[1] and not target.is_uniform(y):
                predicted[own] = target.fit(x[: len(rows)], y, None)(x[len(rows) :])
            else:
                predicted[own] = target.constant(y)


def _by_series(series: Ints) -> dict[int, Ints]:
    order = np.argsort(series, kind="stable")
    distinct, starts = np.unique(series[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(order, starts[1:]), strict=False))
