"""Columns of cells, as Arrow strings without nulls, and their way to and from numpy.

`pa.array`, `to_numpy` and Python scalars in compute calls all import pandas; these do not.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scoring.arrays import Bools, Ints, Values

Cells: TypeAlias = pa.StringArray

_PADDING = " \t\r\n\xa0\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
MISSING = r"(?i)^(|na|n/a|n\.a\.|<na>|nan|nat|null|none|missing|[-–—.?]|--|#[a-z/0!?]{3,8})$"


def cells_of(texts: Sequence[str]) -> Cells:
    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(
        len(encoded), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))
    )


def to_numpy(array: pa.Array) -> Values:
    """A read-only view of numbers or booleans without nulls."""
    if pa.types.is_boolean(array.type):
        return to_numpy(array.cast(pa.uint8())).view(np.bool_)
    return np.from_dlpack(array)


def to_arrow(values: Values) -> pa.Array:
    if values.dtype == np.bool_:
        return to_arrow(values.view(np.uint8)).cast(pa.bool_())
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def offsets_and_bytes(cells: Cells) -> tuple[Values, Values]:
    """Where each cell starts (and the last one ends), and the UTF-8 of all of them."""
    _, offsets, data = cells.buffers()
    starts = np.frombuffer(offsets, np.int32, len(cells) + 1, cells.offset * 4)
    letters = np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]]
    return (starts - starts[0] if starts[0] else starts), letters


def holds(cells: Cells, letters: bytes) -> bool:
    """Whether any cell has any of these bytes."""
    text = offsets_and_bytes(cells)[1].tobytes()
    return any(letter in text for letter in letters)


def is_empty(cells: Cells) -> Bools:
    starts = offsets_and_bytes(cells)[0]
    empty: Bools = starts[1:] == starts[:-1]
    return empty


def matches(cells: Cells, pattern: str) -> Bools:
    return to_numpy(pc.match_substring_regex(cells, pattern))


def trimmed(cells: Cells) -> Cells:
    letters = offsets_and_bytes(cells)[1].view(np.int8)  # signed, so that all but ASCII is low
    return cells if letters.min(initial=127) > ord(" ") else pc.utf8_trim(cells, _PADDING)


def composed(cells: Cells) -> Cells:
    """With each accent joined to its letter. macOS keeps them apart."""
    if not holds(cells, b"\xcc\xcd"):  # how the UTF-8 of an accent starts
        return cells
    different, rows = distinct(cells)
    return pick(cells_of([normalize("NFC", text) for text in different.to_pylist()]), rows)


def pick(cells: Cells, rows: Ints | Bools) -> Cells:
    return cells.filter(to_arrow(rows)) if rows.dtype == np.bool_ else cells.take(to_arrow(rows))


def distinct(cells: Cells) -> tuple[Cells, Values]:
    """The different cells, and each row's position among them."""
    encoded = cells.dictionary_encode()
    return encoded.dictionary, to_numpy(encoded.indices)


def filled(array: pa.Array, value: Any) -> Values:
    """Numbers with `value` for their nulls."""
    return to_numpy(array.fill_null(to_arrow(np.array([value])).cast(array.type)[0]))
