"""Cells that each list some labels, and those lists as rows of codes, padded with 0.

A label's code is a hash of its text. So a label that no training row has can still be predicted,
and reading a file needs no list of the hidden labels.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scoring.arrays import Floats, Ints, Values
from scoring.tables.cells import Cells, composed, distinct, holds, is_empty

# What Python, numpy and R put around and between the labels of a list.
_PUNCTUATION = r"""^c\(|np\.\w+\(|[\[\](){}'",;|\x{a0}]"""


@dataclass(frozen=True)
class LabelLists:
    labels: Cells  # the different ones, as they are spelled
    entries: Ints  # each list's labels, one list after another, as places in `labels`
    lengths: Ints

    @classmethod
    def of(cls, cells: Cells) -> Self:
        """Split each cell at spaces, and at commas, brackets and quotes."""
        if holds(cells, b"[](){}'\",;|\xa0"):
            cells = pc.replace_substring_regex(cells, _PUNCTUATION, " ")
        lists = pc.ascii_split_whitespace(cells)
        words, lengths = lists.flatten(), np.asarray(lists.value_lengths(), np.intp)
        if (empty := is_empty(words)).any():
            rows = np.repeat(np.arange(len(cells)), lengths)[~empty]
            words, lengths = words.filter(~empty), np.bincount(rows, minlength=len(cells))
        return cls(*distinct(words), lengths)

    @cached_property
    def rows(self) -> Ints:
        """The list that each entry is in."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def codes(self) -> Values:
        """For each of `labels`. 7, 007 and 7.0 share one, since programs turn one into another."""
        plain = pc.replace_substring_regex(composed(self.labels), r"^0*(\d+)(\.0*)?$", r"\1")
        hashes = pd.util.hash_array(plain.to_numpy(zero_copy_only=False), categorize=False)
        return np.asarray((hashes >> 12) + 1, np.int64)  # small enough for a float to hold exactly

    def padded(self, width: int) -> Values:
        """The codes of each list's first `width` labels."""
        entries, matrix = self.entries, np.zeros((len(self.lengths), width), np.int64)
        if self.lengths.max(initial=0) > width:
            starts = np.cumsum(self.lengths) - self.lengths
            entries = entries[np.arange(len(entries)) - starts[self.rows] < width]
        matrix[np.arange(width) < self.lengths[:, None]] = self.codes.take(entries)
        return matrix

    def as_sets(self) -> Values:
        """The codes of each list's different labels, in descending order."""
        matrix = np.sort(self.padded(int(self.lengths.max(initial=1))), axis=1)
        matrix[:, 1:][matrix[:, 1:] == matrix[:, :-1]] = 0
        return np.sort(matrix, axis=1)[:, ::-1]

    def as_text(self) -> Cells:
        """Each list with one space between its labels."""
        starts = np.concatenate([[0], np.cumsum(self.lengths)])
        return pc.binary_join(pa.ListArray.from_arrays(starts, self.labels.take(self.entries)), " ")


def most_voted(codes: Values, votes: Floats, count: int) -> tuple[Values, Floats]:
    """For each row, the `count` codes with the most votes in all, best first, and those votes."""
    order = np.argsort(codes, axis=1)
    codes, votes = (np.take_along_axis(values, order, axis=1) for values in (codes, votes))
    first = np.ones(codes.shape, np.bool_)
    first[:, 1:] = codes[:, 1:] != codes[:, :-1]
    totals = np.zeros(codes.shape)
    totals[first] = np.add.reduceat(votes.ravel(), np.flatnonzero(first)).round(9)
    totals[codes == 0] = 0
    best = np.argsort(-totals, axis=1, kind="stable")[:, :count]
    codes, totals = (np.take_along_axis(values, best, axis=1) for values in (codes, totals))
    padding = ((0, 0), (0, count - best.shape[1]))
    return np.pad(codes * (totals > 0), padding), np.pad(totals, padding)
