"""Reading a file again whose predictions' digest is known, as a rescore does for thousands.

Most files have their numbers in the last column, in the order of test.csv. That is tried first,
with no check but the digest, which only the right numbers can pass.
"""

import hashlib

import numpy as np
import pyarrow as pa

from scoring.arrays import Floats, Values
from scoring.predictions.expected import Expected
from scoring.predictions.reading import Predictions, read_predictions


def digest_of(values: Values) -> str:
    """A hash of predictions, which doesn't depend on the format of their file."""
    # Adding 0 makes -0.0 and 0.0 the same bytes.
    return hashlib.sha256(np.ascontiguousarray(values + 0).data).hexdigest()


def reread_predictions(data: bytes, expected: Expected, digest: str) -> Predictions:
    """Read a file again for a rescore, by a faster path where its form allows.

    The values are those of `read_predictions`, but hints may be missing. `digest` is that of the
    first reading, or empty if it isn't known.
    """
    numbers = _last_column(data, len(expected.ids)) if digest else None
    guess = None if numbers is None else expected.format.from_last_column(numbers)
    if guess is not None and digest_of(guess) == digest:
        return Predictions(guess, [])
    return read_predictions(data, expected, accepted=bool(digest))


def _last_column(data: bytes, rows: int) -> Floats | None:
    """Of a header and that many rows, each with its line's end."""
    text = np.frombuffer(data, np.uint8)
    marks = np.flatnonzero((text == ord(",")) | (text == ord("\n")))
    if len(marks) % (rows + 1) or len(marks) <= rows + 1:
        return None
    bounds = marks.reshape(rows + 1, -1)[1:, -2:].astype(np.int32)
    bounds[:, 0] += 1
    bounds[:, 1] -= data.endswith(b"\r\n")
    if (bounds[:, 0] > bounds[:, 1]).any():
        return None
    # The text is not copied: every second cell is a number, and those between count as missing.
    buffers = [b"\x55" * (rows // 4 + 1), bounds, data]
    cells = pa.Array.from_buffers(pa.binary(), 2 * rows - 1, [*map(pa.py_buffer, buffers)])
    try:
        numbers = cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return np.frombuffer(numbers.buffers()[1], np.float64, 2 * rows - 1)[::2].copy()
