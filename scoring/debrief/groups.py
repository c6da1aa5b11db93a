"""Who is a model wrong for? Scores by group, and the groups that are served worse beyond noise."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from scoring.arrays import Bools, Floats, Ints, Values, mean
from scoring.inference.ranking import LEVEL, TIE
from scoring.inference.tally import Part, leverage
from scoring.tables.labels import as_labels, classes_of
from scoring.targets import Target

BINS = 5
MOST_UNBINNED = 12  # so few distinct numbers are codes or counts, and each is a group
MOST_GROUPS = 60
FEWEST_TO_TEST = 5  # units, in a group and outside it
FEWEST_TO_CLEAR = 10  # below this, finding nothing says nothing
GroupMark = Literal["", "worse", "too small"]


@dataclass(frozen=True)
class GroupScore:
    value: str
    n: int
    score: float | None  # None where the metric isn't defined on its outcomes
    se: float | None  # None for a single unit
    mean_error: float | None  # actual minus predicted; None where the target has no residuals
    mark: GroupMark


@dataclass(frozen=True)
class Grouping:
    """A column's values as groups."""

    names: list[str]
    codes: Ints

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        """Group a column by its values or, for many numbers or dates, into bins."""
        is_ordered = column.dtype.kind in "iufM" and column.nunique() > MOST_UNBINNED
        names, codes = _bins(column) if is_ordered else _categories(column)
        if (codes < 0).any():
            names, codes = [*names, "(missing)"], np.where(codes < 0, len(names), codes)
        return cls(names, codes)


def _bins(column: pd.Series) -> tuple[list[str], Ints]:
    """About equal in size, and named by the values that they really hold."""
    ranks = column.rank(method="min").to_numpy(np.float64, na_value=np.nan)
    known = ~np.isnan(ranks)
    codes = np.full(len(column), -1)
    codes[known] = np.unique((ranks[known] - 1) * BINS // known.sum(), return_inverse=True)[1]
    bins = column[known].groupby(codes[known])
    ends = pd.concat([bins.min(), bins.max()], ignore_index=True)
    if ends.dtype.kind == "f":  # with the fewest digits that keep the ends apart
        for digits in range(3, 18):
            short = ends.map(f"{{:.{digits}g}}".format).astype(float)
            if short.nunique() == ends.nunique():
                break
        ends = short
    pairs = as_labels(ends).to_numpy().reshape(2, -1).T
    return [low if low == high else f"{low} to {high}" for low, high in pairs], codes


def _categories(column: pd.Series) -> tuple[list[str], Ints]:
    labels = as_labels(column)
    counts = labels.value_counts()
    pooled = len(counts) > MOST_GROUPS
    names = list(classes_of(counts.index[: MOST_GROUPS - pooled].to_series()))
    codes = pd.Index(names, dtype="str").get_indexer(pd.Index(labels))
    if pooled:
        codes[(codes < 0) & labels.notna().to_numpy()] = len(names)
        names.append("(all others)")
    return names, codes


class Breakdown:
    """A part's rows sorted into groups once, to score any number of entries by."""

    def __init__(self, grouping: Grouping, positions: Ints, part: Part, target: Target) -> None:
        """`positions` are those of the rows to predict, in the grouped column."""
        present, codes = np.unique(grouping.codes[positions[part.rows]], return_inverse=True)
        order = np.argsort(codes, kind="stable")
        self.names = [grouping.names[code] for code in present]
        self.target, self.metric = target, target.metric
        self.rows, self.outcome, self.codes = part.rows[order], part.outcome[order], codes[order]
        self.sizes = np.bincount(self.codes)
        ends = np.cumsum(self.sizes)
        self.slices = [slice(end - size, end) for end, size in zip(ends, self.sizes, strict=True)]
        # A cell is one unit's rows within one group.
        span = len(part.unit_sizes)
        cells, self.cells = np.unique(self.codes * span + part.units[order], return_inverse=True)
        self.cell_group, self.cell_unit = np.divmod(cells, span)
        self.units = np.bincount(self.cell_group)
        self.weights = None if part.weights is None else part.weights[order]
        self.defined = np.array(
            [self.metric.can_score(self.outcome[rows], self._weights(rows)) for rows in self.slices]
        )
        self.effective = self.units  # how many units of equal weight a group is worth
        self.leverage, self.widening = np.ones(len(cells)), part.widening
        if self.weights is not None:
            by_cell = np.bincount(self.cells, self.weights)
            squares = np.bincount(self.cell_group, by_cell**2)
            totals = np.bincount(self.codes, self.weights)
            self.effective = np.round(totals**2 / np.where(squares, squares, 1)).astype(np.intp)
            self.leverage = leverage(
                np.bincount(self.cells) / self.sizes[self.cell_group],
                by_cell / np.where(totals, totals, 1)[self.cell_group],
            )

    def _weights(self, rows: slice) -> Floats | None:
        return None if self.weights is None else self.weights[rows]

    def scores(self, predicted: Values) -> list[GroupScore]:
        """Each group's score, cluster-robust standard error, mean error and mark."""
        own = predicted[self.rows]
        values = np.concatenate(
            [self.metric.row_values(self.outcome[s], own[s], self._weights(s)) for s in self.slices]
        )
        means = np.array([values[rows].mean() for rows in self.slices])
        residuals = np.bincount(self.cells, values - means[self.codes]) * self.leverage
        residuals *= self.widening
        squares = np.bincount(self.cell_group, residuals**2)
        ses = np.sqrt(self.units / np.maximum(self.units - 1, 1) * squares) / self.sizes
        for at in np.flatnonzero((ses <= 1e-13 * np.abs(means)) & (self.effective > 1)):
            ses[at] = self.metric.unseen_se(means[at], self.effective[at])
        worse = self._served_worse(self.metric.sign * means, residuals, squares)
        errors = self.target.residuals(self.outcome, own)
        mean_errors = None if errors is None else self._weighted_means(errors)
        too_small = ~self.defined | (self.effective < FEWEST_TO_CLEAR)
        return [
            GroupScore(
                name,
                int(self.sizes[at]),
                float(means[at]) if self.defined[at] else None,
                float(ses[at]) if self.defined[at] and self.effective[at] > 1 else None,
                None if mean_errors is None else float(mean_errors[at]),
                "worse" if worse[at] else "too small" if too_small[at] else "",
            )
            for at, name in enumerate(self.names)
        ]

    def _weighted_means(self, values: Floats) -> Floats:
        weights = [w if w is None or w.any() else None for w in map(self._weights, self.slices)]
        return np.array([mean(values[s], w) for s, w in zip(self.slices, weights, strict=True)])

    def _served_worse(self, losses: Floats, residuals: Values, squares: Values) -> Bools:
        """Each group against all the others: a one-sided t-test by unit, with Bonferroni's bar.

        A group is marked if its loss less the others' exceeds t(1 − LEVEL / tests, f) · se, where
        f + 1 is the smaller side's units and se is cluster-robust, widened by sqrt(1 + 1 / f).
        """
        sizes, units = self.sizes * self.defined, self.effective * self.defined
        fewest = np.minimum(units, units.sum() - units)
        tested: Bools = fewest >= FEWEST_TO_TEST
        if not tested.any():
            return tested
        rest = np.maximum(sizes.sum() - sizes, 1)
        excess = losses - (losses @ sizes - losses * sizes) / rest
        by_unit = np.bincount(self.cell_unit, residuals * self.defined[self.cell_group])
        shared = np.bincount(self.cell_group, residuals * by_unit[self.cell_unit])
        weight = 1 / self.sizes + 1 / rest
        variance = weight**2 * squares - 2 * weight * shared / rest + by_unit @ by_unit / rest**2
        # A few skewed losses understate their own spread, so the pooled one is the least allowed.
        variance = np.maximum(variance, weight * (squares @ self.defined) / sizes.sum())
        freedom = np.maximum(fewest - 1, 1)
        margin = stdtrit(freedom, 1 - LEVEL / tested.sum()) * np.sqrt(variance * (1 + 1 / freedom))
        return np.asarray(tested & (excess > margin + TIE * np.abs(losses)))
