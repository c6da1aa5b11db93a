"""What the debrief's parts hold. With no arguments, each is a part that isn't stored yet."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from competition.core.shapes import Shape
from scoring.debrief.bayes_error import ErrorRates
from scoring.debrief.best_settings import TriedValues
from scoring.debrief.bias_variance import BiasVariance
from scoring.debrief.choosing import Difference, Way
from scoring.debrief.class_tables import ClassDetails
from scoring.debrief.coverage import Coverage
from scoring.debrief.crowd import HardUnit, Tier
from scoring.debrief.forecasts import Forecasts
from scoring.debrief.groups import GroupScore
from scoring.debrief.resplits import OnResplits
from scoring.inference.pairs import Comparison
from scoring.inference.redraws import Redraws
from scoring.inference.tally import Score
from scoring.targets.target import AnsweredRow

MOST_OUTCOMES = 8  # that have slides of their own

GroupScores = dict[int, list[GroupScore]]  # by an entry's key on the board


class ReferencesPart(Shape):
    splits: int = 0
    method: str = ""
    models: list[OnResplits] = []
    bias_variance: BiasVariance | None = None
    error_rates: ErrorRates | None = None


class PairPart(Shape, Comparison[str]):
    """A comparison whose units have names, or the problem that prevented one."""

    drivers: Sequence[tuple[str, float]] = ()  # pydantic doesn't fill in a dataclass's `Key`
    problem: str = ""


@dataclass
class OutcomeDetails:
    """Of one of several outcomes, by an entry's key on the board."""

    scores: dict[int, Score] = field(default_factory=dict)
    coverages: dict[int, list[Coverage]] = field(default_factory=dict)
    classes: ClassDetails = field(default_factory=ClassDetails)


class ClassPart(Shape):
    groups: list[tuple[str, GroupScores]] = []  # by column
    pooled_groups: dict[str, GroupScores] = {}  # where those would give outcomes away
    left_out: int = 0
    damaged: list[int] = []
    hardest: list[HardUnit] = []
    pictures: list[str] = []  # of those rows' files, as data: addresses; "" for any other file
    tiers: list[Tier] = []
    sample: list[AnsweredRow] = []
    crowd: Score | None = None
    coverages: dict[int, list[Coverage]] = {}  # by an entry's key on the board
    redraws: Redraws | None = None
    classes: ClassDetails = ClassDetails()
    outcomes: dict[str, OutcomeDetails] = {}
    forecasts: Forecasts | None = None
    pooled_forecasts: Forecasts | None = None  # in windows that give no outcome away
    opening_pair: PairPart = PairPart()


@dataclass(frozen=True)
class TeamSettings:
    """One team's values of one setting, among its refits and among its submissions."""

    refits: TriedValues | None
    sent: TriedValues | None

    @property
    def best(self) -> list[int | float]:
        """By whichever compared more values, and by the refits if that is level."""
        known = [own for own in (self.refits, self.sent) if own]
        return max(known, key=lambda own: len(own.tried)).best


@dataclass(frozen=True)
class FinalChoice:
    way: Way
    passed_over: float | None  # the private score of the entry that the other way favoured


class MethodsPart(Shape):
    settings: dict[str, list[TeamSettings]] = {}  # by name
    choices: dict[int, FinalChoice] = {}  # by team
    means: dict[Way, Score] = {}  # of the final entries' private scores
    cv_over_board: Difference | None = None
