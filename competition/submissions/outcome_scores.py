"""A submission's own score on each of several outcomes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from competition.definition.hidden import config_of, outcome_constants, solution_of
from competition.definition.models import Competition
from scoring.inference.extremes import is_far_off
from scoring.inference.tally import Score


@dataclass(frozen=True)
class OutcomeScores:
    outcome: str
    metric: str
    label: str
    public: Score | None = None
    private: Score | None = None
    overall: Score | None = None


def outcome_scores(
    competition: Competition, stored: Mapping[str, Mapping[str, list[Any]]], *, in_full: bool
) -> list[OutcomeScores]:
    """From those that are `stored`, by part and then by outcome.

    Unless `in_full`, each is rounded, and left out if it is far off by its own constant: a wild
    prediction of an outcome in small units hardly moves the mean, yet spells that outcome.
    """
    if not any(stored.values()):
        return []
    solution, found = solution_of(competition), []
    for part in solution.target.parts:
        own = {name: Score(*scores[part.outcome]) for name, scores in stored.items() if scores}
        if not in_full:
            constant = outcome_constants(solution.stored_split)[part.outcome]
            config = replace(config_of(solution), metric=part.metric, constant=constant)
            own = {name: s.rounded() for name, s in own.items() if not is_far_off(s.score, config)}
        found.append(OutcomeScores(part.outcome, part.metric.name, part.metric.label, **own))
    return found
