"""Columns of cells, as Arrow strings without nulls."""

from collections.abc import Sequence
from typing import TypeAlias
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scoring.arrays import Bools, Values

Cells: TypeAlias = pa.StringArray

GLANCE = 100  # cells to look at before working on a whole column
MISSING = r"(?i)^(|na|n/a|n\.a\.|<na>|nan|nat|null|none|missing|[-–—.?]|--|#[a-z/0!?]{3,8})$"
_PADDING = " \t\r\n\xa0\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"


def cells_of(texts: Sequence[str]) -> Cells:
    """Strings as an Arrow array."""
    return pa.array(texts, pa.string())


def offsets_and_bytes(cells: Cells) -> tuple[Values, Values]:
    """Where each cell starts (and the last one ends), and the UTF-8 of all of them."""
    _, offsets, data = cells.buffers()
    starts = np.frombuffer(offsets, np.int32, len(cells) + 1, cells.offset * 4)
    letters = np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]]
    return (starts - starts[0] if starts[0] else starts), letters


def holds(cells: Cells, letters: bytes) -> bool:
    """Whether any cell has any of these bytes. It is far quicker than a pattern."""
    text = offsets_and_bytes(cells)[1].tobytes()
    return any(letter in text for letter in letters)


def is_empty(cells: Cells) -> Bools:
    """Mark the cells that hold no characters."""
    return np.asarray(np.diff(offsets_and_bytes(cells)[0]) == 0)


def matches(cells: Cells, pattern: str) -> Bools:
    """Mark the cells in which a regular expression is found."""
    return np.asarray(pc.match_substring_regex(cells, pattern))


def trimmed(cells: Cells) -> Cells:
    """The cells without the spaces and invisible characters around them."""
    letters = offsets_and_bytes(cells)[1].view(np.int8)  # signed, so that all but ASCII is low
    return cells if letters.min(initial=127) > ord(" ") else pc.utf8_trim(cells, _PADDING)


def composed(cells: Cells) -> Cells:
    """The cells with each accent joined to its letter (NFC), which Arrow's own NFC fails to do."""
    if not holds(cells, b"\xcc\xcd"):  # how the UTF-8 of an accent starts
        return cells
    different, rows = distinct(cells)
    return cells_of([normalize("NFC", text) for text in different.to_pylist()]).take(rows)


def distinct(cells: Cells) -> tuple[Cells, Values]:
    """The different cells, and each row's position among them."""
    encoded = cells.dictionary_encode()
    return encoded.dictionary, np.asarray(encoded.indices)
