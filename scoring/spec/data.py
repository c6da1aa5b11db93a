"""The tables `[data]`, `[unit]` and `[[extra_tests]]`: which columns and rows are used."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator, model_validator

from scoring.spec.moments import Moment
from scoring.spec.section import SLUG_OF_ANY_CASE, Name, Names, Section, Where, repeats
from scoring.wording import listed

MAX_OUTCOMES = 50


class Data(Section):
    outcome: Name | Annotated[list[Name], Field(min_length=2, max_length=MAX_OUTCOMES)]
    inputs: Names  # with none, the task is to find the best constant
    files: Name | None = None  # names each row's file, which is an input beside `inputs`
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

    @model_validator(mode="before")
    @classmethod
    def files_stand_apart(cls, fields: Any) -> Any:
        """Students get that column anyway, and no model can use its names."""
        if not isinstance(fields, Mapping) or not fields.get("files"):
            return fields
        inputs = fields.get("inputs", [])
        if isinstance(inputs, list):
            inputs = [name for name in inputs if name != fields["files"]]
        return {**fields, "inputs": inputs}

    @property
    def given(self) -> list[str]:
        """The columns that students have for the hidden rows too: the files', and the inputs."""
        return [self.files, *self.inputs] if self.files else self.inputs

    @property
    def outcomes(self) -> list[str]:
        """The outcomes' columns, as a list even if there is one."""
        return [self.outcome] if isinstance(self.outcome, str) else self.outcome

    @property
    def outcome_name(self) -> str:
        """For sentences: the outcome's name, or a short list of several."""
        return listed(self.outcomes)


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


class ExtraTest(Section):
    name: str = Field(pattern=SLUG_OF_ANY_CASE, max_length=40)
    where: Annotated[Where, Field(min_length=1)]
    after: Moment | None = None  # in a split by time, it has only the rows that follow this


def column_problems(data: Data) -> Iterator[str]:
    """A sentence for each column that is given roles which exclude each other."""
    for key in ("inputs", "groups", "train_only"):
        yield from repeats(f"data.{key}", getattr(data, key))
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
    if data.files and data.files in (*data.outcomes, *data.train_only, *data.groups, data.truth):
        yield f"“{data.files}” names the rows' files (data.files), so it can't have another role."
    for name in (*data.outcomes, *data.given, *data.train_only):
        if data.id is None and name.lower() == "id":
            yield (
                f"The column “{name}” would clash with the ids that Holdout makes. "
                "Keep it as the id with data.id, rename it, or leave it out."
            )
    for name in data.known_because:
        if name not in data.given:
            yield f"data.known_because explains “{name}”, which is not in data.inputs."
