"""For classes with a known truth: each model's error rate, over the least that there can be."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.arrays import Values
from scoring.debrief.reference_fitter import ReferenceFitter, at_most
from scoring.spec import Reference
from scoring.splits import Split
from scoring.splits.truth import class_truth
from scoring.targets.label import Label


@dataclass(frozen=True)
class ErrorRates:
    bayes_error: float
    expected: bool  # whether the rates are expectations under true probabilities, or counts
    hidden_rows: int
    models: list[tuple[str, float]]


def error_rates(split: Split, references: Sequence[Reference]) -> ErrorRates | None:
    """The references' error rates on the hidden rows, and that of the Bayes rule.

    `data.truth` holds each row's likeliest class or, with two classes, the probability of one.
    Given probabilities q, a label p errs at the rate |p − q|, and the Bayes rule at min(q, 1 − q).
    None for numbers, or without such a column.
    """
    applies = split.target.classes and references and split.spec.data.truth
    truth = class_truth(split) if applies else None
    if truth is None:
        return None
    rng = np.random.default_rng(0)
    hidden = at_most(split.scored_positions, rng)
    labels = Label(split.target.outcome, metric=split.metric)
    fitter, chances = ReferenceFitter(split, references, labels), truth.chances

    def error_rate(predicted: Values) -> float:
        if chances is None:
            return float((predicted != fitter.outcome[hidden]).mean())
        return float(np.abs(predicted - chances[hidden]).mean())

    fits = fitter.predictions(
        at_most(split.training_positions, rng), hidden, split.training_positions
    )
    models = [(r.name, error_rate(fit)) for r, fit in zip(references, fits, strict=True)]
    floor = error_rate(truth.likeliest[hidden])
    return ErrorRates(floor, chances is not None, len(hidden), models)
