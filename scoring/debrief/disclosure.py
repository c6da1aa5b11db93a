"""Which figures about the hidden rows can be shown without giving a row's outcome away."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from scoring.arrays import Bools, Ints
from scoring.debrief.groups import Grouping
from scoring.inference.tally import Part
from scoring.targets import Target

FEWEST_UNITS = 5  # behind any figure
NAMES_JOINED = 3


def discreet_groupings(
    groupings: Mapping[str, Grouping], positions: Ints, part: Part, private: Bools, target: Target
) -> dict[str, Grouping]:
    """The groupings with telling groups pooled, less those that would single out a row.

    `positions` are those of the part's rows in the grouped columns, and `private` marks its
    private rows, whose score is known too.
    """
    if part.weights is not None:  # a row of weight 0 is in no figure, so it hides no other
        counted = part.weights > 0
        positions, private = positions[counted], private[counted]
        part = part.only(counted)
    pooled = {
        column: _pooled(grouping, positions, part, target, by_outcome=column == target.outcome)
        for column, grouping in groupings.items()
    }
    codes = {column: grouping.codes[positions] for column, grouping in pooled.items()}
    columns = [column for column, own in codes.items() if np.ptp(own)]

    def are_safe(names: Sequence[str]) -> bool:
        return not single_out_a_row([private.astype(np.intp), *(codes[name] for name in names)])

    if columns and not are_safe(columns):
        candidates, columns = columns, []
        for column in candidates:
            if are_safe([*columns, column]):
                columns.append(column)
    return {column: pooled[column] for column in columns}


def pool_disclosing(
    sizes: Ints, discloses: Callable[[list[int]], bool]
) -> tuple[list[int], list[int]]:
    """The groups to show as one, and the others that have rows.

    The pool has those that would disclose an outcome, and the smallest others until it doesn't.
    Leaving them out wouldn't do, since the whole less the rest would give them back.
    """
    present = [code for code in np.argsort(sizes, kind="stable").tolist() if sizes[code]]
    pool = [code for code in present if discloses([code])]
    others = [code for code in present if code not in pool]
    while pool and others and discloses(pool):
        pool.append(others.pop(0))
    return pool, others


def _pooled(
    grouping: Grouping, positions: Ints, part: Part, target: Target, *, by_outcome: bool
) -> Grouping:
    """Small groups and those with one outcome become one."""
    codes = grouping.codes[positions]

    def discloses(groups: list[int]) -> bool:
        rows = np.isin(codes, groups)
        # Nobody knows who is in a group of the outcome itself, so its one outcome tells nothing.
        uniform = not by_outcome and target.is_uniform(part.outcome[rows])
        return uniform or _units_behind(part, rows) < FEWEST_UNITS

    pool, _ = pool_disclosing(np.bincount(codes), discloses)
    if not pool:
        return grouping
    names = [grouping.names[code] for code in sorted(pool)]
    name = " + ".join(names) if len(names) <= NAMES_JOINED else f"({len(names)} groups together)"
    in_pool = np.isin(grouping.codes, pool)
    return Grouping([*grouping.names, name], np.where(in_pool, len(grouping.names), grouping.codes))


def _units_behind(part: Part, rows: Bools) -> float:
    """With weights, the heaviest unit's share of a figure is one over this."""
    if part.weights is None:
        return len(pd.unique(part.units[rows]))
    by_unit = np.bincount(part.units[rows], part.weights[rows])
    return round(float(by_unit.sum() / by_unit.max()), 9)


def single_out_a_row(divisions: Sequence[Ints]) -> bool:
    """Whether adding and subtracting groups' totals can leave one row's value.

    Each division gives every row a group. A row is singled out just where its leverage is 1 in a
    regression on the groups' indicators.
    """
    from scipy.sparse import csr_array

    rows, cells = len(divisions[0]), np.zeros_like(divisions[0])
    for codes in divisions:
        cells = pd.factorize(cells * (codes.max() + 1) + codes)[0]
    alone = np.bincount(cells)[cells] == 1  # two rows in all the same groups can't be told apart
    if not alone.any():
        return False
    starts = np.cumsum([0, *(codes.max() + 1 for codes in divisions)])
    groups = np.array(divisions) + starts[:-1, None]
    bounds = np.arange(rows + 1) * len(divisions)
    indicators = csr_array((np.ones(groups.size), groups.T.ravel(), bounds))
    inverse = np.linalg.pinv((indicators.T @ indicators).toarray(), 1e-12, hermitian=True)
    own = groups[:, alone]
    leverage = sum(inverse[group, own].sum(axis=0) for group in own)
    return bool(np.max(leverage) > 1 - 1e-6)
