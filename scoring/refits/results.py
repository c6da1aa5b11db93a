"""What is kept of a refit: one part from the training rows alone, and one for after the reveal."""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple, Self

import numpy as np

from scoring.arrays import Floats
from scoring.inference import packing
from scoring.inference.ranking import TIE
from scoring.inference.tally import Tally


@dataclass(frozen=True)
class BySplit:
    scores: Floats  # of each split; NaN where the metric is undefined on its rows
    sketch: Floats
    error: float  # the size of its errors, as a share of a constant's

    @property
    def split_scores(self) -> list[float | None]:
        """Each split's score, or None where the metric is undefined on its rows."""
        return [None if math.isnan(score) else score for score in self.scores.tolist()]

    @property
    def split_sd(self) -> float | None:
        """Their standard deviation. It is no standard error, since the splits share their rows."""
        known = self.scores[~np.isnan(self.scores)]
        if len(known) < 2:
            return None
        sd = float(known.std(ddof=1))
        return sd if sd > TIE * abs(known[0]) else 0.0


@dataclass(frozen=True)
class CrossValidated(BySplit):
    """A refit on the checked rows."""

    tally: Tally
    constant: float  # the `constant_loss` of the training rows

    def to_bytes(self) -> bytes:
        """As it is stored."""
        return _pack([self.scores, self.sketch], [self.error, self.constant], [self.tally])

    @classmethod
    def from_bytes(cls, data: bytes | memoryview) -> Self:
        """The reverse of `to_bytes`."""
        (scores, sketch), (error, constant), (tally,) = _unpack(data)
        return cls(scores, sketch, error, tally, constant)


@dataclass(frozen=True)
class Revealed(BySplit):
    """A refit with the hidden rows. Its `error` is on them, and its `scores` include them."""

    hidden: Tally
    overall: Tally
    movement: float | None  # None with a single split
    complete: bool  # whether `overall` has every training row
    # Where they are exchangeable, the roots of its losses on the checked and on the hidden rows.
    sides: tuple[Tally, Tally] | None

    def to_bytes(self) -> bytes:
        """As it is stored."""
        numbers = [self.error, math.nan if self.movement is None else self.movement, self.complete]
        tallies = [self.hidden, self.overall, *(self.sides or ())]
        return _pack([self.scores, self.sketch], numbers, tallies)

    @classmethod
    def from_bytes(cls, data: bytes | memoryview) -> Self:
        """The reverse of `to_bytes`."""
        (scores, sketch), (error, moved, complete), (hidden, overall, *sides) = _unpack(data)
        movement = None if math.isnan(moved) else moved
        pair = (sides[0], sides[1]) if sides else None
        return cls(scores, sketch, error, hidden, overall, movement, bool(complete), pair)


@dataclass(frozen=True)
class RefitEntry:
    key: int  # positive for a team or a student's method, negative for a reference model
    name: str
    cv: CrossValidated
    revealed: Revealed | None = None
    baseline: "RefitEntry | None" = None  # a reference on the team's own folds, if it has its own
    refits: int = 0


class Candidate(NamedTuple):
    """A refit that could stand for its team."""

    id: int
    loss: float
    submission: int | None  # the one that counts, where the refit names a repeat of it
    split_seed: int | None


def _pack(arrays: Sequence[Floats], numbers: Sequence[float], tallies: Sequence[Tally]) -> bytes:
    """The number of pieces and each one's length, then the packed numbers and each tally."""
    pieces = [packing.pack([*arrays, np.array(numbers)]), *(t.to_bytes() for t in tallies)]
    return b"".join([struct.pack(f"<B{len(pieces)}I", len(pieces), *map(len, pieces)), *pieces])


def _unpack(data: bytes | memoryview) -> tuple[list[Floats], list[float], list[Tally]]:
    data = bytes(data)
    ends = accumulate(struct.unpack_from(f"<{data[0]}I", data, 1), initial=1 + 4 * data[0])
    first, *tallies = (data[start:end] for start, end in pairwise(ends))
    *arrays, numbers = packing.unpack(first)
    return arrays, numbers.tolist(), [Tally.from_bytes(piece) for piece in tallies]
