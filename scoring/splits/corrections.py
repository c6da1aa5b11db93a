"""Putting wrong outcomes right."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from scoring.errors import BadInput
from scoring.splits.checks import check_scorable
from scoring.splits.layout import ID
from scoring.splits.split import Split


def corrected(split: Split, outcomes: Mapping[str, Any]) -> Split:
    """The split with the outcomes of some rows, given by id, put right."""
    ids, target = split.frame[ID], split.target
    # A kept id may recur in an extra test; it then means the competition's own row.
    named = ids[ids.isin([str(key).strip() for key in outcomes])].drop_duplicates()
    positions = dict(zip(named, named.index, strict=True))
    column, problems = target.written(split.frame[target.outcome]).copy(), []
    for key, value in outcomes.items():
        name, text = str(key).strip(), str(value).strip()
        if name not in positions:
            problems.append(f"No row has the id “{name[:60]}”.")
            continue
        try:
            column.iat[positions[name]] = target.correction(text)
        except ValueError as wanted:
            problems.append(f"The outcome of “{name}” must be {wanted}, not “{text[:60]}”.")
    if problems:
        raise BadInput(*problems[:20])
    frame = split.frame.copy(deep=False)
    frame[target.outcome] = column
    fixed = replace(split, frame=frame)
    if fixed.target.classes != target.classes:
        raise BadInput("That would change which classes the training rows have.")
    check_scorable(fixed)
    return fixed
