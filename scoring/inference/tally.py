"""A score with its standard error, and the losses by block that comparisons need."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Literal, Self

import numpy as np

from scoring.arrays import Bools, Floats, Ints, Values
from scoring.inference import packing
from scoring.inference.persistence import Persistence, error_profile, widening
from scoring.metrics import Metric, RowValues
from scoring.metrics.numbers import squared_errors
from scoring.wording import decimals_of

# Past this many units they are folded into random blocks, so a tally's size is bounded.
MAX_BLOCKS = 1000
FEW_BLOCKS = 256  # so few take little room, and tie often enough that rounding could show
UNSEEN = 1e-5  # of a standard error
# Markov's inequality: a mean of losses is over 20 times its expectation at most 1 time in 20.
MARKOV = 20.0


Also = dict[str, dict[Literal["score", "se"], float]]  # by metric, those beside the ranked one


@dataclass(frozen=True)
class Score:
    score: float
    se: float
    n: int
    also: Also = field(default_factory=dict, hash=False)

    @property
    def decimals(self) -> int:
        """To the third significant digit of the standard error: more digits leak outcomes."""
        return decimals_of(self.se or self.score)

    def rounded(self) -> "Score":
        """The score and its standard error as students see them before the reveal."""
        # Adding 0.0 turns a rounded -0.0 into 0.0.
        return Score(round(self.score, self.decimals) + 0.0, round(self.se, self.decimals), self.n)


@dataclass(frozen=True)
class Part:
    """Rows that are scored together: the public ones, the private ones, or all hidden ones."""

    rows: Ints  # positions among a submission's predictions
    outcome: Values
    units: Ints  # each row's unit (or block of time), numbered from 0
    unit_sizes: Floats
    blocks: Ints  # each unit's block
    block_sizes: Floats
    weights: Floats | None = None  # of its rows; some may be 0
    persistence: Persistence | None = None  # where the units are blocks of time

    @classmethod
    def of(
        cls,
        rows: Ints,
        outcome: Values,
        units: Ints,
        weights: Floats | None = None,
        persistence: Persistence | None = None,
    ) -> Self:
        """The arrays cover every row that is predicted; `rows` picks this part's."""
        _, own_units = np.unique(units[rows], return_inverse=True)
        sizes = np.bincount(own_units).astype(np.float64)
        blocks = np.arange(len(sizes))
        if len(sizes) > MAX_BLOCKS:
            blocks = np.random.default_rng(0).permutation(blocks) % MAX_BLOCKS
        own = None if weights is None else weights[rows]
        block_sizes = _sums_by(blocks, sizes)
        return cls(rows, outcome[rows], own_units, sizes, blocks, block_sizes, own, persistence)

    def only(self, kept: Bools) -> Self:
        """The part with just some of its rows."""
        if kept.all():
            return self
        own = self.of(np.flatnonzero(kept), self.outcome, self.units, self.weights)
        return replace(own, rows=self.rows[kept], persistence=self.persistence)

    @cached_property
    def widening(self) -> float:
        """Of its standard errors, for errors that persist."""
        return widening(self.persistence, len(self.unit_sizes), len(self.rows))

    @cached_property
    def _row_blocks(self) -> Ints | None:
        """Each row's block, if each row is a unit. Scoring then has no need to gather units."""
        return self.blocks[self.units] if len(self.unit_sizes) == len(self.rows) else None

    @cached_property
    def _leading(self) -> bool:
        return bool((self.rows == np.arange(len(self.rows))).all())

    @cached_property
    def effective_units(self) -> float:
        """How many units of equal weight its own are worth: (Σ w)² / Σ w², after Kish."""
        weighted = self.weights is not None and self.weights.any()
        totals = np.bincount(self.units, self.weights if weighted else None)
        return float(totals.sum() ** 2 / (totals @ totals))

    def own(self, predicted: Values) -> Values:
        """Its rows of predictions that cover every row. They may be a view."""
        if self._leading:
            return predicted[: len(self.rows)]
        if predicted.flags.c_contiguous:
            return predicted.take(self.rows, axis=0)
        return predicted.T.take(self.rows, axis=-1).T  # stored by column, which `take` would copy

    def unit_sums(self, values: Floats) -> Floats:
        """The sum of some row values in each unit, in an order that `block_sums` knows."""
        return _sums_by(self.units, values) if self._row_blocks is None else values

    def jackknifed(self, sums: Floats) -> Floats:
        """`unit_sums` of row values with the same total, spread out by each unit's `leverage`."""
        if self._leverage is None:
            return sums
        sizes, rows = self.unit_sizes, len(self.rows)
        total = sums.sum()
        deviations = sums - total / rows * sizes
        deviations *= self._leverage
        deviations += (total - deviations.sum()) / rows * sizes
        return np.asarray(deviations)

    @cached_property
    def _leverage(self) -> Floats | None:
        if self.weights is None or not self.weights.any():
            return None
        weights = self.unit_sums(self.weights)
        return leverage(self.unit_sizes / len(self.rows), weights / weights.sum())

    def block_sums(self, unit_sums: Floats) -> Floats:
        """Those sums, added up by block."""
        return _sums_by(self.blocks if self._row_blocks is None else self._row_blocks, unit_sums)


@dataclass(frozen=True)
class Tally:
    """One set of predictions on one part."""

    score: Score
    units: int
    top_share: float  # of the whole loss, the share of the worst unit
    sums: Floats  # by block, signed so that lower is better
    sizes: Floats  # rows in each block
    floor: float = -math.inf  # the true `loss` is at least this, 19 times in 20
    least: float = 0.0  # the `Metric.least_loss` of these rows
    persistence: Persistence | None = None
    rooted: bool = False  # as its metric is
    profile: Floats = field(default_factory=lambda: np.zeros(0))  # see `_profile`

    @property
    def widening(self) -> float:
        """As its part's. The score's standard error includes it, and `sums` don't."""
        return widening(self.persistence, self.units, self.score.n)

    @cached_property
    def loss(self) -> float:
        return float(self.sums.sum()) / self.score.n if self.score.score else 0.0

    def to_bytes(self, *, exact: bool = True) -> bytes:
        """Unless `exact`, the sums are rounded where that is nothing beside their noise.

        The score, its standard error and `loss` are always kept exactly.
        """
        score, sums = self.score, self.sums
        if not exact and len(sums) > FEW_BLOCKS:
            error = packing.ROUNDING_ERROR * math.sqrt(sums @ sums) / score.n
            sums = packing.rounded(sums) if error < UNSEEN * score.se else sums
        head = [score.score, score.se, score.n, self.units, self.top_share, self.floor, self.loss]
        head += [self.least, self.rooted, *(self.persistence or ())]
        return packing.pack([np.array(head), sums, self.sizes, self.profile])

    @classmethod
    def from_bytes(cls, data: bytes | memoryview, also: Also | None = None) -> Self:
        """From `to_bytes`, which leaves out `also`, or from the plain floats of release 0.1.0."""
        if bytes(data[: len(packing.MARK)]) == packing.MARK:
            head, sums, sizes, *profile = packing.unpack(data)
        else:
            numbers = np.frombuffer(data, "<f8")
            head, (sums, sizes), profile = numbers[:6], numbers[6:].reshape(2, -1), []
        score, se, n, units, top_share, floor, *added = head.tolist()
        loss, least, rooted, *persistence = added + [None, 0.0, False][len(added) :]
        tally = cls(
            Score(score, se, int(n), also or {}),
            int(units),
            top_share,
            sums.copy(),
            _shared(sizes.tobytes()),
            floor,
            least,
            Persistence(*persistence) if persistence else None,
            bool(rooted),
            *(own.copy() for own in profile),
        )
        if loss is not None:
            vars(tally)["loss"] = loss  # a sum of rounded sums would break ties
        return tally


@lru_cache(maxsize=16)
def _shared(sizes: bytes) -> Floats:
    """A part's tallies all have the same sizes, so one array serves thousands."""
    return np.frombuffer(sizes, "<f8")


def unrooted(sums: Floats, sizes: Floats) -> Floats:
    """From a root's sums by block (the last axis), those of the losses under it.

    A row's value is (root + its loss / root) / 2.
    """
    root = sums.sum(axis=-1, keepdims=True) / sizes.sum()
    return np.asarray((2 * sums - root * sizes) * root)


def leverage(of_rows: Floats, of_weight: Floats) -> Floats:
    """What to multiply a unit's deviation by, from its shares of the rows and of the weight.

    A heavy unit draws a weighted mean toward itself, which hides its deviation. Leaving it out
    moves the mean by that deviation over 1 − its share of the weight: the jackknife, or HC3. The
    factor is 1 where the weights are equal.
    """
    return np.asarray((1 - of_rows) / np.maximum(1 - of_weight, 1e-6))


def mean_and_se(sums: Floats, sizes: Floats) -> tuple[float, float]:
    """The mean over rows, and its standard error with units or blocks as the independent draws.

    For G units with loss `sums` s and `sizes` n, and N rows in all:

        mean = Σ s / N
        se = sqrt(G / (G - 1) · Σ (s - mean · n)²) / N

    This is the cluster-robust standard error of Liang and Zeger (1986), with the usual correction
    for few clusters. With one row a unit it is sd / sqrt(N). It is given as 0 for a single unit.
    """
    rows, units = float(sizes.sum()), len(sizes)
    mean = float(sums.sum()) / rows
    if units < 2:
        return mean, 0.0
    deviations = mean * sizes
    deviations -= sums
    se = math.sqrt(units / (units - 1) * float(deviations @ deviations)) / rows
    # Equal losses leave only rounding error, which must not set the digits that feedback shows.
    return mean, se if se > 1e-13 * abs(mean) else 0.0


def tally(metric: Metric, part: Part, predicted: Values) -> Tally:
    """Score the part's rows of `predicted`, which covers every row that is predicted."""
    return tally_own(metric, part, part.own(predicted))


def score_own(metric: Metric, part: Part, own: Values) -> tuple[Score, Floats]:
    """The score of predictions for the part's rows alone, and their `Part.unit_sums`."""
    if not len(part.rows):
        return Score(math.nan, math.nan, 0), np.zeros(0)
    sums = part.jackknifed(part.unit_sums(metric.row_values(part.outcome, own, part.weights)))
    mean, se = mean_and_se(sums, part.unit_sizes)
    if abs(mean) < 1e-9 * se:  # values of both signs leave rounding error, which would break ties
        mean = 0.0
    if not se and len(sums) > 1:
        se = metric.unseen_se(mean, part.effective_units)
    return Score(mean, se * part.widening, len(part.rows)), sums


def tally_own(metric: Metric, part: Part, own: Values) -> Tally:
    """As `tally`, of predictions for the part's rows alone."""
    if not len(part.rows):  # they all wait for their outcomes, and this score must never be shown
        return Tally(Score(0.0, 0.0, 0), 0, 0.0, np.zeros(0), np.zeros(0))

    def by_unit(row_losses: RowValues) -> Floats:
        losses = row_losses(part.outcome, own)
        return part.unit_sums(losses if part.weights is None else losses * part.weights)

    score, sums = score_own(metric, part, own)
    mean = score.score
    if metric.rooted and part.weights is None:  # a row's value is (root + loss / root) / 2
        top_share = _top_share(2 * sums - mean * part.unit_sizes)
    elif metric.row_losses:
        top_share = _top_share(by_unit(metric.row_losses))
    elif metric.higher_is_better:
        top_share = 0.0
    elif (cheapest := metric.least_losses(part.outcome)) is not None:
        top_share = _top_share(by_unit(lambda *rows: metric.row_values(*rows) - cheapest))
    else:
        top_share = _top_share(sums if part.weights is None else by_unit(metric.row_values))
    by_block = metric.sign * part.block_sums(sums)
    floor, least = floor_of(metric, mean), metric.least_loss(part.outcome, part.weights)
    lasting = part.persistence, metric.rooted, _profile(metric, part, own)
    return Tally(score, len(sums), top_share, by_block, part.block_sizes, floor, least, *lasting)


def _profile(metric: Metric, part: Part, own: Values) -> Floats:
    """The `error_profile`, or nothing where every pair needs the part's whole widening.

    That is so of several series, which can each drift their own way, and of any loss but the plain
    squared error. Under MAE or R², more of a gap can persist than the squares suggest.
    """
    plain = (metric.row_losses or metric.function) is squared_errors and not metric.higher_is_better
    persistence = part.persistence
    if plain and persistence and persistence.noise and part.weights is None and part.widening > 1:
        return error_profile(persistence, part.outcome, own, part.units)
    return np.zeros(0)


def profiles_of(tallies: Sequence[Tally]) -> Floats:
    """A row for each. They are all empty if one is."""
    if all(tally.profile.size for tally in tallies):
        return np.array([tally.profile for tally in tallies])
    return np.zeros((len(tallies), 0))


def _sums_by(groups: Ints, values: Floats) -> Floats:
    return np.asarray(np.bincount(groups, values), np.float64)


def _top_share(losses: Floats) -> float:
    sizes = losses if losses.min() >= 0 else np.abs(losses)
    total = float(sizes.sum())
    return float(sizes.max()) / total if total else 0.0


def floor_of(metric: Metric, score: float) -> float:
    """Only a loss without a ceiling can be wild, and the bound needs one that is never negative."""
    if metric.capped or metric.unanchored:
        return -math.inf
    least = metric.shortfall(score) / (math.sqrt(MARKOV) if metric.rooted else MARKOV)
    return least - 1 if metric.higher_is_better else least
