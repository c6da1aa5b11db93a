"""What a metric is.

It gives one value per row. Their mean is the score, and their spread about it is each row's
influence on the score, so standard errors and comparisons are written once, for all metrics.
"""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from scoring.arrays import Bools, Floats, Values, mean, with_weight
from scoring.metrics.fitting import LeastSquares

RowValues = Callable[[Values, Values], Floats]
HIDE_MORE = 'Raise split.hidden, or set split.kind to "stratified".'


class Parameters(BaseModel):
    """A metric's own keys under `[score]`. A metric that has some declares them in a subclass."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    def arguments(self, classes: Sequence[str]) -> Mapping[str, Any]:
        """The keywords for the metric's function. Override it to turn classes into their codes."""
        return vars(self)

    def traits(self) -> Mapping[str, Any]:
        """The fields of the `Metric` that these values decide, such as its label."""
        return {}

    def in_words(self, classes: Sequence[str]) -> str:
        """What students must know of the classes that these values name, in sentences."""
        return ""

    def check(self, classes: Sequence[str]) -> None:
        """Raises BadInput unless they suit an outcome with these classes."""
        self.arguments(classes)


class Unfit(NamedTuple):
    """Why a metric can't score some outcomes."""

    fault: str  # ends the sentence "The outcome has …"
    advice: str = ""  # what to change in the definition


class Domain(NamedTuple):
    """The predictions of a number that a metric refuses. No hidden row has a say in it."""

    outside: Callable[..., Bools]  # of the predictions, some training outcomes and the parameters
    fault: str  # ends the sentence "3 rows have …"
    advice: str
    earlier: str = ""  # after a rescore, how they count in files that were accepted before


class OutcomeProfile(NamedTuple):
    """What the form knows of a column."""

    numeric: bool
    classes: Mapping[str, int]  # the rows of each value; empty if they are too many to be classes
    lowest: float = 0.0
    near_zero: float = 0.0  # the share of rows with |y| at most 1% of the median |y|


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    meaning: str
    predicts: str  # a key of `TARGETS`, whose target says how the arrays are encoded
    # Of the outcomes, the predictions and the parameters. Unless the score is a plain mean of
    # rows, it also takes `weights`, and gives values whose weighted mean is the score.
    function: Callable[..., Floats] = field(compare=False)
    _: KW_ONLY
    higher_is_better: bool = False  # such a metric is 1 at best; the others are 0
    row_losses: RowValues | None = None  # what it is built from, where that is not `row_values`
    squared: bool = False  # doubling every error makes it four times as far from its best
    rooted: bool = False  # it is the square root of the mean of `row_losses`
    capped: bool = False  # a row's loss has a ceiling, whatever the outcome's units
    bounded: bool = False  # and that is so low that no prediction can make a row's loss huge
    order_only: bool = False  # it sees only how the predictions order the rows
    likeliest_is_best: bool = True  # of labels; if not, it overrides `labels_for`
    centre: Callable[[Values], Any] = np.mean  # of numeric outcomes, the constant that scores best
    fitting: LeastSquares = field(default_factory=LeastSquares)  # of a number's reference models
    domain: Domain | None = None
    columns: tuple[str, ...] = ()  # of the table, which its function reads with `columns_of`
    undefined: float | None = None  # the value that marks a row which it can't score
    unanchored: bool = False  # its best score is unknown, and a row's loss may be negative
    # Refuses outcomes, given them, the classes, and a name for their rows.
    check: Callable[[Values, Sequence[str], str], Unfit | None] = field(
        default=lambda *_: None, compare=False
    )
    # False where the outcomes are too alike to have a score, as a small group's can be.
    defined_on: Callable[[Values], bool] = field(default=lambda _: True, compare=False)
    when: str = ""  # a sentence on when it is the right score
    # Whether the form offers it for a column that suits its target, and any warning against it.
    suits: Callable[[OutcomeProfile], bool] = lambda _: True
    caution: Callable[[OutcomeProfile], str] = lambda _: ""
    companions: tuple["Metric", ...] = ()  # unregistered metrics that are always shown beside it
    parts: tuple["Metric", ...] = ()  # with several outcomes, those whose mean it is
    takes: type[Parameters] = Parameters
    parameters: Parameters = field(default_factory=Parameters, hash=False)  # set by `bind`
    classes: tuple[str, ...] = field(default=(), compare=False)  # set by its target

    def bind(self, keys: Mapping[str, Any]) -> Self:
        """With these values of its parameters. Raises pydantic's ValidationError."""
        parameters = self.takes.model_validate(keys)
        if not vars(parameters):
            return self
        return replace(self, parameters=parameters, **parameters.traits())

    @property
    def arguments(self) -> Mapping[str, Any]:
        """Its parameters, as its function takes them."""
        return self.parameters.arguments(self.classes)

    def can_score(self, outcome: Values, weights: Floats | None = None) -> bool:
        """Whether some of these rows have a weight, and it is defined on those."""
        counted = with_weight(outcome, weights)
        return len(counted) > 0 and self.defined_on(counted)

    def row_values(
        self, outcome: Values, predicted: Values, weights: Floats | None = None
    ) -> Floats:
        """One value for each row, whose plain mean is the score, with weights or without."""
        if weights is None or not weights.any():
            return self.values(outcome, predicted)
        values = self.values(outcome, predicted, weights)
        score = mean(values, weights)  # a ratio of two means, linearized by the delta method
        return np.asarray(score + weights / weights.mean() * (values - score))

    def values(self, outcome: Values, predicted: Values, weights: Floats | None = None) -> Floats:
        """What its function gives: one value for each row, whose weighted mean is the score."""
        arguments = self.arguments
        if weights is not None and self.linearized:
            arguments = {**arguments, "weights": weights / weights.mean()}
        return self.function(outcome, predicted, **arguments)

    @cached_property
    def linearized(self) -> bool:
        """Whether a row's value depends on the other rows, as it does unless this is a mean."""
        return "weights" in inspect.signature(self.function).parameters

    @property
    def of_labels(self) -> bool:
        """Whether predictions are classes, which a small change of model leaves mostly the same."""
        return all(part.predicts == "label" for part in self.parts or (self,))

    def labels_for(self, chances: Floats) -> Values:
        """The labels that should score best, from a probability for each row and class."""
        return np.asarray(chances.argmax(axis=1))

    @property
    def class_order(self) -> list[int] | None:
        """The classes' codes as the starters' `best_labels` takes them, if it knows this score."""
        return None

    @property
    def costs(self) -> Floats | None:
        """Of labels, each answer's loss by actual and then predicted class, if the keys give it."""
        return None

    def least_losses(self, outcome: Values) -> Floats | None:
        """Each row's loss under the best prediction, where that depends on the outcome."""
        return None

    def least_loss(self, outcome: Values, weights: Floats | None = None) -> float:
        """Their mean: what to take off a loss before asking how far it is from perfect."""
        least = self.least_losses(outcome)
        if least is None:
            return 0.0
        return mean(least, weights if weights is not None and weights.any() else None)

    @property
    def sign(self) -> float:
        """Times a score, this gives a loss: lower is better."""
        return -1.0 if self.higher_is_better else 1.0

    @property
    def centre_name(self) -> str:
        """What the constant reference model is called."""
        return self.fitting.constant_name or f"Training {self.centre.__name__}"

    def shortfall(self, score: float) -> float:
        """How far a score is from a perfect one."""
        return max(1 - score if self.higher_is_better else score, 0.0)

    def error_size(self, score: float) -> float:
        """A distance from the perfect score that halves when every error does."""
        shortfall = self.shortfall(score)
        return math.sqrt(shortfall) if self.squared else shortfall

    @property
    def stake(self) -> float:
        """About what one row loses by turning out wrong; 0 where no ceiling says how much."""
        if not self.capped:
            return 0.0
        return fmean(part.stake for part in self.parts) if self.parts else 1.0

    @property
    def sure_score(self) -> float:
        """That of a prediction which loses the same whatever the outcome, or NaN if none does."""
        return fmean(part.sure_score for part in self.parts) if self.parts else math.nan

    def unseen_loss(self, units: int) -> float:
        """The mean loss that a lucky run can hide, with no spread to show for it.

        A classifier that errs on 3 in n units gets n in a row right about 1 time in 20.
        """
        return 3 * self.stake / units

    def unseen_se(self, score: float, units: float) -> float:
        """The standard error of a score whose units all lost the same, where others might not.

        It is the one that they would show had one turned out otherwise, `stake` / n. For a share of
        0 or 1, Wilson's interval of one standard error reaches about as far: 1 / (n + 1).
        """
        return 0.0 if math.isclose(score, self.sure_score) else self.stake / units


@dataclass(frozen=True, kw_only=True)
class UpToOne(Metric):
    """A share or a correlation, such as accuracy: 1 is best, and no row can move it far."""

    higher_is_better: bool = True
    capped: bool = True
    bounded: bool = True
