"""An outcome column as class labels, and as their codes."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

import pandas as pd

from scoring.arrays import Ints
from scoring.tables.labels import in_natural_order
from scoring.tables.wording import cell_text


def as_labels(series: pd.Series) -> pd.Series:
    """Each value in its one spelling as text: 1.0 is "1". Missing values stay missing."""
    codes, values = pd.factorize(series)
    labels = pd.array([_label(value) for value in values.tolist()], dtype="str")
    return pd.Series(labels.take(codes, allow_fill=True), index=series.index, name=series.name)


def classes_of(series: pd.Series) -> tuple[str, ...]:
    """The labels in natural order. Of two, the second is the positive class."""
    return in_natural_order({_label(value) for value in series.dropna().unique().tolist()})


def class_counts(series: pd.Series) -> dict[str, int]:
    """The rows of each label, in natural order."""
    counts: Counter[str] = Counter()
    for value, rows in series.value_counts(sort=False).to_dict().items():
        counts[_label(value)] += rows
    return {label: counts[label] for label in in_natural_order(counts)}


def class_codes(series: pd.Series, classes: Sequence[str]) -> Ints:
    """Each value's position in `classes`, or -1 for any other label."""
    return pd.Index(list(classes), dtype="str").get_indexer(pd.Index(as_labels(series)))


def _label(value: object) -> str:
    text = cell_text(value).strip()
    return text.removesuffix(" 00:00:00") if isinstance(value, datetime) else text
