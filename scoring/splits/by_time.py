"""The split by time: the latest rows are hidden, and go to the two sides in blocks."""

import math

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from scoring.arrays import Ints
from scoring.errors import BadInput
from scoring.spec import Spec
from scoring.splits.layout import EITHER, TRAIN
from scoring.splits.strategies import Design, hidden_count, pair_codes, per_unit, with_sides_drawn

# Long blocks outlast the likeness of neighbouring rows; many blocks steady the standard error.
FEWEST_BLOCKS, MOST_BLOCKS = 20, 60
# With fewer hidden times, a side would have one block and so no standard error.
FEWEST_TIMES = 4


def moments(rows: pd.DataFrame, units: Ints, spec: Spec) -> Ints:
    """Each row's time, ranked from 0. Units that follow one another share their first time."""
    column = rows[str(spec.split.column)]
    if not (is_datetime64_any_dtype(column) or is_numeric_dtype(column)):
        raise BadInput(f"split.column “{column.name}” must hold dates or numbers to split by time.")
    if empty := int(column.isna().sum()):
        raise BadInput(f"split.column “{column.name}” has no time in {empty:,} of its rows.")
    ranks = np.asarray(pd.factorize(column, sort=True)[0], np.intp)
    if spec.unit.column is None:
        return ranks
    spans = pd.Series(ranks).groupby(units).agg(["min", "max"])
    starts, ends = spans.sort_values(["min", "max"]).to_numpy().T
    if (starts[1:] < ends[:-1]).any():  # units run side by side, as countries do through the years
        return ranks
    return np.unique(spans["min"].to_numpy(), return_inverse=True)[1][units]


def by_time(rows: pd.DataFrame, units: Ints, spec: Spec) -> Design:
    """The design that hides the latest rows, and makes blocks of them public or private."""
    times = moments(rows, units, spec)
    counts = np.bincount(per_unit(times, pair_codes(units, times)))
    if len(counts) < 2:
        raise BadInput(f"split.column “{spec.split.column}” has only one time, so none is later.")
    # Rows of one time stay together, so the cut falls where the count comes nearest.
    later = counts.sum() - np.cumsum(counts)[:-1]
    cut = 1 + int(np.abs(later - hidden_count(spec, int(counts.sum()))).argmin())
    usage = np.where(times < cut, TRAIN, EITHER)
    span = len(counts) - cut
    if span < FEWEST_TIMES:
        return Design(units, with_sides_drawn(usage, units, spec))
    count = min(span, max(FEWEST_BLOCKS, min(MOST_BLOCKS, math.isqrt(span))))
    blocks = (times - cut) * count // span
    blocks -= blocks.min()
    return Design(blocks, with_sides_drawn(usage, blocks, spec), in_blocks=True)
