"""What `data.truth` says of an outcome with classes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from scoring.arrays import Floats, Values
from scoring.splits.layout import IGNORED, PRIVATE, PUBLIC, TEST, USAGE
from scoring.splits.split import Split
from scoring.tables.labels import class_codes, classes_of


@dataclass(frozen=True)
class ClassTruth:
    """For each row of a split's frame. Classes are numbered among those of all its rows."""

    likeliest: Values
    chances: Floats | None  # of the second of two classes, where the column gives them


def class_truth(split: Split) -> ClassTruth | None:
    """Read `data.truth` as each row's likeliest class or, of two classes, a probability.

    None unless every hidden row has one.
    """
    frame, data = split.frame, split.spec.data
    outcome = frame[split.target.outcome]
    classes, truth = classes_of(outcome), frame[data.truth]
    hidden = ((frame[TEST] == 0) & frame[USAGE].isin((PUBLIC, PRIVATE))).to_numpy()
    likeliest = class_codes(truth, classes)
    if (likeliest[hidden] >= 0).all():
        return ClassTruth(likeliest, None)
    numbers = pd.to_numeric(truth, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    fit = (numbers >= 0) & (numbers <= 1) & (frame[USAGE].to_numpy() != IGNORED)
    if len(classes) != 2 or not fit[hidden].all():
        return None
    # The column doesn't say which class it speaks of, but the outcomes do.
    if np.abs(class_codes(outcome, classes) - numbers)[fit].mean() > 0.5:
        numbers = 1 - numbers
    # Nothing but 0 and 1 is a code for the likeliest class, and no claim that it is certain.
    coded = np.isin(numbers[fit], (0, 1)).all()
    return ClassTruth((numbers > 0.5).astype(np.intp), None if coded else numbers)
