"""A column as class labels: how they are spelled, ordered and coded."""

import math
import re
from collections.abc import Iterable, Sequence
from datetime import datetime

import pandas as pd

from scoring.arrays import Ints
from scoring.tables.workbooks import cell_text


def as_number(label: str) -> float | None:
    """The finite number that a label spells, or None."""
    if not re.fullmatch(r"[-+]?([0-9]+[.,]?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", label):
        return None
    number = float(label.replace(",", "."))
    return number if math.isfinite(number) else None


def in_natural_order(labels: Iterable[str]) -> tuple[str, ...]:
    """Sort labels: numbers by size, then words by alphabet, with class2 before class10."""

    def place(label: str) -> tuple[float, list[str], str]:
        number = as_number(label)
        pieces = re.split(r"([0-9]+)", label.casefold())
        padded = [piece.zfill(30) if odd % 2 else piece for odd, piece in enumerate(pieces)]
        return math.inf if number is None else number, padded, label

    return tuple(sorted(labels, key=place))


def as_labels(series: pd.Series) -> pd.Series:
    """Each value in its one spelling as text: 1.0 is "1". Missing values stay missing."""
    codes, values = pd.factorize(series)
    labels = pd.array([_label(value) for value in values.tolist()], dtype="str")
    return pd.Series(labels.take(codes, allow_fill=True), index=series.index, name=series.name)


def classes_of(series: pd.Series) -> tuple[str, ...]:
    """The labels in natural order. Of two, the second is the positive class."""
    return in_natural_order({_label(value) for value in series.dropna().unique().tolist()})


def class_codes(series: pd.Series, classes: Sequence[str]) -> Ints:
    """Each value's position in `classes`, or -1 for any other label."""
    return pd.Index(list(classes), dtype="str").get_indexer(pd.Index(as_labels(series)))


def _label(value: object) -> str:
    text = cell_text(value).strip()
    return text.removesuffix(" 00:00:00") if isinstance(value, datetime) else text
