"""A number for each row."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from scoring.arrays import LARGEST, Floats, Values
from scoring.metrics import CENTRE_NAMES
from scoring.predictions.choosing import prediction_field
from scoring.predictions.values import PredictionFile
from scoring.targets.numeric_outcomes import NumericTarget
from scoring.targets.target import Model, Wording
from scoring.wording import decimals_of, format_number, format_to


class Number(NumericTarget):
    title = "A number"
    decomposition = "bias_variance"

    @property
    def wording(self) -> Wording:
        miss = f"Mean miss of the entries' average, in {self.outcome}"
        return Wording(self.metric.centre_name, "Straight line", miss=miss)

    def read(self, file: PredictionFile) -> Values:
        return file.numbers(prediction_field(file, self.outcome, even_text=True).cells)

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
        return np.asarray(CENTRE_NAMES.get(name, self.metric.centre)(outcome))

    def from_neighbors(self, near: Values) -> Values:
        return np.asarray(near.mean(axis=1))

    def fit(self, x: Floats, outcome: Values, boosting: dict[str, Any] | None) -> Model:
        if boosting:
            from sklearn.ensemble import HistGradientBoostingRegressor

            estimator = HistGradientBoostingRegressor(**boosting).fit(x, outcome)
        else:
            from sklearn.linear_model import LinearRegression

            estimator = LinearRegression(tol=1e-12).fit(x, outcome)
        return lambda x: np.nan_to_num(estimator.predict(x)).clip(-LARGEST, LARGEST)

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
