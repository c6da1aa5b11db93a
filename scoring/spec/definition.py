"""The whole definition, made of its tables, and the checks between them."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import (
    BaseModel,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from scoring.errors import BadInput
from scoring.metrics import Metric
from scoring.spec.data import Data, ExtraTest, Unit, column_problems
from scoring.spec.errors import explain
from scoring.spec.grading import Grading, grading_problems, written_for
from scoring.spec.reading import Reading
from scoring.spec.references import Reference, reference_problems
from scoring.spec.rounds import MAX_ROUNDS, Round, round_problems, rules_of_round
from scoring.spec.rules import Rules, schedule_problems
from scoring.spec.score import Scoring, outcome_problems
from scoring.spec.section import MAX_SLUG, SLUG, SLUG_OF_ANY_CASE, Name, Section, repeats
from scoring.spec.split import SplitDesign, split_problems


class Spec(Section):
    course: str = Field(pattern=SLUG_OF_ANY_CASE, max_length=MAX_SLUG)
    slug: str = Field(pattern=SLUG, max_length=MAX_SLUG)
    title: Name
    description: str = Field("", max_length=50_000)
    data: Data
    reading: Reading = Reading()
    unit: Unit = Unit()
    score: Scoring = Field(default_factory=Scoring)
    split: SplitDesign = SplitDesign()
    rules: Rules = Rules()
    references: list[Reference] | None = Field(None, max_length=30)  # None: the default set
    extra_tests: list[ExtraTest] = Field([], max_length=10)
    grading: Grading = []
    rounds: list[Round] = Field([], max_length=MAX_ROUNDS)

    @property
    def metric(self) -> Metric:
        """The ranked score, bound to its parameters."""
        return self.score.bound(self.data.outcomes)

    def of_outcome(self, outcome: str) -> Self:
        """The definition as if that were its only outcome."""
        data = self.data.model_copy(update={"outcome": outcome})
        return self.model_copy(update={"data": data, "score": self.score.of_outcome(outcome)})

    def of_round(self, place: int) -> Self:
        """The definition of one of its rounds, which is an ordinary competition."""
        own, following = self.rounds[place], self.rounds[place + 1 : place + 2]
        until = following[0].after if own.until is None and following else own.until
        fields = {
            "slug": f"{self.slug}-{own.name}",
            "title": f"{self.title[: 198 - len(own.name)]}: {own.name}",
            "split": self.split.model_copy(update={"after": own.after, "until": until}),
            "rules": rules_of_round(self.rules, self.rounds, place),
            # No row is in two rounds, or the first one's reveal would give its outcome away.
            "extra_tests": [
                test.model_copy(update={"after": own.after}) if place else test
                for test in self.extra_tests
            ],
        }
        return self.model_copy(update={**fields, "grading": [], "rounds": []})

    @property
    def as_one_split(self) -> Self:
        """With the rows of all its rounds hidden at once, as they are for the leak checks."""
        if not self.rounds:
            return self
        cuts = {"after": self.rounds[0].after, "until": self.rounds[-1].until, "public": 1.0}
        return self.model_copy(update={"split": self.split.model_copy(update=cuts)})

    @property
    def others(self) -> list[Self]:
        """The same definition, ranked by each metric of `score.also`."""
        return [self.model_copy(update={"score": score}) for score in self.score.others]

    @property
    def id_column(self) -> str:
        """What the students' files call their ids."""
        return self.data.id or "id"

    @property
    def id_is_time(self) -> bool:
        """Whether the rows are split by time, and go by that time too."""
        return self.split.kind == "time" and self.data.id == self.split.column

    @model_validator(mode="before")
    @classmethod
    def a_forecast_shows_its_time(cls, fields: Any) -> Any:
        """With no other input, students would not know what time a row is for."""
        data, split = (isinstance(fields, Mapping) and fields.get(key) for key in ("data", "split"))
        if isinstance(data, Mapping) and isinstance(split, Mapping) and not data.get("inputs"):
            time = split.get("kind") == "time" and split.get("column")
            if time and isinstance(time, str) and time != data.get("outcome"):
                return {**fields, "data": {**data, "inputs": [time]}}
        return fields

    @field_validator("grading")
    @classmethod
    def numbers_mean_this_score(cls, rules: Grading, info: ValidationInfo) -> Grading:
        return written_for(rules, info.data["score"]) if "score" in info.data else rules

    @model_validator(mode="after")
    def parts_agree(self) -> Self:
        problems = [
            *column_problems(self.data),
            *outcome_problems(self.data.outcomes, self.score),
            *split_problems(self.split, self.data),
            *schedule_problems(self.rules),
            *round_problems(self.rounds, self.slug, self.split, self.rules),
            *reference_problems(self.references or [], self.data, self.split),
            *repeats("extra_tests", (test.name.lower() for test in self.extra_tests)),
        ]
        if self.split.kind != "time" and any(test.after is not None for test in self.extra_tests):
            problems.append("In extra_tests, after has no use without a split by time. Remove it.")
        if self.grading and not problems:  # until then there may be no metric
            per_team = self.split.kind == "per_team"
            problems += grading_problems(self.grading, self.score, self.metric, per_team=per_team)
        if problems:
            raise BadInput(*problems)
        return self


def validate_spec(fields: Mapping[str, Any]) -> Spec:
    """A definition from its keys and values. Raises BadInput with a sentence for each fault."""
    try:
        return Spec.model_validate(fields)
    except ValidationError as error:
        raise BadInput(*explain(error, Spec)) from None


class _OnlyScore(BaseModel):
    score: Scoring


def validate_score(keys: Any) -> Scoring:
    """The section `[score]` by itself. Raises BadInput with a sentence for each fault."""
    try:
        return _OnlyScore.model_validate({"score": keys}).score
    except ValidationError as error:
        raise BadInput(*explain(error, Spec)) from None
