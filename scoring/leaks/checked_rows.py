"""The rows that the leak checks look at, and whether pairs of them have like outcomes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from scoring.arrays import Bools, Ints, Values
from scoring.spec import Spec
from scoring.splits import Split
from scoring.splits.layout import IGNORED, ROW, TEST, TRAIN, USAGE
from scoring.targets import Target

MAX_PAIRS = 2_000
SHUFFLES = 999


def describing(spec: Spec, columns: Iterable[str]) -> list[str]:
    """Those that describe a row: not its outcomes, its id or the part that it is marked for."""
    usage = spec.split.column if spec.split.kind == "column" else None
    return [name for name in columns if name not in (*spec.data.outcomes, spec.data.id, usage)]


@dataclass(frozen=True)
class CheckedRows:
    """The competition's training and scored rows."""

    spec: Spec
    table: pd.DataFrame
    rows: Ints  # in the table
    training: Bools
    outcome: Values
    target: Target

    @classmethod
    def of(cls, table: pd.DataFrame, split: Split) -> Self:
        """The rows of `split` that the checks read. `table` is the one that it was made from."""
        frame = split.frame
        used = np.flatnonzero((frame[TEST] == 0) & (frame[USAGE] != IGNORED))
        training = frame[USAGE].to_numpy()[used] == TRAIN
        outcome = split.outcomes(used)
        rows = frame[ROW].to_numpy()[used]
        return cls(split.spec, table, rows, training, outcome, split.target)

    def with_data(self, **changes: object) -> Self:
        """The same rows, as if the definition had these keys under `[data]`."""
        data = self.spec.data.model_copy(update=changes)
        return replace(self, spec=self.spec.model_copy(update={"data": data}))

    def column(self, name: str, among: Ints | None = None) -> pd.Series:
        """Any column of the table, whether or not the definition uses it."""
        rows = self.rows if among is None else self.rows[among]
        return self.table[name].iloc[rows].reset_index(drop=True)

    def likeness(self, first: Ints, second: Ints) -> float:
        """How alike the paired rows' outcomes are, up to 1; 0 unless it beats every shuffle.

        This is the rank correlation of numbers, or Cohen's kappa of classes.
        """
        rng = np.random.default_rng(0)
        chosen = rng.permutation(len(first))[:MAX_PAIRS]
        one, other = self.outcome[first[chosen]], self.outcome[second[chosen]]
        if len(chosen) < 2 or not np.ptp(one) or not np.ptp(other):
            return 0.0
        order = np.arange(len(chosen))
        orders = np.vstack([order, rng.permuted(np.tile(order, (SHUFFLES, 1)), axis=1)])
        if (agreement := self.target.agreement(one, other, orders)) is None:
            return 0.0
        found, by_chance = agreement[0], agreement[1:]
        if found <= by_chance.max():
            return 0.0
        return float((found - by_chance.mean()) / (1 - by_chance.mean()))
