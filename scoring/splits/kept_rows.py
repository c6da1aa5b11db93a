"""Holding a table to the rows and values of a split that was made from an earlier reading of it."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from scoring.errors import BadInput
from scoring.splits.layout import ROW
from scoring.splits.selecting import kept_columns, rows_where
from scoring.splits.split import Split


def as_it_was_made(
    fresh: pd.DataFrame | None, split: Split, corrected: Collection[int] = ()
) -> pd.DataFrame | None:
    """The table with the split's rows and values, or None if `fresh` has them already.

    `fresh` is today's reading of the file, if there is one. It supplies the rows and columns that
    the split never held, provided that its rows still line up with the split's. `corrected` are
    the rows whose outcome an organizer has changed since.
    """
    spec, outcome = split.spec, split.spec.data.outcomes[0]  # that release had only one
    stored = split.frame.drop_duplicates(ROW).set_index(ROW).sort_index()[kept_columns(spec)]
    untouched = stored[~stored.index.isin(corrected)]
    if fresh is not None and stored.index[-1] < len(fresh):
        same = [n for n in stored if n in fresh and _equal(fresh[n][untouched.index], untouched[n])]
        if any(untouched[name].nunique() > 1 for name in same):
            changed = {str(name): stored[name] for name in stored if name not in same}
            table = fresh.assign(**changed)
            try:
                added = rows_where(table, spec.data.where, "") & table[outcome].notna()
            except BadInput:
                pass
            else:
                added &= ~table.index.isin(stored.index)
                if not changed and not added.any():
                    return None
                # Rows keep their numbers, by which outcomes are corrected.
                table[outcome] = table[outcome].mask(added)
                return table[: np.flatnonzero(~added)[-1] + 1]
    return stored.reindex(range(stored.index[-1] + 1)).rename_axis(None)


def _equal(one: pd.Series, other: pd.Series) -> bool:
    return one.isna().equals(other.isna()) and one.dropna().tolist() == other.dropna().tolist()
