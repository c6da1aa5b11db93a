"""A split's rows, encoded once so that the references can be fitted to any of them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from scoring.arrays import Floats, Ints, Values
from scoring.references.features import Inputs
from scoring.references.forecasters import forecast
from scoring.references.models import fit
from scoring.spec import Reference
from scoring.splits import Split
from scoring.targets import Target

MAX_ROWS = 5_000  # to fit on, and to score on, at a time


def at_most(rows: Ints, rng: np.random.Generator) -> Ints:
    """`rows`, or a sorted random sample of `MAX_ROWS` of them if there are more."""
    return rows if len(rows) <= MAX_ROWS else np.sort(rng.choice(rows, MAX_ROWS, replace=False))


class ReferenceFitter:
    def __init__(self, split: Split, references: Sequence[Reference], target: Target) -> None:
        # Any row may come to be for training, so the target learns from all rows.
        self.target, self.references = target.learn(split.frame), references
        self.outcome = self.target.encode(split.frame)
        self.weights = split.weights(np.arange(len(split.frame)))
        by_inputs = defaultdict(list)
        self.split = split
        for reference in (reference for reference in references if not reference.forecasts):
            by_inputs[tuple(reference.inputs or split.spec.data.inputs)].append(reference)
        self.groups = [(Inputs.of(split.frame[list(n)]), group) for n, group in by_inputs.items()]

    def _weights(self, rows: Ints) -> Floats | None:
        return None if self.weights is None else self.weights[rows]

    def can_score(self, rows: Ints) -> bool:
        """Whether the metric is defined on those of the rows that have a weight."""
        return self.target.metric.can_score(self.outcome[rows], self._weights(rows))

    def score(self, rows: Ints, predicted: Values) -> float:
        """The score of predictions for these rows."""
        values = self.target.metric.row_values(self.outcome[rows], predicted, self._weights(rows))
        return float(values.mean())

    def predictions(
        self, training: Ints, targets: Ints, history: Ints | None = None
    ) -> list[Values]:
        """Fit each reference model on some rows, and predict others.

        Where `training` is a sample, forecasters need the whole `history` that it was drawn from.
        """
        past = training if history is None else history
        known = self.outcome[past], self.target, self._weights(past)
        found = {
            reference.name: forecast(reference, self.split.timeline, past, targets, *known)
            for reference in self.references
            if reference.forecasts
        }
        outcome = self.outcome[training]
        for inputs, group in self.groups:
            predict = fit(group, inputs, training, outcome, self.target, self._weights(training))
            found.update(zip((r.name for r in group), predict(targets), strict=True))
        return [found[reference.name] for reference in self.references]
