"""As Brightspace's Grades tool imports a file."""

import re

from competition.core.errors import Conflict, Refusal
from competition.leaderboard.gradebooks.systems.system import (
    GradeColumn,
    System,
    fullest,
    number_in,
)
from competition.leaderboard.gradebooks.table import GradeTable
from scoring.wording import joined

KEYS = {"orgdefinedid": "OrgDefinedId", "username": "Username"}
END = "End-of-Line Indicator"
# Such as "Lab 2 Points Grade <Numeric MaxPoints:10 Weight:5>".
_COLUMN = re.compile(r"(.*) Points Grade(?: <Numeric(?: MaxPoints:([\d.,]++))?[^>]*+>)?", re.S)


class Brightspace(System):
    name = "Brightspace"
    how_to_export = "Grades, Enter Grades, Export, with “Points grade” and the students' names."

    def exported(self, table: GradeTable) -> bool:
        is_its_own = table.places("orgdefinedid", "endoflineindicator") or self.grade_columns(table)
        return bool(is_its_own and table.places(*KEYS))

    def from_roster(self, roster: GradeTable) -> GradeTable:
        named = {place: name for key, name in KEYS.items() for place in roster.places(key)}
        if not named:
            raise Conflict(
                "Brightspace finds students by OrgDefinedId or Username, and this course has no "
                "roster with either. Export the gradebook from Brightspace, and have Holdout fill "
                "it in."
            )
        key = self.key_place(roster)
        return GradeTable([named[key]], [[row[key]] for row in roster.rows])

    def key_place(self, table: GradeTable) -> int:
        return fullest(table, table.places(*KEYS))

    def grade_columns(self, table: GradeTable) -> list[GradeColumn]:
        found = (_COLUMN.fullmatch(header.strip()) for header in table.header)
        return [
            GradeColumn(place, column[1], number_in(column[2] or ""))
            for place, column in enumerate(found)
            if column
        ]

    def add_column(self, table: GradeTable, title: str, maximum: float) -> int:
        header = f"{title.removesuffix(' Points Grade')} Points Grade"
        if header in table.header:
            raise Refusal(f"The file has a column “{header}” already.")
        place = (table.places("endoflineindicator") or [len(table.header)])[0]
        table.insert(place, header)
        return place

    def how_to_import(self, table: GradeTable, new: dict[str, float]) -> str:
        advice = "In Brightspace: Grades, Enter Grades, Import."
        if new:
            maxima = joined([f"{maximum:g} for “{title}”" for title, maximum in new.items()])
            advice += f" Let it create numeric items, with Maximum Points of {maxima}."
        return advice

    def write(self, table: GradeTable) -> bytes:
        if not table.places("endoflineindicator"):
            table.insert(len(table.header), END, "#")
        table.separator = ","
        return super().write(table)
