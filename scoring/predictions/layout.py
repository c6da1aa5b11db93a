"""Which column of a file holds the ids, and whether its first row is a header."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from scoring.errors import BadInput
from scoring.predictions.expected import Expected
from scoring.tables.cells import GLANCE, Cells, cells_of, is_empty, trimmed
from scoring.tables.grid import Grid, is_value, name_key
from scoring.tables.numbers import plain_numbers
from scoring.tables.wording import listed, quoted

# What pandas, base R and readr call a column of row numbers, also after reading it back.
_INDEX_NAME = re.compile(
    r"(?i)|unnamed: ?\d+(\.\d+)?|\.\.\.\d+|x(\.\d+)?|index|level_0|row\.?names?"
)


@dataclass(frozen=True, eq=False)
class Field:
    """One column of a file."""

    name: str
    cells: Cells
    place: int
    headed: bool = True

    @property
    def key(self) -> str:
        return name_key(self.name)

    @property
    def title(self) -> str:
        return quoted(self.name) if self.name else f"column {self.place + 1}"

    @property
    def counts_rows(self) -> bool:
        """Whether it runs 0, 1, 2… or 1, 2, 3…"""
        numbers = plain_numbers(trimmed(self.cells))
        if numbers is None or len(numbers) < 2 or numbers[0] not in (0, 1):
            return False
        return bool((np.diff(numbers) == 1).all())

    @property
    def is_index(self) -> bool:
        """Row numbers that a program added. They may have been shuffled with their rows."""
        if not _INDEX_NAME.fullmatch(self.name):
            return False
        if not self.headed or self.key == "x" or (self.place and not self.name):
            return self.counts_rows
        top = self.cells[:GLANCE]
        numbered = plain_numbers(top, pa.int64()) is not None and len(top.unique()) == len(top)
        return numbered or not self.place


def fields_of(grid: Grid, expected: Expected) -> list[Field]:
    """A file's columns, without the empty ones and the repeats."""
    headed = _is_header([name.strip() for name in grid.header], grid, expected)
    if not headed:
        grid.use_header_as_data()
    if not grid.rows:
        raise BadInput("The file has a header but no rows.", causes=("empty file",))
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
    if expected.predicts == "probability" and sum(expected.class_code(n) >= 0 for n in first) > 1:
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
    if any(not field.cells.equals(best[0].cells) for field in best):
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
    return BadInput(
        f"The file has no column {quoted(name)} with the ids of {expected.test_file}"
        f"{', only row numbers' if numbered else ''}, and matching rows by their order would be "
        f'a guess. In R: write.csv(data.frame("{name}" = test[["{name}"]], "{outcome}" = pred), '
        '"predictions.csv", row.names = FALSE). '
        f'In Python: pd.DataFrame({{"{name}": test["{name}"], "{outcome}": pred}})'
        '.to_csv("predictions.csv", index=False).',
        causes=("no ids",),
    )
