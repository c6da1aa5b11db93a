"""What the reader of files asks of a kind of prediction. Every target is such a format."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from scoring.arrays import Floats, Values
from scoring.predictions.values import PredictionFile


@dataclass(frozen=True, eq=False)
class PredictionFormat(ABC):
    outcome: str  # its column's name
    classes: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        """The columns of sample_submission.csv after the id."""
        return [self.outcome]

    @property
    def filler(self) -> float:
        """What stands in for a prediction that an ignored row lacks."""
        return 0

    @abstractmethod
    def read(self, file: PredictionFile) -> Values:
        """The predictions in the file's own order. Faulty cells go to `file.problems`."""

    def is_header(self, first_row: list[str]) -> bool:
        """Whether a first row that looks like values names this format's columns."""
        return False

    def hints(self, sample: Values) -> list[str]:
        """Likely slips in some of a file's predictions. They draw on training outcomes only."""
        return []

    def from_last_column(self, numbers: Floats) -> Values | None:
        """The predictions of a file whose last column says all, if there are such files."""
        return None
