"""Putting some of a split's outcomes right."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from scoring.errors import BadInput
from scoring.splits.checks import check_scorable
from scoring.splits.layout import ID, ROW, UNCORRECTED, USAGE
from scoring.splits.persistence import with_persistence
from scoring.splits.split import Split


def corrected(split: Split, outcomes: Mapping[str, Any]) -> Split:
    """The split with the outcomes of some rows, given by id, put right."""
    ids, target = split.frame[ID], split.target
    # A kept id may recur in an extra test; it then means the competition's own row.
    named = ids[ids.isin([str(key).strip() for key in outcomes])].drop_duplicates()
    positions = dict(zip(named, named.index, strict=True))
    columns = {name: target.written(split.frame[name]).copy() for name in split.spec.data.outcomes}
    problems = []
    for key, value in outcomes.items():
        name, text = str(key).strip(), str(value).strip()
        if name not in positions:
            problems.append(f"No row has the id “{name[:60]}”.")
            continue
        if split.frame[USAGE].iat[positions[name]] != split.sides.iat[positions[name]]:
            problems.append(
                f"“{name[:60]}” has no outcome to correct yet. Upload it as an outcome."
            )
            continue
        try:
            for column, right in target.corrections(text).items():
                columns[column].iat[positions[name]] = right
        except ValueError as wanted:
            problems.append(f"The outcome of “{name}” must be {wanted}, not “{text[:60]}”.")
    if problems:
        raise BadInput(*problems[:20])
    frame = split.frame.copy(deep=False)
    for column, values in columns.items():
        if UNCORRECTED + column not in frame:  # refits' folds are drawn by it, and must not move
            frame[UNCORRECTED + column] = frame[column]
        frame[column] = values
    fixed = replace(split, frame=frame)
    if [part.classes for part in fixed.target.parts] != [part.classes for part in target.parts]:
        raise BadInput("That would change which classes the training rows have.")
    check_scorable(fixed)
    return with_persistence(fixed) if split.persistence else fixed


def corrected_by_row(split: Split, outcomes: Mapping[str, str]) -> Split:
    """As `corrected`, by row of the table. Rows that the split lacks are passed over."""
    rows = split.frame[split.frame[ROW].isin([int(row) for row in outcomes])]
    by_id = {name: outcomes[str(row)] for name, row in zip(rows[ID], rows[ROW], strict=True)}
    return corrected(split, by_id) if by_id else split
