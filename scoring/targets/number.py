"""A number for each row."""

from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from scoring.arrays import LARGEST, Boosting, Floats, Ints, Model, Values
from scoring.errors import BadInput
from scoring.metrics import CENTRE_NAMES
from scoring.metrics.columns import with_columns
from scoring.metrics.formula import require_defined
from scoring.predictions.choosing import prediction_field
from scoring.predictions.values import PredictionFile
from scoring.spec import Spec
from scoring.targets.numeric_outcomes import NumericTarget
from scoring.targets.target import Wording
from scoring.wording import count_of

EXAMPLES = 17  # training rows


class Number(NumericTarget):
    title = "A number"
    has_bias_and_variance = True

    @property
    def wording(self) -> Wording:
        return Wording(self.metric.centre_name, "Straight line", miss=self._miss)

    @property
    def source_columns(self) -> list[str]:
        return list(dict.fromkeys([self.outcome, *self.metric.columns]))

    def check(self, rows: pd.DataFrame, spec: Spec) -> None:
        super().check(rows, spec)
        for name in self.metric.columns:
            subject, column = f"The score reads “{name}”", rows[name]
            if not is_numeric_dtype(column) or column.astype(np.float64).abs().max() > LARGEST:
                raise BadInput(f"{subject}, which must hold numbers, within ±1e30.")
            if empty := int((column.isna() & rows[self.outcome].notna()).sum()):
                raise BadInput(f"{subject}, which is empty in {count_of(empty, 'row')}.")
        if self.metric.undefined is not None and self.training is not None:
            outcome = self.encode(rows[rows[self.outcome].notna()])
            constant = self.constant(self.encode(self.training))
            require_defined(
                self.metric, outcome, np.full(len(outcome), constant), "the best constant"
            )

    def encode(self, rows: pd.DataFrame) -> Values:
        return with_columns(super().encode(rows), rows[list(self.metric.columns)])

    @cached_property
    def _examples(self) -> Values:
        """Training rows to try predictions on: the median outcome, then the least to the most."""
        if self.training is None:
            return np.empty(0)
        outcome = self.encode(self.training)
        places = np.append(0.5, np.linspace(0, 1, EXAMPLES - 1)) * (len(outcome) - 1)
        rows: Ints = np.argsort(np.asarray(outcome), kind="stable")[places.astype(np.intp)]
        return outcome[rows]

    def read(self, file: PredictionFile) -> Values:
        cells = prediction_field(file, self.outcome, even_text=True).cells
        values, domain = file.numbers(cells), self.metric.domain
        if domain and not file.accepted:
            outside = domain.outside(values, self._examples, **self.metric.arguments)
            if outside.any():  # a cell that holds no number stands as 0, and is reported already
                outside &= ~file.excused & file.has_number(cells)
            file.problems.add_rows("out of range", outside, cells, domain.fault, domain.advice)
        return values

    def from_last_column(self, numbers: Floats) -> Values:
        return numbers

    def point(self, predicted: Values) -> Values:
        return predicted

    def hints(self, sample: Values) -> list[str]:
        return self._undefined_hints(sample) + super().hints(sample)

    def _undefined_hints(self, sample: Values) -> list[str]:
        """Nothing may say that a hidden row's loss is undefined, so training rows stand in."""
        examples, mark = self._examples, self.metric.undefined
        if mark is None or not len(examples):
            return []
        tried = sample[[sample.argmin(), sample.argmax()]].repeat(len(examples))
        outcome = examples[np.tile(np.arange(len(examples)), 2)]
        return [
            f"The score is undefined for your prediction {tried[at]:,.6g} if the outcome is "
            f"{outcome[at]:,.6g}, as it is in a training row. One such hidden row would put "
            "your entry last."
            for at in np.flatnonzero(self.metric.row_values(outcome, tried) == mark)[:1]
        ]

    def constant(self, outcome: Values, name: str = "") -> Values:
        # A stored “Training mean” stays the mean when it is refitted, whatever the metric.
        if name in CENTRE_NAMES and name != self.metric.centre_name:
            return np.asarray(CENTRE_NAMES[name](outcome))
        return np.asarray(self.metric.fitting.constant(self.metric, outcome))

    def from_neighbors(self, near: Values) -> Values:
        return self.metric.fitting.from_neighbors(self.metric, near)

    def fit(self, x: Floats, outcome: Values, boosting: Boosting | None) -> Model:
        model = self.metric.fitting.fit(self.metric, x, outcome, boosting)
        return lambda x: np.nan_to_num(model(x)).clip(-LARGEST, LARGEST)
