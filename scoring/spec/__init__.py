"""A competition's definition. The web form and competition.toml both come down to `Spec`."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, time, tzinfo
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticKnownError

from scoring.errors import BadInput
from scoring.metrics import METRICS, Metric
from scoring.metrics.several import averaged, can_be_averaged
from scoring.spec.errors import explain
from scoring.spec.schedule import in_zone
from scoring.wording import abridged, joined

MAX_SPEC_BYTES = 2_000_000
MAX_INPUTS = 10_000
MAX_OUTCOMES = 50
MAX_ALSO = 6

Slug = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]*$", max_length=60)]
CourseSlug = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=60)]
Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"\S")]
Names = Annotated[list[Name], Field(max_length=MAX_INPUTS)]
Cell = bool | int | float | str | date | datetime
Where = dict[str, Cell | list[Cell]]
Codes = Annotated[list[Annotated[str, Field(max_length=100)] | int | float], Field(max_length=50)]
ColumnType = Literal["number", "date", "text"]
Feedback = Literal["score", "ladder", "blind"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def plain_value(cls, value: Any, info: ValidationInfo) -> Any:
        # Left alone, pydantic would read `daily_limit = true` as 1.
        if (
            isinstance(value, bool)
            and cls.model_fields[str(info.field_name)].annotation is not bool
        ):
            raise ValueError("can't be true or false")
        if isinstance(value, str) and "\0" in value:
            raise ValueError("can't hold a NUL character")
        return value


class Reading(Section):
    """The organizer's corrections to how the table's file is read. Absent, the reader decides."""

    sheet: Name | None = None  # of a workbook, or a data frame in an R file
    separator: Literal[",", ";", "\t", "|", " "] | None = None
    header: Annotated[int, Field(ge=1, le=1_000)] | Literal["none"] | None = None
    names: Names = []  # in place of the first columns' own
    decimal: Literal[".", ","] | None = None
    types: dict[str, ColumnType] = {}
    missing: Codes | dict[str, Codes] = []  # for every column, or by column
    keep_all_rows: bool = False

    def missing_in(self, column: str) -> list[str]:
        """The codes that stand for a missing value in a column."""
        codes = self.missing.get(column, []) if isinstance(self.missing, dict) else self.missing
        return [str(code).strip() for code in codes]


class Data(Section):
    outcome: Name | Annotated[list[Name], Field(min_length=2, max_length=MAX_OUTCOMES)]
    inputs: Names  # with none, the task is to find the best constant
    where: Where = {}
    groups: list[Name] = Field([], max_length=20)
    train_only: Names = []
    id: Name | None = None
    truth: Name | None = None
    weight: Name | None = None  # students see it only as one of `inputs` or `train_only`
    known_because: dict[str, str] = {}  # by input: why it is known at prediction time
    date_order: Literal["day_first", "month_first"] | None = None
    credit: str = Field("", max_length=2_000)
    can_be_looked_up: bool = False

    @field_validator("outcome", mode="before")
    @classmethod
    def one_needs_no_list(cls, outcome: Any) -> Any:
        return outcome[0] if isinstance(outcome, list) and len(outcome) == 1 else outcome

    @property
    def outcomes(self) -> list[str]:
        return [self.outcome] if isinstance(self.outcome, str) else self.outcome

    @property
    def outcome_name(self) -> str:
        """For sentences: the outcome's name, or a short list of several."""
        return abridged(self.outcomes)


class Unit(Section):
    name: Name = "row"
    column: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def named_after_its_column(cls, fields: Any) -> Any:
        """Several rows can't be called one row."""
        if isinstance(fields, Mapping) and fields.get("name", "row") == "row":
            column = fields.get("column")
            return {**fields, "name": column} if column and isinstance(column, str) else fields
        return fields


class Scoring(Section):
    """Metrics' names. Any other keys are their parameters, which they declare themselves."""

    model_config = ConfigDict(extra="allow")

    metric: str | dict[str, str] = "mse"  # for all outcomes, or by outcome
    also: list[str] = Field([], max_length=MAX_ALSO, exclude_if=lambda names: not names)

    @model_validator(mode="before")
    @classmethod
    def without_removed_keys(cls, keys: Any) -> Any:
        is_table = isinstance(keys, Mapping)
        return (
            {key: value for key, value in keys.items() if value is not None} if is_table else keys
        )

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
        known = [*(companion.name for companion in self.bound().companions), *METRICS]
        problems = _repeats("score.also", self.also) + [
            f"score.also can name {joined(known, 'or')}, not “{name[:60]}”."
            for name in self.also
            if name not in known
        ]
        if problems:
            raise BadInput(*problems)
        for other in self.others:
            other.bound()
        for name in self.names[1:]:
            METRICS[name].bind(self.keys_for([name]))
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
        name = self.metric if isinstance(self.metric, str) else self.metric[outcome]
        return Scoring(metric=name, **self.keys_for([name]))

    def keys_for(self, names: Iterable[str]) -> dict[str, Any]:
        """Those of its parameters that these metrics take."""
        taken = _keys_of(names)
        return {key: value for key, value in (self.model_extra or {}).items() if key in taken}

    @property
    def others(self) -> list["Scoring"]:
        """For each metric of `also`, the section that would rank by it."""
        return [
            Scoring(metric=name, **self.keys_for([name])) for name in self.also if name in METRICS
        ]

    @property
    def also_metrics(self) -> tuple[Metric, ...]:
        """Everything that is shown beside the ranked score."""
        return (*self.bound().companions, *(other.bound() for other in self.others))

    @property
    def columns(self) -> list[str]:
        """The table's columns that any of its metrics reads, beside the outcome."""
        metrics = [METRICS[name].bind(self.keys_for([name])) for name in self.names]
        read = (name for metric in (*metrics, *self.also_metrics) for name in metric.columns)
        return list(dict.fromkeys(read))


def _keys_of(metrics: Iterable[str]) -> set[str]:
    return {key for name in metrics if name in METRICS for key in METRICS[name].takes.model_fields}


class SplitDesign(Section):
    kind: Literal["random", "stratified", "time", "column", "per_team"] = "random"
    hidden: int | float = 0.3
    public: float = Field(0.5, gt=0, le=1)
    column: Name | None = None
    seed: int | None = Field(None, ge=0, lt=2**63)

    @model_validator(mode="before")
    @classmethod
    def per_team_has_no_private_rows(cls, fields: Any) -> Any:
        per_team = isinstance(fields, Mapping) and fields.get("kind") == "per_team"
        return {**fields, "public": 1.0} if per_team else fields

    @field_validator("hidden")
    @classmethod
    def count_or_share(cls, hidden: float) -> float:
        if 0 < hidden < 1:
            return hidden
        # 1.0 could mean one unit or all of them.
        if hidden == int(hidden) and hidden >= (1 if isinstance(hidden, int) else 2):
            return int(hidden)
        raise ValueError("must be a whole number of units, or a share above 0 and below 1")


class Rules(Section):
    daily_limit: int = Field(5, ge=0, le=100_000)
    total_limit: int = Field(0, ge=0, le=100_000)
    team_size: int = Field(1, ge=1, le=100)
    # A time without an offset stays naive here: the site knows the course's time zone.
    opens: datetime | None = None
    closes: datetime | None = None
    reveals: datetime | None = None
    feedback: Feedback = "score"
    share_solution: bool = False

    @field_validator("opens", "closes", "reveals", mode="before")
    @classmethod
    def moment(cls, value: Any, info: ValidationInfo) -> Any:
        if value is None:
            return None
        text = str(value).strip()
        try:
            parsed = datetime.fromisoformat(text)
        except ValueError:
            raise ValueError("must be a date or time such as 2030-05-17T18:00:00") from None
        if not 1970 <= parsed.year <= 9000:
            raise ValueError("must be between the years 1970 and 9000")
        whole_day = info.field_name == "closes" and re.fullmatch(r"[\d-]+", text)
        return datetime.combine(parsed, time.max) if whole_day else parsed


class Reference(Section):
    name: Name
    model: Literal["constant", "linear", "polynomial", "knn", "boosting"]
    k: int | None = Field(None, ge=1, le=1_000)
    degree: int | None = Field(None, ge=1, le=30)
    inputs: Annotated[Names, Field(min_length=1)] | None = None


class ExtraTest(Section):
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=40)]
    where: Annotated[Where, Field(min_length=1)]


class Spec(Section):
    course: CourseSlug
    slug: Slug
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

    @property
    def metric(self) -> Metric:
        return self.score.bound(self.data.outcomes)

    def of_outcome(self, outcome: str) -> Self:
        """The definition as if that were its only outcome."""
        data = self.data.model_copy(update={"outcome": outcome})
        return self.model_copy(update={"data": data, "score": self.score.of_outcome(outcome)})

    @property
    def others(self) -> list[Self]:
        """The same definition, ranked by each metric of `score.also`."""
        return [self.model_copy(update={"score": score}) for score in self.score.others]

    @property
    def id_column(self) -> str:
        return self.data.id or "id"

    @model_validator(mode="after")
    def parts_agree(self) -> Self:
        problems = [
            *_column_problems(self.data),
            *outcome_problems(self.data.outcomes, self.score),
            *_split_problems(self.split, self.data),
            *schedule_problems(self.rules),
            *_reference_problems(self.references or [], self.data),
            *_repeats("extra_tests", (test.name.lower() for test in self.extra_tests)),
        ]
        if problems:
            raise BadInput(*problems)
        return self


def _repeats(key: str, names: Iterable[str]) -> list[str]:
    return [f"{key} names “{name}” more than once." for name, n in Counter(names).items() if n > 1]


def _column_problems(data: Data) -> Iterator[str]:
    for key in ("inputs", "groups", "train_only"):
        yield from _repeats(f"data.{key}", getattr(data, key))
    for key, hidden in (*(("outcome", name) for name in data.outcomes), ("truth", data.truth)):
        if hidden in data.inputs:
            yield f"The {key} “{hidden}” can't also be in data.inputs: test.csv would show it."
        if hidden and hidden == data.id:
            yield f"The {key} “{hidden}” can't also be data.id: test.csv would show it."
    if data.truth == data.outcome:
        yield f"data.truth must be another column than the outcome “{data.outcome}”."
    if data.truth and len(data.outcomes) > 1:
        yield "data.truth is the truth of one outcome, so it can't be used with several."
    if data.weight and data.weight == data.id:
        yield f"data.weight must be another column than the id “{data.id}”."
    if "usage" in map(str.lower, data.outcomes):
        yield "data.outcome can't be called “Usage”, a column of solution.csv. Rename it."
    for name in data.train_only:
        if name in data.inputs:
            yield f"“{name}” can't be in both data.inputs and data.train_only."
    for name in (*data.outcomes, *data.inputs, *data.train_only):
        if data.id is None and name.lower() == "id":
            yield (
                f"The column “{name}” would clash with the ids that Holdout makes. "
                "Keep it as the id with data.id, rename it, or leave it out."
            )
    for name in data.known_because:
        if name not in data.inputs:
            yield f"data.known_because explains “{name}”, which is not in data.inputs."


def outcome_problems(outcomes: Sequence[str], score: Scoring) -> Iterator[str]:
    """A sentence for each way in which a score doesn't suit a list of outcomes."""
    yield from _repeats("data.outcome", outcomes)
    if isinstance(score.metric, dict):
        for name in [name for name in outcomes if name not in score.metric]:
            yield f"score.metric has no metric for the outcome “{name}”."
        for name in [name for name in score.metric if name not in outcomes]:
            yield f"score.metric names “{name[:60]}”, which is not in data.outcome."
    metrics = [METRICS[name] for name in score.names] if len(outcomes) > 1 else []
    for metric in [*metrics, *(score.also_metrics if metrics else ())]:
        if not can_be_averaged(metric):
            yield f"The score “{metric.name}” takes one outcome, and data.outcome has several."
    if metrics and score.columns:
        yield f"With several outcomes, a formula can use only y and p, not “{score.columns[0]}”."
    directions = {metric.higher_is_better: metric.label for metric in metrics}
    if len(directions) > 1:
        yield (
            f"score.metric can't average {directions[True]}, where higher is better, with "
            f"{directions[False]}, where lower is. Choose scores that point the same way."
        )


def _split_problems(split: SplitDesign, data: Data) -> Iterator[str]:
    if split.kind == "time" and not split.column:
        yield "A split by time needs split.column, the column that holds the time."
    if split.kind == "column" and not split.column:
        yield "A split by column needs split.column, which holds Train, Public, Private or Ignored."
    if split.kind in ("random", "per_team") and split.column:
        yield f"split.column has no use when split.kind is “{split.kind}”. Remove it."
    if split.kind in ("time", "column") and split.column in data.outcomes:
        yield f"split.column can't be the outcome “{split.column}” in a split by {split.kind}."
    if split.kind == "column" and split.column and split.column in (*data.inputs, data.id):
        yield f"split.column “{split.column}” can't be in test.csv: it says which rows are public."


def schedule_problems(rules: Rules, zone: tzinfo | None = None) -> Iterator[str]:
    """A sentence for each pair of opening, closing and reveal times that is out of order.

    A time with an offset is compared with one without only if the course's `zone` is given.
    """
    for early, late in (("opens", "closes"), ("closes", "reveals"), ("opens", "reveals")):
        first, second = (in_zone(getattr(rules, key), zone) for key in (early, late))
        if (
            first
            and second
            and (first.tzinfo is None) == (second.tzinfo is None)
            and second < first
        ):
            yield f"rules.{late} can't be before rules.{early}."


def _reference_problems(references: list[Reference], data: Data) -> Iterator[str]:
    yield from _repeats("references", (reference.name for reference in references))
    for reference in references:
        subject = f"In references, “{reference.name}”"
        for key, model in (("k", "knn"), ("degree", "polynomial")):
            given = getattr(reference, key) is not None
            if reference.model == model and not given:
                yield f"{subject} needs the key {key}."
            if reference.model != model and given:
                yield f"{subject} has the key {key}, which only the model “{model}” takes."
        for name in reference.inputs or ():
            if name not in data.inputs:
                yield f"{subject} uses “{name}”, which is not in data.inputs."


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


def read_spec(data: bytes) -> Spec:
    """A definition from the bytes of competition.toml. Raises BadInput if it can't be used."""
    return validate_spec(read_toml(data))


def read_toml(data: bytes) -> dict[str, Any]:
    """The keys and values of competition.toml, unchecked. Raises BadInput if it isn't TOML."""
    if len(data) > MAX_SPEC_BYTES:
        raise BadInput(f"The definition is larger than {MAX_SPEC_BYTES // 10**6} MB.")
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise BadInput("The definition is not UTF-8 text, which TOML must be.") from None
    except RecursionError:
        raise BadInput("The definition is nested too deeply.") from None
    except ValueError as error:
        raise BadInput(f"The definition is not valid TOML: {error}.") from None


def write_spec(spec: Spec) -> str:
    """The text of competition.toml for a definition, without the seed."""
    fields = spec.model_dump(exclude_none=True, exclude={"split": {"seed"}, "reading": True})
    if corrections := spec.reading.model_dump(exclude_defaults=True):
        fields["reading"] = corrections
    return tomli_w.dumps(fields)
