"""Files made from the roster alone: for a system's importer, or for a spreadsheet."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal

from django.http import FileResponse

from competition.core.errors import Conflict
from competition.core.web import private_download, spreadsheet
from competition.courses.class_list import identity_columns
from competition.courses.matching import lookalikes
from competition.definition.access import CompetitionAccess
from competition.leaderboard.gradebooks.mark_sheet import MarkSheet, competition_sheet
from competition.leaderboard.gradebooks.systems import SYSTEMS
from competition.leaderboard.gradebooks.systems.canvas import points_header
from competition.leaderboard.gradebooks.systems.system import System
from competition.leaderboard.gradebooks.table import GradeTable
from competition.leaderboard.grades.files import for_excel, grades_file

FileForm = Literal["full", "import", "canvas", "moodle", "blackboard", "brightspace"]


@dataclass(frozen=True)
class ImportFile:
    content: bytes
    advice: str
    left_out: list[str]  # students whom the importer couldn't find for certain


def competition_gradebook(access: CompetitionAccess, form: FileForm) -> FileResponse:
    return grades_file(access) if form == "full" else sheet_file(competition_sheet(access), form)


def sheet_file(sheet: MarkSheet, form: FileForm, *, total: bool = False) -> FileResponse:
    """A file to import has every item or only their `total`: a system would add up both."""
    if form == "full":
        return private_download(sheet.file_name("grades"), _full(sheet))
    sheet.require_points()
    sheet = replace(sheet, items=[sheet.total]) if total else sheet
    if form == "import":
        return private_download(sheet.file_name("points"), _identity_and_points(sheet))
    return private_download(sheet.file_name(form), import_file(sheet, SYSTEMS[form]).content)


def import_file(sheet: MarkSheet, system: System) -> ImportFile:
    """Raises Conflict, which says what to do instead, where the importer wouldn't take it."""
    columns = sheet.course.roster_columns
    # Without a roster there are only names and user names that the students typed.
    identities = [(columns and one.identity) or [""] * len(columns) for one in sheet.students]
    table = system.from_roster(GradeTable(columns, identities))
    keys = table.cells(system.key_place(table))
    students, rows, left_out = [], [], []
    holders = Counter(key.casefold() for key in keys)
    # A seat would get 0, while its owner's work may stand under an account that has no seat.
    free = [one for one in sheet.students if not one.membership]
    unseated = [one.name for one in sheet.students if one.identity is None]
    doubtful = {free[at].name for at, _ in lookalikes([one.name for one in free], unseated)}
    for student, row, key in zip(sheet.students, table.rows, keys, strict=True):
        is_doubtful = not student.membership and student.name in doubtful
        if key.strip("#") and holders[key.casefold()] == 1 and not is_doubtful:
            students.append(student)
            rows.append(row)
        else:
            left_out.append(student.name)
    if not rows:
        raise Conflict(
            f"{system.name} could find nobody on the roster for certain. "
            "Give the students their seats, or have Holdout fill in its gradebook."
        )
    table.rows, new, out_of = list(rows), {}, system.new_maximum
    for item in sheet.items:
        title = system.new_title(item.title)
        if title in new:
            title = system.new_title(f"{item.title}, {item.slug}")
        new[title] = out_of or item.possible
        points = [item.points(student, out_of) for student in students]
        system.check_new_grades(points)
        place = system.add_column(table, title, new[title])
        for row, earned in zip(rows, points, strict=True):
            row[place] = str(earned)
    table.disarm_formulas()
    advice = system.how_to_import(table, new)
    if out_of:
        advice = f"The points are scaled to {out_of:g}. {advice}"
    return ImportFile(system.write(table), advice, left_out)


def _identity_and_points(sheet: MarkSheet) -> bytes:
    """Whoever the roster lacks is left out, since a row that matches nobody can stop an import."""
    header = [*identity_columns(sheet.course), *(points_header(item.title) for item in sheet.items)]
    rows = (
        [*student.identity, *(item.points(student) for item in sheet.items)]
        for student in sheet.students
        if student.identity
    )
    return spreadsheet(header, rows)


def _full(sheet: MarkSheet) -> bytes:
    columns, items = identity_columns(sheet.course), [*sheet.items, sheet.total]
    titles = [f"{item.title} (out of {item.possible})" for item in items]
    provisional, nobody = " ".join(sheet.total.provisional), [""] * len(columns)
    rows = (
        [*(one.identity or nobody), one.name, *(item.points(one) for item in items), provisional]
        for one in sheet.students
    )
    return for_excel(spreadsheet([*columns, "Name in Holdout", *titles, "Provisional"], rows))
