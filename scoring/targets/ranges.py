"""What quantiles and intervals share: a column for each level of a numeric outcome's spread."""

import re
from abc import abstractmethod
from collections.abc import Callable, Mapping

import numpy as np

from scoring.arrays import LARGEST, Boosting, Conversion, Floats, Model, Values
from scoring.errors import BadInput
from scoring.metrics.quantile_regression import fit_quantiles
from scoring.predictions.choosing import candidates
from scoring.predictions.fields import Field, differ
from scoring.predictions.values import PredictionFile
from scoring.targets.numeric_outcomes import NumericTarget
from scoring.targets.target import Wording
from scoring.wording import listed, quoted

_LAST_NUMBER = re.compile(r"(0[.,_]\d+|(?<![a-z\d])\.\d+|(?<=\bq)\.\d+|\d+(?:[.,]\d+)?)\D*$")
_NO_NAME = re.compile(r"(?i)[xv]?\d{0,2}")  # as pandas and R name the columns of a matrix


def names_level(name: str, level: float) -> bool:
    """Whether a column's name ends in a level, as q0.1, tau= 0.1, p10 and 10% all do."""
    if not (found := _LAST_NUMBER.search(name[-60:].lower())):
        return False
    number = float(re.sub("[,_]", ".", found[1]))
    return abs((number / 100 if number >= 1 or "%" in name else number) - level) < 1e-9


class RangeTarget(NumericTarget):
    neighbors = 50

    @property
    @abstractmethod
    def levels(self) -> list[float]:
        """The quantile that each column of the predictions stands for, in ascending order."""

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.levels),)

    @property
    def asked_for(self) -> list[str]:
        """For starter code: the level that each of `columns` is about."""
        return [str(level) for level in self.cells(np.array(self.levels))]

    def _wording(self, constant: str, instruction: str) -> Wording:
        return Wording(constant, "Linear model", instruction, miss=self._miss)

    def _fields(
        self, file: PredictionFile, matching: Callable[[int], list[Field]], example: str
    ) -> list[Field]:
        """The field for each of `columns`: the one of that name, or else the one `matching`."""
        found = [
            [field for field in file.fields if field.name == name] or matching(place)
            for place, name in enumerate(self.columns)
        ]
        rest = candidates(file)
        nameless = all(_NO_NAME.fullmatch(field.name) for field in rest)
        if nameless and len(rest) == len(found) and not all(found):
            return rest
        for name, fields in zip(self.columns, found, strict=True):
            if differ(fields):
                raise BadInput(
                    f"The columns {listed([field.title for field in fields])} could each be "
                    f"{quoted(name)}. Keep one of them, and give it that name.",
                    causes=("several prediction columns",),
                )
        if absent := [quoted(n) for n, own in zip(self.columns, found, strict=True) if not own]:
            raise BadInput(
                f"The file has no column{'s' * (len(absent) > 1)} {listed(absent)}. {example}",
                causes=("no prediction column",),
            )
        return [fields[0] for fields in found]

    # The middle column, where there is one, is an ordinary prediction of a number.

    def point(self, predicted: Values) -> Values | None:
        return predicted[:, self.levels.index(0.5)] if 0.5 in self.levels else None

    def conversions(self) -> Mapping[str, Conversion]:
        if 0.5 not in self.levels:
            return {}
        return {"number": lambda predicted: predicted[:, self.levels.index(0.5)]}

    # Reference models. The interval score is a sum of pinball losses, so one fit serves both.

    def constant(self, outcome: Values, name: str = "") -> Values:
        # Unlike numpy's default, this method minimizes the pinball loss.
        return np.asarray(np.quantile(outcome, self.levels, method="averaged_inverted_cdf"))

    def from_neighbors(self, near: Values) -> Values:
        # A new outcome falls below the i-th of k neighbors i times in k + 1.
        return np.asarray(np.quantile(near, self.levels, axis=1, method="weibull").T)

    def fit(self, x: Floats, outcome: Values, boosting: Boosting | None) -> Model:
        model = fit_quantiles(x, outcome, self.levels, boosting)
        # Quantiles that are fitted apart can cross.
        return lambda x: np.sort(np.nan_to_num(model(x)).clip(-LARGEST, LARGEST), axis=1)
