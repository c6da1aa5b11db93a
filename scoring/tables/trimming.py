"""From a grid to the table alone: distinct names, and no rows that aren't data."""

import re
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from scoring.tables.cells import MISSING, Cells, composed, is_empty, matches, pick, trimmed
from scoring.tables.grid import Grid, is_value
from scoring.tables.numbers import GLANCE, looks_numeric

MAX_NOTES = 20
_TOTAL = r"(?i)^(grand )?(totals?|sum|average|mean):?$"


def named(grid: Grid) -> Grid:
    """Trimmed cells under distinct names, without empty margins or the header's repeats."""
    everything = zip(grid.header, (composed(trimmed(c)) for c in grid.columns), strict=True)
    kept = [
        (name.strip(), place, cells)
        for place, (name, cells) in enumerate(everything, 1)
        if name.strip() or not is_empty(cells).all()
    ]
    is_header = np.ones(grid.rows, np.bool_)
    for name, _, cells in kept:
        if is_header.any():
            is_header &= np.asarray(pc.equal(cells, name))
    written = {name for name, _, _ in kept}
    columns: dict[str, Cells] = {}
    for name, place, cells in kept:
        unique = stem = name or f"column_{place}"
        copy = 1
        while unique in columns or (unique != name and unique in written):
            copy += 1
            unique = f"{stem}_{copy}"
        columns[unique] = pick(cells, ~is_header) if is_header.any() else cells
    return replace(grid, header=list(columns), columns=list(columns.values()))


def data_rows(grid: Grid) -> Grid:
    """Without a row of units under the header, or totals and notes under the table."""
    if len(grid.columns) < 2 or grid.rows < 3:
        return grid
    end = grid.rows
    while end > max(2, grid.rows - MAX_NOTES) and _is_footer(grid.columns, end - 1):
        end -= 1
    start = int(_starts_with_units([cells[: min(end, GLANCE)] for cells in grid.columns]))
    return replace(grid, columns=[cells[start:end] for cells in grid.columns])


def _is_footer(columns: list[Cells], row: int) -> bool:
    first, *others = (cells[row].as_py() for cells in columns)
    if re.match(_TOTAL, first):
        only_sums = all(is_value(cell) for cell in others if cell)
        return only_sums and pc.index(columns[0], first).as_py() == row
    if any(others) or is_value(first):
        return False
    # Among names, one with no values is a row; prose is longer, or has a colon.
    among_values = is_value(columns[0][0].as_py())
    return among_values or bool(re.search(r"^[#*]|: |(\S+ ){5}", first))


def _starts_with_units(columns: list[Cells]) -> bool:
    """Words over numbers, and nothing over the other columns."""
    filled = [cells for cells in columns if not matches(cells[:1], MISSING)[0]]
    return bool(filled) and all(
        not (is_value(cells[0].as_py()) or looks_numeric(cells[:1])[0])
        and looks_numeric(cells[1:]).any()
        and (looks_numeric(cells[1:]) | matches(cells[1:], MISSING)).all()
        for cells in filled
    )
