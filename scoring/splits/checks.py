"""Whether a split can be scored by its definition's metric."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from scoring.errors import BadInput
from scoring.metrics import METRICS, Metric
from scoring.splits.outcomes import as_numbers

if TYPE_CHECKING:
    from scoring.splits.split import Split

MAX_CLASSES = 200


def check_scorable(split: "Split") -> None:
    """Raise BadInput if the split's outcomes don't suit its metric, or a reference can't fit.

    `make_split` and `Split.corrected` call it. Call it also after a change of metric.
    """
    data, metric = split.spec.data, METRICS[split.spec.score.metric]
    subject = f"The outcome “{data.outcome}”"
    if metric.predicts == "number":
        as_numbers(split.frame[data.outcome], subject, metric)
        if data.truth:
            truth = as_numbers(split.frame[data.truth], f"data.truth “{data.truth}”", metric)
            if (truth.isna() & split.frame[data.outcome].notna()).any():
                raise BadInput(f"data.truth “{data.truth}” is empty in rows that have an outcome.")
    else:
        _check_classes(split, subject, metric)
    problems = list(_uniform_parts(split, subject, metric))
    training = split.sizes.training.rows
    problems += [
        f"In references, “{reference.name}” has k = {reference.k}, "
        f"more than the number of training rows ({training:,})."
        for reference in split.spec.references or ()
        if (reference.k or 0) > training
    ]
    if problems:
        raise BadInput(*problems)


def _check_classes(split: "Split", subject: str, metric: Metric) -> None:
    count, id_column = len(split.classes), split.spec.id_column
    if count < 2:
        raise BadInput(f"{subject} has only one class in the training rows.")
    if count > MAX_CLASSES:
        raise BadInput(
            f"{subject} has {count:,} different values, and {metric.label} takes at most "
            f"{MAX_CLASSES} classes. To predict a number, set score.metric to mse."
        )
    if metric.name == "auc" and count > 2:
        raise BadInput(
            f"{subject} has {count} classes, and AUC takes two. "
            "Set score.metric to accuracy, log_loss or brier."
        )
    # With many classes, each heads a column of probabilities.
    by_class = metric.predicts == "probability" and count > 2
    if by_class and id_column.lower() in map(str.lower, split.classes):
        raise BadInput(f"{subject} has a class named as the id column, “{id_column}”. Rename it.")


def _uniform_parts(split: "Split", subject: str, metric: Metric) -> Iterator[str]:
    """AUC and R² compare outcomes with one another, so each part needs some that differ."""
    if metric.name not in ("auc", "r2"):
        return
    hidden = split.hidden(metric)
    parts = {"the public rows": hidden.public, "the private rows": hidden.private}
    for test in split.spec.extra_tests:
        parts[f"extra_tests “{test.name}”"] = split.hidden(metric, test.name).overall
    for name, part in parts.items():
        if part is None:
            continue
        if metric.name == "auc" and (part.outcome < 0).any():
            yield f"{subject} has a third class in {name}, and AUC takes two."
        elif not (np.ptp(part.outcome) and part.outcome.var()):  # either can be 0 by rounding
            yield (
                f"{subject} has only one {'class' if metric.name == 'auc' else 'value'} in {name}, "
                f"so {metric.label} can't be computed. Raise split.hidden, "
                'or set split.kind to "stratified".'
            )
