"""For classes with a known truth: each model's error rate, over the least that there can be."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scoring.arrays import Floats, Values
from scoring.resplits.bench import Bench, at_most
from scoring.spec import Reference
from scoring.splits import Split
from scoring.splits.layout import IGNORED, USAGE
from scoring.tables import encode_outcome


@dataclass(frozen=True)
class ErrorRates:
    bayes_error: float
    expected: bool  # whether the rates are expectations under true probabilities, or counts
    hidden_rows: int
    models: list[tuple[str, float]]


def error_rates(split: Split, references: Sequence[Reference]) -> ErrorRates | None:
    """The references' error rates on the hidden rows, and that of the Bayes rule.

    `data.truth` holds each row's likeliest class or, with two classes, the probability of one.
    None for numbers, or without such a column.
    """
    if not (split.classes and references and split.spec.data.truth):
        return None
    rng, hidden = np.random.default_rng(0), split.test_positions()
    hidden = at_most(hidden[split.frame[USAGE].to_numpy()[hidden] != IGNORED], rng)
    bench, truth = Bench(split, references, "label"), split.frame[split.spec.data.truth]
    likeliest, chances = encode_outcome(truth, "label", bench.classes), None
    if (likeliest[hidden] < 0).any():
        chances = _chances_of_second_class(truth, bench)
        if chances is None:
            return None
        likeliest = (chances > 0.5).astype(np.intp)

    def error_rate(predicted: Values) -> float:
        if chances is None:
            return float((predicted != bench.outcome[hidden]).mean())
        return float(np.abs(predicted - chances[hidden]).mean())

    fits = bench.predictions(at_most(split.training_positions, rng), hidden)
    models = [(r.name, error_rate(fit)) for r, fit in zip(references, fits, strict=True)]
    return ErrorRates(error_rate(likeliest[hidden]), chances is not None, len(hidden), models)


def _chances_of_second_class(truth: pd.Series, bench: Bench) -> Floats | None:
    numbers = pd.to_numeric(truth, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    if len(bench.classes) != 2 or not ((numbers >= 0) & (numbers <= 1)).all():
        return None
    # The column doesn't say which class it speaks of, but the outcomes do.
    return numbers if np.abs(bench.outcome - numbers).mean() <= 0.5 else 1 - numbers
