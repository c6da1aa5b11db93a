"""First answers to the four questions, from what a table's columns hold."""

import re
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from django.utils.text import slugify

from competition.definition.models import Competition
from scoring.tables import Column

ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid)$|^(index|rownames?|unnamed.*)$)|[a-z]I[dD]$")
OUTCOME_NAME = re.compile(r"(?i)y|target|label|outcome|class|response")
TIME_NAME = re.compile(r"(?i)(^|[\W_])(year|month|week|day|date|time|timestamp)$")
USAGES = {"train", "test", "public", "private", "ignored"}
PRESETS = {
    "Graded work": (
        "Five submissions a day. The hidden outcomes stay hidden, so you can use it again.",
        {"daily_limit": 5, "total_limit": 0, "share_solution": False},
    ),
    "Seminar": (
        "No limits on submissions. The class gets the hidden outcomes after the reveal.",
        {"daily_limit": 0, "total_limit": 0, "share_solution": True},
    ),
}


def why_not_an_input(column: Column, rows: int) -> str:
    """Empty for a column that makes a plausible input."""
    counts_rows = column.distinct == rows and column.examples in (["0", "1", "2"], ["1", "2", "3"])
    if column.distinct < 2:
        return "never varies"
    if ID_NAME.search(column.name) or counts_rows:
        return "looks like an id"
    if column.kind == "text":
        return "names or free text"
    if column.kind == "category" and column.distinct > 20 and column.distinct**2 >= rows:
        return "may name a unit"
    return "marks the split" if _marks_split(column) else ""


def _marks_split(column: Column) -> bool:
    words = {example.lower() for example in column.examples}
    return column.distinct <= len(USAGES) and "train" in words and words <= USAGES


def metric_for(column: Column) -> str:
    return "mse" if column.kind == "number" and column.distinct > 2 else "accuracy"


def is_time(column: Column) -> bool:
    return column.kind == "date" or (
        column.kind == "number" and bool(TIME_NAME.search(column.name))
    )


def suggest(columns: Sequence[Column], rows: int, known: Mapping[str, Any]) -> dict[str, Any]:
    """A definition's fields. Whatever is `known`, from a Kaggle-style set or a file, stands."""
    usable = [column for column in columns if not why_not_an_input(column, rows)]
    given = [c for c in columns if c.name == known.get("data", {}).get("outcome")]
    named = [column for column in usable if OUTCOME_NAME.fullmatch(column.name)]
    timeless = [column for column in usable if not is_time(column)]
    outcome = (given or named or timeless or columns)[-1]
    inputs = [column.name for column in usable if column != outcome]
    if not inputs:  # a lone column that counts up is the x of the exercise
        inputs = [c.name for c in columns if c != outcome and c.kind == "number"][:1]
    usage = next(filter(_marks_split, columns), None)
    return {
        "title": f"Predict {outcome.name}"[:200],
        "data": {"outcome": outcome.name, "inputs": inputs},
        "score": {"metric": metric_for(outcome)},
        "split": {"kind": "column", "column": usage.name} if usage else {},
        **known,
    }


def free_slug(wish: str) -> str:
    stem = slugify(wish)[:54].strip("-_") or "competition"
    taken = set(Competition.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    numbered = (f"{stem}-{number}" for number in count(2))
    return next(slug for slug in numbered if slug not in taken) if stem in taken else stem
