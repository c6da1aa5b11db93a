"""What every kind of prediction must say, and what it may.

Encoded outcomes and predictions are arrays whose first axis is the row. A method that gives None
says that something doesn't apply to this kind, and its check, column or slide is left out.
"""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from scoring.arrays import Bools, Boosting, Conversion, Floats, Ints, Model, Values
from scoring.errors import BadInput
from scoring.metrics import Metric, OutcomeProfile
from scoring.predictions.format import PredictionFormat
from scoring.solution_file import SolutionFile
from scoring.spec import Spec


@dataclass(frozen=True)
class HistogramBar:
    """A bin or a class, with its share of the training rows and of the hidden rows."""

    label: str
    low: float | None
    high: float | None
    training: float
    hidden: float


@dataclass(frozen=True)
class Promise:
    """That a share of the outcomes lies within a range or, with no widths, at or below a bound."""

    share: float
    kept: Bools
    widths: Floats | None = None

    @classmethod
    def of_range(cls, share: float, outcome: Values, lower: Values, upper: Values) -> Self:
        """A range holds the outcomes on its bounds too."""
        return cls(round(share, 12), (lower <= outcome) & (outcome <= upper), upper - lower)


@dataclass(frozen=True)
class AnsweredRow:
    """A row's outcome, with the mean and range of the entries' `answers` for it."""

    actual: float | str
    mean: float
    low: float
    high: float
    entries: int


@dataclass(frozen=True)
class Wording:
    """What pages call the things that differ from kind to kind."""

    constant: str  # the default references
    linear: str
    instruction: str = ""  # what to submit, where the outcome's name doesn't say
    crowd: str = "average"  # the entries combined
    crowd_note: str = ""
    miss: str = ""  # the distance between the two `answers`
    belief: str = ""  # an answer, where it is a belief from 0 to 1 and not in the outcome's units


@dataclass(frozen=True, eq=False, kw_only=True)
class Target(PredictionFormat):
    """A kind of prediction, bound to a metric and to what it learned from the training rows."""

    metric: Metric
    training: pd.DataFrame | None = None  # its `source_columns` in the training rows

    title: ClassVar[str]  # of its metrics, on the form
    has_bias_and_variance: ClassVar[bool] = False  # a prediction is one guess at a number
    gives_labels: ClassVar[bool] = False  # two predictions are equal or not, at no distance
    lists: ClassVar[bool] = False  # an outcome can be several values in one cell
    outcome_type: ClassVar[type] = np.int64  # of its encoded outcomes
    neighbors: ClassVar[int] = 5  # of the default nearest-neighbor reference

    @property
    @abstractmethod
    def wording(self) -> Wording: ...

    # Outcomes

    @staticmethod
    def suits(outcome: OutcomeProfile) -> bool:
        """Whether the form offers this kind for a column."""
        return bool(outcome.classes) or not outcome.numeric

    @property
    def source_columns(self) -> list[str]:
        """The table's columns that `learn` and `encode` read."""
        return [self.outcome]

    def learn(self, training: pd.DataFrame) -> Self:
        """Bound to what these rows say of the outcome. It refuses nothing: `check` does."""
        return replace(self, training=training)

    @abstractmethod
    def check(self, rows: pd.DataFrame, spec: Spec) -> None:
        """Raises BadInput unless a split with these rows can have this kind of prediction."""

    @abstractmethod
    def encode(self, rows: pd.DataFrame) -> Values:
        """The rows' outcomes as the metric takes them."""

    @abstractmethod
    def written(self, outcomes: pd.Series) -> pd.Series:
        """The outcomes in one form for files and pages, whatever type their column has."""

    @abstractmethod
    def correction(self, text: str) -> Any:
        """A typed outcome in its `written` form. Raises ValueError with what it must be."""

    def corrections(self, text: str) -> Mapping[str, Any]:
        """What a typed correction makes of a row, by column."""
        return {self.outcome: self.correction(text)}

    @abstractmethod
    def read_solution(self, file: SolutionFile) -> tuple[Self, Values, Bools]:
        """The target that has learned from it, the encoded outcomes, and which are unusable."""

    @abstractmethod
    def distribution(self, training: Values, hidden: Values) -> list[HistogramBar]:
        """The preview's bars."""

    def as_amounts(self, outcome: Values) -> Floats | None:
        """Outcomes as one number a row, for the checks that look for sums and codes such as -99."""
        return None

    def as_categories(self, outcome: Values) -> Ints | None:
        """Outcomes as one code a row, for the check that looks for inputs which settle them."""
        return None

    def agreement(self, one: Values, other: Values, orders: Ints) -> Floats | None:
        """For each order of `other`, how alike the paired outcomes are, up to 1."""
        return None

    def is_uniform(self, outcome: Values) -> bool:
        """Whether these rows all have the same outcome, which a figure about them would tell."""
        return not np.ptp(outcome, axis=0).any()

    # Its predictions as another kind's

    def conversions(self) -> Mapping[str, Conversion]:
        """By kind. One raises BadInput for predictions that it can't convert."""
        return {}

    @property
    def to_labels(self) -> Conversion | None:
        return self.conversions().get("label")

    @property
    def to_chances(self) -> Conversion | None:
        return self.conversions().get("probability")

    def conversion_to(self, other: "Target") -> Conversion:
        """For a metric of `score.also`. Raises BadInput if there is none."""
        own, theirs = self.metric, other.metric
        alike = theirs.predicts == own.predicts and other.columns == self.columns
        if alike and (theirs.order_only or not own.order_only):
            return np.asarray
        if convert := self.conversions().get(theirs.predicts):
            return convert
        raise BadInput(
            f"score.also can't have {theirs.label}: a file for {own.label} "
            "doesn't hold the predictions that it takes."
        )

    # Outcome by outcome. Those of `Several` stand side by side in one array of floats.

    @property
    def parts(self) -> tuple["Target", ...]:
        """A target for each outcome."""
        return (self,)

    def each_outcome(self, outcome: Values) -> Iterator[tuple["Target", Bools, Values]]:
        """Each outcome's target, the rows that have it, and its values there."""
        yield self, np.ones(len(outcome), np.bool_), outcome

    def apart(self, predicted: Values) -> Iterator[Values]:
        """Each outcome's predictions, as its own target has them."""
        yield predicted

    def side_by_side(self, predicted: Sequence[Values]) -> Values:
        """The reverse of `apart`."""
        return predicted[0]

    @property
    def shape(self) -> tuple[int, ...]:
        """That of one row's prediction."""
        return (len(self.columns),) if len(self.columns) > 1 else ()

    def to_floats(self, predicted: Values) -> Floats:
        """Predictions as numbers that `from_floats` turns back exactly."""
        return predicted

    def from_floats(self, numbers: Floats) -> Values:
        """The reverse of `to_floats`."""
        return numbers

    # Reference models

    @abstractmethod
    def constant(self, outcome: Values, name: str = "") -> Values:
        """The one prediction that scores best on these outcomes, or that a reference names."""

    def cells(self, prediction: Values) -> list[Any]:
        """One row's prediction, as the cells under `columns`."""
        return list(np.ravel(prediction))

    @abstractmethod
    def from_neighbors(self, near: Values) -> Values:
        """Predictions from the outcomes of each row's neighbors, which run along axis 1."""

    @abstractmethod
    def fit(self, x: Floats, outcome: Values, boosting: Boosting | None) -> Model:
        """A linear model or, given their settings, scikit-learn's boosted trees."""

    # The debrief

    def residuals(self, outcome: Values, predicted: Values) -> Floats | None:
        """Actual minus predicted, for each row."""
        return None

    def promises(self, outcome: Values, predicted: Values) -> list[Promise]:
        """What an entry claims of how often outcomes lie within its bounds, and where they did."""
        return []

    def add_entry(self, total: Values | None, predicted: Values) -> Values:
        """The running total of the class's entries, with one more. It starts as None."""
        return predicted if total is None else total + predicted

    def combined(self, total: Values, entries: int) -> Values | None:
        """The class's joint prediction."""
        return total / entries

    def answers(self, outcome: Values, predicted: Values) -> tuple[Values, Values] | None:
        """For each row, what an entry said as one number, and what a perfect one would say."""
        return None

    def describe_miss(self, who: str, row: AnsweredRow) -> str:
        """What `who` said of a row. It ends a sentence."""
        return f"{who} missed it most."
