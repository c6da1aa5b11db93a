"""The table `[split]`."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from pydantic import Field, field_validator, model_validator

from scoring.spec.data import Data
from scoring.spec.section import Name, Section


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


def split_problems(split: SplitDesign, data: Data) -> Iterator[str]:
    """A sentence for each way in which split.column doesn't suit the kind of split."""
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
