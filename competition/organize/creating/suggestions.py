"""First answers to the four questions, from what a table's columns hold."""

import re
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from django.utils.text import slugify

from competition.definition.models import Competition
from competition.organize.creating.lists import outcomes_in
from scoring.metrics.usual import has_rare_class, unitless_metric, usual_metric
from scoring.preview.columns import Column
from scoring.wording import listed

ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid)$|^id[\W_]|^(index|row[\W_]?names?|unnamed.*)$)|[a-z]I[dD]$"
)
# These name an id only where nearly every row has its own: “PID” is one, and “acid” is not.
MAYBE_ID_NAME = re.compile(r"(?i)(id|(^|[\W_])(no|nr|number|code|key))\.?$")
OUTCOME_NAME = re.compile(r"(?i)y|target|label|outcome|response")
USUAL_OUTCOME_NAME = re.compile(
    r"(?i)(sale[\W_]?)?price|sales|medv|salary|wages?|mpg|survived|default|churn|attrition|spam"
    r"|fraud|diagnosis|species|quality|class"
)
CLASS_NAME = re.compile(r"(?i)label|class|species|digit|category|type")
MAYBE_CLASS_NAME = re.compile(r"(?i)target|column_\d+")  # as scikit-learn and headerless files have
TIME_NAME = re.compile(r"(?i)(^|[\W_])(year|quarter|month|week|day|date|time|timestamp)$")
FEWEST_TIMES = 10  # for a forecast to be suggested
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
    if column.distinct < 2:
        return "never varies"
    if _is_named_as_id(column, rows) or (column.serial and not is_time(column)):
        return "looks like an id"
    if _is_mostly_empty(column, rows):
        return "mostly empty"
    if column.kind == "text" and not _is_prose(column):
        return "names or free text"
    if column.kind == "category" and column.distinct > 20 and column.distinct**2 >= rows:
        return "may name a unit"
    return "marks the split" if _marks_split(column) else ""


def _is_named_as_id(column: Column, rows: int) -> bool:
    fractions = column.kind == "number" and any("." in example for example in column.examples)
    own_values = column.distinct >= 0.9 * rows and not fractions
    return bool(ID_NAME.search(column.name) or (own_values and MAYBE_ID_NAME.search(column.name)))


def _is_mostly_empty(column: Column, rows: int) -> bool:
    return column.missing > rows / 2


def _is_prose(column: Column) -> bool:
    """Messages or reviews, whose words a model can use. Names are shorter."""
    return sum(len(example.split()) for example in column.examples) >= 7 * len(column.examples)


def _marks_split(column: Column) -> bool:
    words = {example.lower() for example in column.examples}
    return column.distinct <= len(USAGES) and "train" in words and words <= USAGES


def metric_for(column: Column) -> str:
    return usual_metric(column.profile, is_amount=_is_amount(column))


def averaged_metric_for(column: Column) -> str:
    is_binary = column.distinct == 2
    return unitless_metric(column.profile, is_amount=_is_amount(column), is_binary=is_binary)


def _is_amount(column: Column) -> bool:
    """With few different numbers, and a name that allows it, they stand for classes."""
    are_codes = MAYBE_CLASS_NAME.fullmatch(column.name) and all(map(str.isdecimal, column.examples))
    most_classes = 50 if CLASS_NAME.fullmatch(column.name) else 10 if are_codes else 2
    return column.kind == "number" and column.distinct > most_classes


def is_time(column: Column) -> bool:
    return column.kind == "date" or (
        column.kind == "number" and bool(TIME_NAME.search(column.name))
    )


def suggest(
    columns: Sequence[Column], rows: int, known: Mapping[str, Any], files: str | None = None
) -> dict[str, Any]:
    """A definition's fields. Whatever is `known`, from a Kaggle-style set or a file, stands.

    `files` is the column that names each row's file.
    """
    if files:
        useful = [c for c in columns if c.name != files]
        fields = suggest(useful, rows, known)
        doubtful = {c.name for c in useful if "data" not in known and why_not_an_input(c, rows)}
        inputs = [name for name in fields["data"]["inputs"] if name not in doubtful]
        own = {"files": files, "id": files if files.lower() == "id" else None}
        stated = {key: value for key, value in fields["data"].items() if value or key not in own}
        return fields | {"data": own | stated | {"inputs": inputs}}
    if not {"data", "split"} & set(known) and (forecast := _forecast(columns, rows)):
        return {**forecast, **known}
    given = [column for name in outcomes_in(known) for column in columns if column.name == name]
    outcome = next(iter(given), None) or _likely_outcome(columns, rows)
    inputs = _likely_inputs([column for column in columns if column != outcome], rows)
    usage = next(filter(_marks_split, columns), None)
    name = outcome.name if outcome else ""
    title, metric = name, metric_for(outcome) if outcome else usual_metric(None, is_amount=True)
    each = {column.name: averaged_metric_for(column) for column in given}
    if len(each) > 1:
        title, metric = listed(list(each)), each[name]
    # A plain random split can leave the public rows with none of a rare class.
    is_rare = outcome and outcome.distinct == 2 and has_rare_class(outcome.profile)
    design: dict[str, Any] = {"kind": "stratified"} if is_rare else {}
    if outcome and outcome.known_until:
        time = next(column for column in columns if column.kind == "date")
        design = {"kind": "time", "column": time.name, **_cut(outcome)}
    return {
        "title": f"Predict {title}"[:200],
        "data": {"outcome": name, "inputs": [column.name for column in inputs]},
        "score": {"metric": each if len(set(each.values())) > 1 else metric},
        "split": {"kind": "column", "column": usage.name} if usage else design,
        **known,
    }


def _forecast(columns: Sequence[Column], rows: int) -> dict[str, Any] | None:
    """For a table of a time and an amount, and perhaps a column that names each series."""
    times = sorted(filter(is_time, columns), key=lambda column: column.kind != "date")
    rest = [column for column in columns if column not in times[:1] and column.distinct > 1]
    if not times or times[0].missing or times[0].distinct < FEWEST_TIMES:
        return None
    time, series = times[0], []
    if time.distinct < rows:
        fitting = (c for c in rest if rows <= c.distinct * time.distinct <= 2 * rows)
        if not (series := sorted(fitting, key=lambda c: (c.kind == "number", c.distinct))[:1]):
            return None
    rest = [c for c in rest if c not in series and not _is_named_as_id(c, rows)]
    if len(rest) != 1 or rest[0].kind != "number":
        return None
    inputs = [column.name for column in (time, *series)]
    return {
        "title": f"Predict {rest[0].name}"[:200],
        "data": {"outcome": rest[0].name, "inputs": inputs, "id": None if series else time.name},
        "unit": {"column": inputs[1]} if series else {},
        "score": {"metric": metric_for(rest[0])},
        "split": {"kind": "time", "column": time.name, **_cut(rest[0])},
    }


def _cut(outcome: Column) -> dict[str, Any]:
    """Rows at the end that have no outcome are a future to predict."""
    if outcome.known_until:
        return {"after": outcome.known_until, "outcomes_later": True}
    return {"hidden": 0.2}


def _likely_outcome(columns: Sequence[Column], rows: int) -> Column | None:
    """By its name, or as the only or last candidate. Otherwise the organizer must say."""
    filled = [
        column
        for column in columns
        if column.distinct > 1 and not _is_mostly_empty(column, rows) and not _marks_split(column)
    ]
    possible = [c for c in filled if c.kind in ("number", "category") and not is_time(c)]
    names = {column.name.lower() for column in columns}
    coordinates = {"y"} if names >= {"x", "z"} and columns[-1].name.lower() == "z" else set()
    for pattern in (OUTCOME_NAME, USUAL_OUTCOME_NAME):
        named = [
            c for c in possible if pattern.fullmatch(c.name) and c.name.lower() not in coordinates
        ]
        if named:
            if named[-1] != filled[-1]:  # “class” is then as likely to be that of a ticket
                named = [c for c in named if c.name.lower() != "class"] or named
            return named[-1] if len(named) == 1 or named[-1] == filled[-1] else None
    plausible = [column for column in possible if not why_not_an_input(column, rows)]
    if len(plausible) < 2:
        return next(iter(plausible), None)
    # Last place means something after measurements, but not in a survey's mixed columns. Among
    # many numbers it is most often a derived input, unless the file has no names to go by.
    *others, last = plausible
    after_numbers = len(others) == 1 or all(column.kind == "number" for column in others)
    stands_out = len(others) <= 4 or last.kind == "category" or last.name.startswith("column_")
    return last if last == filled[-1] and after_numbers and stands_out else None


def _likely_inputs(columns: Sequence[Column], rows: int) -> list[Column]:
    """With no plausible input, a doubtful one is the exercise: a short text, or x counting up."""
    plausible = [column for column in columns if not why_not_an_input(column, rows)]
    return plausible or [
        column
        for column in columns
        if column.distinct > 1 and not _is_named_as_id(column, rows) and not _marks_split(column)
    ]


def free_slug(wish: str) -> str:
    stem = slugify(wish)[:54].strip("-_") or "competition"
    taken = set(Competition.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    numbered = (f"{stem}-{number}" for number in count(2))
    return next(slug for slug in numbered if slug not in taken) if stem in taken else stem
