"""A hash table in numpy. Arrow's `index_in` builds its table anew for every file; this is kept."""

from functools import cached_property

import numpy as np

from scoring.arrays import Floats, Ints, Values
from scoring.tables.cells import Cells, offsets_and_bytes

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_LOW_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)
MAX_WORDS = 8


class KeyTable:
    """Positions of distinct 64-bit keys, by open addressing."""

    def __init__(self, keys: Values) -> None:
        bits = (3 * len(keys) + 1).bit_length()
        self._shift, self._last = np.uint64(64 - bits), 2**bits - 1
        self._keys = np.append(keys, np.uint64(0))  # position -1 has a key too
        self._table = np.full(2**bits, -1, np.int32)
        waiting, slots = np.arange(len(keys)), self._slots(keys)
        while len(waiting):
            free = self._table[slots] < 0
            self._table[slots[free]] = waiting[free]
            lost = self._keys[self._table[slots]] != keys[waiting]
            waiting, slots = waiting[lost], (slots[lost] + 1) & self._last

    def find(self, keys: Values) -> Ints:
        """Each key's position, or -1."""
        slots = self._slots(keys)
        found = self._table.take(slots).astype(np.intp)
        waiting = np.flatnonzero(self._keys.take(found) != keys)
        while len(waiting := waiting[found[waiting] >= 0]):
            slots[waiting] = moved = (slots[waiting] + 1) & self._last
            found[waiting] = there = self._table.take(moved)
            waiting = waiting[self._keys.take(there) != keys[waiting]]
        return found

    def _slots(self, keys: Values) -> Values:
        slots: Values = keys * _GOLDEN
        slots >>= self._shift
        return slots.view(np.int64)


class NumberTable:
    """Positions of distinct numbers. Whole ones that lie close together need no hashing."""

    def __init__(self, numbers: Floats) -> None:
        self._before, span = int(numbers.min()) - 1, int(np.ptp(numbers)) + 1
        self._numbers, self._by_offset = numbers, None
        if span <= 16 * len(numbers) and (numbers == numbers.round()).all():
            self._by_offset = np.full(span + 2, -1, np.int32)  # with a miss at each end
            self._by_offset[numbers.astype(np.int64) - self._before] = np.arange(len(numbers))

    @cached_property
    def _hashed(self) -> KeyTable:
        return KeyTable(_number_keys(self._numbers))

    def find(self, numbers: Values) -> Ints:
        """Each number's position, or -1."""
        if self._by_offset is None or numbers.dtype.kind != "i":
            return self._hashed.find(_number_keys(numbers))
        return self._by_offset.take(numbers - self._before, mode="clip").astype(np.intp)


def _number_keys(numbers: Values) -> Values:
    # Adding zero makes -0 into 0. Swapped, the bytes that differ are the ones that hash well.
    keys: Values = (numbers + 0.0).view(np.uint64).byteswap(inplace=True)
    return keys


class TextTable:
    """Positions of distinct short texts, each taken as a few 8-byte words."""

    def __init__(self, cells: Cells) -> None:
        self._count = min(MAX_WORDS, (_longest(cells) + 7) // 8 or 1)
        self._words = _words(cells, self._count)
        self._usable = _longest(cells) <= 8 * self._count
        self._table = KeyTable(_mixed(self._words))

    def find_all(self, cells: Cells) -> Ints | None:
        """Each cell's position, or None unless all of them are found."""
        if not self._usable or _longest(cells) > 8 * self._count:
            return None
        words = _words(cells, self._count)
        found = self._table.find(_mixed(words))
        # Mixing can be undone, so with the key and the later words equal, the first is too.
        later = zip(self._words[1:], words[1:], strict=True)
        same = found.min() >= 0 and all((own.take(found) == word).all() for own, word in later)
        return found if same else None


def _longest(cells: Cells) -> int:
    return int(np.diff(offsets_and_bytes(cells)[0]).max())


def _words(cells: Cells, count: int) -> list[Values]:
    """Each cell's first 8 bytes, its next 8, and so on, padded with zeros."""
    offsets, letters = offsets_and_bytes(cells)
    lengths = np.diff(offsets)
    padded = np.concatenate([letters, np.zeros(8 * count + 8, np.uint8)])
    eights = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))  # one from every byte on
    starts = range(0, 8 * count, 8)
    if (width := int(lengths[0])) and (lengths == width).all():
        return [
            eights[at::width][: len(cells)] & _LOW_BYTES[np.clip(width - at, 0, 8)] for at in starts
        ]
    return [eights[offsets[:-1] + at] & _LOW_BYTES[np.clip(lengths - at, 0, 8)] for at in starts]


def _mixed(words: list[Values]) -> Values:
    keys = words[0]
    for word in words[1:]:
        keys = keys * _GOLDEN
        keys ^= keys >> np.uint64(29)
        keys += word
    return keys
