"""An interval for each row: its lower bound, a point, and its upper bound.

Where a file gives no point, the middle of the interval stands in.
"""

import re
from typing import Any

import numpy as np

from scoring.arrays import Values
from scoring.metrics.ranges import LOWER, UPPER
from scoring.predictions.choosing import candidates, is_unfilled, sounds_predicted
from scoring.predictions.fields import Field, differ
from scoring.predictions.values import PredictionFile
from scoring.targets.ranges import RangeTarget, names_level
from scoring.targets.target import Promise, Wording
from scoring.wording import quoted

_BOUNDS = (
    re.compile(r"lower|lwr|\b(low|lo|lb|lcl|lpl|min)\b"),
    re.compile(r"upper|upr|\b(up|high|hi|ub|ucl|upl|max)\b"),
)
_OF_THE_MEAN = re.compile(r"\bconf\b|\bmean ci\b")  # tidymodels' and statsmodels' names
_SPREAD = re.compile(r"\b(se|sd|std|stderr|var|error|width)\b")
_POINT = re.compile(r"\b(point|mean|median|mid|midpoint)\b")


class Interval(RangeTarget):
    title = "An interval"

    @property
    def level(self) -> float:
        return float(self.metric.arguments["level"])

    @property
    def levels(self) -> list[float]:
        return [round((1 - self.level) / 2, 12), 0.5, round((1 + self.level) / 2, 12)]

    @property
    def columns(self) -> list[str]:
        return ["lower", "upper"]

    @property
    def wording(self) -> Wording:
        instruction = (
            f"Give a {100 * self.level:.10g}% prediction interval, in the columns lower and upper. "
            "A column named point is optional; without it, the interval's middle is the point."
        )
        return self._wording("Training interval", instruction)

    def read(self, file: PredictionFile) -> Values:
        example = (
            "Each row needs both bounds of its interval. "
            'In R, predict(model, test, interval = "prediction") gives them.'
        )
        bounds = self._fields(file, lambda side: self._bound(file, side), example)
        lower, upper = (file.numbers(field.cells) for field in bounds)
        if (crossed := (lower > upper) & ~file.excused).any():
            crossed &= file.has_number(bounds[0].cells) & file.has_number(bounds[1].cells)
        file.problems.add_rows(
            "crossed bounds",
            crossed,
            bounds[0].cells,
            "a lower bound above the upper one",
            f"If {bounds[0].title} and {bounds[1].title} are swapped, swap them back. "
            "If they come from two models, sort each row's pair.",
        )
        if _OF_THE_MEAN.search(self._words(bounds[0])):
            file.hints.append(
                f"{bounds[0].title} sounds like a confidence interval for the mean. A prediction "
                "interval, which must hold a single new outcome, is wider."
            )
        given = self._point_field(file, bounds)
        point = file.numbers(given.cells) if given else lower / 2 + upper / 2
        return np.array([lower, point, upper]).T

    def _words(self, field: Field) -> str:
        """A column's name as lower-case words, less the outcome's name."""
        name = re.sub(rf"(?<![^\W_]){re.escape(self.outcome)}(?![^\W_])", " ", field.name[:300])
        return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()

    def _bound(self, file: PredictionFile, side: int) -> list[Field]:
        """The fields that could be the lower bound (side 0) or the upper, by their names."""
        own = [field for field in file.fields if field.name not in file.inputs]
        found = [field for field in own if _BOUNDS[side].search(self._words(field))]
        # Where a file has several intervals, as statsmodels' and forecast's do, take the right one.
        found = [f for f in found if not _OF_THE_MEAN.search(self._words(f))] or found
        found = [f for f in found if names_level(f.name, self.level)] or found
        quantile = self.levels[(LOWER, UPPER)[side]]
        return found or [field for field in own if names_level(field.name, quantile)]

    def _point_field(self, file: PredictionFile, bounds: list[Field]) -> Field | None:
        def is_point(field: Field) -> bool:
            words = self._words(field)
            if any(other.search(words) for other in (*_BOUNDS, _SPREAD)) or is_unfilled(field):
                return False
            named = _POINT.search(words) or names_level(field.name, 0.5)
            return bool(named or (field.name and sounds_predicted(field, self.outcome)))

        found = [field for field in candidates(file, taken=bounds) if is_point(field)]
        found = [field for field in found if field.key == "point"] or found
        if differ(found):
            file.hints.append(
                "Several columns could be the point, so the middle of each interval was used. "
                f"Name the right one {quoted('point')}."
            )
            return None
        return next(iter(found), None)

    def hints(self, sample: Values) -> list[str]:
        if (sample[:, LOWER] == sample[:, UPPER]).all():
            return ["Your intervals have no width, so nearly every outcome will fall outside."]
        return super().hints(sample)

    def cells(self, prediction: Values) -> list[Any]:
        return [prediction[LOWER], prediction[UPPER]]

    def promises(self, outcome: Values, predicted: Values) -> list[Promise]:
        return [Promise.of_range(self.level, outcome, predicted[:, LOWER], predicted[:, UPPER])]
