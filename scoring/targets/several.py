"""Several outcomes, each with a target of its own and a column in a file.

Outcomes and predictions are floats with a column for each outcome. A missing outcome is NaN: each
outcome is scored, and its references are fitted, on the rows that have it.
"""

import csv
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from scoring.arrays import Bools, Floats, Values
from scoring.errors import BadInput
from scoring.metrics import Metric, Unfit
from scoring.metrics.several import FROM_COLUMN
from scoring.metrics.smooth import mean
from scoring.predictions.fields import Field
from scoring.predictions.problems import Problems
from scoring.predictions.values import PredictionFile
from scoring.spec import Spec
from scoring.tables.cells import MISSING, Cells, cells_of, matches
from scoring.tables.grid import name_key
from scoring.tables.wording import listed, quoted
from scoring.targets.target import Bar, Model, Target, Wording
from scoring.wording import abridged, joined

NAMED_LIKE = ("{}", "pred {}", "{} pred", "predicted {}", "{} hat", "prob {}", "{} prob", "x{}")


@dataclass(frozen=True, eq=False, kw_only=True)
class Several(Target):
    targets: tuple[Target, ...] = ()

    title = "Several outcomes"

    @classmethod
    def of(cls, metric: Metric, targets: Sequence[Target]) -> Self:
        """`metric` is the mean of the targets' own."""
        parts = tuple(targets)
        scorer = replace(
            metric,
            function=partial(_row_values, parts),
            check=partial(_unfit, parts),
            defined_on=partial(_defined_on, parts),
            parts=tuple(part.metric for part in parts),
        )
        return cls(abridged([part.outcome for part in parts]), metric=scorer, targets=parts)

    @property
    def parts(self) -> tuple[Target, ...]:
        return self.targets

    @property
    def neighbors(self) -> int:  # type: ignore[override]
        return max(part.neighbors for part in self.parts)

    @property
    def wording(self) -> Wording:
        words = [part.wording for part in self.parts]
        constants, lines = {w.constant for w in words}, {w.linear for w in words}
        alike: dict[str, list[str]] = {}
        for part, own in zip(self.parts, words, strict=True):
            alike.setdefault(own.instruction or "Give a number.", []).append(part.outcome)
        how = [f"For {abridged(names)}, {say[0].lower()}{say[1:]}" for say, names in alike.items()]
        return Wording(
            constants.pop() if len(constants) == 1 else "Best constants",
            lines.pop() if len(lines) == 1 else "Linear model",
            instruction=" ".join(["Your file has a column for each outcome.", *how]),
        )

    @property
    def columns(self) -> list[str]:
        return [part.outcome for part in self.parts]

    @property
    def source_columns(self) -> list[str]:
        return self.columns

    # Outcomes

    def learn(self, training: pd.DataFrame) -> Self:
        learned = [part.learn(training[[part.outcome]].dropna()) for part in self.parts]
        return self.of(self.metric, learned)

    def check(self, rows: pd.DataFrame, spec: Spec) -> None:
        for part in self.parts:
            part.check(rows[rows[part.outcome].notna()], spec.of_outcome(part.outcome))
        self.require_one_column_each()

    def require_one_column_each(self) -> None:
        """Raises BadInput for an outcome whose prediction takes more than a column."""
        for part in self.parts:
            if len(part.columns) > 1:
                raise BadInput(
                    f"The outcome “{part.outcome}” has {len(part.classes)} classes, but among "
                    "several outcomes a probability is for one of two. Score it by its labels, "
                    "or make a yes-or-no column of each class."
                )

    def encode(self, rows: pd.DataFrame) -> Values:
        return _side_by_side(
            [np.where(rows[part.outcome].isna(), np.nan, part.encode(rows)) for part in self.parts]
        )

    def written(self, outcomes: pd.Series) -> pd.Series:
        return self._part(outcomes).written(outcomes)

    def _part(self, outcomes: pd.Series) -> Target:
        return self.parts[self.columns.index(str(outcomes.name))]

    def correction(self, text: str) -> list[Any]:
        """All of a row's outcomes, in order. One that is left empty is missing."""
        separator = next((mark for mark in "\t;" if mark in text), ",")
        line = " ".join(text.splitlines())[: csv.field_size_limit()]
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        cells = [cell.strip() for cell in cells]
        if len(cells) != len(self.parts) or not any(cells):
            raise ValueError(f"its values of {joined(self.columns)}, with commas between them")
        values = []
        for part, cell, gap in zip(
            self.parts, cells, matches(cells_of(cells), MISSING), strict=True
        ):
            try:
                values.append(part.correction(cell))
            except ValueError as wanted:
                if not gap:
                    raise ValueError(f"{wanted} for “{part.outcome}”") from None
                values.append(None)
        return values

    def corrections(self, text: str) -> Mapping[str, Any]:
        return dict(zip(self.columns, self.correction(text), strict=True))

    def read_solution(
        self, cells: Cells, separator: str, ignored: Bools
    ) -> tuple[Self, Values, Bools]:
        """`cells` holds the outcomes' columns end to end."""
        rows, learned, columns = len(ignored), [], []
        unusable = np.zeros(rows, np.bool_)
        for place, part in enumerate(self.parts):
            own = cells[place * rows : (place + 1) * rows]
            gaps = matches(own, MISSING)
            target, outcome, faulty = part.read_solution(own, separator, ignored | gaps)
            learned.append(target)
            columns.append(np.where(gaps, np.nan, outcome))
            unusable |= faulty & ~gaps
        several, outcomes = self.of(self.metric, learned), _side_by_side(columns)
        several.require_one_column_each()
        return several, outcomes, unusable

    def distribution(self, training: Values, hidden: Values) -> list[Bar]:
        """That of the first outcome."""
        (part, _, known), (_, _, unseen) = (next(_each(self.parts, o)) for o in (training, hidden))
        return part.distribution(known, unseen)

    def is_uniform(self, outcome: Values) -> bool:
        return any(not len(own) or p.is_uniform(own) for p, _, own in _each(self.parts, outcome))

    # Files of predictions

    def read(self, file: PredictionFile) -> Values:
        fields = [self._field(file, name) for name in self.columns]
        if absent := [quoted(n) for n, f in zip(self.columns, fields, strict=True) if f is None]:
            raise BadInput(
                "The file needs a column for each outcome, named as in sample_submission.csv. "
                f"There is none for {listed(absent)}.",
                causes=("no prediction column",),
            )
        given = np.zeros((len(file.excused), len(self.parts)))
        for place, (part, field) in enumerate(zip(self.parts, filter(None, fields), strict=True)):
            problems = Problems()
            problems.ids = file.problems.ids
            with problems.gathered():
                own = replace(file, fields=[replace(field, name=part.outcome)], problems=problems)
                given[:, place] = _column(part.read(own))
            try:
                problems.raise_any()
            except BadInput as error:
                sentences = (f"In {field.title}: {sentence}" for sentence in error.problems)
                with file.problems.gathered():
                    raise BadInput(*sentences, causes=tuple(error.causes)) from None
        return given

    def _field(self, file: PredictionFile, name: str) -> Field | None:
        """The column named for an outcome: as it is, or as R and tidymodels rewrite it."""
        keys = {name_key(form.format(name)) for form in NAMED_LIKE} if name_key(name) else set()
        taken = {*self.columns, *file.inputs} - {name}
        found = [
            f for f in file.fields if f.name == name or (f.key in keys and f.name not in taken)
        ]
        if any(not field.cells.equals(found[0].cells) for field in found[1:]):
            raise BadInput(
                f"The columns {listed([field.title for field in found])} could each be the "
                f"prediction of {quoted(name)}. Keep one of them.",
                causes=("several prediction columns",),
            )
        return found[0] if found else None

    def hints(self, sample: Values) -> list[str]:
        alike: dict[str, list[str]] = {}
        for part, column in zip(self.parts, sample.T, strict=True):
            # A constant is a fair answer for an outcome that a team has left for later.
            for hint in part.hints(_predictions(part, column)) if np.ptp(column) else ():
                alike.setdefault(hint, []).append(quoted(part.outcome))
        return [f"In {listed(names)}: {hint}" for hint, names in alike.items()]

    # Reference models

    def constant(self, outcome: Values, name: str = "") -> Values:
        constants = (
            part.constant(own, name) if len(own) else part.filler
            for part, _, own in _each(self.parts, outcome)
        )
        return np.array([np.ravel(constant)[-1] for constant in constants], np.float64)

    def cells(self, prediction: Values) -> list[Any]:
        pairs = zip(self.parts, prediction[:, None], strict=True)
        return [part.cells(_predictions(part, own)[0])[0] for part, own in pairs]

    def from_neighbors(self, near: Values) -> Values:
        """Each outcome from those of the neighbors that have it."""
        predicted = np.tile(self.constant(near.reshape(-1, len(self.parts))), (len(near), 1))
        for place, part in enumerate(self.parts):
            own = np.sort(near[:, :, place], axis=1)  # the missing ones come last
            counts = np.isfinite(own).sum(axis=1)
            for count in np.unique(counts[counts > 0]):
                rows = counts == count
                known = _outcomes(part, own[rows, :count])
                predicted[rows, place] = _column(part.from_neighbors(known))
        return predicted

    def fit(self, x: Floats, outcome: Values, boosting: dict[str, Any] | None) -> Model:
        def fitted(part: Target, known: Bools, own: Values, constant: float) -> Model:
            if not len(own) or part.is_uniform(own):
                return lambda x: np.full(len(x), constant)
            return part.fit(x[known], own, boosting)

        pairs = zip(_each(self.parts, outcome), self.constant(outcome), strict=True)
        models = [fitted(*each, constant) for each, constant in pairs]
        return lambda x: _side_by_side([_column(model(x)) for model in models])

    # The debrief

    def add_entry(self, total: Values | None, predicted: Values) -> Values:
        totals = np.full(len(self.parts), None) if total is None else total
        for place, part in enumerate(self.parts):
            totals[place] = part.add_entry(totals[place], _predictions(part, predicted[:, place]))
        return totals

    def combined(self, total: Values, entries: int) -> Values | None:
        joint = [part.combined(own, entries) for part, own in zip(self.parts, total, strict=True)]
        columns = [_column(own) for own in joint if own is not None]
        return _side_by_side(columns) if len(columns) == len(joint) else None


def converted(
    parts: Sequence[Target], conversions: Sequence[Callable[[Values], Values]], predicted: Values
) -> Values:
    """Each outcome's predictions after a conversion of its own."""
    each = zip(parts, conversions, predicted.T, strict=True)
    return _side_by_side([_column(convert(_predictions(p, own))) for p, convert, own in each])


def _side_by_side(columns: Sequence[Values]) -> Floats:
    return np.column_stack(columns).astype(np.float64, copy=False)


def _column(predicted: Values) -> Values:
    """One outcome's predictions as one number a row. Of two probabilities, it is the second."""
    return predicted if predicted.ndim == 1 else predicted[:, -1]


def _predictions(part: Target, column: Floats) -> Values:
    """The reverse of `_column`."""
    return FROM_COLUMN[part.metric.predicts](column)


def _outcomes(part: Target, known: Floats) -> Values:
    return known.astype(np.intp) if part.outcome_type == "classes" else known


def _each(parts: Sequence[Target], outcome: Values) -> Iterator[tuple[Target, Bools, Values]]:
    """Each outcome's target, the rows that have it, and its values there."""
    for place, part in enumerate(parts):
        column = outcome[:, place]
        known = ~np.isnan(column)
        yield part, known, _outcomes(part, column[known])


def _row_values(
    parts: Sequence[Target],
    outcome: Values,
    predicted: Values,
    weights: Floats | None = None,
) -> Floats:
    """The mean of the outcomes' row values, which keeps how their errors go together.

    An outcome that only a share q of the rows have is a ratio of means: with its score s, a row's
    value is s + (v − s) / q where it has the outcome, and s where it doesn't.
    """
    total, scored = np.zeros(len(outcome)), 0
    for (part, known, own), column in zip(_each(parts, outcome), predicted.T, strict=True):
        own_weights = None if weights is None else weights[known]
        share = (len(own) if own_weights is None else own_weights.sum()) / len(outcome)
        if not share:
            continue
        values = part.metric.values(own, _predictions(part, column[known]), own_weights)
        score = mean(values, own_weights)
        total += score
        total[known] += (values - score) / share
        scored += 1
    return total / max(scored, 1)


def _unfit(parts: Sequence[Target], outcome: Values, _: Sequence[str], rows: str) -> Unfit | None:
    for part, _known, own in _each(parts, outcome):
        if not len(own):
            return Unfit(f"no value of “{part.outcome}” in {rows}")
        if unfit := part.metric.check(own, part.classes, rows):
            return Unfit(f"{unfit.fault} (in “{part.outcome}”)", unfit.advice)
    return None


def _defined_on(parts: Sequence[Target], outcome: Values) -> bool:
    return all(len(own) and p.metric.defined_on(own) for p, _, own in _each(parts, outcome))
