"""The hidden outcomes of one test, held ready to score predictions against."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from scoring.arrays import Values
from scoring.errors import BadInput
from scoring.inference.tally import Also, Part, Tally, tally
from scoring.metrics import Metric
from scoring.predictions import Expected

Conversion = Callable[[Values], Values]  # of predictions, to the kind that another metric takes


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
    also: Sequence[tuple["Hidden", Conversion]] = ()  # the same rows, by each further score

    def evaluate(self, predicted: Values) -> Evaluation:
        """Score predictions on the public, the private and all hidden rows."""
        ranked = self._tallies(predicted)
        if not self.also:
            return ranked
        # A file is accepted for the ranked score alone, so another can be undefined on it.
        further = {}
        for other, convert in self.also:
            with np.errstate(all="ignore"), suppress(BadInput):
                further[other.metric.name] = other._tallies(convert(predicted))

        def with_also(part: str) -> Tally:
            own: Tally = getattr(ranked, part)
            also: Also = {}
            for name, evaluation in further.items():
                found = getattr(evaluation, part).score
                if math.isfinite(found.score + found.se):
                    also[name] = {"score": found.score, "se": found.se}
            return replace(own, score=replace(own.score, also=also))

        public, private = (
            ranked.public and with_also("public"),
            ranked.private and with_also("private"),
        )
        return Evaluation(public, private, with_also("overall"))

    def _tallies(self, predicted: Values) -> Evaluation:
        overall = tally(self.metric, self.overall, predicted)
        if self.public is None:
            return Evaluation(None, None, overall)
        if self.private is None:
            return Evaluation(overall, None, overall)
        public, private = (tally(self.metric, p, predicted) for p in (self.public, self.private))
        return Evaluation(public, private, overall)
