"""How much of the marks is luck: the same entries, graded on other draws of the hidden units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scoring.grading.marks import Cutoff, marks
from scoring.spec.grading import Rule

MOST_DRAWS, FEWEST_DRAWS = 200, 20
WORK = 2e7  # the numbers that all draws together may go through, above the fewest


@dataclass(frozen=True)
class Luck:
    draws: int
    changed: float  # how many students' marks differ from the real ones, on average
    changed_low: int  # and in the middle 90% of the draws
    changed_high: int
    change: float  # the mean size of those differences, in points


def luck(
    rules: Sequence[Rule], cutoffs: Sequence[Cutoff], students: Mapping[int, int], seed: int
) -> Luck:
    """Grade bootstrap resamples of the units. `students` gives each team's size.

    Every entry and reference is scored on the same resample. The public, the private and all
    hidden rows are each resampled by themselves.
    """
    real = marks(rules, cutoffs)
    work = sum(board.work for cutoff in cutoffs for board in cutoff.boards.values())
    work += 200 * len(real) * len(cutoffs)  # a team's mark costs about as much as so many numbers
    draws = int(np.clip(WORK / max(work, 1), FEWEST_DRAWS, MOST_DRAWS))
    changes = np.empty((draws, len(real)))
    for draw in range(draws):
        drawn = marks(rules, [_redrawn(cutoff, seed, draw) for cutoff in cutoffs])
        changes[draw] = [abs(drawn[team].total - mark.total) for team, mark in real.items()]
    sizes = np.array([students.get(team, 0) for team in real])
    changed = (changes > 0) @ sizes
    low, high = np.quantile(changed, [0.05, 0.95], method="nearest")
    change = float((changes @ sizes).sum() / max(changed.sum(), 1))
    return Luck(draws, round(float(changed.mean()), 1), int(low), int(high), round(change, 2))


def _redrawn(cutoff: Cutoff, seed: int, draw: int) -> Cutoff:
    boards = {
        rows: board.redrawn([seed, draw, *rows.encode()]) for rows, board in cutoff.boards.items()
    }
    return replace(cutoff, boards=boards)
