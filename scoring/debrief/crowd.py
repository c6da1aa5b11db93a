"""What a class's entries come to together. Entries are added one at a time, and not kept."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.arrays import Floats, Ints, Values
from scoring.debrief.disclosure import FEWEST_UNITS
from scoring.inference.ranking import TIE, ceiling
from scoring.inference.tally import Tally
from scoring.targets.target import AnsweredRow

HARDEST, SAMPLE, TIERS = 5, 300, 5


def far_behind(tallies: Sequence[Tally]) -> list[bool]:
    """Mark the entries so far behind the median one that they would dominate an average."""
    middle = sorted(tallies, key=lambda tally: tally.loss)[(len(tallies) - 1) // 2]
    return [tally.floor > ceiling(middle) for tally in tallies]


@dataclass(frozen=True)
class HardUnit(AnsweredRow):
    """With the answers to its worst row."""

    rows: int
    miss: float  # the mean over its rows
    equals: int  # other units that were missed by just as much
    unit: str = ""  # its name


@dataclass(frozen=True)
class Tier:
    """Units that were about equally hard."""

    units: int
    miss: float  # the mean over them
    share: float  # of all the units' misses


class Misses:
    """Over a table's rows, of which each entry may have predicted different ones."""

    def __init__(self, rows: int) -> None:
        self.entries, self.total, self.right = np.zeros((3, rows))
        self.low, self.high = np.full(rows, np.inf), np.full(rows, -np.inf)

    def add(self, rows: Ints, said: Values, right: Values) -> None:
        """One entry's `answers`, as its target gives them."""
        self.right[rows] = right
        self.entries[rows] += 1
        self.total[rows] += said
        self.low[rows] = np.minimum(self.low[rows], said)
        self.high[rows] = np.maximum(self.high[rows], said)

    def hardest(self, units: Ints, actual: Sequence[float | str]) -> dict[int, HardUnit]:
        """The units that the class's mean missed by most, each under its worst row.

        `units` has each row's unit, and `actual` its outcome as it is written.
        """
        rows, misses, own, by_unit = self._by_unit(units)
        found = {}
        for unit in np.argsort(-by_unit, kind="stable")[:HARDEST]:
            if miss := float(by_unit[unit]):
                worst, size = int(rows[np.argmax(misses * (own == unit))]), int((own == unit).sum())
                equals = int(np.isclose(by_unit, miss, rtol=TIE, atol=0).sum()) - 1
                answer = self._answer(worst, actual)
                found[worst] = HardUnit(**vars(answer), rows=size, miss=miss, equals=equals)
        return found

    def tiers(self, units: Ints) -> list[Tier]:
        """The units in parts of equal size, hardest first, each too large to speak of any one."""
        by_unit = np.sort(self._by_unit(units)[-1])[::-1]
        count, total = min(TIERS, len(by_unit) // FEWEST_UNITS), by_unit.sum()
        parts = np.array_split(by_unit, count) if count > 1 and total else []
        return [Tier(len(part), float(part.mean()), float(part.sum() / total)) for part in parts]

    def _by_unit(self, units: Ints) -> tuple[Ints, Floats, Ints, Values]:
        """The rows that were predicted, with their misses and units, and each unit's mean miss."""
        rows = np.flatnonzero(self.entries)
        misses = np.abs(self.right[rows] - self.total[rows] / self.entries[rows])
        own = np.unique(units[rows], return_inverse=True)[1]
        return rows, misses, own, np.bincount(own, misses) / np.bincount(own)

    def sample(self, actual: Sequence[float | str]) -> list[AnsweredRow]:
        """The same rows each time, in an order that says nothing of which they are."""
        rows = np.random.default_rng(0).permutation(np.flatnonzero(self.entries))
        return [self._answer(row, actual) for row in rows[:SAMPLE]]

    def _answer(self, row: int, actual: Sequence[float | str]) -> AnsweredRow:
        entries, low, high = int(self.entries[row]), float(self.low[row]), float(self.high[row])
        return AnsweredRow(actual[row], float(self.total[row] / entries), low, high, entries)
