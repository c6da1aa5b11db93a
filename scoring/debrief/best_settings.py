"""Which value of a numeric setting, such as k, did best for a team."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scoring.arrays import Floats, Values
from scoring.inference.ranking import TIE

Number = int | float


class Trial(NamedTuple):
    """A submission or a refit. Losses are signed so that lower is better."""

    settings: Mapping[str, object]
    loss: float
    by_split: Floats | None = None  # NaN where the metric is undefined


@dataclass(frozen=True)
class Comparison:
    """One team's values of one setting."""

    tried: list[Number]
    best: list[Number]  # several, if they tie
    wins: list[float]  # of its splits, for each value tried. Empty for submissions.


def lowest(losses: Floats) -> Values:
    """Which tie for the lowest loss, along the first axis."""
    least = losses.min(axis=0)
    return np.asarray(losses <= least + TIE * np.abs(least))


def compare_settings(trials: Iterable[Trial]) -> dict[str, Comparison]:
    """By name. A value stands by its best trial, whatever that one's other settings."""
    found: dict[str, dict[Number, Trial]] = defaultdict(dict)
    for trial in sorted(trials, key=lambda trial: trial.loss):
        for name, value in trial.settings.items():
            if isinstance(value, int | float) and not isinstance(value, bool):
                found[name].setdefault(value, trial)
    return {name: _compare(by_value) for name, by_value in found.items()}


def _compare(by_value: Mapping[Number, Trial]) -> Comparison:
    tried = sorted(by_value)
    trials = [by_value[value] for value in tried]
    won = lowest(np.array([trial.loss for trial in trials]))
    best = [value for value, so in zip(tried, won, strict=True) if so]
    return Comparison(tried, best, _wins([t.by_split for t in trials if t.by_split is not None]))


def _wins(by_split: Sequence[Floats]) -> list[float]:
    losses = np.atleast_2d(np.array(by_split))
    losses = losses[:, ~np.isnan(losses).any(axis=0)]
    if losses.shape[1] < 2:
        return []
    won = lowest(losses)
    return list((won / won.sum(axis=0)).mean(axis=1).tolist())
