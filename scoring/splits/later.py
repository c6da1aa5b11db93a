"""Outcomes that arrive after the split is made: `split.outcomes_later`.

Uploaded outcomes are a frame indexed by the table's rows, with the outcomes in their written form
and the column UPLOADED. A cell that is missing in it changes nothing.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from scoring.splits.checks import check_scorable
from scoring.splits.layout import ADDED, ID, IGNORED, ROW, SIDE, TEST, UPLOADED, USAGE
from scoring.splits.making import make_split
from scoring.splits.persistence import with_persistence
from scoring.splits.rng import opaque_ids
from scoring.splits.split import Split
from scoring.tables.labels import as_labels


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


def with_training_rows(
    split: Split, table: pd.DataFrame, uploaded: pd.DataFrame, seed: int
) -> Split:
    """The split with the training rows that it left out for want of these outcomes.

    `table` and `seed` are those that it was made from. The rows that it has keep their ids.
    """
    frame, spec = split.frame, split.spec
    rows = make_split(filled(table, uploaded), spec, seed).training
    rows = rows[rows[ROW].isin(uploaded.index) & ~rows[ROW].isin(frame[ROW])]
    if spec.data.id is None:
        ids = opaque_ids(len(frame) + len(rows), seed)
        rows[ID] = ids[~ids.isin(frame[ID])].array[: len(rows)]
    parts = [frame.assign(**{ADDED: split.added}), rows.assign(**{ADDED: True})]
    for part, name in product(parts, spec.data.outcomes):
        part[name] = split.target.written(part[name])
    frame = pd.concat(parts).sort_values([TEST, ROW], ignore_index=True)
    check_scorable(split := replace(split, frame=frame, left_out=split.left_out - len(rows)))
    return with_persistence(split)


def not_superseded(corrections: Mapping[str, str], uploaded: pd.DataFrame | None) -> dict[str, str]:
    """Of corrections by row, those that these outcomes don't take the place of."""
    rows = () if uploaded is None else uploaded.index
    return {row: text for row, text in corrections.items() if int(row) not in rows}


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
