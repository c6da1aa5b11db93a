"""The table `[reading]`."""

from typing import Annotated, Literal

from pydantic import Field

from scoring.spec.section import Name, Names, Section

Codes = Annotated[list[Annotated[str, Field(max_length=100)] | int | float], Field(max_length=50)]
ColumnType = Literal["number", "date", "text"]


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
