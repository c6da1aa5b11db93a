"""A score with its standard error, and the losses by block that comparisons need."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from scoring.arrays import Floats, Ints, Values
from scoring.metrics import Metric

# Past this many units they are folded into random blocks, so a tally's size is bounded.
MAX_BLOCKS = 1000


@dataclass(frozen=True)
class Score:
    score: float
    se: float
    n: int

    def rounded(self) -> "Score":
        """To the third significant digit of the standard error: more digits leak outcomes."""
        scale = self.se or abs(self.score)
        digits = 2 - math.floor(math.log10(scale)) if scale else 0
        return Score(round(self.score, digits), round(self.se, digits), self.n)


@dataclass(frozen=True)
class Part:
    """Rows that are scored together: the public ones, the private ones, or all hidden ones."""

    rows: Ints  # positions among a submission's predictions
    outcome: Values
    units: Ints  # each row's unit (or block of time), numbered from 0
    unit_sizes: Floats
    blocks: Ints  # each unit's block
    block_sizes: Floats

    @classmethod
    def of(cls, rows: Ints, outcome: Values, units: Ints, seed: int) -> Self:
        """`outcome` and `units` cover every row that is predicted; `rows` picks this part's."""
        _, own_units = np.unique(units[rows], return_inverse=True)
        sizes = np.bincount(own_units).astype(np.float64)
        blocks = np.arange(len(sizes))
        if len(sizes) > MAX_BLOCKS:
            blocks = np.random.default_rng(seed).permutation(blocks) % MAX_BLOCKS
        return cls(rows, outcome[rows], own_units, sizes, blocks, np.bincount(blocks, sizes))


@dataclass(frozen=True)
class Tally:
    """One set of predictions on one part."""

    score: Score
    units: int
    top_share: float  # of the whole loss, the share of the worst unit
    sums: Floats  # by block, signed so that lower is better
    sizes: Floats  # rows in each block

    @property
    def loss(self) -> float:
        return float(self.sums.sum()) / self.score.n

    def to_bytes(self) -> bytes:
        head = [self.score.score, self.score.se, self.score.n, self.units, self.top_share]
        return np.concatenate([head, self.sums, self.sizes]).astype("<f8").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes | memoryview) -> Self:
        numbers = np.frombuffer(data, "<f8")
        score, se, n, units, top_share = numbers[:5].tolist()
        sums, sizes = numbers[5:].reshape(2, -1)
        return cls(Score(score, se, int(n)), int(units), top_share, sums, sizes)


def mean_and_se(sums: Floats, sizes: Floats) -> tuple[float, float]:
    """The mean over rows, and its standard error with units (or blocks) as the independent draws."""
    rows, units = float(sizes.sum()), len(sizes)
    mean = float(sums.sum()) / rows
    if units < 2:
        return mean, 0.0
    deviations = sums - mean * sizes
    return mean, math.sqrt(units / (units - 1) * float(np.square(deviations).sum())) / rows


def tally(metric: Metric, part: Part, predicted: Values) -> Tally:
    """Score the part's rows of `predicted`, which covers every row that is predicted."""
    by_unit = np.bincount(part.units, metric.row_values(part.outcome, predicted[part.rows]))
    sums = np.asarray(by_unit, np.float64)
    mean, se = mean_and_se(sums, part.unit_sizes)
    top_share = float(sums.max() / sums.sum()) if mean > 0 and not metric.higher_is_better else 0.0
    by_block = metric.sign * np.bincount(part.blocks, sums)
    return Tally(Score(mean, se, len(part.rows)), len(sums), top_share, by_block, part.block_sizes)
