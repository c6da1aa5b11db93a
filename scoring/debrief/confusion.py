"""An entry's confusion matrix: its rows counted by actual and predicted class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.arrays import Values
from scoring.debrief.disclosure import FEWEST_UNITS, pool_disclosing
from scoring.inference.tally import Part

MOST_CLASSES = 10  # that can be read from the back of a hall
OTHERS = "(others)"


@dataclass(frozen=True)
class Confusion:
    classes: list[str]
    columns: list[list[int]]  # the predicted classes in each, by their places in `classes`
    counts: list[list[int]]  # by actual class, then column


def confusion_matrices(
    part: Part, labels: Values, classes: Sequence[str]
) -> tuple[Confusion, Confusion | None]:
    """The matrix of the part's predicted `labels`, and one to show while outcomes stay hidden.

    A team knows which rows are in each column. So the second matrix pools the columns that have
    few units or one outcome, and is None if that leaves nothing to compare.
    """
    sizes = np.bincount(part.outcome[part.outcome >= 0], minlength=len(classes))
    room = MOST_CLASSES - (len(classes) > MOST_CLASSES)
    kept = np.sort(np.argsort(-sizes, kind="stable")[:room])
    places = np.full(len(classes) + 1, len(kept))
    places[kept] = np.arange(len(kept))
    actual, said = places[part.outcome], places[labels]
    names = [classes[code] for code in kept]
    names += [OTHERS] * bool(max(actual.max(), said.max()) == len(kept))
    counts = np.bincount(actual * len(names) + said, minlength=len(names) ** 2)
    counts = counts.reshape(len(names), -1)

    def matrix(columns: list[list[int]]) -> Confusion:
        pooled = np.column_stack([counts[:, column].sum(axis=1) for column in columns])
        return Confusion(names, columns, pooled.tolist())

    def discloses(column: list[int]) -> bool:
        if np.count_nonzero(counts[:, column].sum(axis=1)) < 2:
            return True
        units = np.count_nonzero(np.bincount(part.units[np.isin(said, column)]))
        return bool(units < FEWEST_UNITS)

    whole = matrix([[at] for at in range(len(names))])
    pool, others = pool_disclosing(counts.sum(axis=0), discloses)
    if not pool:
        return whole, whole
    apart = [[at] for at in range(len(names)) if at not in pool]
    return whole, matrix([*apart, sorted(pool)]) if others else None
