"""From a file's bytes to predictions in the order of the expected ids."""

from dataclasses import dataclass

import numpy as np

from scoring.arrays import Values
from scoring.predictions.expected import Expected
from scoring.predictions.hints import hints_for
from scoring.predictions.layout import fields_of, find_ids
from scoring.predictions.problems import Problems
from scoring.predictions.values import ValueReader
from scoring.tables.files import read_grid
from scoring.tables.grid import Options, name_key


@dataclass(frozen=True)
class Predictions:
    values: Values  # floats, class codes, or probabilities with a column for each class
    hints: list[str]


def read_predictions(data: bytes, expected: Expected) -> Predictions:
    """Read a file of predictions and align it by id. Raises BadInput with all its problems."""
    grid = read_grid(data, Options(expected.limits, names={name_key(expected.id_column)} - {""}))
    fields = fields_of(grid, expected)
    problems = Problems()
    excused = np.zeros(len(fields[0].cells), np.bool_)
    with problems.gathered():
        ids = find_ids(fields, expected)
        fields.remove(ids)
        problems.ids = ids.cells
        found = expected.index.find(ids.cells)
        problems.add_ids(ids.cells, found, expected)
        if not expected.required.all():
            excused = (found >= 0) & ~expected.required[found]
    if problems.ids is not None or sum(not field.is_index for field in fields) == 1:
        with problems.gathered():
            given = ValueReader(expected, grid.separator, excused, problems).read(fields)
    problems.raise_any()
    filler = 1 / len(expected.classes) if expected.predicts == "probability" else 0
    values = np.full((len(expected.ids), *given.shape[1:]), filler, given.dtype)
    values[found] = given
    counted = given[~excused] if excused.any() else given
    return Predictions(
        values, hints_for(counted, expected.predicts, expected.training, expected.inputs != ())
    )
