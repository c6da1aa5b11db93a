"""Outcomes that arrive after the split is made: `split.outcomes_later`.

Uploaded outcomes are a frame indexed by the table's rows, with the outcomes in their written form
and the column UPLOADED. A cell that is missing in it changes nothing.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from scoring.splits.checks import check_scorable
from scoring.splits.layout import IGNORED, ROW, SIDE, UPLOADED, USAGE
from scoring.splits.split import Split
from scoring.tables import as_labels


def filled(table: pd.DataFrame, uploaded: pd.DataFrame | None) -> pd.DataFrame:
    """The organizer's table with these outcomes in it."""
    if uploaded is None:
        return table
    return _with_values(table, uploaded.reindex(range(len(table))).set_axis(table.index))


def timed(split: Split, uploaded: pd.DataFrame | None) -> Split:
    """A split of a `filled` table, which knows when those outcomes came."""
    if uploaded is None or not split.spec.split.outcomes_later:
        return split
    times = uploaded[UPLOADED].reindex(split.frame[ROW]).to_numpy()
    return replace(split, frame=split.frame.assign(**{UPLOADED: times}))


def with_outcomes(split: Split, uploaded: pd.DataFrame) -> Split:
    """The split with these outcomes. Raises BadInput if it can't be scored on them."""
    new = uploaded.reindex(split.frame[ROW]).set_axis(split.frame.index)
    frame = _with_values(split.frame, new)
    known = frame[split.spec.data.outcomes].notna().any(axis=1)
    frame[USAGE] = frame[SIDE].where(known, IGNORED)
    frame[UPLOADED] = frame[UPLOADED].fillna(new[UPLOADED])
    check_scorable(split := replace(split, frame=frame))
    return split


def uploads_in(split: Split) -> list[tuple[float, int]]:
    """Each time at which outcomes first came, with the number of scored rows that got one."""
    if not split.spec.split.outcomes_later:
        return []
    times = split.frame[UPLOADED].to_numpy()[split.scored_positions]
    times, counts = np.unique(times[~np.isnan(times)], return_counts=True)
    return list(zip(times.tolist(), counts.tolist(), strict=True))


def _with_values(rows: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    rows = rows.copy(deep=False)
    for name in new.columns.drop(UPLOADED).intersection(rows.columns):
        given, old = new[name], rows[name]
        if not is_numeric_dtype(given) or not is_numeric_dtype(old):
            given, old = as_labels(given), as_labels(old)
        rows[name] = given.where(given.notna(), old)
    return rows
