"""The table `[score]`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

from pydantic import ConfigDict, Field, field_validator, model_validator
from pydantic_core import PydanticKnownError

from scoring.errors import BadInput
from scoring.metrics import METRICS, Metric
from scoring.metrics.several import averaged, shared_companions
from scoring.spec.section import Section, repeats
from scoring.wording import joined

MAX_ALSO = 6


class Scoring(Section):
    """Metrics' names. Any other keys are their parameters, which they declare themselves."""

    model_config = ConfigDict(extra="allow")

    metric: str | dict[str, str] = "mse"  # for all outcomes, or by outcome
    also: list[str] = Field([], max_length=MAX_ALSO, exclude_if=lambda names: not names)

    @model_validator(mode="before")
    @classmethod
    def without_removed_keys(cls, keys: Any) -> Any:
        if not isinstance(keys, Mapping):
            return keys
        return {key: value for key, value in keys.items() if value is not None}

    @field_validator("metric", mode="before")
    @classmethod
    def registered(cls, name: Any) -> Any:
        names = list(name.values()) if isinstance(name, dict) and name else [name]
        if any(one not in list(METRICS) for one in names):
            expected = joined([repr(known) for known in METRICS], "or")
            raise PydanticKnownError("literal_error", {"expected": expected})
        return name

    @model_validator(mode="after")
    def parameters_fit(self) -> Self:
        known = [*(companion.name for companion in self.companions), *METRICS]
        problems = repeats("score.also", self.also) + [
            f"score.also can name {joined(known, 'or')}, not “{name[:60]}”."
            for name in self.also
            if name not in known
        ]
        if problems:
            raise BadInput(*problems)
        for name in (*self.also, *self.names[1:]):
            if name in METRICS:  # and no companion
                self._bound(name)
        return self

    def bound(self, outcomes: Sequence[str] = ()) -> Metric:
        """The metric with its parameters or, for several outcomes, the mean of theirs."""
        if len(outcomes) > 1:
            return averaged([self.of_outcome(outcome).bound() for outcome in outcomes])
        first = self.names[0]
        theirs = _keys_of([*self.names, *self.also]) - _keys_of([first])
        keys = {key: value for key, value in (self.model_extra or {}).items() if key not in theirs}
        return METRICS[first].bind(keys)

    @property
    def names(self) -> list[str]:
        """The ranked metric, or the different ones of several outcomes."""
        if isinstance(self.metric, str):
            return [self.metric]
        return list(dict.fromkeys(self.metric.values()))

    def of_outcome(self, outcome: str) -> "Scoring":
        """The score of one outcome among several, with nothing shown beside it."""
        return self._only(self.metric if isinstance(self.metric, str) else self.metric[outcome])

    def _only(self, name: str) -> "Scoring":
        return Scoring(metric=name, **self.keys_for([name]))

    def _bound(self, name: str) -> Metric:
        return METRICS[name].bind(self.keys_for([name]))

    @property
    def ranked(self) -> list[Metric]:
        """The metrics of `names`, with their parameters."""
        return [self._bound(name) for name in self.names]

    def keys_for(self, names: Iterable[str]) -> dict[str, Any]:
        """Those of its parameters that these metrics take."""
        taken = _keys_of(names)
        return {key: value for key, value in (self.model_extra or {}).items() if key in taken}

    @property
    def others(self) -> list["Scoring"]:
        """For each metric of `also`, the section that would rank by it."""
        return [self._only(name) for name in self.also if name in METRICS]

    @property
    def companions(self) -> tuple[Metric, ...]:
        """What is shown beside the ranked score without being asked for."""
        return shared_companions([self.bound(), *(METRICS[name] for name in self.names[1:])])

    @property
    def also_metrics(self) -> tuple[Metric, ...]:
        """Everything that is shown beside the ranked score."""
        return (*self.companions, *(other.bound() for other in self.others))

    @property
    def columns(self) -> list[str]:
        """The table's columns that any of its metrics reads, beside the outcome."""
        read = (name for metric in (*self.ranked, *self.also_metrics) for name in metric.columns)
        return list(dict.fromkeys(read))


def _keys_of(metrics: Iterable[str]) -> set[str]:
    return {key for name in metrics if name in METRICS for key in METRICS[name].takes.model_fields}


def outcome_problems(outcomes: Sequence[str], score: Scoring) -> Iterator[str]:
    """A sentence for each way in which a score doesn't suit a list of outcomes."""
    yield from repeats("data.outcome", outcomes)
    if isinstance(score.metric, dict):
        for name in [name for name in outcomes if name not in score.metric]:
            yield f"score.metric has no metric for the outcome “{name}”."
        for name in [name for name in score.metric if name not in outcomes]:
            yield f"score.metric names “{name[:60]}”, which is not in data.outcome."
    metrics = [METRICS[name] for name in score.names] if len(outcomes) > 1 else []
    if metrics and score.columns:
        yield f"With several outcomes, a formula can use only y and p, not “{score.columns[0]}”."
    directions = {metric.higher_is_better: metric.label for metric in metrics}
    if len(directions) > 1:
        yield (
            f"score.metric can't average {directions[True]}, where higher is better, with "
            f"{directions[False]}, where lower is. Choose scores that point the same way."
        )
