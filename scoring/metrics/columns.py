"""Outcomes that bring further columns of their rows along, for a metric that reads them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from scoring.arrays import Floats, Values

if TYPE_CHECKING:
    import pandas as pd


class _OutcomesWithColumns(np.ndarray[Any, Any]):
    """Picking rows picks the same rows of the columns. To all other code it is a plain array."""

    columns: Mapping[str, Floats] = {}

    def __getitem__(self, index: Any) -> Any:
        picked = super().__getitem__(index)
        if isinstance(picked, _OutcomesWithColumns):
            rows = index[0] if isinstance(index, tuple) else index
            picked.columns = {name: column[rows] for name, column in self.columns.items()}
        return picked

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)


def with_columns(outcome: Values, columns: "Mapping[str, ArrayLike] | pd.DataFrame") -> Values:
    """The same outcomes, from any selection of which `columns_of` gives these columns' rows."""
    arrays = {str(name): np.asarray(column, np.float64) for name, column in columns.items()}
    if not arrays:
        return outcome
    joined = outcome.view(_OutcomesWithColumns)
    joined.columns = arrays
    return joined


def columns_of(outcome: Values) -> Mapping[str, Floats]:
    """The columns that came with some outcomes, by name."""
    return outcome.columns if isinstance(outcome, _OutcomesWithColumns) else {}
