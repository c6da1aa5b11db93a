"""A team's submissions as changes: which earlier one each was made from, and which were kept.

This reads predictions alone, through their sketches, and no outcome.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from scoring.arrays import Bools, Floats, Ints

REPEAT = 0.7  # the cosine past which a change is an earlier one again, larger, smaller or undone
TRACE = 0.45  # of the later changes' typical size
FEWEST = 6  # changes, under which the choices among them show nothing
# What it costs a chain of parents to move on to the latest submission, and back to an earlier one.
MOVE_ON, GO_BACK = 0.1, 1.0  # in logs of squared distance; set by simulation


@dataclass(frozen=True)
class PredictionChanges:
    """Each array has a row for each submission. The first is its own parent."""

    points: Floats  # its sketch's sums, between which distances are those between predictions
    parents: Ints  # the earlier submission that it was made from, by how near their predictions are
    moves: Floats  # its point less its parent's
    kept: Bools  # it is a later one's parent
    fresh: Bools  # it moves in a direction that no earlier change took
    traceable: Bools  # it is large enough, beside the later changes, to tell whether it was kept

    @classmethod
    def of(cls, sketches: Sequence[Floats], *, labels: bool = False) -> Self:
        """From the sketches of one or more submissions, oldest first.

        Any small change to a classifier flips some of the same few `labels`, those near its
        boundary. Then a change's size and direction say little, and its nearest earlier submission
        is often another child of its parent.
        """
        points = np.array(sketches, np.float64)[:, 2:]
        # Near the origin, small distances survive the subtraction of squares below.
        points -= np.sort(points, axis=0)[len(points) // 2]
        products = points @ points.T
        earlier = np.tri(len(points), k=-1, dtype=bool)
        apart = np.where(earlier, products.diagonal() - 2 * products, np.inf)
        parents = _chain(apart + products.diagonal()[:, None]) if labels else apart.argmin(axis=1)
        moves = points - points[parents]
        lengths = np.linalg.norm(moves, axis=1)
        kept = np.bincount(parents[1:], minlength=len(points)) > 0
        if labels:
            moved = lengths > 0
            return cls(points, parents, moves, kept, moved, moved.cumsum() < moved.sum())
        directions = moves / np.where(lengths > 0, lengths, 1)[:, None]
        repeats = (earlier & (np.abs(directions @ directions.T) > REPEAT)).any(axis=1)
        return cls(points, parents, moves, kept, (lengths > 0) & ~repeats, _traceable(lengths))

    def choices(self, entry: int) -> Floats:
        """A weight for each change: positive if kept, negative if dropped.

        They sum to 0, so a team that kept everything made no choice. Nor do choices count
        against an entry that leaves most of the kept changes behind.
        """
        judged = self.fresh.copy()
        judged[-1] = False
        ancestors, at = np.zeros_like(judged), entry
        while at:
            ancestors[at], at = True, int(self.parents[at])
        kept = judged & self.kept
        if judged.sum() < FEWEST or 2 * (kept & ancestors).sum() < kept.sum():
            return np.zeros(len(judged))
        return np.where(judged, self.kept - self.kept[judged].mean(), 0.0)


def _chain(squares: Floats) -> Ints:
    """All parents at once, from each submission's squared distances to the earlier ones.

    A team mostly stays on its parent or moves on to its latest. Viterbi's algorithm finds the
    chain with the least sum of `MOVE_ON`, `GO_BACK` and log(squared distance + the typical one).
    """
    count, nearest = len(squares), squares[1:].min(axis=1)
    steps = nearest[nearest > 1e-9 * nearest.max(initial=0)]
    costs = np.log(squares.clip(0) + (np.median(steps) if len(steps) else 1))
    # For each submission and each parent that it could have, the parent of the one before it.
    before = np.tile(np.arange(count), (count, 1))
    totals = np.zeros(count)
    for own in range(2, count):
        stayed = totals[: own - 1]
        best = stayed.argmin()
        least = stayed[best]
        before[own, :own][np.append(stayed > least + GO_BACK, True)] = best
        np.minimum(stayed, least + GO_BACK, out=stayed)
        totals[own - 1] = least + MOVE_ON
        totals[:own] += costs[own, :own]
    parents = np.zeros(count, np.intp)
    parents[-1] = totals[: max(count - 1, 1)].argmin()
    for own in range(count - 1, 1, -1):
        parents[own - 1] = before[own, parents[own]]
    return parents


def _traceable(lengths: Floats) -> Bools:
    """Set against the geometric mean of the later lengths. Nothing shows if the last was kept."""
    moved = lengths > 0
    logs = np.log(np.where(moved, lengths, 1))
    later, count = logs.sum() - logs.cumsum(), moved.sum() - moved.cumsum()
    traceable: Bools = (count > 0) & (logs > np.log(TRACE) + later / np.maximum(count, 1))
    return traceable
