"""Arrays of floats as few bytes, for the database.

The format is `MARK`, the number of arrays and each one's length, then all the numbers' first bytes,
all their second bytes and so on. Exponents and the ends of whole or rounded numbers then stand
together, so they compress well. A reader can tell by the number of arrays what a writer added.
"""

import struct
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
import pyarrow as pa

from scoring.arrays import Floats

# With the format's number. As a float it is NaN, which plain floats in a database never start with.
MARK = b"pack\x01\x00\xf8\x7f"
ROUNDING_ERROR = 2.0**-21  # the most by which `rounded` changes a number, as a share of it


def pack(arrays: Sequence[Floats]) -> bytes:
    """Compress arrays of floats into bytes, without loss."""
    lengths = struct.pack(f"<B{len(arrays)}I", len(arrays), *map(len, arrays))
    by_byte = np.concatenate(arrays, dtype="<f8").view(np.uint8).reshape(-1, 8).T
    packed: bytes = pa.compress(by_byte.tobytes(), "zstd", asbytes=True)
    return MARK + lengths + packed


def unpack(data: bytes | memoryview) -> list[Floats]:
    """The arrays that `pack` was given."""
    count, start = data[len(MARK)], len(MARK) + 1
    ends = list(accumulate(struct.unpack_from(f"<{count}I", data, start), initial=0))
    by_byte = pa.decompress(data[start + 4 * count :], 8 * ends[-1], "zstd")
    numbers = np.frombuffer(by_byte, np.uint8).reshape(8, -1).T.copy().view("<f8").ravel()
    return [numbers[first:end] for first, end in pairwise(ends)]


def rounded(numbers: Floats) -> Floats:
    """Round to 21 binary digits, which pack into half the room. Unlike float32, none overflows."""
    return ((numbers.view(np.uint64) + np.uint64(2**31)) >> 32 << 32).view(np.float64)
