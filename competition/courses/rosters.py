"""Reading a class list as Canvas, Moodle, Blackboard, Brightspace or a spreadsheet saves it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from competition.core.errors import Refusal
from competition.courses.models import ColumnMapping, RosterRow
from competition.courses.names import tidy
from scoring.files.limits import Limits
from scoring.tables.reading import read_cells

LIMITS = Limits(upload_bytes=10**7, unpacked_bytes=5 * 10**7, rows=20_000, columns=1_000)

# Headers without case, spaces or punctuation. The keys are in order of preference.
CANVAS = ("student", "id", "sisuserid", "sisloginid", "section")
WHOLE_NAMES = ("name", "fullname", "studentname", "student")
FIRST_NAMES = ("firstname", "givenname", "first", "forename")
LAST_NAMES = ("lastname", "surname", "familyname", "last")
KEYS = (
    "username",
    "orgdefinedid",
    "emailaddress",
    "email",
    "idnumber",
    "studentid",
    "studentnumber",
    "id",
)
IDS = (*KEYS, "sisuserid", "sisloginid")
GROUPS = ("section", "group", "groups")
ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d+")


@dataclass(frozen=True)
class RosterSheet:
    columns: list[str]
    rows: list[dict[str, str]]

    def find(self, *headers: str) -> str:
        """The first of these that the sheet has, as the sheet spells it, or else ""."""
        spelled = {plain(column): column for column in reversed(self.columns)}
        return next((spelled[key] for key in map(plain, headers) if key in spelled), "")

    def find_all(self, *headers: str) -> list[str]:
        return list(filter(None, map(self.find, headers)))


def read_sheet(data: bytes) -> RosterSheet:
    frame = read_cells(data, LIMITS)
    columns = list(frame.columns)
    rows = frame.to_numpy(dtype=object).tolist()
    sheet = RosterSheet(columns, [dict(zip(columns, row, strict=True)) for row in rows])
    lone_stranger = len(columns) == 1 and not sheet.find(*WHOLE_NAMES, *KEYS)
    if lone_stranger or any(re.fullmatch(r"\S+@\S+\.\w+|\d{4,}", c[:200]) for c in columns[:5]):
        raise Refusal(
            f"The file starts with “{columns[0][:60]}”, which may be a student. "
            "Put a first row over the columns, such as “Name” and “Email”."
        )
    if not rows:
        raise Refusal("The file has a header but no students.")
    return sheet


def is_canvas(columns: Sequence[str]) -> bool:
    """Whether these are Canvas's columns, and so `ID` is its own number for a student."""
    headers = set(map(plain, columns))
    has_names = "student" in headers or {"LastName", "FirstName"} <= set(columns)
    return has_names and "id" in headers and not headers.isdisjoint(CANVAS[2:])


def guess_mapping(sheet: RosterSheet) -> tuple[ColumnMapping, bool]:
    """The likeliest mapping, and whether it is sure enough to use without asking."""
    if is_canvas(sheet.columns) and sheet.find("student"):
        return ColumnMapping(
            [sheet.find("student")], sheet.find("id"), sheet.find_all(*CANVAS)
        ), True
    parts = [sheet.find(*FIRST_NAMES), sheet.find(*LAST_NAMES)]
    name = parts if all(parts) else sheet.find_all(*WHOLE_NAMES)[:1]
    keys = sheet.find_all(*KEYS)
    key = min(keys, key=lambda column: sum(not row[column] for row in sheet.rows), default="")
    known = {*name, *keys, *sheet.find_all(*IDS, *GROUPS)}
    identity = [column for column in sheet.columns if column in known]
    # An unknown column may hold half of the name, or the only thing that tells students apart.
    sure = (all(parts) and bool(key)) or identity == sheet.columns
    return ColumnMapping(name or keys[:1], key, identity), sure and bool(name or key)


def students_in(sheet: RosterSheet, mapping: ColumnMapping) -> dict[str, RosterRow]:
    """Each student once, under the form of the key by which a later upload finds them again."""
    places = {column: found for column in mapping.identity if (found := sheet.find(column))}
    places |= {column: column for column in mapping.identity if column in sheet.columns}
    if missing := [c for c in (*mapping.name, mapping.key) if c and c not in places]:
        raise Refusal(
            f"This file has no column “{missing[0]}”, which the roster has. "
            "Upload it in the same form as before, or remove the roster first: "
            "students get their seats back on the next one."
        )
    students: dict[str, RosterRow] = {}
    for row in sheet.rows:
        cells = {column: row[place] for column, place in places.items()}
        if _is_nobody(cells, mapping):
            continue
        student = _student(cells, mapping)
        first = students.setdefault(student_key(cells, mapping), student)
        if first is not student and not mapping.key:
            raise Refusal(
                f"“{student.name}” is there twice. Add a column that tells students apart, "
                "such as “Email” or “ID”."
            )
        if first.name != student.name:  # the same name is one student, in two sections
            raise Refusal(
                f"“{first.name}” and “{student.name}” have the same {mapping.key}, "
                f"“{cells[mapping.key]}”. Each student needs their own."
            )
    if not students:
        raise Refusal("The file has a header but no students.")
    return students


def student_key(cells: dict[str, str], mapping: ColumnMapping) -> str:
    return settled(cells[mapping.key] if mapping.key else _name(cells, mapping))


def settled(cell: str) -> str:
    """A cell without what a trip through a spreadsheet changes: 007, 7 and 7.0 are one id."""
    cell = cell.removeprefix("#")  # which Brightspace puts before its IDs
    whole = re.fullmatch(r"(\d+)(\.0+)?", cell)
    return whole[1].lstrip("0") or "0" if whole else " ".join(cell.casefold().split())


def plain(header: str) -> str:
    """A header without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, header.casefold()))


def _name(cells: dict[str, str], mapping: ColumnMapping) -> str:
    name = " ".join(cells[column] for column in mapping.name).strip()
    last, comma, first = name.partition(",")
    is_last_first = [plain(column) for column in mapping.name] == ["student"]
    return f"{first.strip()} {last}" if is_last_first and comma and "," not in first else name


def _is_nobody(cells: dict[str, str], mapping: ColumnMapping) -> bool:
    """Canvas adds rows for the points possible, its posting policy and its test student."""
    name, key = plain(_name(cells, mapping)), cells.get(mapping.key)
    has_sis_id = any(cell for column, cell in cells.items() if plain(column) == "sisuserid")
    if (
        mapping.name[0].casefold() in ("student", "firstname")
        and name == "teststudent"
        and not has_sis_id
    ):
        return True
    return not key and name in ("", "pointspossible")


def _student(cells: dict[str, str], mapping: ColumnMapping) -> RosterRow:
    name = tidy(_name(cells, mapping) or cells[mapping.key], "A name on the roster", 150)
    for column, cell in cells.items():
        if len(cell) > 1_000:
            raise Refusal(f"The {column} of “{name}” is longer than the limit of 1,000 characters.")
        if ROUNDED_ID.fullmatch(cell):
            raise Refusal(
                f"The {column} of “{name}” is “{cell}”: a spreadsheet has rounded it. "
                "Upload the file as it was exported."
            )
    if mapping.key and not cells[mapping.key]:
        raise Refusal(f"“{name}” has no {mapping.key}. Fill it in, or delete that row.")
    return RosterRow(name, cells)
