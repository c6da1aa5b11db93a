"""Which column of a file holds the ids, what is wrong with them, and whether it has a header."""

import numpy as np

from scoring.arrays import Bools, Ints
from scoring.errors import BadInput, empty_file
from scoring.predictions.expected import Expected
from scoring.predictions.fields import Field, differ
from scoring.predictions.problems import Problems
from scoring.tables.cells import GLANCE, Cells, cells_of, is_empty, trimmed
from scoring.tables.grid import Grid, is_value, name_key
from scoring.wording import SHOWN, count_of, listed, quoted


def fields_of(grid: Grid, expected: Expected) -> list[Field]:
    """A file's columns, without the empty ones and the repeats."""
    headed = _is_header([name.strip() for name in grid.header], grid, expected)
    if not headed:
        grid.use_header_as_data()
    if not grid.rows:
        raise empty_file("The file has a header but no rows.")
    fields: list[Field] = []
    first: dict[str, Cells] = {}
    for place, (name, cells) in enumerate(
        zip(map(str.strip, grid.header), grid.columns, strict=True)
    ):
        is_copy = name in first and cells.equals(first[name])
        if not is_copy if name else not is_empty(trimmed(cells)).all():
            fields.append(Field(name, cells, place, headed))
        first.setdefault(name, cells)
    return fields


def _is_header(first: list[str], grid: Grid, expected: Expected) -> bool:
    if {name_key(expected.id_column), name_key(expected.outcome)} & {*map(name_key, first)} - {""}:
        return True
    if not any(first):
        return True
    numbered = [name for name in first if name]
    if numbered == [str(number) for number in range(len(numbered))]:
        # pandas' names for unnamed columns, unless the file is a row short without them.
        return not first[0] or grid.rows != len(expected.ids) - 1
    if any(expected.index.find(cells_of([cell]))[0] >= 0 for cell in first[:1]):
        return False
    if expected.format.is_header(first):
        return True
    return not any(map(is_value, first)) and not (expected.index.find(cells_of(first)) >= 0).any()


def find_ids(fields: list[Field], expected: Expected) -> Field:
    """The column of ids, found by its name or else its values. Raises BadInput if unclear."""
    named = [field for field in fields if field.name == expected.id_column] or [
        field for field in fields if field.key and field.key == name_key(expected.id_column)
    ]
    if len(named) == 1:
        return named[0]
    taken = {name_key(expected.outcome), *expected.input_keys} - {""}
    possible = named or [
        field
        for field in fields
        if field.key not in taken and not (field.headed and field.is_index and field.counts_rows)
    ]
    shares = [_known_share(field, expected) for field in possible]
    if max(shares, default=0) < 0.5 or len(fields) == 1:
        if named:
            return named[0]
        raise _no_ids(fields, expected)
    best = [field for field, share in zip(possible, shares, strict=True) if share == max(shares)]
    if differ(best):
        raise BadInput(
            f"The ids could be in {listed([field.title for field in best])}. "
            f"Name one column {quoted(expected.id_column)}, and only that one.",
            causes=("several id columns",),
        )
    return best[0]


def _known_share(field: Field, expected: Expected) -> float:
    """How many different ids the column's first cells hold, as a share of those cells."""
    top = field.cells[: min(10 * GLANCE, len(expected.ids) - 1) or 1]
    counts = []
    for index in (expected.index, expected.training_index):
        found = index.find(top)
        counts.append(len(np.unique(found[found >= 0])))
        if 2 * counts[0] >= len(top):
            return counts[0] / len(top)
    return 0.5 if 2 * counts[1] > len(top) and not field.counts_rows else 0.0


def _no_ids(fields: list[Field], expected: Expected) -> BadInput:
    name, outcome = expected.id_column, expected.outcome
    numbered = any(field.counts_rows for field in fields)
    how = (
        f'In R: write.csv(data.frame("{name}" = test[["{name}"]], "{outcome}" = pred), '
        '"predictions.csv", row.names = FALSE). '
        f'In Python: pd.DataFrame({{"{name}": test["{name}"], "{outcome}": pred}})'
        '.to_csv("predictions.csv", index=False).'
    )
    if len(expected.format.columns) > 1:
        how = "Add it beside the columns of predictions, as in sample_submission.csv."
    return BadInput(
        f"The file has no column {quoted(name)} with the ids of {expected.test_file}"
        f"{', only row numbers' if numbered else ''}, and matching rows by their order would be "
        f"a guess. {how}",
        causes=("no ids",),
    )


def check_ids(problems: Problems, cells: Cells, found: Ints, expected: Expected) -> None:
    """Report ids that are missing, repeated or unknown."""
    present = np.zeros(len(expected.ids) + 1, np.bool_)
    present[found] = True
    if len(found) == len(expected.ids) and present[:-1].all():
        return
    counts = np.bincount(found + 1, minlength=len(expected.ids) + 1)[1:]
    missing, repeated, unknown = (counts == 0) & expected.required, counts > 1, found < 0
    if missing.any():
        problems.add(
            "missing ids",
            f"The file lacks {some_ids(expected.ids, missing)}. Every row of "
            f"{expected.test_file} needs a prediction, also a row with missing inputs.",
        )
    if repeated.any():
        problems.add(
            "repeated ids",
            f"The file repeats {some_ids(expected.ids, repeated)}. Give each id one row.",
        )
    if not unknown.any():
        return
    strangers = cells.filter(unknown)
    if 2 * np.count_nonzero(expected.training_index.find(strangers) >= 0) > len(strangers):
        problems.add(
            "training ids",
            f"The file has {some_ids(cells, unknown)} from the training rows. Predict the rows of "
            f"{expected.test_file}, not those of train.csv.",
        )
    elif other := expected.other_test_with(strangers):
        problems.add(
            "another test's ids",
            f"The file has {some_ids(cells, unknown)} from {other}, but was sent as predictions "
            f"for {expected.test_file}. Send it again for the test that it predicts.",
        )
    else:
        problems.add(
            "unknown ids",
            f"The file has {some_ids(cells, unknown)} that {expected.test_file} doesn't have. "
            f"Copy the column {quoted(expected.id_column)} from {expected.test_file} as it is.",
        )


def some_ids(ids: Cells, which: Bools) -> str:
    """How many ids `which` marks, with the first few."""
    rows = np.flatnonzero(which)
    examples = [quoted(text.strip()) for text in ids.take(rows[:SHOWN]).to_pylist()]
    return f"{count_of(len(rows), 'id')} ({listed(examples, total=len(rows))})"
