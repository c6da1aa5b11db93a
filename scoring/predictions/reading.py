"""From a file's bytes to predictions in the order of the expected ids."""

from dataclasses import dataclass

import numpy as np

from scoring.arrays import Bools, Values
from scoring.errors import BadInput
from scoring.predictions.choosing import ignored_columns
from scoring.predictions.expected import Expected
from scoring.predictions.fields import Field
from scoring.predictions.layout import check_ids, fields_of, find_ids
from scoring.predictions.problems import Problems
from scoring.predictions.values import PredictionFile
from scoring.tables.grid import Grid, Options, name_key
from scoring.tables.opening import read_grid

FEWEST_FOR_HINTS, SAMPLE = 5, 2_000  # rows; a sample is enough to tell a scale


@dataclass(frozen=True)
class Predictions:
    values: Values
    hints: list[str]


def read_predictions(data: bytes, expected: Expected, *, accepted: bool = False) -> Predictions:
    """Read a file of predictions and align it by id. Raises BadInput with all its problems.

    A file that was `accepted` before is not refused for values outside its metric's domain.
    """
    grid = read_grid(data, Options(expected.limits, names={name_key(expected.id_column)} - {""}))
    fields = fields_of(grid, expected)
    numbered = any(field.key == "split" for field in fields) and "split" not in expected.input_keys
    if numbered and grid.rows > len(expected.ids) and len(fields) > 2:
        raise BadInput(
            f"The file has a column “split” and more rows than {expected.test_file}, so it looks "
            "like a refit. A submission has one row for each id, from one fit.",
            causes=("a refit",),
        )
    problems = Problems()
    excused = np.zeros(len(fields[0].cells), np.bool_)
    with problems.gathered():
        ids = find_ids(fields, expected)
        fields.remove(ids)
        problems.ids = ids.cells
        found = expected.index.find(ids.cells)
        check_ids(problems, ids.cells, found, expected)
        if not expected.required.all():
            excused = (found >= 0) & ~expected.required[found]
    if problems.ids is not None or sum(not field.is_index for field in fields) == 1:
        with problems.gathered():
            given, hints = read_values(fields, grid, expected, excused, problems, accepted)
    problems.raise_any()
    if len(found) == len(expected.ids) and (found[1:] > found[:-1]).all():
        values = np.require(given, requirements="W")
    else:
        values = np.full((len(expected.ids), *given.shape[1:]), expected.format.filler, given.dtype)
        values[found] = given
    counted = given[~excused] if excused.any() else given
    return Predictions(values, [*likely_slips(counted, expected), *hints])


def read_values(
    fields: list[Field],
    grid: Grid,
    expected: Expected,
    excused: Bools,
    problems: Problems,
    accepted: bool,
) -> tuple[Values, list[str]]:
    """The predictions in the columns beside the ids, in the file's order, with hints."""
    file = PredictionFile(
        fields, grid.separator, expected.inputs, expected.input_keys, excused, problems, accepted
    )
    given = expected.format.read(file)
    return given, [*file.hints, *ignored_columns(file)]


def likely_slips(values: Values, expected: Expected) -> list[str]:
    """Hints for a file that scores but looks like a slip."""
    if len(values) < FEWEST_FOR_HINTS:
        return []
    sample = values[:: 1 + len(values) // SAMPLE]
    if not ((sample == values[0]).all() and (values == values[0]).all()):
        return expected.format.hints(sample)
    same = "Every row has the same prediction. That is fine for a baseline, but no input is used."
    return [same] if expected.inputs else []
