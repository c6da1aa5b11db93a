"""How many rows and units each part of a split has."""

from dataclasses import dataclass

import pandas as pd

from scoring.spec import Spec
from scoring.splits.layout import IGNORED, PRIVATE, PUBLIC, TEST, TRAIN, UNIT, USAGE


@dataclass(frozen=True)
class PartSize:
    rows: int
    units: int


@dataclass(frozen=True)
class ExtraSizes:
    name: str
    rows: int
    units: int
    units_in_training: int
    units_hidden: int | None = None  # among the competition's hidden ones, if units are named


@dataclass(frozen=True)
class Sizes:
    training: PartSize
    public: PartSize
    private: PartSize
    ignored: PartSize
    test_rows: int  # in test.csv: public, private and ignored
    left_out: int  # for want of an outcome
    extra_tests: list[ExtraSizes]


def measure(frame: pd.DataFrame, spec: Spec, left_out: int) -> Sizes:
    """Count the rows and units in each part of a split and in its extra tests."""

    def size(chosen: "pd.Series[bool]") -> PartSize:
        return PartSize(int(chosen.sum()), frame[UNIT][chosen].nunique())

    own = frame[TEST] == 0
    training, public, private, ignored = (
        size(own & (frame[USAGE] == usage)) for usage in (TRAIN, PUBLIC, PRIVATE, IGNORED)
    )
    extras = []
    for number, test in enumerate(spec.extra_tests, 1):
        chosen, seen, hidden = frame[TEST] == number, 0, None
        if spec.unit.column:
            units = frame[spec.unit.column]
            its = units[chosen].drop_duplicates()
            seen = int(its.isin(units[frame[USAGE] == TRAIN]).sum())
            hidden = int(its.isin(units[own & (frame[USAGE] != TRAIN)]).sum())
        extra = size(chosen)
        extras.append(ExtraSizes(test.name, extra.rows, extra.units, seen, hidden))
    test_rows = public.rows + private.rows + ignored.rows
    return Sizes(training, public, private, ignored, test_rows, left_out, extras)
