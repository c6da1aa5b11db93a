"""Which value of a numeric setting, such as k, did best for a team."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from scoring.arrays import Floats
from scoring.inference.ranking import lowest, win_shares

SettingValue = int | float


class Trial(NamedTuple):
    """A submission or a refit. Losses are signed so that lower is better."""

    settings: Mapping[str, object]
    loss: float
    by_split: Floats | None = None  # NaN where the metric is undefined


@dataclass(frozen=True)
class TriedValues:
    """One team's values of one setting."""

    tried: list[SettingValue]
    best: list[SettingValue]  # several, if they tie
    wins: list[float]  # of its splits, for each value tried. Empty for submissions.


def numeric(settings: Mapping[str, object]) -> dict[str, SettingValue]:
    """The settings that are numbers. True and false are none."""
    return {
        name: value
        for name, value in settings.items()
        if isinstance(value, int | float) and not isinstance(value, bool)
    }


def compare_settings(trials: Iterable[Trial]) -> dict[str, TriedValues]:
    """By name. A value stands by its best trial, whatever that one's other settings."""
    found: dict[str, dict[SettingValue, Trial]] = defaultdict(dict)
    for trial in sorted(trials, key=lambda trial: trial.loss):
        for name, value in numeric(trial.settings).items():
            found[name].setdefault(value, trial)
    return {name: _compare(by_value) for name, by_value in found.items()}


def _compare(by_value: Mapping[SettingValue, Trial]) -> TriedValues:
    tried = sorted(by_value)
    trials = [by_value[value] for value in tried]
    best = list(compress(tried, lowest(np.array([trial.loss for trial in trials]))))
    by_split = np.atleast_2d([t.by_split for t in trials if t.by_split is not None]).T
    by_split = by_split[~np.isnan(by_split).any(axis=1)]
    return TriedValues(tried, best, win_shares(by_split).tolist() if len(by_split) > 1 else [])
