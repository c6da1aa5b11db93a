"""A number for each row."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from scoring.arrays import LARGEST, Floats, Ints, Values
from scoring.errors import BadInput
from scoring.metrics import CENTRE_NAMES
from scoring.metrics.columns import with_columns
from scoring.metrics.formula import require_defined
from scoring.metrics.quantile_regression import Boosting, Model
from scoring.predictions.choosing import prediction_field
from scoring.predictions.values import PredictionFile
from scoring.spec import Spec
from scoring.targets.numeric_outcomes import NumericTarget
from scoring.targets.target import Wording
from scoring.wording import count_of, decimals_of, format_number, format_to

EXAMPLES = 17  # training rows


@dataclass(frozen=True, eq=False, kw_only=True)
class Number(NumericTarget):
    training_rows: pd.DataFrame | None = None

    title = "A number"
    has_bias_and_variance = True

    @property
    def wording(self) -> Wording:
        miss = f"Mean miss of the entries' average, in {self.outcome}"
        return Wording(self.metric.centre_name, "Straight line", miss=miss)

    @property
    def source_columns(self) -> list[str]:
        return list(dict.fromkeys([self.outcome, *self.metric.columns]))

    def learn(self, training: pd.DataFrame) -> Self:
        return replace(super().learn(training), training_rows=training)

    def check(self, rows: pd.DataFrame, spec: Spec) -> None:
        super().check(rows, spec)
        for name in self.metric.columns:
            subject, column = f"The score reads “{name}”", rows[name]
            if not is_numeric_dtype(column) or column.astype(np.float64).abs().max() > LARGEST:
                raise BadInput(f"{subject}, which must hold numbers, within ±1e30.")
            if empty := int((column.isna() & rows[self.outcome].notna()).sum()):
                raise BadInput(f"{subject}, which is empty in {count_of(empty, 'row')}.")
        if self.metric.undefined is not None and self.training_rows is not None:
            outcome = self.encode(rows[rows[self.outcome].notna()])
            constant = self.constant(self.encode(self.training_rows))
            require_defined(
                self.metric, outcome, np.full(len(outcome), constant), "the best constant"
            )

    def encode(self, rows: pd.DataFrame) -> Values:
        return with_columns(super().encode(rows), rows[list(self.metric.columns)])

    @cached_property
    def _examples(self) -> Values:
        """Training rows to try predictions on: the median outcome, then the least to the most."""
        if self.training_rows is None:
            return np.empty(0)
        outcome = self.encode(self.training_rows)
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

    @cached_property
    def _summary(self) -> list[float]:
        """Of the training outcomes: the least, the 5th and 95th percentiles, the mean and SD."""
        if self.training is None:
            return []
        outcome = self.written(self.training).to_numpy()
        return [*np.quantile(outcome, [0, 0.05, 0.95]).tolist(), outcome.mean(), outcome.std()]

    def hints(self, sample: Values) -> list[str]:
        return self._undefined_hints(sample) + self._scale_hints(sample)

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

    def _scale_hints(self, sample: Values) -> list[str]:
        """Predictions that seem to be on another scale than the training outcomes."""
        if not self._summary:
            return []
        least, bottom, top, mean, sd = self._summary
        low, middle, high = np.sort(sample)[[len(sample) * n // 10 for n in (1, 5, 9)]].tolist()
        within = bottom <= middle <= top
        if (within and high - low > sd / 10) or abs(middle - mean) <= sd / 2:
            return []
        ranges = (
            f"Most of your predictions lie between {low:,.4g} and {high:,.4g}, and most training "
            f"outcomes between {bottom:,.4g} and {top:,.4g}."
        )
        if low < 0 < high and high - low < 6 and abs(middle) < 1:
            return [f"{ranges} If you standardized the outcome, transform the predictions back."]
        if least >= 0 and high < mean:
            log = math.log if bottom > 0 else math.log1p
            for scale, undo, start, end in (
                ("a log scale", "exp() or 10^", log(bottom) / math.log(10), log(top)),
                ("a square-root scale", "squaring", math.sqrt(bottom), math.sqrt(top)),
            ):
                if start <= middle <= end:
                    return [f"{ranges} If your model is on {scale}, transform back with {undo}."]
        if within:
            return []
        return [f"{ranges} Check their units, and that the file has the right column."]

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

    def residuals(self, outcome: Values, predicted: Values) -> Floats:
        return np.asarray(outcome - predicted, np.float64)

    def answers(self, outcome: Values, predicted: Values) -> tuple[Values, Values]:
        return predicted, outcome

    def describe_miss(
        self, who: str, entries: int, actual: Any, mean: float, low: float, high: float
    ) -> str:
        every = ""
        if entries > 1 and not low <= actual <= high:
            every = f", and all were too {'high' if low > actual else 'low'}"
        said, was = _told_apart(mean, actual)
        return f"{who} said {said}{' on average' * (entries > 1)}. It was {was}{every}."


def _told_apart(a: float, b: float) -> tuple[str, str]:
    """With three significant digits, or as many more as show their difference."""
    decimals = decimals_of(a - b) - 1
    if decimals <= decimals_of(b):
        return format_number(a), format_number(b)
    return format_to(a, decimals), format_to(b, decimals)
