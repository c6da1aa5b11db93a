"""How a student could join another table to a split's rows, whatever its columns are called."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from scoring.arrays import Bools, Values
from scoring.tables.grid import name_key
from scoring.tables.labels import as_labels

MISSING = np.uint64(0)
MAX_STARTS, MAX_CANDIDATES, MAX_KEY_COLUMNS = 8, 8, 24
MOST_COMPARED = 5_000  # of a column's distinct values
KEPT = 0.9  # of the matches, by a column that belongs in a key
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Cells:
    """A column, or several, as one hash for each row."""

    hashes: Values

    @classmethod
    def of(cls, column: pd.Series) -> "Cells":
        """Equal for equal values, in any letter case, as text or as numbers, to seven digits."""
        codes, distinct = pd.factorize(column)
        values = pd.Series(distinct)
        texts = None if is_numeric_dtype(values) else as_labels(values).str.casefold()
        parsed = values if texts is None else pd.to_numeric(texts, errors="coerce")
        numbers = parsed.to_numpy(float, na_value=np.nan)
        with np.errstate(over="ignore"):  # whole numbers may be ids, and keep every digit
            rounded = np.where(numbers == np.floor(numbers), numbers, numbers.astype(np.float32))
        hashes = pd.util.hash_array(rounded + 0.0) | np.uint64(1)
        if texts is not None:
            spelled = pd.util.hash_array(texts.to_numpy(object), categorize=False)
            hashes = np.where(np.abs(numbers) < 2**53, hashes, spelled)
        return cls(np.append(hashes, MISSING)[codes])

    def __add__(self, other: "Cells") -> "Cells":
        return Cells(pd.util.hash_array(self.hashes * _MIXER + other.hashes))

    def __getitem__(self, rows: Values) -> "Cells":
        return Cells(self.hashes[rows])

    @cached_property
    def shares(self) -> pd.Series:
        """By distinct value, its share of the rows."""
        return pd.Series(self.hashes).value_counts(normalize=True, sort=False)

    @property
    def present(self) -> Bools:
        return np.asarray(self.hashes != MISSING)

    def among(self, other: "Cells") -> Bools:
        """Which of these rows have a value that `other` has too."""
        return np.asarray(other.shares.index.get_indexer(pd.Index(self.hashes)) >= 0) & self.present

    def overlap(self, other: "Cells") -> float:
        """The larger share, of either side's distinct values, that the other side has too."""
        fewer, more = sorted((self, other), key=lambda cells: len(cells.shares))
        return float(Cells(fewer.shares.index.to_numpy()[:MOST_COMPARED]).among(more).mean())

    def likeness(self, other: "Cells") -> float:
        """1 if each value has the same share of the rows on both sides, 0 if none is on both."""
        theirs = other.shares.reindex(self.shares.index, fill_value=0)
        return float(np.minimum(self.shares, theirs).sum())


@dataclass(frozen=True)
class Join:
    """A key for each row on both sides."""

    ours: Cells
    theirs: Cells
    columns: tuple[str, ...] = ()  # theirs


def joins_between(
    ours: Mapping[str, Cells], theirs: Mapping[str, Cells], hidden: Bools
) -> Iterator[Join]:
    """Keys of one column, then of more and more, until they tell our rows apart.

    `ours` has the columns that students get, the most varied first. Columns are paired by their
    values. Names only settle ties.
    """
    candidates = {name: _candidates(name, cells, theirs) for name, cells in ours.items()}
    paired = [name for name in ours if candidates[name]]
    for first in paired[:MAX_STARTS]:
        starts = [Join(ours[first], theirs[name], (name,)) for name in candidates[first]]
        yield from starts
        join = max(starts, key=lambda start: _fit(start, hidden))
        for name in [name for name in paired if name != first][:MAX_KEY_COLUMNS]:
            if len(join.ours.shares) == len(join.ours.hashes):
                break
            key, least = join.ours + ours[name], KEPT * _matched(join)
            longer = (
                Join(key, join.theirs + theirs[column], (*join.columns, column))
                for column in candidates[name]
                if column not in join.columns
            )
            if kept := [one for one in longer if (_matched(one) >= least).any()]:
                yield (join := max(kept, key=lambda one: _fit(one, hidden)))


def _candidates(name: str, cells: Cells, theirs: Mapping[str, Cells]) -> list[str]:
    """Their columns that may be this one of ours, the likeliest first."""

    def rank(column: str) -> tuple[bool, float]:
        return name_key(column) == name_key(name), cells.likeness(theirs[column])

    def may_be(column: str) -> bool:
        return cells.overlap(theirs[column]) > (0 if name_key(column) == name_key(name) else 0.2)

    return sorted(filter(may_be, theirs), key=rank, reverse=True)[:MAX_CANDIDATES]


def _matched(join: Join) -> Values:
    """The share of each side's rows that have a partner."""
    return np.array([join.ours.among(join.theirs).mean(), join.theirs.among(join.ours).mean()])


def _fit(join: Join, hidden: Bools) -> float:
    """Their table may have all our rows, or only the hidden ones."""
    return round(max(own.likeness(join.theirs) for own in (join.ours, join.ours[hidden])), 9)
