"""Hidden outcomes that an earlier competition has already given out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from scoring.arrays import Bools, Values
from scoring.leaks.evidence import Evidence
from scoring.leaks.leak import Leak, percent
from scoring.splits import Split
from scoring.splits.layout import ROW, TEST, TRAIN, USAGE
from scoring.splits.selecting import kept_columns
from scoring.tables import as_labels

MAX_COLUMNS = 40


@dataclass(frozen=True)
class GivenOut:
    title: str
    split: Split
    solution_shared: bool


def find(evidence: Evidence, earlier: GivenOut) -> Leak | None:
    outcome, spec, table = evidence.spec.data.outcome, earlier.split.spec, evidence.table
    given = earlier.split.frame[_given_rows(earlier, outcome)]
    labels = (outcome, spec.data.id, spec.split.column if spec.split.kind == "column" else None)
    shared = [name for name in kept_columns(spec) if name in table.columns and name not in labels]
    if given.empty or not shared:
        return None
    columns = [outcome, *shared[:: 1 + len(shared) // MAX_COLUMNS]]
    theirs, ours = _fingerprints(given[columns]), _fingerprints(table[columns])
    rows, hidden = given[ROW].to_numpy(), evidence.rows[~evidence.training]
    if rows.max() < len(table) and (ours[rows] == theirs).mean() >= 0.95:  # the same table again
        count = int(np.isin(hidden, rows).sum())
    else:
        count = _matches(ours[hidden], theirs)
        # Its own training rows show how often different rows are equal by coincidence.
        training = evidence.rows[evidence.training]
        coincidences = _matches(ours[hidden], ours[training]) * max(1, len(given) / len(training))
        if count <= 3 * coincidences or count < len(hidden) / 100:
            return None
    if not count:
        return None
    return Leak(
        "already_given_out",
        f"“{earlier.title}” already gave out the outcomes of {count:,} of these {len(hidden):,} "
        f"hidden rows ({percent(count / len(hidden))}). Students who have its files can copy them.",
        [outcome],
    )


def _given_rows(earlier: GivenOut, column: str) -> Bools:
    """The rows in which students of the earlier competition could read the column."""
    spec, frame = earlier.split.spec, earlier.split.frame
    is_outcome = column == spec.data.outcome
    if column in spec.data.inputs or (is_outcome and earlier.solution_shared):
        return np.ones(len(frame), bool)
    if not is_outcome and column not in spec.data.train_only:
        return np.zeros(len(frame), bool)
    if spec.split.kind == "per_team":
        return np.asarray(frame[TEST] == 0)
    return np.asarray(frame[USAGE] == TRAIN)


def _fingerprints(rows: pd.DataFrame) -> Values:
    """Equal for equal rows, though a table was saved again with fewer digits or other types."""
    with np.errstate(over="ignore"):
        alike = {
            name: column.astype(np.float32) if is_numeric_dtype(column) else as_labels(column)
            for name, column in rows.items()
        }
    return pd.util.hash_pandas_object(pd.DataFrame(alike), index=False).to_numpy()


def _matches(these: Values, those: Values) -> int:
    return int(pd.Series(these).isin(those).sum())
