"""The kinds of prediction. Code elsewhere asks a target for what it needs, never for its kind.

A new kind needs a subclass of `Target` listed here, a metric that names it, and its starters' text
in `competition/submissions/templates/submissions/starters/KIND/`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from scoring.metrics import Metric
from scoring.targets.interval import Interval
from scoring.targets.label import Label
from scoring.targets.number import Number
from scoring.targets.probability import Probability
from scoring.targets.quantiles import Quantiles
from scoring.targets.ranked_list import RankedList
from scoring.targets.several import Several
from scoring.targets.target import Target

__all__ = ["TARGETS", "Target", "target_for"]

TARGETS: dict[str, type[Target]] = {
    "number": Number,
    "label": Label,
    "probability": Probability,
    "quantiles": Quantiles,
    "interval": Interval,
    "ranked_list": RankedList,
}


def target_for(
    metric: Metric,
    outcome: str | Sequence[str],
    classes: Sequence[str] | Mapping[str, Sequence[str]] = (),
) -> Target:
    """The target that a metric scores. Give it the classes, or let it `learn` them.

    Several outcomes have their classes by name.
    """
    if not isinstance(outcome, str):
        own = classes if isinstance(classes, Mapping) else {}
        pairs = zip(metric.parts, outcome, strict=True)
        return Several.of(metric, [target_for(m, name, own.get(name, ())) for m, name in pairs])
    known = tuple(classes)
    return TARGETS[metric.predicts](outcome, known, metric=replace(metric, classes=known))
