"""The CSV files of a split."""

import numpy as np
import pandas as pd

from scoring.arrays import Ints
from scoring.errors import BadInput
from scoring.splits.layout import FILE, ID, USAGE, USAGE_NAMES, file_name, tests_of
from scoring.splits.split import Split
from scoring.tables.writing import write_csv


def write_file(split: Split, name: str) -> bytes:
    """One of `student_files`, solution.csv or solution_NAME.csv. Raises BadInput for others."""
    data = split.spec.data
    if name == "train.csv":
        columns = [*data.given, *data.train_only, *data.outcomes]
        return write_csv(_rows(split, split.training_positions, columns))
    if name == "sample_submission.csv":
        return write_csv(_sample_submission(split))
    for test in tests_of(split.spec):
        if name == file_name("test", test):
            return write_csv(_rows(split, split.test_positions(test), data.given))
        if name == file_name("solution", test):
            return write_csv(_solution(split, test))
    raise BadInput(f"There is no file called “{name[:60]}”.")


def _rows(split: Split, positions: Ints, columns: list[str]) -> pd.DataFrame:
    spec = split.spec
    others = [name for name in dict.fromkeys(columns) if name != spec.id_column]
    rows = split.frame[[ID, *others]].iloc[positions].rename(columns={ID: spec.id_column})
    if spec.data.files and spec.data.files in others:
        rows[spec.data.files] = split.frame[FILE].iloc[positions]
    for outcome in set(spec.data.outcomes) & set(others):
        # Written in one form, whatever type the hidden outcomes gave the whole column.
        rows[outcome] = split.target.written(rows[outcome])
    return rows


def _solution(split: Split, test: str) -> pd.DataFrame:
    positions = split.test_positions(test)
    rows = _rows(split, positions, [*split.spec.data.outcomes, *split.spec.score.columns])
    if (weights := split.weights(positions)) is not None:
        taken = "weight" in map(str.lower, rows.columns)  # by an outcome or the id
        rows["Row weight" if taken else "Weight"] = weights
    if test:
        return rows
    return rows.assign(Usage=np.array(USAGE_NAMES)[split.frame[USAGE].to_numpy()[positions]])


def _sample_submission(split: Split) -> pd.DataFrame:
    """The training rows' best constant, for every row."""
    target = split.target
    cells = target.cells(split.constant)
    ids = _rows(split, split.test_positions(), [])
    return ids.join(pd.DataFrame(dict(zip(target.columns, cells, strict=True)), index=ids.index))
