"""Putting wrong outcomes right."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from scoring.errors import BadInput
from scoring.predictions import Expected
from scoring.splits.layout import ID
from scoring.splits.outcomes import as_numbers
from scoring.tables import as_labels

if TYPE_CHECKING:
    from scoring.splits.split import Split


def with_corrections(split: "Split", outcomes: Mapping[str, Any]) -> pd.Series:
    """The outcome column with the new values."""
    ids = split.frame[ID]
    # A kept id may recur in an extra test; it then means the competition's own row.
    named = ids[ids.isin([str(key).strip() for key in outcomes])].drop_duplicates()
    positions = dict(zip(named, named.index, strict=True))
    column = split.frame[split.spec.data.outcome]
    numeric = split.metric.predicts == "number"
    column = as_numbers(column, "The outcome", split.metric) if numeric else as_labels(column)
    column, expected, problems = column.copy(), split.expected(split.metric), []
    for key, value in outcomes.items():
        name, text = str(key).strip(), str(value).strip()
        fixed = _number(text) if numeric else _label(text, expected)
        if name not in positions:
            problems.append(f"No row has the id “{name[:60]}”.")
        elif fixed is None:
            wanted = "a finite number" if numeric else f"one of {', '.join(split.classes[:20])}"
            problems.append(f"The outcome of “{name}” must be {wanted}, not “{text[:60]}”.")
        else:
            column.iat[positions[name]] = fixed
    if problems:
        raise BadInput(*problems[:20])
    return column


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if np.isfinite(number) else None


def _label(text: str, expected: Expected) -> str | None:
    code = expected.class_code(text)
    return expected.classes[code] if code >= 0 else None
