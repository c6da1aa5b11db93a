"""The shared splits of the training rows. No hidden row and no seed has a say in them.

They are drawn again whenever they are needed, so a change to how they are drawn would make every
stored refit unreadable.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from scoring.arrays import Ints, Values
from scoring.errors import BadInput
from scoring.files.limits import TABLE_LIMITS
from scoring.splits import Split
from scoring.splits.layout import ID, UNCORRECTED, UNIT
from scoring.splits.strategies import block_count, strata_of, time_ranks, unit_codes
from scoring.tables.grid import name_key
from scoring.tables.writing import write_csv

FOLDS, REPEATS = 5, 4
MANY_ROWS = 20_000  # training rows, past which one repeat is evidence enough
UNUSED, FIT, CHECK = range(3)
ROLE_NAMES = (None, "fit", "check")
GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly between 0 and 1, however many are taken


def refit_count(asked: int | None, training_rows: int, test_rows: int) -> int:
    """The number of splits for `rules.refits`, or as many as a file has room for. 0 is off."""
    if asked is None:
        asked = FOLDS if training_rows > MANY_ROWS else FOLDS * REPEATS
    return min(asked, TABLE_LIMITS.rows // (training_rows // FOLDS + test_rows))


def split_column_beside(taken: list[str]) -> str:
    """The name of the column of split numbers, in a file that has these columns too."""
    return "refit_split" if "split" in map(name_key, taken) else "split"


@dataclass(frozen=True, eq=False)
class Folds:
    """A refit's predictions are each split's checked rows, and then each split's test rows."""

    split: Split
    roles: Values  # by split and training row: UNUSED, FIT or CHECK
    repeat: int  # how many splits check each row once
    draws: Ints  # each training row's unit, or block of time

    @classmethod
    def of(cls, split: Split, asked: int | None) -> Self:
        """Those that `rules.refits` asks for. Raises BadInput if there can be none."""
        training, spec = split.training, split.spec
        if (added := split.added).any():  # in no fold, so that earlier refits still fit
            first = cls.of(replace(split, frame=split.frame[~added]), asked)
            own = ~added[split.training_positions]
            roles = np.full((first.count, len(own)), UNUSED, np.int8)
            draws = np.zeros(len(own), np.intp)
            roles[:, own], draws[own] = first.roles, first.draws
            return cls(split, roles, first.repeat, draws)
        if not (count := refit_count(asked, len(training), len(split.test_positions()))):
            raise BadInput("This competition takes no refits.")
        units, draws = unit_codes(training, spec), training[UNIT].to_numpy(np.intp)
        if spec.split.kind == "time":
            times = time_ranks(training, units, spec)
            roles, repeat = _advancing(times, count)
            return cls(split, roles, repeat, _blocks(times) if split.in_blocks else draws)
        if not units.any():
            raise BadInput(f"Refits need more than one {spec.unit.name} in the training rows.")
        outcomes = [_as_drawn(split, training, p.outcome) for p in split.target.parts if p.classes]
        stratify = outcomes[:1]
        if spec.split.kind == "stratified":
            stratify = [_as_drawn(split, training, spec.split.column or spec.data.outcomes[0])]
        strata = strata_of(stratify[0], units) if stratify else np.zeros(units.max() + 1, np.intp)
        roles, repeat = _dealt(units, strata, count)
        # Teams with splits of their own are compared on all rows, so none may go unchecked.
        for outcome in outcomes * (spec.split.kind != "per_team"):
            _fit_every_class(roles, pd.factorize(outcome)[0], units)
        return cls(split, roles, repeat, draws)

    @property
    def count(self) -> int:
        """The number of splits."""
        return len(self.roles)

    @cached_property
    def checked(self) -> list[Ints]:
        """For each split, the training rows that it checks."""
        return [np.flatnonzero(roles == CHECK) for roles in self.roles]

    @cached_property
    def checks(self) -> int:
        """How many of a refit's predictions are for checked rows."""
        return sum(map(len, self.checked))

    @property
    def exchangeable(self) -> bool:
        """Whether chance alone decided which rows are hidden, and which can be checked."""
        return self.split.spec.split.kind in ("random", "stratified", "per_team")

    @property
    def split_column(self) -> str:
        """What a refit's file calls the column of split numbers."""
        return split_column_beside([self.split.spec.id_column, *self.split.target.columns])

    def to_csv(self) -> bytes:
        """The file folds.csv, in the order of train.csv."""
        ids = self.split.frame[ID].iloc[self.split.training_positions].array
        names = pd.array(ROLE_NAMES, dtype="str")
        columns = [ids, *(names.take(roles) for roles in self.roles)]
        header = [self.split.spec.id_column, *(f"split_{n + 1}" for n in range(self.count))]
        return write_csv(pd.DataFrame(dict(zip(header, columns, strict=True))))


def _as_drawn(split: Split, training: pd.DataFrame, name: str) -> pd.Series:
    """A column before any correction, in a form that no hidden value's type can change."""
    if name not in split.spec.data.outcomes:
        return training[name]
    first = training[UNCORRECTED + name if UNCORRECTED + name in training else name]
    return split.target.written(first.rename(name))


def _dealt(units: Ints, strata: Ints, count: int) -> tuple[Values, int]:
    """Whole units dealt to the folds in turn, stratum by stratum, afresh for each repeat."""
    folds = min(FOLDS, len(strata))
    roles = np.empty((count, len(units)), np.int8)
    for start in range(0, count, folds):
        # A bit generator's raw stream is fixed across numpy versions.
        keys = np.random.PCG64(start).random_raw(len(strata) + int(strata.max()) + 1)
        fold = np.empty(len(strata), np.int8)
        order = np.lexsort((keys[: len(strata)], keys[len(strata) :][strata]))
        fold[order] = np.arange(len(strata)) % folds
        own = np.arange(min(folds, count - start))[:, None]
        roles[start : start + folds] = np.where(fold[units] == own, CHECK, FIT)
    return roles, folds


def _fit_every_class(roles: Values, classes: Ints, units: Ints) -> None:
    """Move a unit to the fit where that lacks a class, for which a model would give no column."""
    for own in roles:
        fitted = np.bincount(classes[own == FIT] + 1, minlength=classes.max() + 2)[1:]
        for code in np.flatnonzero(fitted == 0):
            moved = units == units[np.argmax(classes == code)]
            if (own[~moved] == CHECK).any():
                own[moved] = FIT


def _advancing(times: Ints, count: int) -> tuple[Values, int]:
    """Five cuts through the later half of the times, each checked up to the next.

    Each further repeat moves all five back by a part of a step.
    """
    span = int(times.max()) + 1
    if span < 2:
        raise BadInput("Refits need more than one time in the training rows.")
    folds = min(FOLDS, span - span // 2)
    repeat, fold = np.divmod(np.arange(count), folds)
    steps = fold - repeat * GOLDEN % 1
    cuts, ends = (
        (span // 2 + (span - span // 2) * at / folds).round()[:, None] for at in (steps, steps + 1)
    )
    cuts = cuts.clip(1, span - 1)
    ends = np.maximum(ends, cuts + 1)
    roles = np.select([times < cuts, times < ends], [FIT, CHECK], UNUSED)
    return roles.astype(np.int8), folds


def _blocks(times: Ints) -> Ints:
    """Blocks of time, of which the later half has as many as hidden rows over that span would."""
    span = int(times.max()) + 1
    later = span - span // 2
    blocks = (times - span // 2) * block_count(later) // later
    return np.asarray(blocks - blocks.min(), np.intp)
