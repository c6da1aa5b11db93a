"""The registry of metrics. `Spec.metric` gives a definition's own, bound to its parameters."""

from scoring.metrics import (
    amounts,
    confusion,
    costs,
    formula,
    labels,
    lists,
    numbers,
    orderings,
    probabilities,
    ranges,
)
from scoring.metrics.fitting import Search
from scoring.metrics.installed import installed_metrics
from scoring.metrics.metric import Metric, OutcomeProfile, Parameters, RowValues, Unfit

__all__ = [
    "CENTRE_NAMES",
    "METRICS",
    "PLAIN_MEAN",
    "Metric",
    "OutcomeProfile",
    "Parameters",
    "RowValues",
    "Search",
    "Unfit",
    "metrics_for",
]

METRICS: dict[str, Metric] = {
    metric.name: metric
    for module in (
        numbers,
        amounts,
        formula,
        labels,
        confusion,
        costs,
        probabilities,
        orderings,
        ranges,
        lists,
    )
    for metric in module.METRICS
}
PLAIN_MEAN = METRICS["mae"]  # for values that are no metric's
CENTRE_NAMES = {metric.centre_name: metric.centre for metric in METRICS.values()}


def metrics_for(kind: str) -> list[Metric]:
    """The metrics that score one kind of prediction."""
    return [metric for metric in METRICS.values() if metric.predicts == kind]


# Last, as those packages import from this one.
METRICS |= installed_metrics(taken=METRICS)
