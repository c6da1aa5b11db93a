"""A solution's split and hidden outcomes, kept in memory between submissions."""

import hashlib
from collections.abc import Callable
from copy import copy
from datetime import datetime
from functools import lru_cache
from typing import Any, TypeVar, cast

from django.core.cache import cache

from competition.definition.models import Competition, Solution, StoredScore, StoredSplit
from scoring.arrays import Floats, Values
from scoring.inference.entries import BoardConfig
from scoring.inference.evaluation import Hidden
from scoring.inference.extremes import constant_loss
from scoring.inference.outcomes import discreet_scores
from scoring.inference.similarity import sketch
from scoring.inference.tally import Tally
from scoring.metrics import Metric
from scoring.splits import Split
from scoring.splits.layout import UPLOADED
from scoring.targets import Target

Kept = TypeVar("Kept")


def solution_of(competition: Competition) -> Solution:
    """The current one, which must exist."""
    assert competition.solution_id
    if not Competition.solution.is_cached(competition):
        competition.solution = copy(_solution(competition.solution_id, competition.created_at))
    assert competition.solution
    competition.solution.competition = competition
    return competition.solution


@lru_cache(maxsize=32)
def _solution(pk: int, created_at: datetime) -> Solution:
    """The fields that never change. The time tells apart two databases that use the same key."""
    return Solution.objects.defer("preview", "leaks", "checked_against", "corrections").get(pk=pk)


def split_of(solution: Solution, split_seed: int | None = None) -> Split:
    return solution.stored_split.read(split_seed)


def hidden_of(solution: Solution, test: str = "", split_seed: int | None = None) -> Hidden:
    return _hidden(solution.stored_split, test, split_seed)


@lru_cache(maxsize=8)
def _hidden(stored: StoredSplit, test: str, split_seed: int | None) -> Hidden:
    return stored.read(split_seed, scoring_only=split_seed is None).hidden(test)


@lru_cache(maxsize=8)
def upload_times(stored: StoredSplit) -> tuple[Floats, Values]:
    """When the outcome of each row to predict first came, and the constant that can stand in."""
    split = stored.read(scoring_only=True)
    return split.frame[UPLOADED].to_numpy()[split.test_positions()], split.constant


def scored_fields(hidden: Hidden, predicted: Values, *, ladder: bool = False) -> dict[str, Any]:
    """The fields of a `Scored` row. A part with no outcome yet has a tally, but no score."""
    fields: dict[str, Any] = {"sketch": sketch(predicted).astype("<f8").tobytes()}
    parts: dict[str, Tally | None] = vars(hidden.evaluate(predicted))
    target = cast(Target, hidden.expected.format)
    by_outcome = discreet_scores(target, hidden, predicted) if hidden.metric.parts else {}
    for part, tally in parts.items():
        if tally:
            # A ladder decides on the public losses' last digits.
            fields[part] = tally.to_bytes(exact=ladder and part == "public")
        if tally and tally.units:
            each = {name: (s.score, s.se, s.n) for name, s in by_outcome.get(part, {}).items()}
            fields[f"{part}_score"] = StoredScore(**vars(tally.score), by_outcome=each)
    return fields


def config_of(solution: Solution) -> BoardConfig:
    competition, stored = solution.competition, solution.stored_split
    return BoardConfig(
        solution.metric,
        solution.facts.unit,
        competition.seed,
        competition.rules.feedback,
        supplied_division=solution.spec.split.kind == "column",
        public_first=solution.facts.periods is not None,
        weighted=bool(solution.spec.data.weight),
        constant=_constant_loss(stored),
        also=_also(stored),
    )


@lru_cache(maxsize=256)
def _also(stored: StoredSplit) -> dict[str, tuple[Metric, float | None]]:
    # A companion is a part of the ranked score, so it is far off only when that is.
    also: dict[str, tuple[Metric, float | None]]
    also = {metric.name: (metric, None) for metric in stored.spec.metric.companions}
    for other in stored.spec.others:
        scored_by_it = StoredSplit(stored.file, other.model_dump_json())
        also[other.metric.name] = other.metric, _constant_loss(scored_by_it)
    return also


@lru_cache(maxsize=256)
def outcome_constants(stored: StoredSplit) -> dict[str, float]:
    """Of several outcomes, each one's own `constant_loss`."""

    def each(split: Split) -> dict[str, float]:
        return {own.target.outcome: _loss_of_constant(own) for own in split.by_outcome}

    return _kept("constants", stored, each)


@lru_cache(maxsize=256)
def _constant_loss(stored: StoredSplit) -> float:
    return _kept("constant", stored, _loss_of_constant)


def _loss_of_constant(split: Split) -> float:
    public, training = split.hidden().public, split.training_positions
    assert public
    return constant_loss(split.target, split.outcomes(training), public, split.weights(training))


def _kept(name: str, stored: StoredSplit, of: Callable[[Split], Kept]) -> Kept:
    """Kept in the database too, so that only the first process to ask reads the split."""
    score = hashlib.sha256(stored.spec.score.model_dump_json().encode()).hexdigest()
    key = f"{name}:{score}:{stored.file}"
    return cast(Kept, cache.get_or_set(key, lambda: of(stored.read(scoring_only=True)), None))
