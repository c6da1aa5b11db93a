"""The type of each column of an organizer's table, and which of its cells are missing."""

from collections import defaultdict
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scoring.arrays import Bools, Values
from scoring.errors import BadInput
from scoring.spec import Reading
from scoring.tables.cells import (
    GLANCE,
    MISSING,
    Cells,
    cells_of,
    distinct,
    holds,
    is_empty,
    matches,
)
from scoring.tables.dates import DateOrder, date_readings, whole_readings
from scoring.tables.grid import Grid
from scoring.tables.labels import as_number
from scoring.tables.numbers import (
    Mark,
    grouping_mark,
    looks_numeric,
    plain_numbers,
    read_numbers,
    shown_mark,
    tidied,
)
from scoring.tables.wording import listed, quoted

Typed: TypeAlias = Values | pd.api.extensions.ExtensionArray
MAX_LABELS = 100  # with more different values, a column may be case-sensitive codes
_DIGITS_AS_DATES = {
    r"^(\d{4})$": r"\1-01-01",
    r"^(\d{4})(\d\d)$": r"\1-\2-01",
    r"^(\d{4})(\d\d)(\d\d)$": r"\1-\2-\3",
}


def as_text(cells: Cells, missing: Bools) -> Typed:
    """The cells as a column of text, with gaps where `missing` is set."""
    return pd.array(pc.if_else(missing, None, cells) if missing.any() else cells, dtype="str")


class ColumnReader:
    """Types the columns of one file, and records what it did beyond the plain reading."""

    def __init__(self, grid: Grid, reading: Reading, date_order: DateOrder | None) -> None:
        self.grid, self.reading, self.date_order = grid, reading, date_order
        self.undecided: dict[str, str] = {}  # by column: why it can't be used as it is
        self._decisions: dict[str, list[str]] = defaultdict(list)

    @property
    def notes(self) -> list[str]:
        return [f"In {listed(names)}, {what}." for what, names in self._decisions.items()]

    def read(self, name: str, cells: Cells) -> Typed:
        """One column, as the organizer's type or else as the type that all its cells fit."""
        stated, cells = self.reading.types.get(name), self._without_codes(name, cells)
        if stated == "text":
            return as_text(cells, is_empty(cells))
        all_numbers = plain_numbers(cells) is not None and not holds(cells, b"nN")
        missing = np.zeros(len(cells), np.bool_) if all_numbers else matches(cells, MISSING)
        present = cells.filter(~missing) if missing.any() else cells
        values: Values | None = np.empty(0)
        if len(present):
            try:
                values = None if stated == "date" else self._numbers(name, present, cells, stated)
            except BadInput as error:
                self._note(name, "the decimal mark is unclear, so the column is text")
                self.undecided[name] = (
                    f"In {quoted(name)}, {error} Set reading.decimal, or make the column text."
                )
                return as_text(cells, missing)
        elif matches(cells, "(?i)^(none|missing)$").any():
            values = None
        if values is None:
            readings = whole_readings(present)
            if stated == "date" and not readings:
                readings = self._forced_dates(present)
            if len(readings) > 1 and not self.date_order:
                self._note(name, "dates could have the day or the month first (data.date_order)")
                return as_text(cells, missing)
            if not readings:
                return self._text(name, cells, present)
            values = readings.get(self.date_order or "day_first", next(iter(readings.values())))
            if not matches(present[:1], r"^\d{4}-\d\d-\d\d([ T][\d:.]+)?$")[0]:
                moment = str(pd.Timestamp(values[0])).removesuffix(" 00:00:00")
                self._note(name, f"{quoted(present[0].as_py())} is read as the date {moment}")
        if missing.any():
            known = pd.Series(values, np.flatnonzero(~missing))
            values = known.reindex(range(len(cells))).to_numpy()
        self._note_gaps(name, cells, pd.isna(values))
        return values.copy()

    def _note(self, name: str, what: str) -> None:
        self._decisions[what].append(quoted(name))

    def _note_gaps(self, name: str, cells: Cells, missing: Bools) -> None:
        if missing.any() and (codes := set(cells.filter(missing).unique()[:50].to_pylist()) - {""}):
            verb = "counts" if len(codes) == 1 else "count"
            self._note(
                name, f"{listed([quoted(code) for code in sorted(codes)])} {verb} as missing"
            )

    def _without_codes(self, name: str, cells: Cells) -> Cells:
        if not (codes := self.reading.missing_in(name)):
            return cells
        different, rows = distinct(cells)
        coded = np.asarray(pc.is_in(different, cells_of(codes)))
        if numbers := [number for number in map(as_number, codes) if number is not None]:
            coded |= np.isin(read_numbers(different, mark=self.reading.decimal or "."), numbers)
        self._note_gaps(name, cells, coded[rows])
        return pc.if_else(coded[rows], "", cells)

    @cached_property
    def _mark_of_others(self) -> Mark | None:
        """The decimal mark that the file's columns show, for one that doesn't show its own."""
        tops = [tidied(cells[:GLANCE]) for cells in self.grid.columns]
        tops = [top for top in tops if not _are_choices(top)]
        grouped = (grouping_mark(top, self.grid.separator) for top in tops)
        return shown_mark(pa.concat_arrays([cells_of([]), *tops])) or next(
            filter(None, grouped), None
        )

    def _numbers(self, name: str, cells: Cells, column: Cells, stated: str | None) -> Values | None:
        separator, mark = self.grid.separator, self.reading.decimal
        if not stated and holds(cells[:1], b"0123456789") and _has_leading_zeros(cells):
            self._note(name, "numbers with leading zeros stay text")
            return None
        whole = None if holds(cells, b"xX.") else plain_numbers(cells, pa.int64())
        if whole is not None and len(cells) == len(column):
            return whole
        values = plain = plain_numbers(cells)
        # Only a file that isn't plain CSV may have a point that groups thousands.
        if values is None or (
            (separator in (";", "\t") or mark) and not shown_mark(cells[:GLANCE])
        ):
            signed = _with_leading_minus(cells[:GLANCE])
            if not stated and looks_numeric(signed).mean() < 0.5:
                return None
            if not (stated or mark) and separator != ";" and _are_choices(cells):
                self._note(name, "values with commas are lists of choices, not decimals")
                return None
            signed = _with_leading_minus(cells) if holds(cells, b"(-") else cells
            if not stated and not (numeric := looks_numeric(signed)).all():
                word = quoted(cells[int(numeric.argmin())].as_py())
                if numeric.mean() > 0.8:
                    self._note(name, f"{word} is no number, so the column is text")
                return None
            mark = mark or grouping_mark(tidied(cells), separator) or self._mark_of_others
            percents = bool(stated or matches(cells[:GLANCE], "%$").all())
            values = read_numbers(signed, separator, percents=percents, mark=mark)
            if not stated and np.isnan(values).any():
                return None
            if plain is None or not np.array_equal(plain, values):
                odd = ~matches(cells, r"^-?\d+$" if plain is not None else r"^-?[\d.]+$")
                for row in np.flatnonzero(odd & np.isfinite(values))[:1]:
                    self._note(name, f"{quoted(cells[row].as_py())} is read as {values[row]:.15g}")
        if (np.abs(values) < 2**53).all():
            return values.astype(np.int64) if (values == values.round()).all() else values
        if not stated and matches(cells, r"^-?\d+$").all():
            self._note(name, "whole numbers too long to compute with stay text")
            return None
        return np.where(np.isfinite(values), values, np.nan)

    def _forced_dates(self, cells: Cells) -> dict[DateOrder, Values]:
        """Years, and digits alone such as 20240131, are dates only when the organizer says so."""
        for short, longer in _DIGITS_AS_DATES.items():
            cells = pc.replace_substring_regex(cells, short, longer)
        both = date_readings(cells)
        order = min(both, key=lambda way: (np.isnat(both[way]).sum(), way != self.date_order))
        return {order: both[order]}

    def _text(self, name: str, cells: Cells, others: Cells) -> Typed:
        """NA is missing, except among codes like EU and AS, or where gaps are left empty."""
        missing = is_empty(cells)
        self._note_letter_case(name, others)
        if self.grid.header_row is None:  # the format has its own way to store a gap
            return as_text(cells, missing)
        if len(others) + missing.sum() < len(cells):
            labels = others.unique()
            words = matches(labels, "^(YES|NO|TRUE|FALSE|MALE|LOW|HIGH)$")
            codes = 2 * matches(labels, "^[A-Z]{2,5}$").sum() > len(labels) and words.mean() < 0.5
            is_label = (codes or missing.any()) and not self.grid.quotes_text
            na = matches(cells, "^(NA|N/A|n/a)$")
            if is_label and na.any():
                self._note(name, f"{quoted(cells[int(na.argmax())].as_py())} is a label, not a gap")
            missing = missing | matches(cells, "^(#N/A|<NA>|NaN|nan|NULL)$") | (na & (not is_label))
            self._note_gaps(name, cells, missing)
        return as_text(cells, missing)

    def _note_letter_case(self, name: str, cells: Cells) -> None:
        labels = sorted(cells[: 100 * GLANCE].unique()[: MAX_LABELS + 1].to_pylist(), key=str.lower)
        alike = [pair for pair in pairwise(labels) if pair[0].lower() == pair[1].lower()]
        if alike and len(labels) <= MAX_LABELS:
            self._note(name, f"{listed([*map(quoted, alike[0])])} are different labels")


def _has_leading_zeros(cells: Cells) -> bool:
    suspects = cells.filter(pc.starts_with(cells, "0"))
    suspects = suspects.filter(pc.invert(pc.starts_with(suspects, "0.")))
    return bool(matches(suspects, r"^0\d+$").any())


def _are_choices(cells: Cells) -> bool:
    """Ticked boxes such as 1,3. Decimals soon show a zero, a large part, or a part twice."""
    if not holds(cells, b",") or not matches(cells, r"^(1?[1-9]|10)(,(1?[1-9]|10))*$|^$").all():
        return False
    lists = [text.split(",") for text in cells.unique()[:1000].to_pylist()]
    return all(len(set(parts)) == len(parts) for parts in lists)


def _with_leading_minus(cells: Cells) -> Cells:
    """Accountants write -52 as (52) or 52-."""
    return pc.replace_substring_regex(cells, r"^\(([\d.,$€£]+)\)$|^([\d.,]+)-$", r"-\1\2")
