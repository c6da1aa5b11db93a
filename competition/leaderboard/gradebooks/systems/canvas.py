"""As Canvas's `lib/gradebook_importer.rb` reads a file."""

import re

from competition.core.errors import Conflict, Refusal
from competition.courses.rosters import is_canvas, plain
from competition.leaderboard.gradebooks.systems.system import GradeColumn, System, number_in
from competition.leaderboard.gradebooks.table import GradeTable

HEADER = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
POINTS_POSSIBLE = "Points Possible"
_TOTAL = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade|Status)")
_WITH_ID = re.compile(r"(.*) \(\d+\)", re.S)


def points_header(title: str) -> str:
    """Canvas skips a column named like one of its own totals, such as “Final Score”."""
    header = " ".join(f"{title} points".split())
    return re.sub(r"(?i)(final|current|override) (score|points|grade|status)", r"\1-\2", header)


class Canvas(System):
    name = "Canvas"
    how_to_export = "Grades, Export, Export Entire Gradebook."
    excused = "EX"

    def exported(self, table: GradeTable) -> bool:
        start = [header.strip() for header in table.header[:3]]
        in_order = start[:2] == HEADER[:2] or start == ["LastName", "FirstName", "ID"]
        return in_order and bool(table.places("section"))

    def from_roster(self, roster: GradeTable) -> GradeTable:
        if not is_canvas(roster.header):
            raise Conflict(
                "Canvas finds students by its own IDs, and this course has no roster from Canvas. "
                "Export the gradebook from Canvas, and have Holdout fill it in."
            )
        # Always under `Student`, since `LastName` needs a setting that a site may switch off.
        names = self.name_places(roster)[::-1]
        others = [roster.places(plain(header)) for header in HEADER[1:]]
        rows = [
            [", ".join(row[place] for place in names), *(row[at[0]] if at else "" for at in others)]
            for row in roster.rows
        ]
        return GradeTable(list(HEADER), rows)

    def key_place(self, table: GradeTable) -> int:
        return table.places("id")[0]

    def new_title(self, title: str) -> str:
        return points_header(title)

    def name_places(self, table: GradeTable) -> list[int]:
        return table.places("student") or super().name_places(table)

    def is_student(self, row: list[str]) -> bool:
        """Not so the rows of maxima and of posting policies, or the test student."""
        is_test = "studenttest" in (plain(row[0]), plain(row[0] + row[1]))
        return POINTS_POSSIBLE not in row[0] and any(map(str.strip, row[:3])) and not is_test

    def grade_columns(self, table: GradeTable) -> list[GradeColumn]:
        maxima = _maxima(table) or [""] * len(table.header)
        columns = []
        for place in range(table.places("section")[0] + 1, len(table.header)):
            header, maximum = table.header[place].strip(), number_in(maxima[place])
            with_id = _WITH_ID.fullmatch(header)
            is_skipped = _TOTAL.search(header) or "read only" in maxima[place]
            if not is_skipped and (with_id or maximum is not None):
                columns.append(GradeColumn(place, with_id[1] if with_id else header, maximum))
        return columns

    def add_column(self, table: GradeTable, title: str, maximum: float) -> int:
        if total := _TOTAL.search(title):
            raise Refusal(f"Canvas skips a column with “{total[0]}” in its name. Choose another.")
        if _WITH_ID.fullmatch(title):
            raise Refusal(
                "Canvas takes a number in brackets at the end of a name for an assignment's id. "
                "Choose another name."
            )
        if (maxima := _maxima(table)) is None:
            table.rows.insert(0, maxima := [POINTS_POSSIBLE] + [""] * (len(table.header) - 1))
        table.insert(place := len(table.header), title)
        maxima[place] = f"{maximum:g}"
        return place

    def how_to_import(self, table: GradeTable, new: dict[str, float]) -> str:
        return "In Canvas: Grades, Import." + " Choose “A new assignment” when asked." * bool(new)

    def write(self, table: GradeTable) -> bytes:
        table.encoding = "utf-8"  # a byte-order mark would become part of the first header
        if table.separator == "\t":
            table.separator = ","
        return table.to_bytes()


def _maxima(table: GradeTable) -> list[str] | None:
    return next((row for row in table.rows if POINTS_POSSIBLE in row[0]), None)
