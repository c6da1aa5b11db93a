"""A competition's definition. The web form and competition.toml both come down to `Spec`."""

import tomllib
from collections.abc import Mapping
from datetime import date, datetime
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from scoring.errors import BadInput

Slug = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]*$", max_length=60)]
Name = Annotated[str, Field(min_length=1, max_length=200)]
Cell = bool | int | float | str | date
Where = dict[str, Cell | list[Cell]]
Feedback = Literal["score", "ladder", "blind"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Data(Section):
    outcome: Name
    inputs: list[Name]
    where: Where = {}
    groups: list[Name] = []
    train_only: list[Name] = []
    id: Name | None = None
    truth: Name | None = None
    known_because: dict[str, str] = {}  # by input: why it is known at prediction time
    date_order: Literal["day_first", "month_first"] | None = None
    credit: str = ""
    can_be_looked_up: bool = False


class Unit(Section):
    name: Name = "row"
    column: Name | None = None


class Scoring(Section):
    metric: Literal["mse", "rmse", "mae", "r2", "accuracy", "log_loss", "brier", "auc"] = "mse"


class SplitDesign(Section):
    kind: Literal["random", "stratified", "time", "column", "per_team"] = "random"
    hidden: int | float = 0.3
    public: float = Field(0.5, gt=0, le=1)
    column: Name | None = None
    seed: int | None = Field(None, ge=0, lt=2**63)


class Rules(Section):
    daily_limit: int = Field(5, ge=0, le=100_000)
    total_limit: int = Field(0, ge=0, le=100_000)
    team_size: int = Field(1, ge=1, le=100)
    opens: datetime | None = None
    closes: datetime | None = None
    reveals: datetime | None = None
    feedback: Feedback = "score"
    share_solution: bool = False


class Reference(Section):
    name: Name
    model: Literal["constant", "linear", "polynomial", "knn", "boosting"]
    k: int | None = Field(None, ge=1)
    degree: int | None = Field(None, ge=1, le=30)
    inputs: list[Name] | None = None


class ExtraTest(Section):
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=40)]
    where: Where


class Spec(Section):
    course: Slug
    slug: Slug
    title: Name
    description: str = Field("", max_length=50_000)
    data: Data
    unit: Unit = Unit()
    score: Scoring = Scoring()
    split: SplitDesign = SplitDesign()
    rules: Rules = Rules()
    references: list[Reference] | None = Field(None, max_length=30)  # None: the default set
    extra_tests: list[ExtraTest] = Field([], max_length=10)

    @property
    def id_column(self) -> str:
        return self.data.id or "id"

    @model_validator(mode="after")
    def outcome_stays_hidden(self) -> Self:
        if self.data.outcome in self.data.inputs:
            raise ValueError(f"The outcome “{self.data.outcome}” can't also be an input.")
        return self


def validate_spec(fields: Mapping[str, Any]) -> Spec:
    try:
        return Spec.model_validate(fields)
    except ValidationError as error:
        raise BadInput(*(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()))


def read_spec(data: bytes) -> Spec:
    return validate_spec(tomllib.loads(data.decode("utf-8-sig")))


def write_spec(spec: Spec) -> str:
    """competition.toml, without the seed."""
    return tomli_w.dumps(spec.model_dump(exclude_none=True, exclude={"split": {"seed"}}))
