"""The shared splits of a competition's training rows. They are derived, and never stored."""

import json
from functools import lru_cache

from competition.core.storage import load
from competition.definition.hidden import solution_of
from competition.definition.models import Competition, Solution, spec_of
from scoring.refits import Folds, refit_count
from scoring.splits import Split

FOLDS_FILE = "folds.csv"


def refit_splits(competition: Competition) -> int:
    """How many there are: 0 if refits are off, or the split isn't prepared."""
    if competition.rules.refits == 0 or competition.solution_id is None or competition.has_rounds:
        return 0
    return splits_under(solution_of(competition), competition.rules.refits)


def splits_under(solution: Solution, asked: int | None) -> int:
    """How many a value of `rules.refits` comes to."""
    sizes = solution.facts.sizes
    return refit_count(asked, sizes.training.rows, sizes.test_rows) * (sizes.training.units > 1)


def folds_of(solution: Solution, splits: int, split_seed: int | None = None) -> Folds:
    """Those of the competition's own split or, given a team's seed, of that team's."""
    return _folds(solution.split_file, json.dumps(solution.definition), splits, split_seed)


@lru_cache(maxsize=4)
def _folds(split_file: str, definition: str, splits: int, split_seed: int | None) -> Folds:
    split = Split.from_parquet(load(split_file), spec_of(definition))
    return Folds.of(split if split_seed is None else split.resplit(split_seed), splits)
