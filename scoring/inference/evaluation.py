"""The hidden outcomes of one test, held ready to score predictions against."""

from dataclasses import dataclass

from scoring.arrays import Values
from scoring.inference.tally import Part, Tally, tally
from scoring.metrics import Metric
from scoring.predictions import Expected


@dataclass(frozen=True)
class Evaluation:
    public: Tally | None
    private: Tally | None
    overall: Tally


@dataclass(frozen=True)
class Hidden:
    """An extra test has only `overall`. With no private rows, `overall` is `public`."""

    expected: Expected
    public: Part | None
    private: Part | None
    overall: Part
    metric: Metric

    def evaluate(self, predicted: Values) -> Evaluation:
        """Score predictions on the public, the private and all hidden rows."""
        overall = tally(self.metric, self.overall, predicted)
        if self.public is None:
            return Evaluation(None, None, overall)
        if self.private is None:
            return Evaluation(overall, None, overall)
        public, private = (tally(self.metric, p, predicted) for p in (self.public, self.private))
        return Evaluation(public, private, overall)
