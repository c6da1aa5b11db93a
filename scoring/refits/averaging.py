"""Each row's value, averaged over the splits that predict it. Predictions are never averaged."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, compress, pairwise

import numpy as np

from scoring.arrays import Floats, Ints, Values, mean, with_weight
from scoring.inference.tally import Part, Tally, tally_own
from scoring.metrics import Metric

FEWEST_ROWS = 10  # for a split to count by itself under a metric that is not a mean
ALL = slice(None)
# A unit that is checked also helps to fit the others, so their losses go together. Differences
# between methods then vary more than their standard errors say: 1 to 1.5 times, by calibration.
SHARED_FITS = 1.2


class SplitRows:
    """Rows with known outcomes, of which each split predicts some."""

    def __init__(
        self,
        metric: Metric,
        outcome: Values,
        weights: Floats | None,
        by_split: Sequence[Ints],
        repeat: int,
    ) -> None:
        self._metric, self._entries = metric, np.concatenate(by_split)
        self._outcome = outcome[self._entries]
        self._weights = None if weights is None else weights[self._entries]
        counts = np.bincount(self._entries)
        self.rows = np.flatnonzero(counts)  # those that some split predicts
        self._counts = counts[self.rows]
        self._row_weights = None if weights is None else _unless_zero(weights[self.rows])
        self.weight = float(len(self.rows) if weights is None else weights[self.rows].sum())
        self._alike = all(rows is by_split[0] for rows in by_split)
        ends = list(accumulate(map(len, by_split), initial=0))
        self._starts, splits = ends[:-1], [slice(*pair) for pair in pairwise(ends)]
        self._defined = np.array([self._is_defined(own) for own in splits])
        sizes = np.ones(len(self._entries)) if self._weights is None else self._weights
        self._split_weights = np.add.reduceat(sizes, self._starts)
        # A metric that is not a mean scores each split by itself. Where one is too small for an
        # AUC or an R² of its own, the rows' values come from its whole repeat.
        self._pieces = list(compress(splits, self._defined)) if metric.linearized else []
        usable = self._defined & (np.diff(ends) >= FEWEST_ROWS)
        self._pooled = [
            slice(ends[start], ends[min(start + repeat, len(splits))])
            for start in range(0, len(splits), repeat)
            if metric.linearized and not usable[start : start + repeat].all()
        ]

    def _is_defined(self, own: slice) -> bool:
        metric, weights = self._metric, None if self._weights is None else self._weights[own]
        counted = with_weight(self._outcome[own], weights)
        if not metric.linearized:
            return len(counted) > 0
        return metric.can_score(counted) and not metric.check(counted, metric.classes, "")

    def average(self, predicted: Values) -> tuple[Floats, Floats]:
        """A value for each of `rows`, whose weighted mean is the score; and each split's score."""
        values = (
            np.zeros(len(predicted)) if self._metric.linearized else self._values(ALL, predicted)
        )
        for own in self._pieces:
            values[own] = self._values(own, predicted)
        totals = np.add.reduceat(
            values if self._weights is None else values * self._weights, self._starts
        )
        scores = totals / np.where(self._defined, self._split_weights, np.nan)
        for own in self._pooled:
            values[own] = self._values(own, predicted)
        if self._alike:
            by_row = values.reshape(len(scores), -1).mean(axis=0)
        else:
            by_row = np.bincount(self._entries, values)[self.rows] / self._counts
        if self._metric.linearized:
            # Values average to a split's score only if its rows count alike, which they don't
            # where some are in more splits than others.
            by_row += mean(values, _unless_zero(self._weights)) - mean(by_row, self._row_weights)
        return by_row, scores

    def _values(self, own: slice, predicted: Values) -> Floats:
        weights = None if self._weights is None else _unless_zero(self._weights[own])
        return self._metric.values(self._outcome[own], predicted[own], weights)


def tally_of(metric: Metric, part: Part, values: Floats) -> Tally:
    """The tally of a part whose rows have these values."""
    given = replace(metric, function=lambda _outcome, values, **_: values, row_losses=None)
    return tally_own(given, part, values)


def for_comparing(tally: Tally) -> Tally:
    """The same score, with its units' losses spread `SHARED_FITS` times as widely about it."""
    expected = tally.loss * tally.sizes
    return replace(tally, sums=expected + SHARED_FITS * (tally.sums - expected))


def _unless_zero(weights: Floats | None) -> Floats | None:
    return weights if weights is not None and weights.any() else None
