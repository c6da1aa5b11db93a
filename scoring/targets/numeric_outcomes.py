"""What all predictions of a numeric outcome share. It is encoded as a float."""

import math
from contextlib import suppress
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from scoring.arrays import LARGEST, Bools, Floats, Ints, Values
from scoring.errors import BadInput
from scoring.metrics import OutcomeProfile
from scoring.solution_file import SolutionFile
from scoring.spec import Spec
from scoring.targets.target import AnsweredRow, HistogramBar, Target
from scoring.wording import decimals_of, format_number, format_to


class NumericTarget(Target):
    outcome_type = np.float64

    @staticmethod
    def suits(outcome: OutcomeProfile) -> bool:
        return outcome.numeric

    def check(self, rows: pd.DataFrame, spec: Spec) -> None:
        outcome, name = self.written(rows[self.outcome]), spec.data.truth
        if name and (self._numbers(rows[name], "data.truth").isna() & outcome.notna()).any():
            raise BadInput(f"data.truth “{name}” is empty in rows that have an outcome.")

    def encode(self, rows: pd.DataFrame) -> Values:
        return self.written(rows[self.outcome]).to_numpy()

    def written(self, outcomes: pd.Series) -> pd.Series:
        return self._numbers(outcomes, "The outcome")

    def _numbers(self, column: pd.Series, role: str) -> pd.Series:
        subject, label = f"{role} “{column.name}”", self.metric.label
        if is_datetime64_any_dtype(column):
            raise BadInput(f"{subject} holds dates, and {label} needs numbers.")
        numbers = column if is_numeric_dtype(column) else pd.to_numeric(column, errors="coerce")
        numbers = numbers.astype(np.float64)
        unfit = column.notna() & ~(numbers.abs() <= LARGEST)
        if not unfit.any():
            return numbers
        first = str(column[unfit].iloc[0])[:60]
        if numbers[unfit].notna().iloc[0]:
            raise BadInput(f"{subject} holds {first}, but must be finite and within ±1e30.")
        raise BadInput(
            f"{subject} holds text such as “{first}”, and {label} needs numbers. "
            "To predict classes, set score.metric to accuracy, log_loss, brier or auc."
        )

    def correction(self, text: str) -> float:
        with suppress(ValueError):
            if math.isfinite(number := float(text)):
                return number
        raise ValueError("a finite number")

    def read_solution(self, file: SolutionFile) -> tuple[Self, Values, Bools]:
        outcome = file.numbers(self.outcome)
        return self, outcome, ~(np.abs(outcome) <= LARGEST)

    def distribution(self, training: Values, hidden: Values) -> list[HistogramBar]:
        bins = min(40, max(8, 2 * math.isqrt(len(hidden))))
        edges = _edges(np.concatenate([training, hidden]), bins)
        known, unseen = (
            np.histogram(values.clip(edges[0], edges[-1]), edges)[0] / len(values)
            for values in (training, hidden)
        )
        rows = np.column_stack([edges[:-1], edges[1:], known, unseen]).tolist()
        return [HistogramBar(f"{row[0]:,.10g} to {row[1]:,.10g}", *row) for row in rows]

    def as_amounts(self, outcome: Values) -> Floats:
        return outcome

    def agreement(self, one: Values, other: Values, orders: Ints) -> Floats:
        """Spearman's rank correlation."""
        return np.asarray((_standard_ranks(other)[orders] * _standard_ranks(one)).mean(axis=1))

    # Where a prediction holds a best guess at the outcome

    def point(self, predicted: Values) -> Values | None:
        """That guess for each row, or None."""
        return None

    @cached_property
    def _summary(self) -> list[float]:
        """Of the training outcomes: the least, the 5th and 95th percentiles, the mean and SD."""
        if self.training is None:
            return []
        outcome = self.written(self.training[self.outcome]).to_numpy()
        return [*np.quantile(outcome, [0, 0.05, 0.95]).tolist(), outcome.mean(), outcome.std()]

    def hints(self, sample: Values) -> list[str]:
        """Predictions that seem to be on another scale than the training outcomes."""
        point = self.point(sample)
        if point is None or not self._summary:
            return []
        least, bottom, top, mean, sd = self._summary
        low, middle, high = np.sort(point)[[len(point) * n // 10 for n in (1, 5, 9)]].tolist()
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

    def residuals(self, outcome: Values, predicted: Values) -> Floats | None:
        point = self.point(predicted)
        return None if point is None else np.asarray(outcome - point, np.float64)

    def answers(self, outcome: Values, predicted: Values) -> tuple[Values, Values] | None:
        point = self.point(predicted)
        return None if point is None else (point, outcome)

    @property
    def _miss(self) -> str:
        return f"Mean miss of the entries' average, in {self.outcome}"

    def describe_miss(self, who: str, row: AnsweredRow) -> str:
        actual, every = float(row.actual), ""
        if row.entries > 1 and not row.low <= actual <= row.high:
            every = f", and all were too {'high' if row.low > actual else 'low'}"
        said, was = _told_apart(row.mean, actual)
        return f"{who} said {said}{' on average' * (row.entries > 1)}. It was {was}{every}."


def _edges(values: Floats, bins: int) -> Floats:
    """Round edges, 1, 2 or 5 times a power of ten apart."""
    low, high = float(values.min()), float(values.max())
    wanted = max((high - low) / bins, abs(high) * 1e-9, 1e-100) if high > low else abs(low) or 1.0
    power = 10.0 ** math.floor(math.log10(wanted))
    step = next((size * power for size in (1, 2, 5) if size * power >= wanted), 10 * power)
    if step < 1 and (values == values.round()).all():
        step = 1.0
    return np.arange(math.floor(low / step), math.floor(high / step) + 2, dtype=np.float64) * step


def _standard_ranks(values: Values) -> Floats:
    ranks = pd.Series(values).rank().to_numpy(np.float64)
    return np.asarray((ranks - ranks.mean()) / ranks.std())


def _told_apart(a: float, b: float) -> tuple[str, str]:
    """With three significant digits, or as many more as show their difference."""
    decimals = decimals_of(a - b) - 1
    if decimals <= decimals_of(b):
        return format_number(a), format_number(b)
    return format_to(a, decimals), format_to(b, decimals)
