"""What the tables of competition.toml share: their base class and their types of values."""

from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator

MAX_INPUTS = 10_000
MAX_SLUG = 60
SLUG = r"^[a-z0-9][a-z0-9_-]*$"
SLUG_OF_ANY_CASE = r"^[A-Za-z0-9][A-Za-z0-9_-]*$"
Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"\S")]
Names = Annotated[list[Name], Field(max_length=MAX_INPUTS)]
Cell = bool | int | float | str | date | datetime
Where = dict[str, Cell | list[Cell]]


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


def repeats(key: str, names: Iterable[str]) -> list[str]:
    """A sentence for each name that a key lists more than once."""
    return [f"{key} names “{name}” more than once." for name, n in Counter(names).items() if n > 1]
