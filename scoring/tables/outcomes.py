"""An outcome column as class labels, or as the array that metrics take."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
import pandas as pd

from scoring.arrays import Values
from scoring.errors import BadInput
from scoring.metrics import Predicts
from scoring.tables.labels import in_natural_order
from scoring.tables.wording import cell_text, quoted


def as_labels(series: pd.Series) -> pd.Series:
    """Each value in its one spelling as text: 1.0 is "1". Missing values stay missing."""
    codes, values = pd.factorize(series)
    labels = pd.array([_label(value) for value in values.tolist()], dtype="str")
    return pd.Series(labels.take(codes, allow_fill=True), index=series.index, name=series.name)


def classes_of(series: pd.Series) -> tuple[str, ...]:
    """The labels in natural order. Of two, the second is the positive class."""
    return in_natural_order({_label(value) for value in series.dropna().unique().tolist()})


def encode_outcome(series: pd.Series, predicts: Predicts, classes: Sequence[str]) -> Values:
    """Outcomes as floats, or as positions in `classes` with -1 for any other label."""
    if predicts != "number":
        return pd.Index(list(classes), dtype="str").get_indexer(pd.Index(as_labels(series)))
    numbers = pd.to_numeric(series, errors="coerce")
    words = series.dropna() if series.dtype.kind == "M" else series[numbers.isna() & series.notna()]
    if len(words):
        raise BadInput(
            f"The outcome {quoted(str(series.name))} must be numbers for this score, "
            f"but it holds {quoted(_label(words.iloc[0]))}.",
            causes=("outcome is not a number",),
        )
    return numbers.to_numpy(np.float64, na_value=np.nan)


def _label(value: object) -> str:
    text = cell_text(value).strip()
    return text.removesuffix(" 00:00:00") if isinstance(value, datetime) else text
