"""The shared splits of a competition's training rows. They are derived, and never stored."""

from functools import lru_cache

from competition.definition.hidden import solution_of
from competition.definition.models import Competition, Solution, StoredSplit
from scoring.refits.folds import Folds, refit_count

FOLDS_FILE = "folds.csv"


def refit_splits(competition: Competition) -> int:
    """How many there are: 0 if refits are off, or the split isn't prepared."""
    if competition.rules.refits == 0 or competition.solution_id is None or competition.has_rounds:
        return 0
    return splits_under(solution_of(competition), competition.rules.refits)


def splits_under(solution: Solution, asked: int | None) -> int:
    """How many a value of `rules.refits` comes to."""
    sizes = solution.facts.sizes
    first_rows = sizes.training.rows - solution.facts.added_rows  # the folds never change
    return refit_count(asked, first_rows, sizes.test_rows) * (sizes.training.units > 1)


def folds_of(solution: Solution, splits: int, split_seed: int | None = None) -> Folds:
    """Those of the competition's own split or, given a team's seed, of that team's."""
    return _folds(solution.stored_split, splits, split_seed)


@lru_cache(maxsize=4)
def _folds(stored: StoredSplit, splits: int, split_seed: int | None) -> Folds:
    return Folds.of(stored.read(split_seed), splits)
