"""The points and stretches of time by which a split is cut."""

import math
import re
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Annotated, Any

from pydantic import BeforeValidator

_STRETCH = re.compile(
    r"(?i)\s*(?:the\s+)?(?:(?:last|latest|final)\s+)?([1-9]\d{0,5})?\s*"
    r"(hour|day|week|month|quarter|year)s?\s*"
)


def read_cut(value: Any) -> Any:
    """A day, a time or a number. Stored definitions are JSON, where a day is text."""
    for parse in (int, float, date.fromisoformat, datetime.fromisoformat):
        if isinstance(value, str):
            with suppress(ValueError):
                value = parse(value.strip())
    if isinstance(value, date) and 1000 <= value.year <= 9000:
        if isinstance(value, datetime) and value.tzinfo:  # as the times in a table are read
            return value.astimezone(UTC).replace(tzinfo=None)
        return value
    if isinstance(value, int | float) and abs(value) < 2**63 and math.isfinite(value):
        return value
    raise ValueError("must be a day such as 2012-09-30, or a number where the times are numbers")


def stretch_of(text: str) -> tuple[int, str] | None:
    """The count and the unit of “3 months” or “the last year”, or None for other text."""
    found = _STRETCH.fullmatch(text[:100])
    return (int(found[1] or 1), found[2].lower()) if found else None


def _stretch(value: Any) -> str:
    if not (found := stretch_of(str(value))):
        raise ValueError("must be a number of hours, days, weeks, months, quarters or years")
    count, unit = found
    return f"{count} {unit}{'s' * (count > 1)}"


Moment = Annotated[int | float | datetime | date, BeforeValidator(read_cut)]
Stretch = Annotated[str, BeforeValidator(_stretch)]
