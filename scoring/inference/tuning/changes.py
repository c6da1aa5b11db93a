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


@dataclass(frozen=True)
class Changes:
    """Each array has a row for each submission. The first is its own parent."""

    points: Floats  # its sketch's sums, between which distances are those between predictions
    parents: Ints  # the earlier submission with the nearest predictions
    moves: Floats  # its point less its parent's
    kept: Bools  # it is a later one's parent
    fresh: Bools  # it moves in a direction that no earlier change took
    traceable: Bools  # it is large enough, beside the later changes, to tell whether it was kept

    @classmethod
    def of(cls, sketches: Sequence[Floats]) -> Self:
        """From the sketches of one or more submissions, oldest first."""
        points = np.array(sketches, np.float64)[:, 2:]
        # Near the origin, small distances survive the subtraction of squares below.
        points -= np.sort(points, axis=0)[len(points) // 2]
        products = points @ points.T
        earlier = np.tri(len(points), k=-1, dtype=bool)
        parents = np.where(earlier, products.diagonal() - 2 * products, np.inf).argmin(axis=1)
        moves = points - points[parents]
        lengths = np.linalg.norm(moves, axis=1)
        directions = moves / np.where(lengths > 0, lengths, 1)[:, None]
        repeats = (earlier & (np.abs(directions @ directions.T) > REPEAT)).any(axis=1)
        kept = np.bincount(parents[1:], minlength=len(points)) > 0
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


def _traceable(lengths: Floats) -> Bools:
    """Set against the geometric mean of the later lengths. Nothing shows if the last was kept."""
    moved = lengths > 0
    logs = np.log(np.where(moved, lengths, 1))
    later, count = logs.sum() - logs.cumsum(), moved.sum() - moved.cumsum()
    traceable: Bools = (count > 0) & (logs > np.log(TRACE) + later / np.maximum(count, 1))
    return traceable
