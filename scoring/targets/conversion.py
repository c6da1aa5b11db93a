"""Reading one target's predictions as another's, for a score shown beside the ranked one."""

from collections.abc import Callable
from functools import partial

import numpy as np

from scoring.arrays import Values
from scoring.errors import BadInput
from scoring.targets.several import converted
from scoring.targets.target import Target


def conversion(ranked: Target, other: Target) -> Callable[[Values], Values]:
    """From the predictions that `ranked` reads to those that `other` scores. Raises BadInput."""
    if len(ranked.parts) > 1:
        each = [conversion(*pair) for pair in zip(ranked.parts, other.parts, strict=True)]
        return partial(converted, ranked.parts, other.parts, each)
    alike = other.metric.predicts == ranked.metric.predicts and other.columns == ranked.columns
    if alike and (other.metric.order_only or not ranked.metric.order_only):
        return np.asarray
    if convert := ranked.conversions().get(other.metric.predicts):
        return convert
    raise BadInput(
        f"score.also can't have {other.metric.label}: a file for {ranked.metric.label} "
        "doesn't hold the predictions that it takes."
    )
