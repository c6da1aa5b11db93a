"""Finding a file's ids among the expected ones, in any spelling that keeps them distinct."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scoring.arrays import Floats, Ints, Values
from scoring.errors import BadInput
from scoring.predictions.lookup import MAX_WORDS, KeyTable, text_keys
from scoring.tables.cells import Cells, filled, offsets_and_bytes, pick, trimmed
from scoring.tables.dates import date_readings, whole_readings
from scoring.tables.numbers import plain_numbers, read_numbers
from scoring.tables.wording import quoted


class IdIndex:
    def __init__(self, ids: Cells) -> None:
        self._ids = ids

    def find(self, cells: Cells, separator: str = "") -> Ints:
        """Each cell's position among the ids, or -1."""
        if cells.equals(self._ids):
            return np.arange(len(cells))
        best = np.full(len(cells), -1)
        for found in self._attempts(cells, separator) if len(self._ids) and len(cells) else ():
            if found.min() >= 0:
                return found
            if np.count_nonzero(found >= 0) > np.count_nonzero(best >= 0):
                best = found
        return best

    def _attempts(self, cells: Cells, separator: str) -> Iterator[Ints]:
        """The quickest first."""
        if self._numbers is not None:
            whole = plain_numbers(cells, pa.int64())
            numbers = plain_numbers(cells) if whole is None else whole
            if numbers is not None:
                yield self._numbers.find(_number_keys(numbers))
            # 1.000 and 1,000 may be a thousand.
            for mark in (".", ","):
                numbers = read_numbers(cells, separator, usual_mark=mark)
                yield self._numbers.find(_number_keys(numbers))
            return
        if self._words <= MAX_WORDS:
            found = self._texts.find(text_keys(cells, self._words))
            if found.min() >= 0 and pick(self._ids, found).equals(cells):
                yield found
        yield filled(pc.index_in(trimmed(cells), trimmed(self._ids)), -1).astype(np.intp)
        if self._lower_case is not None:
            lower = pc.utf8_lower(trimmed(cells))
            yield filled(pc.index_in(lower, self._lower_case), -1).astype(np.intp)
        if self._dates is not None:
            yield self._find_dates(cells, self._dates)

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
    def _words(self) -> int:
        return (int(np.diff(offsets_and_bytes(self._ids)[0]).max()) + 7) // 8

    @cached_property
    def _texts(self) -> KeyTable:
        return KeyTable(text_keys(self._ids, self._words))

    @cached_property
    def _numbers(self) -> KeyTable | None:
        numbers = plain_numbers(self._ids)
        if numbers is None or not (np.abs(numbers) < 2**53).all():
            return None
        return _table_if_distinct(_number_keys(numbers))

    @cached_property
    def _dates(self) -> KeyTable | None:
        readings = list(whole_readings(self._ids).values())
        return _table_if_distinct(readings[0].view(np.uint64)) if len(readings) == 1 else None

    @cached_property
    def _lower_case(self) -> Cells | None:
        lower = pc.utf8_lower(trimmed(self._ids))
        return lower if len(lower.unique()) == len(lower) else None


def _number_keys(numbers: Floats) -> Values:
    # Adding zero makes -0 into 0. Swapped, the bytes that differ are the ones that hash well.
    return (numbers + 0.0).view(np.uint64).byteswap(inplace=True)


def _table_if_distinct(keys: Values) -> KeyTable | None:
    table = KeyTable(keys)
    return table if np.array_equal(table.find(keys), np.arange(len(keys))) else None
