"""The design that each kind of split stands for."""

import pandas as pd

from scoring.spec import Spec
from scoring.splits.by_time import by_time
from scoring.splits.strategies import Design, at_random, by_column, stratified, unit_codes


def design_for(rows: pd.DataFrame, spec: Spec) -> Design:
    """The design that `split.kind` names, for these rows."""
    units = unit_codes(rows, spec)
    match spec.split.kind:
        case "random" | "per_team":
            return at_random(units, spec)
        case "stratified":
            return stratified(rows, units, spec)
        case "time":
            return by_time(rows, units, spec)
        case "column":
            return by_column(rows, units, spec)
