"""Outcomes that a metric can use."""

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from scoring.errors import BadInput
from scoring.metrics import Metric

# The bound on predictions. Within it, sums of squared errors and their squares stay finite.
LARGEST = 1e30


def as_numbers(outcome: pd.Series, subject: str, metric: Metric) -> "pd.Series[float]":
    """A column as floats. Raises BadInput, naming `subject`, for dates, text or huge values."""
    if is_datetime64_any_dtype(outcome):
        raise BadInput(f"{subject} holds dates, and {metric.label} needs numbers.")
    numbers = outcome if is_numeric_dtype(outcome) else pd.to_numeric(outcome, errors="coerce")
    numbers = numbers.astype(np.float64)
    unfit = outcome.notna() & ~(numbers.abs() <= LARGEST)
    if not unfit.any():
        return numbers
    first = str(outcome[unfit].iloc[0])[:60]
    if numbers[unfit].notna().iloc[0]:
        raise BadInput(f"{subject} holds {first}, but must be finite and within ±1e30.")
    raise BadInput(
        f"{subject} holds text such as “{first}”, and {metric.label} needs numbers. "
        "To predict classes, set score.metric to accuracy, log_loss, brier or auc."
    )
