"""The tables `[[grading]]`: rules whose points add up to a mark."""

import json
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Discriminator, Field, Tag, field_validator, model_validator

from scoring.metrics import Metric
from scoring.spec.rules import Deadline
from scoring.spec.score import Scoring
from scoring.spec.section import Name, Section

MAX_RULES, MAX_BANDS, MAX_POINTS = 50, 20, 1000
Points = Annotated[float, Field(ge=0, le=MAX_POINTS)]
Rows = Literal["private", "public", "overall", "splits"]
Bar = str | float  # a reference model's name, or a score
BoundedScore = Annotated[float, Field(ge=-1e30, le=1e30)]
NO_SCORES_PER_TEAM = (
    "Each team has its own split, so one team's training rows are another's hidden ones, and "
    "their scores can't fairly be compared. Points can be given only for taking part."
)


class ByScore(Section):
    """A rule that looks at the final entry's score."""

    rows: Rows = "private"

    @property
    def bars(self) -> tuple[Bar, ...]:
        """What it sets a score against."""
        return ()

    @property
    def references(self) -> list[str]:
        """The names among its bars."""
        return [bar for bar in self.bars if isinstance(bar, str)]


class ByBar(ByScore):
    points: Points
    # The score that its numbers mean. It is filled in, so that a change of score is noticed.
    written_for: str | None = Field(None, max_length=50_000)

    @property
    def has_numbers(self) -> bool:
        return len(self.references) < len(self.bars)

    def renamed(self, old: Collection[str], new: str) -> Self:
        """With the reference `new` in place of any of `old`."""
        keys = ("reference", "start", "to")
        return self.model_copy(update={k: new for k, bar in self if k in keys and bar in old})

    def is_outdated(self, score: Scoring) -> bool:
        """Whether its numbers were written for another score."""
        return self.has_numbers and self.written_for != score_in_short(score)


class Reach(ByBar):
    kind: Literal["reach"]
    reference: Name | None = None
    score: BoundedScore | None = None
    within_noise: bool = False

    @model_validator(mode="after")
    def one_bar(self) -> Self:
        if len(self.bars) != 1:
            raise ValueError("needs either a reference or a score")
        return self

    @property
    def bars(self) -> tuple[Bar, ...]:
        return tuple(bar for bar in (self.reference, self.score) if bar is not None)


class Scale(ByBar):
    model_config = ConfigDict(serialize_by_alias=True)
    kind: Literal["scale"]
    start: Name | BoundedScore = Field(alias="from")
    to: Name | BoundedScore

    @model_validator(mode="after")
    def two_ends(self) -> Self:
        if self.start == self.to:
            raise ValueError("needs two different ends")
        return self

    @property
    def bars(self) -> tuple[Bar, ...]:
        return self.start, self.to


class Band(Section):
    through: int = Field(ge=1, le=100_000)
    points: Points


class Rank(ByScore):
    kind: Literal["rank"]
    bands: list[Band] = Field(min_length=1, max_length=MAX_BANDS)
    within_noise: bool = False

    @field_validator("bands")
    @classmethod
    def in_order(cls, bands: list[Band]) -> list[Band]:
        bands = sorted(bands, key=lambda band: band.through)
        if any(a.through == b.through or a.points < b.points for a, b in pairwise(bands)):
            raise ValueError("must end at different ranks, and give no more points further down")
        return bands

    @property
    def points(self) -> float:
        return self.bands[0].points


class Submitted(Section):
    kind: Literal["submitted"]
    count: int = Field(1, ge=1, le=100_000)
    by: Deadline = None
    points: Points


def _kind(rule: object) -> object:
    return rule.get("kind") if isinstance(rule, dict) else getattr(rule, "kind", None)


Rule = Annotated[
    Annotated[Reach, Tag("reach")]
    | Annotated[Scale, Tag("scale")]
    | Annotated[Rank, Tag("rank")]
    | Annotated[Submitted, Tag("submitted")],
    Discriminator(_kind),
]
Grading = Annotated[list[Rule], Field(max_length=MAX_RULES)]


def score_in_short(score: Scoring) -> str:
    """The ranked metric's name, with whatever else gives its numbers their meaning."""
    keys = {} if isinstance(score.metric, str) else dict(score.metric)
    for metric in score.ranked:
        keys |= metric.parameters.model_dump(mode="json", exclude_defaults=True)
    details = json.dumps(keys, sort_keys=True, ensure_ascii=False) if keys else ""
    return f"{', '.join(sorted(score.names))} {details}".strip()


def written_for(rules: Sequence[Rule], score: Scoring) -> list[Rule]:
    """The rules, with new numbers taken to mean this score."""

    def noted(rule: ByBar) -> str | None:
        return rule.written_for or score_in_short(score) if rule.has_numbers else None

    return [
        rule.model_copy(update={"written_for": noted(rule)}) if isinstance(rule, ByBar) else rule
        for rule in rules
    ]


def grading_problems(
    rules: Sequence[Rule], score: Scoring, metric: Metric, *, per_team: bool
) -> Iterator[str]:
    """A sentence for each rule that can't be used with this score or split."""
    for number, rule in enumerate(rules, 1):
        if per_team and isinstance(rule, ByScore):
            yield f"grading[{number}] goes by score. {NO_SCORES_PER_TEAM}"
        match rule:
            case Scale(start=float(start), to=float(to)) if not rule.is_outdated(score):
                if metric.sign * (start - to) < 0:
                    better = "higher" if metric.higher_is_better else "lower"
                    yield (
                        f"grading[{number}] must run from the worse score to the better, "
                        f"and a {better} {metric.label} is better."
                    )
