"""As Blackboard's Grade Center reads a file under Work Offline."""

import re

from competition.core.errors import Conflict, Refusal
from competition.leaderboard.gradebooks.systems.system import GradeColumn, System, number_in
from competition.leaderboard.gradebooks.table import GradeTable

NEEDS_COLUMN = (
    "Blackboard takes a column that it didn't make for text worth 0 points. Create the column in "
    "Blackboard, download the gradebook, and have Holdout fill it in."
)
# Such as "Lab 2 [Total Pts: 10 Score] |48213", which ends with the column's id.
_COLUMN = re.compile(r"(.*?)(?: \[([^\[\]]*)\])? ?\|\d+", re.S)
_NOT_POINTS = re.compile(r"up to|Text|Letter|Percentage|Complete")  # "up to" is a calculated one


class Blackboard(System):
    name = "Blackboard"
    how_to_export = "Create the column first. Then Grade Center, Work Offline, Download."
    creates_columns = False
    which_column = "Choose the column to fill. If it isn't listed, create it in Blackboard first."

    def exported(self, table: GradeTable) -> bool:
        has_ids = any(_COLUMN.fullmatch(header.strip()) for header in table.header[3:])
        return has_ids or len(table.places("username", "studentid", "lastname")) == 3

    def from_roster(self, roster: GradeTable) -> GradeTable:
        raise Conflict(NEEDS_COLUMN)

    def key_place(self, table: GradeTable) -> int:
        return (table.places("username") or [2])[0]  # its place in every language

    def name_places(self, table: GradeTable) -> list[int]:
        return super().name_places(table) or [1, 0]

    def grade_columns(self, table: GradeTable) -> list[GradeColumn]:
        found = (_COLUMN.fullmatch(header.strip()) for header in table.header)
        return [
            GradeColumn(place, column[1], number_in(column[2] or ""))
            for place, column in enumerate(found)
            if column and not _NOT_POINTS.search(column[2] or "")
        ]

    def add_column(self, table: GradeTable, title: str, maximum: float) -> int:
        raise Refusal(NEEDS_COLUMN)

    def how_to_import(self, table: GradeTable, new: dict[str, float]) -> str:
        return "In Blackboard: Grade Center, Work Offline, Upload. In Ultra: Upload Gradebook."

    def extension(self, table: GradeTable) -> str:
        return "xls" if table.separator == "\t" else "csv"

    def write(self, table: GradeTable) -> bytes:
        if table.separator == ";":
            table.separator = ","
        return table.to_bytes(quote_all=True)
