"""The score of several outcomes: the mean of their own scores."""

from collections.abc import Sequence

from scoring.arrays import Floats, Values
from scoring.metrics.metric import Metric
from scoring.wording import joined


def shared_companions(parts: Sequence[Metric]) -> tuple[Metric, ...]:
    """Those that all these metrics are shown with."""
    return tuple(one for one in parts[0].companions if all(one in p.companions for p in parts))


def averaged(parts: Sequence[Metric]) -> Metric:
    """The mean of a metric for each outcome. They must agree on whether higher is better."""
    labels = [part.label for part in parts]
    different = list(dict.fromkeys(labels))
    alike = len(different) == 1
    counted = joined([f"{label} for {labels.count(label)}" for label in different])
    own = f"each one's {parts[0].meaning}" if alike else f"their own scores ({counted})"
    return Metric(
        "+".join(dict.fromkeys(part.name for part in parts)),
        f"mean {labels[0].removeprefix('mean ')}" if alike else f"mean of {joined(different)}",
        f"mean over {len(parts)} outcomes of {own}",
        "several",
        _needs_target,
        higher_is_better=parts[0].higher_is_better,
        squared=all(part.squared for part in parts),
        capped=all(part.capped for part in parts),
        bounded=all(part.bounded for part in parts),
        # The best cost, for one, depends on the outcomes.
        unanchored=any(
            p.unanchored or type(p).least_losses is not Metric.least_losses for p in parts
        ),
        centre=parts[0].centre,
        fitting=parts[0].fitting,
        companions=tuple(averaged([one] * len(parts)) for one in shared_companions(parts)),
        parts=tuple(parts),
    )


def _needs_target(*_: Values) -> Floats:
    raise TypeError("Several outcomes are scored by their target's metric: see `target_for`.")
