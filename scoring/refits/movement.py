"""How far a method's predictions move with its training rows. No outcome enters it."""

import numpy as np

from scoring.arrays import Values
from scoring.targets import Target

MOVEMENT_NOTE = (
    "The fits share most of their rows, so a method would move more than this "
    "on new training rows: about twice as much, if it is a smooth one."
)


def movement(target: Target, predicted: Values, splits: int) -> float | None:
    """Of the first outcome's predictions for the same rows, split after split.

    Numbers give the root of their mean variance between splits. Labels give the share that differ
    from one split to the next.
    """
    if splits < 2:
        return None
    by_split = next(target.apart(predicted)).reshape(splits, -1)
    if target.parts[0].gives_labels:
        return float((by_split[1:] != by_split[:-1]).mean())
    return float(np.sqrt((by_split - by_split[0]).var(axis=0, ddof=1).mean()))


def movement_label(target: Target) -> str:
    """What `movement` is, as an axis or a column is headed."""
    first = target.parts[0]
    if first.gives_labels:
        return f"Share of the labels for {first.outcome} that change between refits"
    return f"SD of a row's prediction of {first.outcome} between refits"
