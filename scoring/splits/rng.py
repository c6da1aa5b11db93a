"""Random streams drawn from a split's seed, and the opaque ids."""

import hashlib

import numpy as np
import pandas as pd
import pyarrow as pa

# No vowels, so that no id spells a word, and one letter case, since Excel's lookups ignore case.
ALPHABET = np.frombuffer(b"23456789bcdfghjkmnpqrstvwxz", np.uint8)
PREFIX = np.frombuffer(b"id_", np.uint8)


def stream(seed: int, purpose: str) -> np.random.Generator:
    """A random generator for one purpose, from a hash of it and the seed.

    So what students see of one generator says nothing of another. The purposes' names are part of
    what a seed means, so renaming one would change existing splits.
    """
    return np.random.default_rng(
        int.from_bytes(hashlib.sha256(f"{seed}/{purpose}".encode()).digest())
    )


def opaque_ids(count: int, seed: int) -> "pd.Series[str]":
    """Distinct ids such as id_7kq2x, so sparse that a mistyped one is seldom another."""
    base, width = len(ALPHABET), 5
    while base**width < 100 * count:
        width += 1
    numbers = stream(seed, "ids").choice(base**width, count, replace=False)
    letters = np.empty((count, len(PREFIX) + width), np.uint8)
    letters[:, : len(PREFIX)] = PREFIX
    for position in range(len(PREFIX), letters.shape[1]):
        numbers, digits = np.divmod(numbers, base)
        letters[:, position] = ALPHABET[digits]
    offsets = np.arange(count + 1, dtype=np.int64) * letters.shape[1]
    ids = pa.LargeStringArray.from_buffers(count, pa.py_buffer(offsets), pa.py_buffer(letters))
    return pd.Series(pd.array(ids, dtype="str"))
