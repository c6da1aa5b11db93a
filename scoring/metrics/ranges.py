"""Metrics for quantiles, which have a column for each level, and for intervals.

An interval's columns are its lower bound, its point and its upper bound.
"""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import Field, field_validator

from scoring.arrays import Floats, Values
from scoring.metrics.metric import Metric, Parameters, UpToOne
from scoring.wording import format_number

LOWER, POINT, UPPER = range(3)
MAX_QUANTILES = 99
BLOCK = 2**15  # predictions at a time, which stay in the processor's cache


class QuantileLevels(Parameters):
    quantiles: list[Annotated[float, Field(ge=0.0001, le=0.9999)]] = Field(
        min_length=1,
        max_length=MAX_QUANTILES,
        title="Quantiles",
        description="Each between 0 and 1. The outcome should fall below 0.9 nine times in ten.",
        examples=[[0.1, 0.5, 0.9]],
    )

    @field_validator("quantiles")
    @classmethod
    def ascending(cls, levels: list[float]) -> list[float]:
        if len(set(levels)) < len(levels):
            raise ValueError("can't name a quantile twice")
        return sorted(levels)


class IntervalLevel(Parameters):
    level: float = Field(
        0.95,
        ge=0.01,
        le=0.9999,
        title="Level",
        description="The share of outcomes that the intervals should hold, such as 0.95.",
        examples=[0.95],
    )

    def traits(self) -> Mapping[str, Any]:
        penalty = format_number(2 / (1 - self.level))
        return {"meaning": f"mean width of the intervals plus {penalty} times the size of any miss"}


def pinball_losses(outcome: Values, predicted: Values, quantiles: list[float]) -> Floats:
    """max(τ (y − q), (τ − 1) (y − q)), averaged over the levels τ: `mean_pinball_loss`."""
    losses, step = np.empty(len(outcome)), BLOCK // len(quantiles)
    levels = np.array(quantiles)[:, None]
    over, under = levels / len(levels), (levels - 1) / len(levels)
    for start in range(0, len(outcome), step):
        rows = slice(start, start + step)
        errors = outcome[rows] - predicted[rows].T
        np.maximum(over * errors, under * errors).sum(axis=0, out=losses[rows])
    return losses


def interval_scores(outcome: Values, predicted: Values, level: float) -> Floats:
    """The width, plus 2 / (1 − level) times any miss: Gneiting and Raftery (2007)."""
    lower, upper = predicted[:, LOWER], predicted[:, UPPER]
    scores: Floats = np.maximum(outcome, lower)  # in place from here: new arrays cost the most
    scores -= np.minimum(outcome, upper)
    scores *= 2 / (1 - level)
    scores += upper - lower
    return scores


def covered(outcome: Values, predicted: Values) -> Floats:
    """1 where the outcome lies within the interval, bounds included, and else 0."""
    inside = (predicted[:, LOWER] <= outcome) & (outcome <= predicted[:, UPPER])
    return np.asarray(inside, np.float64)


def widths(outcome: Values, predicted: Values) -> Floats:
    """The upper bound less the lower."""
    return np.asarray(predicted[:, UPPER] - predicted[:, LOWER])


COVERAGE = UpToOne(
    "coverage", "coverage", "share of outcomes within their intervals", "interval", covered
)
WIDTH = Metric("width", "width", "mean width of the intervals", "interval", widths)

METRICS = (
    Metric(
        "pinball",
        "pinball loss",
        "mean miss of the quantiles, weighted by their levels",
        "quantiles",
        pinball_losses,
        takes=QuantileLevels,
        when="For a cautious forecast, where too low and too high cost different amounts.",
    ),
    Metric(
        "interval",
        "interval score",
        "mean width of the intervals plus a penalty for each miss",
        "interval",
        interval_scores,
        takes=IntervalLevel,
        when="For honest uncertainty: narrow intervals win only if they hold as often as promised.",
        companions=(COVERAGE, WIDTH),
    ),
)
