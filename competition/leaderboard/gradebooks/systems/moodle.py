"""As Moodle's `grade/import/csv` reads a file."""

import re

from competition.core.errors import Conflict, Refusal
from competition.courses.rosters import GROUPS, IDS
from competition.leaderboard.gradebooks.systems.system import GradeColumn, System, fullest
from competition.leaderboard.gradebooks.table import GradeTable

_NOT_POINTS = re.compile(
    r"\((Percentage|Letter|Feedback)\)$|^Feedback:|^Course total$| total \(Real\)$"
)


class Moodle(System):
    name = "Moodle"
    how_to_export = "Grades, Export, Plain text file."
    new_maximum = 100
    takes_decimal_commas = False  # not in a new item

    def exported(self, table: GradeTable) -> bool:
        """In another language it still has addresses, and “(Real)” or the time of the export."""
        if len(table.header) < 3 or not _keys(table):
            return False
        in_brackets = any(header.strip().endswith(")") for header in table.header)
        return bool(table.places("idnumber", "emailaddress") or in_brackets or _times(table))

    def from_roster(self, roster: GradeTable) -> GradeTable:
        if not _keys(roster):
            raise Conflict(
                "Moodle finds students by e-mail address, user name or ID number, and this course "
                "has no roster with one. Export the gradebook from Moodle, and have Holdout fill "
                "it in."
            )
        # No other ID goes along: at a blank one Moodle aborts, or grades the student above again.
        names = super().name_places(roster) or roster.places("name", "fullname", "student")[:1]
        kept = [*names, fullest(roster, _keys(roster))]
        return GradeTable(
            [roster.header[place] for place in kept],
            [[row[place] for place in kept] for row in roster.rows],
        )

    def key_place(self, table: GradeTable) -> int:
        return fullest(table, _keys(table))

    def new_title(self, title: str) -> str:
        return f"{super().new_title(title)}, out of 100"

    def name_places(self, table: GradeTable) -> list[int]:
        known = super().name_places(table)
        return known if len(known) == 2 else [at for at in (0, 1) if at not in _keys(table)]

    def grade_columns(self, table: GradeTable) -> list[GradeColumn]:
        profile = table.places(*IDS, *GROUPS, "institution", "department", "suspended")
        start = max(*profile, *_keys(table), *self.name_places(table), 0) + 1
        times = _times(table)
        return [
            GradeColumn(place, re.sub(r" \(\w+\)$", "", header), None)
            for place, header in enumerate(map(str.strip, table.header))
            if (place >= start or header.endswith("(Real)"))
            and place not in times
            and not _NOT_POINTS.search(header)
        ]

    def add_column(self, table: GradeTable, title: str, maximum: float) -> int:
        table.insert(len(table.header), title, "-")  # in a new item, only this means "no grade"
        return len(table.header) - 1

    def how_to_import(self, table: GradeTable, new: dict[str, float]) -> str:
        key = table.header[self.key_place(table)]
        separator = {";": " and semicolons", "\t": " and tabs"}.get(table.separator, "")
        target = "“New grade item”, which is out of 100" if new else "their grade item"
        others = {maximum for maximum in new.values() if maximum != self.new_maximum}
        then = "".join(
            f" Then set its maximum to {other:g}, without rescaling." for other in others
        )
        return (
            f"In Moodle: Grades, Import, CSV file, with UTF-8{separator}. Identify users by "
            f"“{key}” and no other column, and map the points to {target}.{then}"
        )

    def write(self, table: GradeTable) -> bytes:
        key = self.key_place(table)
        if "" in (cells := table.cells(key)):
            raise Refusal(
                f"Row {cells.index('') + 2:,} has no {table.header[key]}, so Moodle would abort or "
                "grade the wrong student. Export the gradebook with e-mail addresses, or delete "
                "that row."
            )
        return super().write(table)


def _keys(table: GradeTable) -> list[int]:
    """The columns that can identify a user, the safest first."""
    return table.address_places() + table.places("username", "idnumber")


def _times(table: GradeTable) -> list[int]:
    """“Last downloaded from this course”, in seconds since 1970."""
    return [place for place, cell in enumerate(table.rows[0]) if re.fullmatch(r"\d{10}", cell)][-1:]
