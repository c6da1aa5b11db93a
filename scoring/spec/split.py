"""The table `[split]`."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from pydantic import Field, field_validator, model_validator

from scoring.spec.data import Data
from scoring.spec.moments import Moment, Stretch
from scoring.spec.section import Name, Section

DEFAULT_HIDDEN = 0.3
TIME_KEYS = ("after", "last", "until", "public_rows")
LATER_KINDS = ("time", "column")  # those that can wait for outcomes


class SplitDesign(Section):
    kind: Literal["random", "stratified", "time", "column", "per_team"] = "random"
    hidden: int | float = DEFAULT_HIDDEN
    public: float = Field(0.5, gt=0, le=1)
    column: Name | None = None
    seed: int | None = Field(None, ge=0, lt=2**63)
    after: Moment | None = None  # hide all that follows it; a day is taken whole
    last: Stretch | None = None  # hide this much of the table's end, such as "3 months"
    until: Moment | None = None  # rows that follow it are in no file
    public_rows: Literal["earliest", "random"] | None = None
    outcomes_later: bool = False  # hidden rows may have no outcome yet

    @model_validator(mode="before")
    @classmethod
    def with_what_the_kind_implies(cls, fields: Any) -> Any:
        kind = fields.get("kind") if isinstance(fields, Mapping) else None
        if kind == "time" and fields.get("public_rows") is None:
            return {**fields, "public_rows": "earliest"}
        return {**fields, "public": 1.0} if kind == "per_team" else fields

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
    """A sentence for each way in which a key doesn't suit the kind of split."""
    if split.kind == "time" and not split.column:
        yield "A split by time needs split.column, the column that holds the time."
    if split.kind == "column" and not split.column:
        yield "A split by column needs split.column, which holds Train, Public, Private or Ignored."
    if split.kind in ("random", "per_team") and split.column:
        yield f"split.column has no use when split.kind is “{split.kind}”. Remove it."
    if split.kind == "per_team" and data.files:
        yield (
            "data.files can't be used with a split for each team, since every team would need "
            "zips of its own. Choose another split.kind."
        )
    if split.kind in ("time", "column") and split.column in data.outcomes:
        yield f"split.column can't be the outcome “{split.column}” in a split by {split.kind}."
    if split.kind == "column" and split.column and split.column in (*data.inputs, data.id):
        yield f"split.column “{split.column}” can't be in test.csv: it says which rows are public."
    for key in TIME_KEYS:
        if split.kind != "time" and getattr(split, key) is not None:
            yield f"split.{key} has no use when split.kind is “{split.kind}”. Remove it."
    if split.outcomes_later and split.kind not in LATER_KINDS:
        yield "split.outcomes_later needs a split by time or by a column, to say which rows wait."
    cuts = [key for key in ("after", "last") if getattr(split, key) is not None]
    if len(cuts := cuts + ["hidden"] * (split.hidden != DEFAULT_HIDDEN)) > 1:
        yield f"split.{cuts[0]} and split.{cuts[1]} both say where to cut. Keep one of them."
