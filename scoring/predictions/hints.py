"""Hints for a file that scores but looks like a slip. They draw on training outcomes only."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from scoring.arrays import Floats, Values
from scoring.metrics import Predicts

SAMPLE = 2_000  # rows that are enough to tell a scale
FEWEST = 5


@dataclass(frozen=True)
class TrainingSummary:
    low: float
    high: float
    mean: float
    sd: float
    # For outcomes that can be transformed: the scale, how to undo it, and the range on it.
    scales: tuple[tuple[str, str, float, float], ...]

    @classmethod
    def of(cls, outcome: Floats) -> Self:
        low, high = np.quantile(outcome, [0.05, 0.95]).tolist()
        scales = []
        if outcome.min() >= 0:
            log = math.log if low > 0 else math.log1p
            scales = [
                ("a log scale", "exp() or 10^", log(low) / math.log(10), log(high)),
                ("a square-root scale", "squaring", math.sqrt(low), math.sqrt(high)),
            ]
        return cls(low, high, float(outcome.mean()), float(outcome.std()), tuple(scales))


def hints_for(
    values: Values, predicts: Predicts, training: TrainingSummary | None, has_inputs: bool = True
) -> list[str]:
    """Sentences on likely slips in valid predictions, such as a constant or a wrong scale."""
    if len(values) < FEWEST:
        return []
    sample = values[:: 1 + len(values) // SAMPLE]
    if (sample == values[0]).all() and (values == values[0]).all():
        same = (
            "Every row has the same prediction. That is fine for a baseline, but no input is used."
        )
        return [same] if has_inputs else []
    if predicts == "probability" and ((sample == 0) | (sample == 1)).all():
        return [
            "Every probability is 0 or 1, so these look like labels. Probabilities usually score "
            'better: use predict_proba() in Python, or type = "response" or "prob" in R.'
        ]
    return _scale_hints(sample, training) if training else []


def _scale_hints(sample: Floats, training: TrainingSummary) -> list[str]:
    low, middle, high = np.sort(sample)[[len(sample) * tenth // 10 for tenth in (1, 5, 9)]].tolist()
    if training.low <= middle <= training.high and high - low > training.sd / 10:
        return []
    ranges = (
        f"Most of your predictions lie between {low:,.4g} and {high:,.4g}, and most training "
        f"outcomes between {training.low:,.4g} and {training.high:,.4g}."
    )
    if abs(middle - training.mean) <= training.sd / 2:
        return []
    if low < 0 < high and high - low < 6 and abs(middle) < 1:
        return [f"{ranges} If you standardized the outcome, transform the predictions back."]
    for scale, undo, least, most in training.scales:
        if least <= middle <= most and high < training.mean:
            return [f"{ranges} If your model is on {scale}, transform back with {undo}."]
    if training.low <= middle <= training.high:
        return []
    return [f"{ranges} Check their units, and that the file has the right column."]
