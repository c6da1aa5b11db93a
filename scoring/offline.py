"""Scoring a file against a solution file, with no server: `holdout score`."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from scoring.arrays import Bools, Values
from scoring.errors import BadInput
from scoring.inference.evaluation import Conversion, Hidden
from scoring.inference.tally import Part
from scoring.metrics import METRICS, Metric
from scoring.predictions import Expected, read_predictions
from scoring.spec import Scoring, read_toml, validate_score
from scoring.tables.cells import Cells, distinct, is_empty, matches, trimmed
from scoring.tables.files import read_grid
from scoring.tables.grid import Options, name_key
from scoring.tables.labels import as_number
from scoring.tables.limits import TABLE_LIMITS
from scoring.tables.numbers import plain_numbers
from scoring.tables.wording import listed, quoted
from scoring.targets import Target, target_for
from scoring.targets.class_outcomes import MoreClasses
from scoring.targets.conversion import conversion

USAGES = ("public", "private", "ignored")
Classes = dict[str, tuple[str, ...]]  # by outcome


def score_asked(definition: bytes | None, metric: str | None = None) -> Scoring:
    """The score of a competition.toml, which may hold nothing else. `metric` replaces its own."""
    keys = read_toml(definition or b"").get("score", {})
    return validate_score({**keys, "metric": metric} if metric and isinstance(keys, dict) else keys)


def score_files(
    solution: bytes, predictions: bytes, metric: str | None = None, definition: bytes | None = None
) -> dict[str, Any]:
    """The score over all rows not Ignored, and over the public and private ones if marked."""
    if metric and metric not in METRICS:
        raise BadInput(f"There is no metric {quoted(metric)}. Choose from {', '.join(METRICS)}.")
    asked = score_asked(definition, metric)
    try:
        return _scores(solution, predictions, asked)
    except MoreClasses as more:
        return _scores(solution, predictions, asked, {more.outcome: more.classes})


def _scores(
    solution: bytes, predictions: bytes, asked: Scoring, more_classes: Classes | None = None
) -> dict[str, Any]:
    expected, target, outcome, marked = _checked_solution(solution, asked, more_classes or {})
    further: list[tuple[Metric, Values, Conversion]] = [
        (companion, outcome, np.asarray) for companion in target.metric.companions
    ]
    for other in asked.others:
        _, own_target, own_outcome, _ = _checked_solution(solution, other, more_classes or {})
        further.append((own_target.metric, own_outcome, conversion(target, own_target)))
    predicted = read_predictions(predictions, expected).values

    def hidden(rows: Bools, metric: Metric, outcome: Values) -> Hidden:
        part = Part.of(np.flatnonzero(rows), outcome, np.arange(len(rows)), seed=0)
        return Hidden(expected, None, None, part, metric)

    def score(rows: Bools) -> dict[str, Any]:
        also = [(hidden(rows, metric, own), convert) for metric, own, convert in further]
        ranked = replace(hidden(rows, target.metric, outcome), also=also)
        return asdict(ranked.evaluate(predicted).overall.score)

    parts = {usage: score(rows) for usage, rows in marked.items() if rows.any()}
    return {"metric": target.metric.name, **score(expected.required), **parts}


def _checked_solution(
    solution: bytes, asked: Scoring, more_classes: Classes
) -> tuple[Expected, Target, Values, dict[str, Bools]]:
    try:
        expected, target, outcome, marked = _read_solution(solution, asked.bound(), more_classes)
        scorer = target.metric
        for usage, rows in (marked or {"scored": expected.required}).items():
            name = f"the {usage} rows"
            if rows.any() and (unfit := scorer.check(outcome[rows], scorer.classes, name)):
                raise BadInput(f"The outcome has {unfit.fault}.")
    except BadInput as error:
        problems = (f"In the solution: {problem}" for problem in error.problems)
        raise BadInput(*problems, causes=("bad solution",)) from error
    return expected, target, outcome, marked


def _read_solution(
    data: bytes, metric: Metric, more_classes: Classes
) -> tuple[Expected, Target, Values, dict[str, Bools]]:
    grid = read_grid(data, Options(TABLE_LIMITS))
    columns = [(n.strip(), trimmed(c)) for n, c in zip(grid.header, grid.columns, strict=True)]
    usage = [cells for name, cells in columns[2:] if name_key(name) == "usage"][-1:]
    columns = [
        (name, cells)
        for name, cells in columns
        if not any(cells is marks for marks in usage) and (name or not is_empty(cells).all())
    ]
    if len(columns) > 2 and not columns[0][0]:
        del columns[0]  # R's row names, or pandas' index
    if len(columns) < 2 or not grid.rows or as_number(columns[1][0]) is not None:
        raise BadInput("It needs a header, and rows with the id and then the outcome.")
    (id_column, ids), (outcome_name, cells) = columns[:2]
    _require_distinct(ids)
    marked = _read_usage(usage[0]) if usage else {}
    ignored = marked.pop("ignored", np.zeros(len(ids), np.bool_))
    if ignored.all():
        raise BadInput("Every row is Ignored.")
    target = target_for(metric, outcome_name, more_classes.get(outcome_name, ()))
    target, outcome, unusable = target.read_solution(cells, grid.separator, ignored)
    for row in np.flatnonzero(unusable & ~ignored)[:1]:
        raise BadInput(
            f"The outcome of id {quoted(ids[row].as_py())} is {quoted(cells[row].as_py())}, "
            "which this metric can't score."
        )
    inputs = [name for name, _ in columns[2:]]
    expected = Expected(ids, target, id_column=id_column or "id", inputs=inputs, optional=ignored)
    return expected, target, outcome, marked


def _require_distinct(ids: Cells) -> None:
    numbers = plain_numbers(ids)
    if numbers is not None and (np.diff(np.sort(numbers)) > 0).all():
        return  # sorting numbers is quicker than hashing their text
    different, places = distinct(ids)
    if len(different) < len(ids):
        repeated = different.filter(np.bincount(places) > 1).to_pylist()
        raise BadInput(f"Ids are repeated: {listed([quoted(text) for text in repeated])}.")


def _read_usage(cells: Cells) -> dict[str, Bools]:
    words, rows = distinct(pc.ascii_lower(cells))
    for word in words.to_pylist():
        if word not in USAGES:
            raise BadInput(f"Usage must be Public, Private or Ignored, not {quoted(word)}.")
    return {usage: matches(words, usage)[rows] for usage in USAGES}
