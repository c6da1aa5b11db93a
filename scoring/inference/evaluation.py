"""The hidden outcomes of one test, held ready to score predictions against."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from scoring.arrays import Conversion, Values
from scoring.errors import BadInput
from scoring.inference.tally import Part, Tally, score_own, tally_own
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
    also: Sequence[tuple["Hidden", Conversion]] = ()  # the same rows, by each further score

    def evaluate(self, predicted: Values) -> Evaluation:
        """Score predictions on the public, the private and all hidden rows."""
        owns = [part.own(predicted) for part in self._parts]
        tallies = [tally_own(self.metric, *pair) for pair in zip(self._parts, owns, strict=True)]
        for other, convert in self.also:
            # A file is accepted for the ranked score alone, so another can be undefined on it.
            with np.errstate(all="ignore"), suppress(BadInput):
                converted = convert(predicted)
                scores = [
                    score_own(
                        other.metric, part, own if converted is predicted else part.own(converted)
                    )[0]
                    for part, own in zip(other._parts, owns, strict=True)
                ]
                for ranked, found in zip(tallies, scores, strict=True):
                    if math.isfinite(found.score + found.se):
                        also = ranked.score.also
                        also[other.metric.name] = {"score": found.score, "se": found.se}
        overall, *halves = tallies
        public, private = halves or (overall if self.public else None, None)
        return Evaluation(public, private, overall)

    @property
    def _parts(self) -> list[Part]:
        """Those that differ: all hidden rows, and then any public and private ones."""
        if self.public is None or self.private is None:
            return [self.overall]
        return [self.overall, self.public, self.private]
