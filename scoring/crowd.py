"""What a class's entries come to together. Entries are added one at a time, and not kept."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.arrays import Ints, Values
from scoring.ranking import ceiling
from scoring.tally import Tally

HARDEST, SAMPLE = 5, 300


def wild(tallies: Sequence[Tally]) -> list[bool]:
    """Which entries are so far behind the middle one that an average would be theirs alone."""
    middle = sorted(tallies, key=lambda tally: tally.loss)[(len(tallies) - 1) // 2]
    return [tally.floor > ceiling(middle) for tally in tallies]


class Average:
    """The mean of numbers or of probabilities, or a vote, in which the first tied label wins."""

    def __init__(self, rows: int, classes: int, *, vote: bool) -> None:
        self.vote, self.entries = vote, 0
        self.total = np.zeros((rows, classes) if classes else rows, np.uint16 if vote else float)

    def add(self, predicted: Values) -> None:
        self.entries += 1
        if self.vote:
            known = np.flatnonzero(predicted >= 0)
            self.total[known, predicted[known]] += 1
        else:
            self.total += predicted

    @property
    def predicted(self) -> Values:
        return np.asarray(self.total.argmax(axis=1) if self.vote else self.total / self.entries)


@dataclass(frozen=True)
class Guess:
    """What the class said of one row: a number, or how much belief it gave the true class."""

    row: int
    mean: float
    low: float
    high: float


class Misses:
    """Over a table's rows, of which each entry may have predicted different ones."""

    def __init__(self, rows: int) -> None:
        self.entries, self.total, self.target = np.zeros((3, rows))
        self.low, self.high = np.full(rows, np.inf), np.full(rows, -np.inf)

    def add(self, rows: Ints, outcome: Values, predicted: Values, classes: int) -> None:
        said = predicted
        if predicted.ndim == 2:
            said = np.where(outcome < 0, 0.0, predicted[np.arange(len(outcome)), outcome])
        elif classes:
            said = predicted == outcome
        self.target[rows] = 1 if classes else outcome
        self.entries[rows] += 1
        self.total[rows] += said
        self.low[rows] = np.minimum(self.low[rows], said)
        self.high[rows] = np.maximum(self.high[rows], said)

    def hardest(self, units: Ints) -> list[Guess]:
        """The worst row of each of the units that the class's mean missed by most."""
        rows = np.flatnonzero(self.entries)
        misses = np.abs(self.target[rows] - self.total[rows] / self.entries[rows])
        own = units[rows]
        by_unit = np.bincount(own, misses) / np.maximum(np.bincount(own), 1)
        return [
            self._guess(rows[np.argmax(misses * (own == unit))])
            for unit in np.argsort(-by_unit, kind="stable")[:HARDEST]
            if by_unit[unit]
        ]

    def sample(self) -> list[Guess]:
        """The same rows each time, in an order that says nothing of which they are."""
        rows = np.random.default_rng(0).permutation(np.flatnonzero(self.entries))
        return [self._guess(row) for row in rows[:SAMPLE]]

    def _guess(self, row: int) -> Guess:
        mean = self.total[row] / self.entries[row]
        return Guess(int(row), float(mean), float(self.low[row]), float(self.high[row]))
