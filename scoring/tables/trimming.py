"""From a grid to the table alone: distinct names, and no rows that aren't data."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scoring.tables.cells import (
    GLANCE,
    MISSING,
    Cells,
    cells_of,
    composed,
    is_empty,
    matches,
    trimmed,
)
from scoring.tables.grid import GAP, Grid, is_value, values_are_names
from scoring.tables.numbers import looks_numeric, read_numbers, shown_mark, tidied
from scoring.tables.wording import listed, quoted
from scoring.wording import count_of

MAX_NOTES = 20
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|average|mean):?")
_PROSE = re.compile(r"^[#*]|: |(\S+ ){5}")


def lacks_header(grid: Grid) -> bool:
    """Whether the first row is more like the rows under it than like names for them."""
    first = [cell.strip() for cell in grid.header]
    rows = zip(*(trimmed(cells[:GLANCE]).to_pylist() for cells in grid.columns), strict=True)
    below = [row for row in rows if list(row) != first]
    if grid.header_row is None or values_are_names(first, below):
        return False
    votes = 0
    for place, name in enumerate(first):
        under = [row[place] for row in below if not GAP.match(row[place])]
        if is_value(name) and name.lower() not in ("na", "nan"):
            votes += 1 if all(map(is_value, under)) or name in under else -1
        elif GAP.match(name):
            votes -= not name and not place and len(under) == len(below) > 0  # over an index
        elif under and all(map(is_value, under)):
            return False
        elif name in under:
            votes += 1
        elif 2 * len(set(under)) <= len(under):
            votes -= 1 if name not in grid.columns[place].unique()[:1000].to_pylist() else -1
    return votes > 0


def name_columns(grid: Grid, stated: Sequence[str] = ()) -> None:
    """Trims the cells, makes the names distinct, and drops empty margins and repeated headers."""
    everything = zip(grid.header, (composed(trimmed(c)) for c in grid.columns), strict=True)
    kept = [
        (name.strip(), place, cells)
        for place, (name, cells) in enumerate(everything, 1)
        if name.strip() or not is_empty(cells).all()
    ]
    is_header = np.full(grid.rows, grid.header_row is not None and len(kept) > 1)
    for name, _, cells in kept:
        if is_header.any():
            is_header &= np.asarray(pc.equal(cells, name))
    if repeats := int(is_header.sum()):
        grid.notes.append(f"Left out {count_of(repeats, 'repeat')} of the header.")
    names = [*stated, *(name for name, _, _ in kept[len(stated) :])]
    columns: dict[str, Cells] = {}
    written, copies, renamed = set(names), dict[str, int](), []
    for name, (_, place, cells) in zip(names, kept, strict=False):
        unique = stem = name or f"column_{place}"
        while unique in columns or (unique != name and unique in written):
            copies[stem] = copies.get(stem, 1) + 1
            unique = f"{stem}_{copies[stem]}"
        columns[unique] = cells.filter(~is_header) if repeats else cells
        renamed += [quoted(unique)] * (unique != name)
    if renamed:
        grid.notes.append(f"In place of absent or repeated names: {listed(renamed)}.")
    grid.header, grid.columns = list(columns), list(columns.values())


def trim_rows(grid: Grid) -> None:
    """Drops a row of units under the header, and totals and notes under the table."""
    if grid.header_row is None or len(grid.columns) < 2 or grid.rows < 3:
        return
    columns, end = grid.columns, grid.rows
    while end > max(2, grid.rows - MAX_NOTES) and _is_footer(columns, end - 1):
        end -= 1
    start = int(_starts_with_units([cells[: min(end, GLANCE)] for cells in columns]))
    if start:
        units = quoted(", ".join(filter(None, _row(columns[:30], 0))))
        grid.notes.append(f"Left out the row under the header as units: {units}.")
    keep = np.arange(grid.rows) >= start
    for row in range(end, grid.rows):
        label, *totals = _row(columns, row)
        if not any(totals):
            keep[row] = False
            grid.notes.append(f"Left out a note under the table: {quoted(label)}.")
        elif _adds_up([cells[start:end] for cells in columns[1:]], totals, label):
            keep[row] = False
            grid.notes.append(f"Left out the row {quoted(label)}, which sums up those above it.")
        else:
            grid.notes.append(f"Kept the row {quoted(label)}: it doesn't sum up those above it.")
    if not keep.all():
        grid.columns = [cells.filter(keep) for cells in columns]


def _row(columns: list[Cells], row: int) -> list[str]:
    return [cells[row].as_py() for cells in columns]


def _is_footer(columns: list[Cells], row: int) -> bool:
    first, *others = _row(columns, row)
    if any(others):
        only_sums = _TOTAL.fullmatch(first) and all(map(is_value, filter(None, others)))
        return bool(only_sums) and pc.index(columns[0], first).as_py() == row
    if is_value(first) or GAP.match(first):
        return False
    # Among names, one with no values is a row; prose is longer, or has a colon.
    above = columns[0][: min(row, 2)].to_pylist()
    is_prose = bool(_PROSE.search(first)) and not any(map(_PROSE.search, above))
    return is_prose or all(map(is_value, above))


def _adds_up(columns: list[Cells], totals: list[str], label: str) -> bool:
    """Whether the row holds sums or means. In a row of totals, a few ratios may stand too."""
    agree = []
    for cells, total in zip(columns, totals, strict=True):
        if total:
            cells = tidied(pa.concat_arrays([cells, cells_of([total])]))
            numbers = read_numbers(cells, percents=True, mark=shown_mark(cells) or ".")
            stated, above = numbers[-1], numbers[:-1][np.isfinite(numbers[:-1])]
            places = len(re.sub(r"^[^.,]*[.,]?|\D", "", total)) + 2 * total.endswith("%")
            near = np.minimum(np.array([len(above), 1]) * 0.5 / 10**places, 0.01 * abs(stated))
            found = above.sum() / np.array([1, len(above) or 1])
            agree.append((abs(found - stated) <= near + 1e-9 * abs(stated)).any())
    return all(agree) or (label[0] not in "aAmM" and 2 * sum(agree) > len(agree))


def _starts_with_units(columns: list[Cells]) -> bool:
    """Words over numbers, and nothing over the other columns."""
    filled = (cells for cells in columns if not GAP.match(cells[0].as_py()))
    return not all(GAP.match(cell) for cell in _row(columns, 0)) and all(
        not (is_value(cells[0].as_py()) or looks_numeric(cells[:1])[0])
        and looks_numeric(cells[1:]).any()
        and (looks_numeric(cells[1:]) | matches(cells[1:], MISSING)).all()
        for cells in filled
    )
