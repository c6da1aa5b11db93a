"""Pydantic's errors about a definition, as sentences that name the key."""

from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from scoring.errors import BadInput

MAX_PROBLEMS = 20
COMPLAINTS = {
    "missing": "is missing",
    "model_type": "must be a table of keys",
    "dict_type": "must be a table of keys",
    "list_type": "must be a list in square brackets",
    "string_type": "must be text in quotes",
    "string_too_short": "can't be empty",
    "too_short": "can't be empty",
    "string_too_long": "can have at most {max_length} characters",
    "too_long": "can have at most {max_length} entries",
    "literal_error": "must be {expected}",
    "value_error": "{error}",
    "union_tag_not_found": "needs a kind",
    "union_tag_invalid": "must have one of the kinds {expected_tags}",
}
# Each member of a union reports its own error; one sentence says it better.
UNIONS = {
    "hidden": "must be a whole number of units, or a share above 0 and below 1",
    "header": 'must be a row number from 1 to 1,000, or "none"',
    "missing": "must be up to 50 codes, as in [-999], or such a list by column: { age = [-999] }",
    "where": "must give each column a value or a list of values, as in { year = 2007 }",
}


def explain(error: ValidationError, model: type[BaseModel]) -> list[str]:
    """Turn pydantic's errors into sentences that name the definition's keys."""
    sentences: list[str] = []
    for details in error.errors():
        cause = details.get("ctx", {}).get("error")
        sentences += cause.problems if isinstance(cause, BadInput) else [_sentence(details, model)]
    return list(dict.fromkeys(sentences))[:MAX_PROBLEMS]


def _sentence(details: ErrorDetails, model: type[BaseModel]) -> str:
    path, kind = details["loc"], details["type"]
    if path[:1] == ("grading",) and len(path) > 2:  # the third step is the rule's kind
        rule, path = path[2], (*path[:2], *path[3:])
        if kind == "extra_forbidden":
            return f"{_key(path)} is not a key of a “{rule}” rule."
        if path[2:3] in (("from",), ("to",)) and kind != "missing":
            return f"{_key(path[:3])} must be a reference model's name in quotes, or a score."
    if kind == "extra_forbidden":
        return f"{_key(path)} is not a key of a definition.{_suggestion(path, model)}"
    for name, complaint in UNIONS.items():
        if name in path and "types" not in path[1:2] and kind != "missing":
            return f"{_key(path[: path.index(name) + 1])} {complaint}."
    if path[:2] == ("data", "outcome") and len(path) > 2:
        return "data.outcome must be a column's name in quotes, or a list of up to 50 of them."
    if kind == "string_pattern_mismatch":
        complaint = _pattern_complaint(details["ctx"]["pattern"])
    elif kind in COMPLAINTS:
        complaint = COMPLAINTS[kind].format(**details.get("ctx", {}))
    else:
        complaint = details["msg"].replace("Input should", "must")
    if kind == "literal_error" and isinstance(details["input"], str):
        complaint += f", not '{details['input'][:60]}'"
    return f"{_key(path) or 'The definition'} {complaint}."


def _pattern_complaint(pattern: str) -> str:
    if "a-z" not in pattern:
        return "can't be empty"
    letters = "letters" if "A-Z" in pattern else "lowercase letters"
    return f"can hold only {letters}, digits, - and _, and must start with a letter or digit"


def _key(path: tuple[int | str, ...]) -> str:
    """references[2].k is k in the second reference."""
    steps = (f"[{step + 1}]" if isinstance(step, int) else f".{step[:60]}" for step in path)
    return "".join(steps).removeprefix(".")


def _section(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_section, get_args(annotation))), None)


def _suggestion(path: tuple[int | str, ...], model: type[BaseModel]) -> str:
    """The nearest key in the same table, or else the same key in another table."""
    tables = {"": model} | {
        name: section
        for name, field in model.model_fields.items()
        if (section := _section(field.annotation))
    }
    own = tables[str(path[0]) if len(path) > 1 else ""]
    for name, table in tables.items():
        if path[-1] in table.model_fields:
            return f" It belongs {f'under [{name}]' if name else 'above the first table'}."
    near = get_close_matches(str(path[-1])[:60], own.model_fields, n=1)
    return f" Did you mean {near[0]}?" if near else ""
