"""Whether a split can be scored by its definition's metric."""

from collections.abc import Iterator

import numpy as np

from scoring.errors import BadInput
from scoring.metrics.metric import HIDE_MORE, Unfit
from scoring.splits.layout import PRIVATE, PUBLIC, TEST, TRAIN, USAGE
from scoring.splits.split import Split
from scoring.targets.conversion import conversion


def check_scorable(split: Split) -> None:
    """Raise BadInput if the split's outcomes don't suit its metric, or a reference can't fit.

    `make_split` and `corrected` call it. Call it also after a change of metric.
    """
    split.target.check(split.frame, split.spec)
    problems = [
        f"The outcome “{split.spec.data.outcome}” has {fault}. {advice}".strip()
        for fault, advice in dict.fromkeys(_unfit_parts(split))
    ]
    training = split.sizes.training.rows
    problems += [
        f"In references, “{reference.name}” has k = {reference.k}, "
        f"more than the number of training rows ({training:,})."
        for reference in split.spec.references or ()
        if (reference.k or 0) > training
    ]
    if problems:
        raise BadInput(*problems)
    for other in split.others:
        conversion(split.target, other.target)
        try:
            check_scorable(other)
        except BadInput as error:
            raise BadInput(
                *(f"For {other.metric.label} in score.also: {p}" for p in error.problems)
            ) from None


def _unfit_parts(split: Split) -> Iterator[Unfit]:
    metric, usage, test = split.metric, split.frame[USAGE], split.frame[TEST]
    parts = {"the training rows": (0, TRAIN), "the public rows": (0, PUBLIC)}
    parts["the private rows"] = (0, PRIVATE)
    for number, extra in enumerate(split.spec.extra_tests, 1):
        parts[f"extra_tests “{extra.name}”"] = (number, PRIVATE)
    for name, (number, use) in parts.items():
        outcome = split.outcomes(np.flatnonzero((test == number) & (usage == use)))
        if not len(outcome):
            continue
        if unfit := metric.check(outcome, metric.classes, name):
            yield unfit
        elif use != TRAIN and not metric.defined_on(outcome):
            yield Unfit(f"only one value in {name}, so {metric.label} can't be computed", HIDE_MORE)
