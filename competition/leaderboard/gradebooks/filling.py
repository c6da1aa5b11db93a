"""A system's own gradebook, handed back with one column filled. The file is never stored."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

from django.core.files.uploadedfile import UploadedFile
from django.http import FileResponse
from ninja import Schema
from pydantic import Field

from competition.core.errors import Conflict, Refusal
from competition.core.web import private_download
from competition.courses.class_list import Enrolled
from competition.courses.rosters import GROUPS, IDS, ROUNDED_ID, plain
from competition.leaderboard.gradebooks.mark_sheet import MarkSheet
from competition.leaderboard.gradebooks.matching import (
    Match,
    Person,
    Status,
    id_kinds,
    ids_in,
    match_rows,
)
from competition.leaderboard.gradebooks.systems import system_of
from competition.leaderboard.gradebooks.systems.system import GradeColumn, number_in
from competition.leaderboard.gradebooks.table import LIMITS, read_export
from scoring.wording import count_of, listed

MOST_POINTS = 100_000


class FillOptions(Schema):
    # A header, an item's title, or the name of a new column.
    column: Annotated[str, Field(max_length=1000)] = ""
    # What full marks are worth in that column.
    out_of: Annotated[float, Field(ge=0.01, le=MOST_POINTS)] | None = None
    accept_likely: bool = False


@dataclass(frozen=True)
class StudentPoints:
    name: str
    alias: str
    points: float  # in Holdout, unscaled


@dataclass(frozen=True)
class RowReport:
    name: str
    id: str
    status: Status | Literal["excused"]
    why: str
    students: list[StudentPoints]
    was: str
    points: float | None  # None where the cell stays as it was


@dataclass(frozen=True)
class FillReport:
    system: str
    columns: list[str]  # those that take points
    column: str  # the one that is filled; empty while there is a problem
    problem: str  # why there is no file yet
    notes: list[str]
    advice: str
    provisional: list[str]
    rows: list[RowReport]
    not_in_file: list[StudentPoints]


class Filling:
    """One upload. `fill` says what `download` gives."""

    def __init__(self, sheet: MarkSheet, file: "UploadedFile[bytes]") -> None:
        sheet.require_points()
        self.sheet, self.item = sheet, sheet.total
        self.table = read_export(file.read(LIMITS.upload_bytes + 1))
        self.system = system_of(self.table)
        self.columns = {
            self.table.header[column.place].strip(): column
            for column in self.system.grade_columns(self.table)
        }
        self.rows = [row for row in self.table.rows if self.system.is_student(row)]
        self.people = self._people()
        key = self.system.key_place(self.table)
        self.keys = [row[key].strip() for row in self.rows]
        self.content = b""

    @cached_property
    def matches(self) -> list[Match]:
        course = self.sheet.course
        kinds, names = id_kinds(course.roster_columns), course.roster_mapping.name
        places = [
            place
            for place, column in enumerate(course.roster_columns)
            if column == course.roster_mapping.key
            or (column not in names and kinds[place] not in GROUPS)
        ]
        students = [
            Person(one.name, ids_in(one.identity, kinds, places), joined=bool(one.membership))
            if one.identity
            else Person(one.name, {})
            for one in self.sheet.students
        ]
        return match_rows(self.people, students)

    def suggested_column(self) -> str:
        """The one that is named after the competition, if there is just one."""
        titles = {plain(self.item.title), plain(f"{self.item.title} points")}
        found = [
            header
            for header, column in self.columns.items()
            if titles & {plain(column.title), plain(column.title.partition(": ")[2])}
        ]
        return found[0] if len(found) == 1 else ""

    def fill(self, choices: FillOptions) -> FillReport:
        """Call it once: it changes the table."""
        notes, problem, advice, header = list(self.table.notes), "", "", ""
        try:
            column, out_of, is_new = self._column_for(choices)
            rows = self._report_rows(column.place, out_of, choices.accept_likely)
            written = [row.points for row in rows if row.points is not None]
            if is_new:
                self.system.check_new_grades(written)
            if not written:
                raise Conflict("No row is matched to a student, so there is nothing to fill in.")
            notes += self._write(column, out_of, rows)
            self.content = self.system.write(self.table)
            advice = self.system.how_to_import(self.table, {column.title: out_of} if is_new else {})
            header = self.table.header[column.place]
        except Refusal as refusal:
            problem, rows = str(refusal), self._report_rows(None, None, accept_likely=False)
        named = {place for match in self.matches for place in match.students}
        absent = [one for place, one in enumerate(self.sheet.students) if place not in named]
        return FillReport(
            system=self.system.name,
            columns=list(self.columns),
            column=header,
            problem=problem,
            notes=notes,
            advice=advice,
            provisional=self.item.provisional,
            rows=rows,
            not_in_file=[self._with_points(one) for one in absent],
        )

    def download(self, choices: FillOptions) -> FileResponse:
        if problem := self.fill(choices).problem:
            raise Conflict(problem)
        name = self.sheet.file_name(self.system.name.lower(), self.system.extension(self.table))
        return private_download(name, self.content, self.table.encoding.removesuffix("-sig"))

    def _people(self) -> list[Person]:
        table, roster_key = self.table, plain(self.sheet.course.roster_mapping.key)
        places = {*table.places(*IDS, *filter(None, [roster_key])), *table.address_places()}
        places.add(self.system.key_place(table))
        for place in places:
            for cell in filter(ROUNDED_ID.fullmatch, table.cells(place)):
                raise Refusal(
                    f"A spreadsheet has rounded an ID to “{cell}”. Upload the file as it was "
                    "exported."
                )
        kinds, names = id_kinds(table.header), self.system.name_places(table)
        return [
            Person(
                " ".join(row[place].strip() for place in names).strip()[:300],
                ids_in(row, kinds, sorted(places)),
            )
            for row in self.rows
        ]

    def _column_for(self, choices: FillOptions) -> tuple[GradeColumn, float, bool]:
        """The column, added if need be; what full marks are worth in it; and whether it is new."""
        name, possible = choices.column.strip() or self.suggested_column(), self.item.possible
        if not name:
            raise Refusal(self.system.which_column)
        found = [
            column
            for header, column in self.columns.items()
            if header == name
            or (name not in self.columns and column.title.casefold() == name.casefold())
        ]
        headers = [header.strip().casefold() for header in self.table.header]
        if len(found) > 1 or headers.count(name.casefold()) > 1:
            named = listed([f"“{self.table.header[column.place]}”" for column in found] or [name])
            raise Refusal(f"Several columns have that name ({named}). Choose or export just one.")
        if found:
            return found[0], choices.out_of or self._full_marks_in(found[0]), False
        if name.casefold() in headers:
            raise Refusal(f"“{name}” is not a column that {self.system.name} takes points in.")
        if not name.isprintable() or name[0] in "=+-@":
            raise Refusal("A column's name is one line, and can't start with =, +, - or @.")
        out_of = choices.out_of or self.system.new_maximum or possible
        return (
            GradeColumn(self.system.add_column(self.table, name, out_of), name, out_of),
            out_of,
            True,
        )

    def _full_marks_in(self, column: GradeColumn) -> float:
        """Unless the two maxima are the same, only the organizer knows whether to scale."""
        possible = self.item.possible
        if column.maximum is None:
            raise Refusal(
                f"The file doesn't give the maximum of “{column.title}”. Say what full marks are "
                f"worth there: {possible} leaves the points as they are."
            )
        if column.maximum not in (0, possible):
            raise Refusal(
                f"“{column.title}” is out of {column.maximum:g}, and the points are out of "
                f"{possible}. Say what full marks are worth: {column.maximum:g} scales the points, "
                f"and {possible} leaves them as they are."
            )
        return possible

    def _report_rows(
        self, place: int | None, out_of: float | None, accept_likely: bool
    ) -> list[RowReport]:
        reports = []
        for row, key, person, match in zip(
            self.rows, self.keys, self.people, self.matches, strict=True
        ):
            students = [self.sheet.students[at] for at in match.students]
            was = "" if place is None else row[place].strip()
            is_excused = bool(was) and was.upper() == self.system.excused
            is_sure = match.status == "matched" or (match.status == "likely" and accept_likely)
            is_filled = place is not None and is_sure and not is_excused
            reports.append(
                RowReport(
                    name=person.name,
                    id=key,
                    status="excused" if is_excused else match.status,
                    why="The student is excused." if is_excused else match.why,
                    students=[self._with_points(student) for student in students],
                    was=was,
                    points=self.item.points(students[0], out_of) if is_filled else None,
                )
            )
        return reports

    def _write(self, column: GradeColumn, out_of: float, reports: list[RowReport]) -> list[str]:
        """Fills the cells, and says what an organizer wouldn't expect."""
        grades = (row[other.place] for row in self.table.rows for other in self.columns.values())
        has_commas = any(re.fullmatch(r"\d+,\d\d?", cell) for cell in grades)
        point = "," if has_commas and self.system.takes_decimal_commas else "."
        replaced, possible, notes = 0, self.item.possible, []
        for row, report in zip(self.rows, reports, strict=True):
            if report.points is not None:
                row[column.place] = str(report.points).replace(".", point)
                replaced += report.was not in ("", "-") and number_in(report.was) != report.points
        if out_of != possible:
            notes.append(f"The points are scaled, so that {possible} becomes {out_of:g}.")
        if column.maximum not in (None, out_of):
            notes.append(f"The column is out of {column.maximum:g}, and full marks get {out_of:g}.")
        if over := sum((report.points or 0) > out_of for report in reports):
            notes.append(
                f"Adjustments put {count_of(over, 'grade')} above full marks. Check that "
                f"{self.system.name} allows that in this column."
            )
        if replaced:
            notes.append(f"This replaces {count_of(replaced, 'grade')} already in the column.")
        if formulas := self.table.disarm_formulas():
            notes.append(f"An apostrophe keeps {count_of(formulas, 'cell')} from being a formula.")
        return notes

    def _with_points(self, student: Enrolled) -> StudentPoints:
        return StudentPoints(student.name, student.alias, self.item.points(student))
