"""Kept ids and row numbers that predict the outcome.

The table's order can leak only through these: test.csv is shuffled, and new ids are random.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from pandas.api.types import is_integer_dtype

from scoring.leaks.checked_rows import CheckedRows
from scoring.leaks.leak import Fix, Leak, without_inputs
from scoring.spec import Spec

LIKENESS = 0.3


def find(checked: CheckedRows) -> Iterator[Leak]:
    """Report a kept id, or an input that numbers the rows, whose order predicts the outcome."""
    spec = checked.spec
    consequence = f"has much the same “{spec.data.outcome}” as the training row next to it"
    if spec.id_is_time:  # that the past tells of the future is the point
        return
    if spec.data.id and _predicts(checked, _sortable(checked.column(spec.data.id))):
        yield Leak(
            "id_predicts_outcome",
            f"The kept id “{spec.data.id}” predicts the outcome: in order of id, a hidden row "
            f"{consequence}. Leave data.id out to get random ids.",
            [spec.data.id],
            new_ids(spec, spec.data.id),
        )
    if len(spec.data.inputs) == 1:  # a lone input that counts up is the x of the exercise
        return
    for name in spec.data.inputs:
        if _counts_rows(checked.table[name]) and _predicts(checked, checked.column(name)):
            yield Leak(
                "row_order_predicts_outcome",
                f"The input “{name}” numbers the table's rows, and the row order predicts the "
                f"outcome: a hidden row {consequence}. Leave it out, or split by time.",
                [name],
                without_inputs(spec, [name]),
            )


def new_ids(spec: Spec, name: str) -> Fix | None:
    """The fix that gives up the kept id `name`, as an input too."""
    if name == spec.data.files and name.lower() == "id":  # which new ids would clash with
        return None
    if not (dropped := without_inputs(spec, [name])):
        return None
    changes = dropped.changes if name in spec.data.inputs else {}
    if name in spec.data.train_only:
        changes["data.train_only"] = [other for other in spec.data.train_only if other != name]
    return Fix("Use new, random ids", {"data.id": None, **changes})


def _counts_rows(column: pd.Series) -> bool:
    if not is_integer_dtype(column) or column.hasnans:
        return False
    return column.iloc[0] in (0, 1) and bool((np.diff(column.to_numpy()) == 1).all())


def _sortable(ids: pd.Series) -> pd.Series:
    """Padded, so that 9 comes before 10 and row9 before row10."""
    text = ids.astype("str").str.slice(0, 60)
    return text.str.pad(int(text.str.len().max()))


def _predicts(checked: CheckedRows, keys: pd.Series) -> bool:
    order = np.asarray(keys.argsort(kind="stable"), np.intp)
    training = checked.training[order]
    steps = np.flatnonzero(training[:-1] & ~training[1:])
    return checked.likeness(order[steps], order[steps + 1]) >= LIKENESS
