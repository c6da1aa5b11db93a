"""Finding a file's ids among the expected ones, in any spelling that keeps them distinct."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scoring.arrays import Ints, Values
from scoring.errors import BadInput
from scoring.predictions.lookup import KeyTable, NumberTable, TextTable
from scoring.tables.cells import Cells, composed, trimmed
from scoring.tables.dates import date_readings, whole_readings
from scoring.tables.numbers import plain_numbers, read_numbers
from scoring.wording import quoted


class IdIndex:
    def __init__(self, ids: Cells) -> None:
        self._ids = ids

    def find(self, cells: Cells) -> Ints:
        """Each cell's position among the ids, or -1."""
        if cells.equals(self._ids):
            return np.arange(len(cells))
        best = np.full(len(cells), -1)
        for found in self._attempts(cells) if len(self._ids) and len(cells) else ():
            if found.min() >= 0:
                return found
            if np.count_nonzero(found >= 0) > np.count_nonzero(best >= 0):
                best = found
        return best

    def _attempts(self, cells: Cells) -> Iterator[Ints]:
        """The quickest first."""
        if self._numbers is not None:
            whole = plain_numbers(cells, pa.int64())
            numbers = plain_numbers(cells) if whole is None else whole
            if numbers is not None:
                yield self._numbers.find(numbers)
            for mark in (".", ","):  # 1.000 and 1,000 may be a thousand
                yield self._numbers.find(read_numbers(cells, mark=mark))
            return
        if (found := self._texts.find_all(cells)) is not None:
            yield found
        yield _places(trimmed(cells), trimmed(self._ids))
        if self._lower_case is not None:
            yield _places(_folded(cells), self._lower_case)
        if self._dates is not None:
            yield self._find_dates(cells, self._dates)
            yield self._dates.find(_serial_dates(cells).view(np.uint64))

    def _find_dates(self, cells: Cells, table: KeyTable) -> Ints:
        one, other = (table.find(dates.view(np.uint64)) for dates in date_readings(cells).values())
        if len(cells) == len(self._ids) and min(one.min(), other.min()) >= 0:
            for row in np.flatnonzero(one != other)[:1]:
                raise BadInput(
                    f"Ids such as {quoted(cells[row].as_py())} can be read day first or month "
                    "first. Write them year first, as in 2024-01-31.",
                    causes=("ambiguous dates",),
                )
        return max(one, other, key=lambda found: np.count_nonzero(found >= 0))

    @cached_property
    def _texts(self) -> TextTable:
        return TextTable(self._ids)

    @cached_property
    def _numbers(self) -> NumberTable | None:
        numbers = plain_numbers(self._ids)
        if numbers is None or not (np.abs(numbers) < 2**53).all() or _repeats(numbers):
            return None
        return NumberTable(numbers)

    @cached_property
    def _dates(self) -> KeyTable | None:
        readings = list(whole_readings(self._ids).values())
        if len(readings) != 1 or _repeats(readings[0]):
            return None
        return KeyTable(readings[0].view(np.uint64))

    @cached_property
    def _lower_case(self) -> Cells | None:
        lower = _folded(self._ids)
        return lower if len(lower.unique()) == len(lower) else None


def _serial_dates(cells: Cells) -> Values:
    """Dates that a spreadsheet wrote as days since 30 December 1899, with NaT for other cells."""
    days = read_numbers(cells)
    seconds = np.where((days > 60) & (days < 1e6), days, np.nan) * 86_400
    return np.asarray(np.datetime64("1899-12-30", "us") + seconds.round().astype("m8[s]"))


def _places(cells: Cells, ids: Cells) -> Ints:
    return np.asarray(pc.index_in(cells, ids).fill_null(-1), np.intp)


def _folded(cells: Cells) -> Cells:
    return pc.utf8_lower(composed(trimmed(cells)))


def _repeats(values: Values) -> bool:
    in_order = np.sort(values)
    return bool((in_order[1:] == in_order[:-1]).any())
