"""The type of each column of an organizer's table, and which of its cells are missing."""

import re
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scoring.arrays import Bools, Values
from scoring.tables.cells import (
    MISSING,
    Cells,
    cells_of,
    distinct,
    holds,
    is_empty,
    matches,
    offsets_and_bytes,
    pick,
)
from scoring.tables.dates import DateOrder, whole_readings
from scoring.tables.grid import Grid
from scoring.tables.numbers import (
    GLANCE,
    Mark,
    looks_numeric,
    plain_numbers,
    read_numbers,
    shown_mark,
)

Typed: TypeAlias = Values | pd.api.extensions.ExtensionArray
MAX_LABELS = 100  # with more different values, a column may be case-sensitive codes
_LONGEST_GAP = len("#DIV/0!") + 2


def as_text(cells: Cells, missing: Bools) -> Typed:
    return pd.array(pc.if_else(missing, None, cells) if missing.any() else cells, dtype="str")


class Typist:
    """Types the columns of one file. What one column leaves open, the others may settle."""

    def __init__(self, grid: Grid, date_order: DateOrder | None) -> None:
        self.grid, self.date_order = grid, date_order

    def typed(self, cells: Cells) -> Typed:
        missing = _could_be_missing(cells)
        if missing.all() and not matches(cells, "(?i)^(none|missing)$").any():
            return np.full(len(cells), np.nan)
        present = pick(cells, ~missing) if missing.any() else cells
        values = self._numbers(present, has_gaps=bool(missing.any())) if len(present) else None
        if values is None:
            readings = whole_readings(present)
            if not readings:
                return as_text(_in_one_case(cells), self._missing_labels(cells, present))
            if len(readings) == 1:
                (values,) = readings.values()
            elif order := self.date_order:
                values = readings[order]
            else:
                return as_text(cells, missing)
        is_date = values.dtype.kind == "M"
        if not missing.any():
            return values.copy()
        column = np.full(len(cells), np.datetime64("NaT", "us") if is_date else np.nan)
        column[~missing] = values
        return column

    @cached_property
    def _usual_mark(self) -> Mark | None:
        return shown_mark(pa.concat_arrays([cells[:GLANCE] for cells in self.grid.columns]))

    @cached_property
    def _leaves_gaps_empty(self) -> bool:
        columns = self.grid.columns
        numeric = [cells for cells in columns if looks_numeric(cells[:GLANCE]).mean() > 0.5]
        has_empty = any(is_empty(cells).any() for cells in columns)
        return has_empty and not any(pc.index(cells, "NA").as_py() >= 0 for cells in numeric)

    def _numbers(self, cells: Cells, *, has_gaps: bool) -> Values | None:
        if not looks_numeric(_with_leading_minus(cells[:GLANCE])).all() or _has_leading_zeros(
            cells
        ):
            return None
        whole = plain_numbers(cells, pa.int64())
        if whole is not None and not has_gaps:
            return whole
        percents = bool(matches(cells[:GLANCE], "%$").all())
        if whole is None and holds(cells, b"(-") and plain_numbers(cells) is None:
            cells = _with_leading_minus(cells)
        values = read_numbers(cells, self.grid.separator, percents=percents, mark=self._usual_mark)
        if np.isnan(values).any():
            return None
        if (np.abs(values) < 2**53).all():
            return values.astype(np.int64) if (values == values.round()).all() else values
        if matches(cells, r"^-?\d+$").all():
            return None  # long codes, whose last digits a float would lose
        return np.where(np.isfinite(values), values, np.nan)

    def _missing_labels(self, cells: Cells, others: Cells) -> Bools:
        """NA is missing, except among codes like EU and AS, or where gaps are left empty."""
        empty = is_empty(cells)
        if len(others) == len(cells) or self.grid.na_means == "label":
            return empty
        missing = empty | matches(cells, "^(#N/A|<NA>|NaN|nan|NULL)$")
        if self.grid.na_means is None:
            labels = distinct(others)[0]
            words = matches(labels, "^(YES|NO|TRUE|FALSE|MALE|LOW|HIGH)$")
            codes = 2 * matches(labels, "^[A-Z]{2,5}$").sum() > len(labels) and words.mean() < 0.5
            if codes or self._leaves_gaps_empty:
                return missing
        return missing | matches(cells, "^(NA|N/A|n/a)$")


def _first_letters(cells: Cells) -> tuple[Values, Values]:
    """Each cell's length and first byte, which rule most cells out faster than a pattern."""
    offsets, letters = offsets_and_bytes(cells)
    first = letters.take(offsets[:-1], mode="clip") if len(letters) else offsets[:-1]
    return np.diff(offsets), first


def _could_be_missing(cells: Cells) -> Bools:
    lengths, first = _first_letters(cells)
    is_digit = (first >= ord("0")) & (first <= ord("9")) & (lengths > 0)
    missing: Bools = (lengths <= _LONGEST_GAP) & ~is_digit
    different, rows = distinct(pick(cells, missing))
    missing[missing.copy()] = matches(different, MISSING)[rows]
    return missing


def _has_leading_zeros(cells: Cells) -> bool:
    lengths, first = _first_letters(cells)
    suspects = pick(cells, (first == ord("0")) & (lengths > 1))
    suspects = suspects.filter(pc.invert(pc.starts_with(suspects, "0.")))
    return bool(matches(suspects, r"^0(\d+$|[xX])").any())


def _with_leading_minus(cells: Cells) -> Cells:
    """Accountants write -52 as (52) or 52-."""
    return pc.replace_substring_regex(cells, r"^\(([\d.,$€£]+)\)$|^([\d.,]+)-$", r"-\1\2")


def _in_one_case(cells: Cells) -> Cells:
    """Labels typed as Yes, yes and YES, in their commonest spelling. A and a stay apart."""
    if len(cells[: 10 * MAX_LABELS].unique()) > MAX_LABELS:
        return cells
    different, rows = distinct(cells)
    if len(different) > MAX_LABELS:
        return cells
    labels: list[str] = different.to_pylist()
    spellings: dict[str, list[str]] = {}
    for place in np.argsort(-np.bincount(rows), kind="stable"):
        spellings.setdefault(labels[place].lower(), []).append(labels[place])
    alike = [group for group in spellings.values() if len(group) > 1]
    if not alike or not all(map(_is_one_word, alike)):
        return cells
    return pick(cells_of([spellings[label.lower()][0] for label in labels]), rows)


def _is_one_word(spellings: list[str]) -> bool:
    """Whether letter case means nothing here, as it does in the genotypes Aa and AA."""
    word = spellings[0].lower()
    usual = {word, word.upper(), word.title(), word.capitalize()}
    return set(spellings) <= usual and bool(re.search(r"^no$|[^\W\d]{3}", word))
