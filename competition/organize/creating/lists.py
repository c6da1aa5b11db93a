"""The parts of a definition that the form shows as lines: filters, outcomes and the like."""

import csv
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from django.http import QueryDict

from competition.organize.score_question import further_metrics, written
from scoring.errors import BadInput
from scoring.preview.columns import Column

Line = dict[str, str]
CELLS = {
    "outcome": ("column", "metric"),
    "where": ("column", "wanted"),
    "test": ("name", "column", "wanted"),
    "reference": ("name", "model", "setting", "inputs"),
}
SETTINGS = {"knn": "k", "polynomial": "degree"}


def outcomes_in(fields: Mapping[str, Any]) -> list[str]:
    outcome = fields.get("data", {}).get("outcome") or []
    return outcome if isinstance(outcome, list) else [outcome]


def lines_of(fields: Mapping[str, Any]) -> dict[str, list[Line]]:
    further = further_metrics(fields["score"], outcomes_in(fields))
    return {
        "outcome": [{"column": name, "metric": metric} for name, metric in further.items()],
        "where": _conditions(fields["data"].get("where", {})),
        "test": [
            {"name": test["name"], **line}
            for test in fields.get("extra_tests", ())
            for line in _conditions(test["where"])
        ],
        "reference": [
            {
                "name": reference["name"],
                "model": reference["model"],
                "setting": str(reference.get("k") or reference.get("degree") or ""),
                "inputs": written(reference.get("inputs") or []),
            }
            for reference in fields.get("references") or ()
        ],
    }


def lines_in(data: QueryDict) -> dict[str, list[Line]]:
    """Without those left empty."""
    found = {}
    for kind, cells in CELLS.items():
        typed = zip(*(data.getlist(f"{kind}_{cell}") for cell in cells), strict=False)
        lines = [dict(zip(cells, map(str.strip, line), strict=True)) for line in typed]
        found[kind] = [line for line in lines if any(line.values())]
    return found


def outcomes_from(
    first: str, lines: Sequence[Line], columns: Mapping[str, Column]
) -> dict[str, str]:
    """Each outcome with its own metric, or "" where it has the first one's."""
    # A line's cells are stripped, and a column's name may not be.
    names, outcomes = {name.strip(): name for name in columns}, {first: ""}
    for line in lines:
        if (name := names.get(line["column"])) is None:
            raise BadInput("Choose a column for each further outcome, or clear its line.")
        if name in outcomes:
            raise BadInput(f"“{name}” is chosen as an outcome more than once.")
        outcomes[name] = line["metric"]
    return outcomes


def where_from(lines: Sequence[Line], columns: Mapping[str, Column]) -> dict[str, Any]:
    wanted: dict[str, list[Any]] = {}
    for line in lines:
        column, values = columns.get(line["column"]), _split(line["wanted"])
        if column is None:
            raise BadInput(f"Choose the column that must hold “{line['wanted'][:60]}”.")
        if not values:
            raise BadInput(f"Say which value of “{column.name}” the rows must have.")
        wanted.setdefault(column.name, []).extend(_typed(value, column) for value in values)
    return {name: values if len(values) > 1 else values[0] for name, values in wanted.items()}


def tests_from(lines: Sequence[Line], columns: Mapping[str, Column]) -> list[dict[str, Any]]:
    """Lines with the same name are one test's conditions."""
    tests: dict[str, list[Line]] = {}
    for line in lines:
        tests.setdefault(line["name"], []).append(line)
    return [{"name": name, "where": where_from(own, columns)} for name, own in tests.items()]


def references_from(lines: Sequence[Line]) -> list[dict[str, Any]]:
    return [
        {
            "name": line["name"],
            "model": line["model"],
            SETTINGS.get(line["model"], "k"): line["setting"] or None,
            "inputs": _split(line["inputs"]) or None,
        }
        for line in lines
    ]


def _conditions(where: Mapping[str, Any]) -> list[Line]:
    return [
        {"column": name, "wanted": written(wanted if isinstance(wanted, list) else [wanted])}
        for name, wanted in where.items()
    ]


def _split(text: str) -> list[str]:
    try:
        cells = next(csv.reader([text.replace("\0", "")], skipinitialspace=True), [])
    except csv.Error:
        raise BadInput(f"“{text[:60]}” isn't a short list with commas.") from None
    return [cell.strip() for cell in cells if cell.strip()]


def _typed(value: str, column: Column) -> object:
    if column.kind == "number":
        for number in (int, float):
            with suppress(ValueError):
                return number(value)
    return value
