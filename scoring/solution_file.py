"""A solution file's columns: the id, the outcomes, and any weights and Usage."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from scoring.arrays import Bools, Floats
from scoring.errors import BadInput
from scoring.files.limits import TABLE_LIMITS
from scoring.tables.cells import Cells, distinct, is_empty, matches, trimmed
from scoring.tables.grid import Options, name_key
from scoring.tables.labels import as_number
from scoring.tables.numbers import plain_numbers, read_numbers
from scoring.tables.opening import read_grid
from scoring.wording import listed, quoted

USAGES = ("public", "private", "ignored")


@dataclass(frozen=True)
class SolutionFile:
    id_column: str
    ids: Cells
    columns: dict[str, Cells]  # all others but Usage, in order
    separator: str
    marked: dict[str, Bools]  # the public and the private rows, if it has Usage
    ignored: Bools

    def column(self, name: str) -> Cells:
        """The cells of a column that must be there."""
        if name not in self.columns:
            raise BadInput(f"It has no column {quoted(name)}.")
        return self.columns[name]

    def numbers(self, name: str) -> Floats:
        """That column as numbers, with NaN for a cell that holds none."""
        return read_numbers(self.column(name), self.separator)


def read_solution_file(data: bytes) -> SolutionFile:
    """Raises BadInput unless it has a header, distinct ids and a row to score."""
    grid = read_grid(data, Options(TABLE_LIMITS))
    columns = [(n.strip(), trimmed(c)) for n, c in zip(grid.header, grid.columns, strict=True)]
    usage = [cells for name, cells in columns[2:] if name_key(name) == "usage"][-1:]
    columns = [
        (name, cells)
        for name, cells in columns
        if not any(cells is marks for marks in usage) and (name or not is_empty(cells).all())
    ]
    if len(columns) > 2 and not columns[0][0]:
        del columns[0]  # R's row names, or pandas' index
    if len(columns) < 2 or not grid.rows or as_number(columns[1][0]) is not None:
        raise BadInput("It needs a header, and rows with the id and then the outcome.")
    (id_column, ids), *others = columns
    _require_distinct(ids)
    marked = _read_usage(usage[0]) if usage else {}
    ignored = marked.pop("ignored", np.zeros(len(ids), np.bool_))
    if ignored.all():
        raise BadInput("Every row is Ignored.")
    by_name: dict[str, Cells] = {}
    for name, cells in others:
        by_name.setdefault(name, cells)
    return SolutionFile(id_column or "id", ids, by_name, grid.separator, marked, ignored)


def _require_distinct(ids: Cells) -> None:
    numbers = plain_numbers(ids)
    if numbers is not None and (np.diff(np.sort(numbers)) > 0).all():
        return  # sorting numbers is quicker than hashing their text
    different, places = distinct(ids)
    if len(different) < len(ids):
        repeated = different.filter(np.bincount(places) > 1).to_pylist()
        raise BadInput(f"Ids are repeated: {listed([quoted(text) for text in repeated])}.")


def _read_usage(cells: Cells) -> dict[str, Bools]:
    words, rows = distinct(pc.ascii_lower(cells))
    for word in words.to_pylist():
        if word not in USAGES:
            raise BadInput(f"Usage must be Public, Private or Ignored, not {quoted(word)}.")
    return {usage: matches(words, usage)[rows] for usage in USAGES}
