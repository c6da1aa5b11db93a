"""Scoring a file against a solution file, with no server: `holdout score`."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NotRequired, TypedDict, cast

import numpy as np

from scoring.arrays import Bools, Conversion, Floats, Values
from scoring.errors import BadInput
from scoring.files.limits import TABLE_LIMITS
from scoring.inference.evaluation import Hidden
from scoring.inference.outcomes import own_scores
from scoring.inference.tally import Also, Part
from scoring.metrics import METRICS, Metric
from scoring.metrics.columns import with_columns
from scoring.predictions import Expected, read_predictions
from scoring.solution_file import SolutionFile, read_solution_file
from scoring.spec import Scoring, Spec, outcome_problems, read_toml, validate_score
from scoring.spec.data import MAX_OUTCOMES
from scoring.splits.weights import WEIGHT_NAMES, usable_weights
from scoring.tables.cells import Cells, trimmed
from scoring.tables.grid import Options, name_key
from scoring.tables.numbers import plain_numbers
from scoring.tables.opening import read_grid
from scoring.targets import Target, target_for
from scoring.targets.class_outcomes import MoreClasses
from scoring.targets.several_files import spellings_of
from scoring.wording import listed, quoted


class OwnScore(TypedDict):
    score: float
    se: float
    n: int


class PartScore(OwnScore):
    also: Also
    by_outcome: NotRequired[dict[str, OwnScore]]


class Scores(PartScore, total=False):
    """Over all rows not Ignored, and over the public and private ones if they are marked."""

    metric: str
    public: PartScore
    private: PartScore
    outcomes: list[str]  # if there are several
    weight: str
    unused: list[str]  # the solution's other columns, unless the definition names the outcomes


def score_asked(definition: bytes | None, metric: str | None = None) -> Scoring:
    """The score of a competition.toml, which may hold nothing else. `metric` replaces its own."""
    fields = read_toml(definition or b"")
    if unknown := fields.keys() - Spec.model_fields.keys():  # else MSE would silently stand
        key = min(unknown)[:60]
        raise BadInput(f"{key} is not a key of a definition. A metric goes under [score].")
    keys = fields.get("score", {})
    return validate_score({**keys, "metric": metric} if metric and isinstance(keys, dict) else keys)


def score_files(
    solution: bytes, predictions: bytes, metric: str | None = None, definition: bytes | None = None
) -> Scores:
    """By `metric`, or else that of the definition, or MSE. Raises BadInput for a faulty file."""
    if metric and metric not in METRICS:
        raise BadInput(f"There is no metric {quoted(metric)}. Choose from {', '.join(METRICS)}.")
    asked, (named, weight) = score_asked(definition, metric), _named_columns(definition)
    with _in_the_solution():
        file = read_solution_file(solution)
    outcomes = _outcomes(file, named, asked, predictions)
    if problems := list(outcome_problems(outcomes, asked) if len(outcomes) > 1 else ()):
        raise BadInput(*problems)
    found = _weight_column(file, [*outcomes, *asked.columns])
    if weight:
        weight = weight if weight in file.columns else found or weight
    elif not named and set(file.columns) <= {*outcomes, *asked.columns, found}:
        weight = found  # among other inputs, it may well be a car's or a person's
    with _in_the_solution():
        scorer = _Scorer(file, outcomes, _weights(file, weight) if weight else None)
    scores = scorer.scores(predictions, asked)
    if len(outcomes) > 1:
        scores["outcomes"] = outcomes
    if weight:
        scores["weight"] = weight
    unused = [name for name in file.columns if name not in (*outcomes, *asked.columns, weight)]
    if unused and not named:
        scores["unused"] = unused
    return scores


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
    unpredicted = (_weight_column(file, [first]), *asked.columns)
    others = [name for name in others if name not in unpredicted]
    several = others and not named and _are_predicted(file, others, predictions)
    return [first, *others] if several else [first]


def _are_predicted(file: SolutionFile, names: Sequence[str], predictions: bytes) -> bool:
    """Whether a file has columns for all these, and not just copies of the solution's inputs."""
    grid = read_grid(predictions, Options(TABLE_LIMITS))
    theirs = {name_key(n): trimmed(c) for n, c in zip(grid.header, grid.columns, strict=True)}
    if len(names) < MAX_OUTCOMES and all(
        sum(bool(spelling.search(column[:500])) for column in grid.header) > 1
        for spelling in map(spellings_of, names)
    ):
        return True  # several columns for each, as quantiles and intervals have
    if not all(name_key(name) in theirs for name in names):
        return False
    return not all(_same_values(file.columns[name], theirs[name_key(name)]) for name in names)


def _same_values(one: Cells, other: Cells) -> bool:
    """In any order, and however the numbers are written."""
    first, second = plain_numbers(one), plain_numbers(other)
    if first is None or second is None:
        return bool(one.sort().equals(other.sort()))
    return len(first) == len(second) and np.allclose(np.sort(first), np.sort(second), atol=0)


def _weight_column(file: SolutionFile, outcomes: Collection[str]) -> str | None:
    """The last column that is named like weights and is no outcome."""
    names = [name for name in file.columns if name not in outcomes]
    return next((name for name in names[::-1] if name_key(name) in WEIGHT_NAMES), None)


def _weights(file: SolutionFile, name: str) -> Floats:
    """That column's numbers. An ignored row needs none."""
    weights = file.numbers(name)
    for row in np.flatnonzero(~usable_weights(weights) & ~file.ignored)[:1]:
        raise BadInput(
            f"The weight of id {quoted(file.ids[row].as_py())} is "
            f"{quoted(file.columns[name][row].as_py())}, but must be 0 or from 1e-30 to 1e30."
        )
    return weights


@contextmanager
def _in_the_solution() -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        problems = (f"In the solution: {problem}" for problem in error.problems)
        raise BadInput(*problems, causes=("bad solution",)) from error


@dataclass(frozen=True)
class _Scorer:
    file: SolutionFile
    outcomes: list[str]
    weights: Floats | None
    more_classes: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by outcome

    def scores(self, predictions: bytes, asked: Scoring) -> Scores:
        file = self.file
        with _in_the_solution():
            (target, outcome), *others = map(self._encoded, (asked, *asked.others))
        further: list[tuple[Metric, Values, Conversion]] = [
            *((companion, outcome, np.asarray) for companion in target.metric.companions),
            *((other.metric, own, target.conversion_to(other)) for other, own in others),
        ]
        inputs = [name for name in file.columns if name not in self.outcomes]
        expected = Expected(
            file.ids, target, id_column=file.id_column, inputs=inputs, optional=file.ignored
        )
        try:
            predicted = read_predictions(predictions, expected).values
        except MoreClasses as more:  # which an outcome asks for at most once
            self.more_classes[more.outcome] = more.classes
            return self.scores(predictions, asked)

        def hidden(rows: Bools, metric: Metric, outcome: Values) -> Hidden:
            part = Part.of(np.flatnonzero(rows), outcome, np.arange(len(rows)), self.weights)
            return Hidden(expected, None, None, part, metric)

        def score(rows: Bools) -> PartScore:
            also = [(hidden(rows, metric, own), convert) for metric, own, convert in further]
            ranked = replace(hidden(rows, target.metric, outcome), also=also)
            whole = ranked.evaluate(predicted).overall.score
            found = PartScore(score=whole.score, se=whole.se, n=whole.n, also=whole.also)
            if each := own_scores(target, ranked.overall, predicted):
                found["by_outcome"] = {
                    name: OwnScore(score=own.score, se=own.se, n=own.n)
                    for name, own in each.items()
                }
            return found

        parts = {usage: score(rows) for usage, rows in file.marked.items() if rows.any()}
        return cast(Scores, {"metric": target.metric.name, **score(~file.ignored), **parts})

    def _encoded(self, score: Scoring) -> tuple[Target, Values]:
        """The target and its outcomes, which its metric can score in every part."""
        file, names = self.file, self.outcomes
        columns = [file.column(name) for name in names]
        if len(names) == 1:
            target = target_for(score.bound(), names[0], self.more_classes.get(names[0], ()))
        else:
            target = target_for(score.bound(names), names, self.more_classes)
        target, outcome, unusable = target.read_solution(file)
        for row in np.flatnonzero(unusable & ~file.ignored)[:1]:
            found = listed([quoted(own[row].as_py()) for own in columns])
            raise BadInput(
                f"The outcome of id {quoted(file.ids[row].as_py())} is {found}, "
                "which this metric can't score."
            )
        metric = target.metric
        outcome = with_columns(outcome, _numbers(file, metric.columns))
        for usage, rows in (file.marked or {"scored": ~file.ignored}).items():
            name = f"the {usage} rows"
            checked = [rows] if self.weights is None else [rows, rows & (self.weights > 0)]
            if rows.any() and not checked[-1].any():
                raise BadInput(f"All {name} have the weight 0.")
            for own in checked:
                if own.any() and (unfit := metric.check(outcome[own], metric.classes, name)):
                    raise BadInput(f"The outcome has {unfit.fault}.")
        return target, outcome


def _numbers(file: SolutionFile, names: Sequence[str]) -> dict[str, Floats]:
    """The columns that a formula reads."""
    columns = {name: file.numbers(name) for name in names}
    for name, numbers in columns.items():
        if not np.isfinite(numbers[~file.ignored]).all():
            raise BadInput(f"The score reads {quoted(name)}, which needs a number in every row.")
    return columns
