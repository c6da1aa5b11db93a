"""Scoring a file against a solution file, with no server: `holdout score`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from scoring.arrays import Bools, Floats, Values
from scoring.errors import BadInput
from scoring.inference.evaluation import Conversion, Hidden
from scoring.inference.outcomes import own_scores
from scoring.inference.tally import Part
from scoring.metrics import METRICS, Metric
from scoring.metrics.columns import with_columns
from scoring.predictions import Expected, read_predictions
from scoring.solution_file import SolutionFile, read_solution_file
from scoring.spec import Scoring, Spec, outcome_problems, read_toml, validate_score
from scoring.tables.numbers import read_numbers
from scoring.targets import Target, target_for
from scoring.targets.class_outcomes import MoreClasses
from scoring.targets.conversion import conversion
from scoring.wording import listed, quoted

Classes = dict[str, tuple[str, ...]]  # by outcome


@dataclass(frozen=True)
class _Scored:
    """A solution file, and which of its columns are what."""

    file: SolutionFile
    outcomes: list[str]
    weights: Floats | None


def score_asked(definition: bytes | None, metric: str | None = None) -> Scoring:
    """The score of a competition.toml, which may hold nothing else. `metric` replaces its own."""
    fields = read_toml(definition or b"")
    for key in sorted(fields.keys() - Spec.model_fields.keys()):  # else MSE would silently stand
        raise BadInput(f"{key[:60]} is not a key of a definition. A metric goes under [score].")
    keys = fields.get("score", {})
    return validate_score({**keys, "metric": metric} if metric and isinstance(keys, dict) else keys)


def score_files(
    solution: bytes, predictions: bytes, metric: str | None = None, definition: bytes | None = None
) -> dict[str, Any]:
    """The score over all rows not Ignored, and over the public and private ones if marked.

    Where there are several outcomes or weights, `outcomes` and `weight` name their columns.
    Unless the definition names the outcomes, `unused` lists the solution's other columns.
    """
    if metric and metric not in METRICS:
        raise BadInput(f"There is no metric {quoted(metric)}. Choose from {', '.join(METRICS)}.")
    asked, (named, weight) = score_asked(definition, metric), _named_columns(definition)
    with _in_the_solution():
        file = read_solution_file(solution)
    outcomes = _outcomes(file, named, asked, predictions)
    if problems := list(outcome_problems(outcomes, asked) if len(outcomes) > 1 else ()):
        raise BadInput(*problems)
    found = file.weight_column([*outcomes, *asked.columns])
    if weight:
        weight = weight if weight in file.columns else found or weight
    elif not named and set(file.columns) <= {*outcomes, *asked.columns, found}:
        weight = found  # among other inputs, it may well be a car's or a person's
    with _in_the_solution():
        scored = _Scored(file, outcomes, file.weights(weight) if weight else None)
    unused = [name for name in file.columns if name not in (*outcomes, *asked.columns, weight)]
    several = outcomes if len(outcomes) > 1 else None
    columns = {"outcomes": several, "weight": weight, "unused": None if named else unused}
    more_classes: Classes = {}
    while True:  # an outcome asks for more classes at most once
        try:
            scores = _scores(scored, predictions, asked, more_classes)
        except MoreClasses as more:
            more_classes[more.outcome] = more.classes
        else:
            return scores | {key: value for key, value in columns.items() if value}


def _named_columns(definition: bytes | None) -> tuple[list[str], str | None]:
    """Its outcomes and its weight, as far as it names them."""
    data = read_toml(definition or b"").get("data", {})
    outcome, weight = (
        (data.get("outcome", []), data.get("weight")) if isinstance(data, dict) else ([], None)
    )
    names = outcome if isinstance(outcome, list) else [outcome]
    if not all(isinstance(name, str) for name in (*names, weight or "")):
        raise BadInput("data.outcome and data.weight must be columns' names in quotes.")
    return names, weight


def _outcomes(
    file: SolutionFile, named: list[str], asked: Scoring, predictions: bytes
) -> list[str]:
    """Those that are named. Else the first column, with all the others if they are predicted."""
    named = named or (list(asked.metric) if isinstance(asked.metric, dict) else [])
    if len(named) > 1 or (named and named[0] in file.columns):
        return named
    first, *others = file.columns
    unpredicted = (file.weight_column([first]), *asked.columns)
    others = [name for name in others if name not in unpredicted]
    several = others and not named and file.are_predicted(others, predictions)
    return [first, *others] if several else [first]


@contextmanager
def _in_the_solution() -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        problems = (f"In the solution: {problem}" for problem in error.problems)
        raise BadInput(*problems, causes=("bad solution",)) from error


def _scores(
    scored: _Scored, predictions: bytes, asked: Scoring, more_classes: Classes
) -> dict[str, Any]:
    file = scored.file
    with _in_the_solution():
        (target, outcome), *others = [
            _encoded(scored, s, more_classes) for s in (asked, *asked.others)
        ]
    further: list[tuple[Metric, Values, Conversion]] = [
        *((companion, outcome, np.asarray) for companion in target.metric.companions),
        *((other.metric, own, conversion(target, other)) for other, own in others),
    ]
    inputs = [name for name in file.columns if name not in scored.outcomes]
    expected = Expected(
        file.ids, target, id_column=file.id_column, inputs=inputs, optional=file.ignored
    )
    predicted = read_predictions(predictions, expected).values

    def hidden(rows: Bools, metric: Metric, outcome: Values) -> Hidden:
        part = Part.of(np.flatnonzero(rows), outcome, np.arange(len(rows)), 0, scored.weights)
        return Hidden(expected, None, None, part, metric)

    def score(rows: Bools) -> dict[str, Any]:
        also = [(hidden(rows, metric, own), convert) for metric, own, convert in further]
        ranked = replace(hidden(rows, target.metric, outcome), also=also)
        own = own_scores(target, ranked.overall, predicted)
        each = {name: {"score": s.score, "se": s.se, "n": s.n} for name, s in own.items()}
        found = asdict(ranked.evaluate(predicted).overall.score)
        return found | {"by_outcome": each} if each else found

    parts = {usage: score(rows) for usage, rows in file.marked.items() if rows.any()}
    return {"metric": target.metric.name, **score(~file.ignored), **parts}


def _encoded(scored: _Scored, score: Scoring, more_classes: Classes) -> tuple[Target, Values]:
    """The target and its outcomes, which its metric can score in every part."""
    file, names = scored.file, scored.outcomes
    columns = [file.column(name) for name in names]
    if len(names) == 1:
        target = target_for(score.bound(), names[0], more_classes.get(names[0], ()))
    else:
        target = target_for(score.bound(names), names, more_classes)
    cells = pa.concat_arrays(columns) if len(names) > 1 else columns[0]
    target, outcome, unusable = target.read_solution(cells, file.separator, file.ignored)
    for row in np.flatnonzero(unusable & ~file.ignored)[:1]:
        found = listed([quoted(own[row].as_py()) for own in columns])
        raise BadInput(
            f"The outcome of id {quoted(file.ids[row].as_py())} is {found}, "
            "which this metric can't score."
        )
    outcome = with_columns(outcome, _numbers(file, target.metric.columns))
    for usage, rows in (file.marked or {"scored": ~file.ignored}).items():
        name, counted = f"the {usage} rows", rows
        if scored.weights is not None:
            counted = rows & (scored.weights > 0)
        if rows.any() and not counted.any():
            raise BadInput(f"All {name} have the weight 0.")
        for own in [rows] if counted is rows else [rows, counted]:
            if own.any() and (
                unfit := target.metric.check(outcome[own], target.metric.classes, name)
            ):
                raise BadInput(f"The outcome has {unfit.fault}.")
    return target, outcome


def _numbers(file: SolutionFile, names: Sequence[str]) -> dict[str, Floats]:
    """The columns that a formula reads."""
    columns = {name: read_numbers(file.column(name), file.separator) for name in names}
    for name, numbers in columns.items():
        if not np.isfinite(numbers[~file.ignored]).all():
            raise BadInput(f"The score reads {quoted(name)}, which needs a number in every row.")
    return columns
