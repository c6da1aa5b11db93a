"""The type of a column of an organizer's table, and which of its cells are missing."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scoring.arrays import Bools, Values
from scoring.errors import BadInput
from scoring.spec import Reading
from scoring.tables.cells import GLANCE, MISSING, Cells, cells_of, holds, is_empty, matches
from scoring.tables.dates import DateOrder, date_readings, whole_readings
from scoring.tables.grid import Grid
from scoring.tables.numbers import (
    DecimalMark,
    decimal_mark,
    looks_numeric,
    plain_numbers,
    read_numbers,
)
from scoring.wording import listed, quoted

Typed: TypeAlias = Values | pd.api.extensions.ExtensionArray
MAX_LABELS = 100  # with more different values, a column may be case-sensitive codes


@dataclass
class ColumnReader:
    """Types one column, and records what it did beyond the plain reading."""

    name: str
    grid: Grid
    reading: Reading
    date_order: DateOrder | None
    file_mark: Callable[[], DecimalMark | None]
    notes: list[str] = field(default_factory=list)
    undecided: str = ""  # why the column can't be used as it is

    def read(self, cells: Cells) -> Typed:
        """The cells as the organizer's type, or else as the type that they all fit."""
        stated = self.reading.types.get(self.name)
        if codes := cells_of(self.reading.missing_in(self.name)):
            mark = self.reading.decimal or "."
            coded = np.isin(read_numbers(cells, mark=mark), read_numbers(codes, mark=mark))
            coded |= np.asarray(pc.is_in(cells, codes))
            cells = pc.if_else(self._noted_gaps(cells, coded), "", cells)
        if stated == "text":
            return _as_text(cells, is_empty(cells))
        all_numbers = plain_numbers(cells) is not None and not holds(cells, b"nN")
        missing = is_empty(cells) if all_numbers else matches(cells, MISSING)
        present = cells.filter(~missing) if missing.any() else cells
        if not present and matches(cells, r"(?i)^(none|missing|#\w+)$").any():
            return self._text(cells, present)
        try:
            values = None if stated == "date" else self._numbers(present, stated, missing)
        except BadInput as error:
            self.notes.append("the decimal mark is unclear, so the column is text")
            self.undecided = f"{error} Set reading.decimal, or make the column text."
            return _as_text(cells, missing)
        if values is None:
            if not (readings := whole_readings(present) or self._forced_dates(present, stated)):
                return self._text(cells, present)
            if len(readings) > 1 and not self.date_order:
                self.notes.append("dates could have the day or the month first (data.date_order)")
                return _as_text(cells, missing)
            values = readings.get(self.date_order or "day_first", next(iter(readings.values())))
            if matches(present[:1], r"^\d{4}-\d\d-\d\d([ T][\d:.]+)?$").tolist() == [False]:
                moment = str(pd.Timestamp(values[0])).removesuffix(" 00:00:00")
                self.notes.append(f"{quoted(present[0].as_py())} is read as the date {moment}")
        if missing.any():
            known = pd.Series(values, np.flatnonzero(~missing))
            values = known.reindex(range(len(cells))).to_numpy()
        self._noted_gaps(cells, pd.isna(values))
        return np.array(values)

    def is_as_written(self, cells: Cells, values: Typed) -> bool:
        """Whether what `read` gave is, as text, what it would give for a column of type text."""
        is_whole = values.dtype.kind == "i" and self.name not in self.reading.types
        digits = is_whole and pc.all(pc.ascii_is_decimal(cells)).as_py()
        return not self.notes and (digits or values.dtype == "str")

    def _noted_gaps(self, cells: Cells, missing: Bools) -> Bools:
        if missing.any() and (codes := set(cells.filter(missing).unique()[:50].to_pylist()) - {""}):
            verb = "counts" if len(codes) == 1 else "count"
            self.notes.append(f"{listed([*map(quoted, sorted(codes))])} {verb} as missing")
        return missing

    def _numbers(self, cells: Cells, stated: str | None, missing: Bools) -> Values | None:
        if not stated and _has_leading_zeros(cells):
            self.notes.append("numbers with leading zeros stay text")
            return None
        whole = None if missing.any() or holds(cells, b"xX.") else plain_numbers(cells, pa.int64())
        if whole is not None:
            return whole
        if (values := self._written_numbers(cells, stated) if cells else np.empty(0)) is None:
            return None
        if (np.abs(values) < 2**53).all():
            return values.astype(np.int64) if (values == values.round()).all() else values
        if not stated and matches(cells, r"^-?\d+$").all():
            self.notes.append("whole numbers too long to compute with stay text")
            return None
        return np.where(np.isfinite(values), values, np.nan)

    def _written_numbers(self, cells: Cells, stated: str | None) -> Values | None:
        """Numbers as people write them. Only with semicolons may 1.234 follow another column."""
        separator, mark, plain = self.grid.separator, self.reading.decimal, plain_numbers(cells)
        if plain is not None and not (mark or separator == ";"):
            could_group = separator == "\t" and holds(cells, b".")
            if could_group and not decimal_mark(cells[:GLANCE]) and self.file_mark() == ",":
                self.notes.append("the point is a decimal mark (reading.decimal)")
            return plain
        if plain is not None and decimal_mark(cells[:GLANCE]):
            return plain
        signed = cells
        if holds(cells, b"(-"):  # accountants write -52 as (52) or 52-
            signed = pc.replace_substring_regex(cells, r"^\(([\d.,$€£]+)\)$|^([\d.,]+)-$", r"-\1\2")
        if not stated and looks_numeric(signed[:GLANCE]).mean() < 0.5:
            return None
        if not (stated or mark) and separator != ";" and are_choices(cells):
            self.notes.append("values with commas are lists of choices, not decimals")
            return None
        if not stated and not (numeric := looks_numeric(signed)).all():
            if numeric.mean() > 0.8:
                self.notes.append(f"{_first(cells, ~numeric)} is no number, so the column is text")
            return None
        if not mark and (separator == ";" or holds(cells, b",")):
            mark = decimal_mark(cells, separator) or self.file_mark()
        percents = bool(stated or matches(cells[:GLANCE], "%$").all())
        values = read_numbers(signed, separator, percents=percents, mark=mark)
        if not stated and np.isnan(values).any():
            return None
        odd = ~matches(cells, r"^-?[\d.]+$") if plain is None else values != plain
        if (odd := odd & np.isfinite(values)).any():
            self.notes.append(f"{_first(cells, odd)} is read as {values[odd][0]:.15g}")
        return values

    def _forced_dates(self, cells: Cells, stated: str | None) -> dict[DateOrder, Values]:
        """Years, and digits alone such as 20240131, are dates only when the organizer says so."""
        if stated != "date":
            return {}
        for short in (r"^\d{4}$", r"^\d{6}$"):
            cells = pc.replace_substring_regex(cells, short, r"\001")  # the match, then 01
        cells = pc.replace_substring_regex(cells, r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3")
        both = date_readings(cells)
        order = min(both, key=lambda way: (np.isnat(both[way]).sum(), way != self.date_order))
        return {order: both[order]}

    def _text(self, cells: Cells, present: Cells) -> Typed:
        """NA is missing, except among codes like EU and AS, or where gaps are left empty."""
        labels = sorted(present[: 100 * GLANCE].unique()[: MAX_LABELS + 1].tolist(), key=str.lower)
        alike = [pair for pair in pairwise(labels) if pair[0].lower() == pair[1].lower()]
        if alike and len(labels) <= MAX_LABELS:
            self.notes.append(f"{listed([*map(quoted, alike[0])])} are different labels")
        missing = is_empty(cells)
        # A format with no header row has its own way to store a gap.
        if self.grid.header_row is not None and len(present) + missing.sum() < len(cells):
            words = matches(different := present.unique(), "^(YES|NO|TRUE|FALSE|MALE|LOW|HIGH)$")
            codes = 2 * matches(different, "^[A-Z]{2,5}$").sum() > len(words) > 2 * words.sum()
            is_label = (codes or missing.any()) and not self.grid.quotes_text
            if (na := matches(cells, "^(NA|N/A|n/a)$")).any() and is_label:
                self.notes.append(f"{_first(cells, na)} is a label, not a gap")
            gaps = matches(cells, "^(#N/A|<NA>|NaN|nan|NULL)$") | (na & (not is_label))
            missing = self._noted_gaps(cells, missing | gaps)
        return _as_text(cells, missing)


def are_choices(cells: Cells) -> bool:
    """Whether cells are ticked boxes: 1,3. Decimals soon show a zero, a large part or a repeat."""
    if not holds(cells, b",") or not matches(cells, r"^(1?[1-9]|10)(,(1?[1-9]|10))*$|^$").all():
        return False
    lists = [text.split(",") for text in cells.unique()[:1000].to_pylist()]
    return all(len(set(parts)) == len(parts) for parts in lists)


def _first(cells: Cells, which: Bools) -> str:
    return quoted(cells[int(which.argmax())].as_py())


def _as_text(cells: Cells, missing: Bools) -> Typed:
    return pd.array(pc.if_else(missing, None, cells) if missing.any() else cells, dtype="str")


def _has_leading_zeros(cells: Cells) -> bool:
    suspects = cells.filter(pc.starts_with(cells, "0"))  # far quicker than the pattern
    return holds(cells[:1], b"0123456789") and bool(matches(suspects, r"^0\d+$").any())
