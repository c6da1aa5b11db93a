"""A hash table in numpy. Arrow's `index_in` builds its table anew for every file; this is kept."""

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
        self._hashed = KeyTable(_number_keys(numbers))
        self._by_offset = None
        if span <= 16 * len(numbers) and (numbers == numbers.round()).all():
            self._by_offset = np.full(span + 2, -1, np.int32)  # with a miss at each end
            self._by_offset[numbers.astype(np.int64) - self._before] = np.arange(len(numbers))

    def find(self, numbers: Values) -> Ints:
        if self._by_offset is None or numbers.dtype.kind != "i":
            return self._hashed.find(_number_keys(numbers))
        return self._by_offset.take(numbers - self._before, mode="clip").astype(np.intp)


def _number_keys(numbers: Values) -> Values:
    # Adding zero makes -0 into 0. Swapped, the bytes that differ are the ones that hash well.
    keys: Values = (numbers + 0.0).view(np.uint64).byteswap(inplace=True)
    return keys


def text_keys(cells: Cells, words: int) -> Values:
    """A key from each cell's first `words` times 8 bytes. One word is the text itself."""
    offsets, letters = offsets_and_bytes(cells)
    lengths = np.diff(offsets)
    padded = np.concatenate([letters, np.zeros(8 * words + 8, np.uint8)])
    eights = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))  # one from every byte on
    width = int(lengths[0]) if len(cells) and (lengths == lengths[0]).all() else 0
    keys = np.zeros(len(cells), np.uint64)
    for start in range(0, 8 * words, 8):
        if start:
            keys *= _GOLDEN
            keys ^= keys >> np.uint64(29)
        if width:
            keys += eights[start::width][: len(cells)] & _LOW_BYTES[min(max(width - start, 0), 8)]
        else:
            keys += eights[offsets[:-1] + start] & _LOW_BYTES[np.clip(lengths - start, 0, 8)]
    return keys
