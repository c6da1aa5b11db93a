"""Making a split from a table, a definition and a seed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from scoring.arrays import Bools
from scoring.errors import BadInput
from scoring.spec import Reading, Spec
from scoring.splits.checks import check_scorable
from scoring.splits.layout import (
    ID,
    IGNORED,
    PLACE,
    PRIVATE,
    ROW,
    SIDE,
    TEST,
    TRAIN,
    UNIT,
    UPLOADED,
    USAGE,
)
from scoring.splits.persistence import with_persistence
from scoring.splits.rng import opaque_ids, stream
from scoring.splits.selecting import check_columns, kept_columns, rows_where
from scoring.splits.split import Split
from scoring.splits.strategies import design_for, stated_usage, time_ranks, unit_codes
from scoring.splits.times import follow, span_of, time_ids, times_of
from scoring.tables.labels import as_labels
from scoring.tables.reading import ReadTable, read_and_record
from scoring.targets import target_for


def read_source(
    data: bytes, spec: Spec, read_before: Callable[[Reading], ReadTable | None] = lambda _: None
) -> ReadTable:
    """The table as a definition reads it. Raises BadInput if it uses a column that is unclear.

    `read_before` may know what the file gives with no columns kept as text, and no order of dates.
    """
    id_column = None if spec.id_is_time else spec.data.id
    as_text, date_order = [*filter(None, [id_column, spec.data.files])], spec.data.date_order
    read = partial(read_and_record, data, spec.reading, date_order=date_order)
    known = None if date_order else read_before(spec.reading)
    if known and set(as_text) <= set(known.as_written):
        table = replace(known, frame=known.frame.astype(dict.fromkeys(as_text, "str")))
    else:
        table = read(text_columns=as_text)
    for part in target_for(spec.metric, spec.data.outcome).parts:
        if part.lists and part.outcome in table.frame.select_dtypes("number"):
            # “101 202” is then two labels, and not a number with a space after its thousands.
            text = read(text_columns=[part.outcome]).frame[part.outcome]
            if text.str.contains("[ ,]").any():
                table.frame[part.outcome] = text.where(table.frame[part.outcome].notna())
    used = {*kept_columns(spec), *spec.data.where}
    if unclear := [problem for name, problem in table.undecided.items() if name in used]:
        raise BadInput(*unclear[:20], causes=("ambiguous numbers",))
    if table.header_row == 0 and not used <= set(table.frame.columns):
        raise BadInput(
            "The table seems to have no header: its first row is like the others. Name its "
            "columns with reading.names, or give the header's row as reading.header."
        )
    return table


def make_split(table: pd.DataFrame, spec: Spec, seed: int) -> Split:
    """Select a table's rows, divide them and give them ids, as a definition says.

    The same table, definition and seed give the same split. Raises BadInput if it can't be scored.
    """
    check_columns(table, spec)
    known = table[spec.data.outcomes].notna().any(axis=1).to_numpy(bool)
    own = rows_where(table, spec.data.where, "data.where")
    in_time = _up_to_the_end(table, own, spec)
    own, usable = own & in_time, known
    if spec.split.kind == "column":  # an ignored row needs no outcome
        usable = known | (stated_usage(table[str(spec.split.column)]) == IGNORED)
    later = spec.split.outcomes_later
    rows = _take(table, own if later else own & usable, spec, "the competition")
    design = design_for(rows, spec)
    rows[UNIT], rows[USAGE], rows[TEST] = design.units, design.assign(stream(seed, "deal")), 0
    if later:  # the cut takes account of every row, so that no outcome's arrival moves it
        rows = rows[known[rows[ROW]] | (rows[USAGE] != TRAIN)]
        usable = np.isin(np.arange(len(table)), rows[ROW])
        if not (rows[USAGE] == TRAIN).any():
            raise BadInput(
                f"The outcome “{spec.data.outcome_name}” is missing in every training row."
            )
    parts = [rows]
    left_out = own & ~usable

    for number, test in enumerate(spec.extra_tests, 1):
        chosen = rows_where(table, test.where, f"the where of extra_tests “{test.name}”")
        if not (chosen := chosen & in_time).any():
            raise BadInput(f"In extra_tests, “{test.name}” has no row up to split.until.")
        if test.after is not None:
            chosen &= follow(times_of(table, spec), test.after, "extra_tests.after")
            if not chosen.any():
                raise BadInput(
                    f"In extra_tests, “{test.name}” has no row after {test.after}. "
                    "Each round needs rows of its own, since its reveal gives them away."
                )
        if shared := int((chosen & own).sum()):
            raise BadInput(
                f"In extra_tests, “{test.name}” takes {shared:,} of the competition's own rows. "
                "Set its where, or data.where, so that they have none in common."
            )
        rows = _take(table, chosen & known, spec, f"extra_tests “{test.name}”")
        rows[UNIT], rows[USAGE], rows[TEST] = unit_codes(rows, spec), PRIVATE, number
        parts.append(rows)
        left_out |= chosen & ~known

    frame = pd.concat(parts, ignore_index=True)
    for small in (USAGE, TEST):
        frame[small] = frame[small].astype(np.int8)
    if later:
        frame[SIDE], frame[UPLOADED] = frame[USAGE], np.nan
        frame[USAGE] = frame[SIDE].where(known[frame[ROW]], IGNORED)
    if spec.data.id is None:
        frame[ID] = opaque_ids(len(frame), seed)
    frame[PLACE] = stream(seed, "order").permutation(len(frame))
    split = Split(spec, frame, int(left_out.sum()), design.in_blocks)
    check_scorable(split)
    return with_persistence(split)


def _up_to_the_end(table: pd.DataFrame, own: Bools, spec: Spec) -> Bools:
    if spec.split.until is None:
        return np.ones(len(table), bool)
    times = times_of(table, spec)
    later = follow(times, spec.split.until, "split.until").copy()
    if spec.unit.column:  # as at the first cut, a unit such as a visit stays whole
        placed = np.flatnonzero(own & times.notna() & table[spec.unit.column].notna())
        if later[placed].any():
            rows = table.iloc[placed]
            ranks = time_ranks(rows, unit_codes(rows, spec), spec)
            later[placed] = ranks >= ranks[later[placed]].min()
    if later[own].all():
        raise BadInput(
            f"split.until leaves no rows: “{times.name}” runs from {span_of(times[own])}."
        )
    return ~later


def _take(table: pd.DataFrame, chosen: Bools, spec: Spec, whose: str) -> pd.DataFrame:
    if not chosen.any():
        raise BadInput(
            f"The outcome “{spec.data.outcome_name}” is missing in every row of {whose}."
        )
    rows = table.loc[chosen, kept_columns(spec)].reset_index(drop=True).copy()  # in one block
    for key, name in (("unit.column", spec.unit.column), ("data.id", spec.data.id)):
        if name and (empty := int(rows[name].isna().sum())):
            raise BadInput(f"{key} “{name}” is empty in {empty:,} of the rows of {whose}.")
    rows = rows.assign(**{ROW: np.flatnonzero(chosen)})
    if spec.data.id is None:
        return rows
    ids = time_ids(rows, spec) if spec.id_is_time else as_labels(rows[spec.data.id])
    if not ids.is_unique:
        raise BadInput(
            f"data.id “{spec.data.id}” must differ from row to row, but {whose} has "
            f"“{ids[ids.duplicated()].iloc[0][:60]}” more than once. "
            "Leave data.id out to get new ids."
        )
    return rows.assign(**{ID: ids})
