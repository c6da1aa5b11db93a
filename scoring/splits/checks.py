"""Whether a split can be scored by its definition's metric."""

from collections.abc import Iterator

import numpy as np

from scoring.errors import BadInput
from scoring.metrics.metric import HIDE_MORE, Unfit
from scoring.splits.layout import IGNORED, PRIVATE, PUBLIC, TEST, TRAIN, USAGE
from scoring.splits.split import Split
from scoring.splits.weights import check_weights


def check_scorable(split: Split) -> None:
    """Raise BadInput if the split's outcomes don't suit its metric, or a reference can't fit.

    `make_split` and `corrected` call it. Call it also after a change of metric.
    """
    for name in split.spec.score.columns:
        if name not in split.frame:
            raise BadInput(
                f"The score reads “{name}”, but this split keeps only the columns that its "
                "definition named when it was made, and that isn't one of them."
            )
    split.target.check(split.frame, split.spec)
    if weight := split.spec.data.weight:
        # Only where the organizer chose the training rows will they never be scored.
        unscored = (IGNORED, TRAIN) if split.spec.split.kind == "column" else (IGNORED,)
        check_weights(split.frame[weight], ~split.frame[USAGE].isin(unscored).to_numpy())
    problems = [
        f"The outcome “{own.target.outcome}” has {fault}. {_suited(advice, split)}".strip()
        for own in split.by_outcome
        for fault, advice in dict.fromkeys(_unfit_parts(own, split))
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
        split.target.conversion_to(other.target)
        try:
            check_scorable(other)
        except BadInput as error:
            raise BadInput(
                *(f"For {other.metric.label} in score.also: {p}" for p in error.problems)
            ) from None


def _suited(advice: str, split: Split) -> str:
    waiting = advice == HIDE_MORE and not split.sides.equals(split.frame[USAGE])
    return "Wait until more outcomes are known, and give them together." if waiting else advice


def _unfit_parts(split: Split, whole: Split) -> Iterator[Unfit]:
    """`split` is that of one of the outcomes of `whole`."""
    metric, usage, test = split.metric, whole.frame[USAGE], whole.frame[TEST]
    parts = {"the training rows": (0, TRAIN), "the public rows": (0, PUBLIC)}
    parts["the private rows"] = (0, PRIVATE)
    for number, extra in enumerate(split.spec.extra_tests, 1):
        parts[f"extra_tests “{extra.name}”"] = (number, PRIVATE)
    for name, (number, use) in parts.items():
        if not (chosen := (test == number) & (usage == use)).any():
            continue
        rows = np.flatnonzero(chosen & (split.frame[USAGE] != IGNORED))
        outcome, weights = split.outcomes(rows), split.weights(rows)
        if weights is not None and not weights.all():
            # A row of weight 0 must be one that can be scored, but can't make a score defined.
            if unfit := metric.check(outcome, metric.classes, name):
                yield unfit
                continue
            outcome, name = outcome[weights > 0], f"{name} with a weight above 0"
        if not len(outcome):
            yield Unfit(f"no value in {name}")
        elif unfit := metric.check(outcome, metric.classes, name):
            yield unfit
        elif use != TRAIN and not metric.defined_on(outcome):
            yield Unfit(f"only one value in {name}, so {metric.label} can't be computed", HIDE_MORE)
