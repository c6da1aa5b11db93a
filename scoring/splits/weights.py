"""The rows' weights in the score: `data.weight`."""

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype

from scoring.arrays import LARGEST, Bools, Floats, Values
from scoring.errors import BadInput

SMALLEST = 1 / LARGEST  # so that a mean of weights can be divided by
REPEATS = 200_000
WEIGHT_NAMES = ("weight", "weights", "rowweight", "sampleweight")  # in a solution, as name keys


def weights_in(column: pd.Series) -> Floats:
    """The column's numbers. A row without one counts as the mean of these rows, or else as 1."""
    weights = _numbers(column)
    known = ~np.isnan(weights)
    return np.where(known, weights, weights[known].mean() if known.any() else 1.0)


def repeated(values: Values, weights: Floats | None) -> Values:
    """Rows repeated in proportion to their weights, for what has no weighted form of its own.

    Whole multiples of the least weight are repeated exactly. Others are rounded so that no run of
    rows is off by more than one repeat in REPEATS.
    """
    if weights is None or not weights.any():
        return values
    counts, most = weights / weights[weights > 0].min(), max(REPEATS, 4 * len(weights))
    if counts.sum() > most or (counts != counts.round()).any():
        counts = np.diff((np.cumsum(counts) / counts.sum() * most).round(), prepend=0)
    rows: Values = values[np.repeat(np.arange(len(values)), counts.astype(np.intp))]
    return rows


def usable_weights(weights: Floats) -> Bools:
    """Which are 0, or positive and of a size that can be computed with."""
    return np.asarray((weights == 0) | ((weights >= SMALLEST) & (weights <= LARGEST)))


def check_weights(column: pd.Series, needed: Bools) -> None:
    """Raise BadInput unless the weights are usable, and each row that is `needed` has one."""
    subject, given = f"data.weight “{column.name}”", column.notna().to_numpy()
    if is_datetime64_any_dtype(column):
        raise BadInput(f"{subject} holds dates, and weights are numbers.")
    if (wrong := given & ~usable_weights(_numbers(column))).any():
        first = str(column[wrong].iloc[0])[:60]
        raise BadInput(f"{subject} holds “{first}”, but a weight is 0 or from 1e-30 to 1e30.")
    if empty := int((needed & ~given).sum()):
        raise BadInput(
            f"{subject} is empty in {empty:,} of the rows. Give them a weight: 0 leaves a row "
            "out of the score."
        )


def _numbers(column: pd.Series) -> Floats:
    return pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)
