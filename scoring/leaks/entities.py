"""The same country, patient or customer in the training rows and the hidden ones."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from scoring.arrays import Ints
from scoring.leaks.checked_rows import CheckedRows
from scoring.leaks.leak import Fix, Leak
from scoring.wording import format_share

MAX_CANDIDATES = 30
FEWEST_ENTITIES = 10
LIKENESS = 0.3
ENTITY_NAME = re.compile(
    r"(?i:(^|[\W_])(id|subject|patient|participant|person|student|customer|user|country))$"
    r"|[a-z]I[dD]$"
)


def find(checked: CheckedRows) -> Iterator[Leak]:
    """Report a unit, or a column that looks like one, with values on both sides of the split."""
    spec = checked.spec
    if spec.split.kind == "time":  # forecasting the same entities is the point
        return
    if spec.unit.column:
        # Only the organizer's own division can cut through a unit.
        if share := _share_seen(checked, _codes(checked, spec.unit.column)):
            yield _leak(spec.unit.column, share, "Mark all rows of a unit alike.", None)
        return
    suspects = [found for name in _candidates(checked) if (found := _suspect(checked, name))]
    if not suspects:
        return
    _, name, share = max(suspects)
    changes: dict[str, object] = {"unit.column": name, "unit.name": name}
    if isinstance(spec.split.hidden, int):  # it counted rows
        changes["split.hidden"] = min(0.9, max(0.1, round(float(1 - checked.training.mean()), 2)))
    fix = Fix(f"Keep each “{name}” on one side", changes) if spec.split.kind != "column" else None
    yield _leak(name, share, "Name it as unit.column, so that each stays on one side.", fix)


def _leak(name: str, share: float, advice: str, fix: Fix | None) -> Leak:
    message = (
        f"The same “{name}” is on both sides: {format_share(share)} of the hidden rows share "
        f"theirs with a training row, so a model can recognize it instead of predicting. {advice}"
    )
    return Leak("same_entity", message, [name], fix)


def _candidates(checked: CheckedRows) -> list[str]:
    """Numbers are taken for measurements, unless their column's name says otherwise."""
    data, table = checked.spec.data, checked.table
    names = [name for name in table.columns if name not in (data.outcome, data.truth, data.id)]
    named = [name for name in names if ENTITY_NAME.search(name)]
    others = [name for name in names if name not in named and not is_numeric_dtype(table[name])]
    return [*named, *others][:MAX_CANDIDATES]


def _codes(checked: CheckedRows, name: str) -> Ints:
    return np.asarray(pd.factorize(checked.column(name))[0], np.intp)


def _share_seen(checked: CheckedRows, codes: Ints) -> float:
    seen = codes[checked.training & (codes >= 0)]
    return float(np.isin(codes[~checked.training], seen).mean())


def _suspect(checked: CheckedRows, name: str) -> tuple[float, str, float] | None:
    codes, named = _codes(checked, name), bool(ENTITY_NAME.search(name))
    entities = int(codes.max()) + 1
    # A few large groups are categories, such as continents. Entities are many and small.
    many = entities**2 >= len(codes)
    category = not many and (not named or name in checked.spec.data.inputs)
    if entities < FEWEST_ENTITIES or category or (share := _share_seen(checked, codes)) < 0.1:
        return None
    order = np.random.default_rng(0).permutation(np.flatnonzero(codes >= 0))
    order = order[np.argsort(codes[order], kind="stable")]
    same = np.diff(codes[order]) == 0
    likeness = checked.likeness(order[:-1][same], order[1:][same])
    return (likeness, name, share) if likeness >= LIKENESS or (named and many) else None
