"""Files for the four systems. What is expected is written out, as each importer wants it."""

import io
from codecs import BOM_UTF8

import pandas as pd
import pytest

from competition.courses.actions import people
from competition.leaderboard.gradebooks.matching import Person, match_rows
from tests.support.gradebooks import post_grades, post_points, take_seat, upload_roster
from tests.support.tables import line_predictions, named

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),A noisy line (8),Final Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,10.00,(read only)
"Núñez, Zoë",41,007,zn,A,-1.50,{},80
"Ray, Al",42,008,ar,A,EX,{},
"New, Kim",43,009,kn,B,3.00,6.00,60
"Student, Test",99,,a1b2,A,,,
"""
MOODLE = """\
First name,Last name,ID number,Institution,Email address,Assignment: A noisy line (Real),\
Course total (Real),Last downloaded from this course
Zoë,Núñez,007,,zn@example.edu,{},-,1798000000
Al,Ray,,,ar@example.edu,{},-,1798000000
Kim,New,009,,kn@example.edu,-,-,1798000000
"""
GERMAN_MOODLE = """\
Vorname;Nachname;ID-Nummer;E-Mail-Adresse;Aufgabe: A noisy line (Punkte);Test: Eins (Punkte)
Zoë;Núñez;007;ZN@example.edu;{};3,50
Al;Ray;;ar@example.edu;{};-
"""
BLACKBOARD = """\
"Last Name","First Name","Username","Student ID","Total [Total Pts: up to 10 Score] |5",\
"A noisy line [Total Pts: 10 Score] |6"
"Núñez","Zoë","zn","007","","{}"
"Ray","Al","ar","","","{}"
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,\
A noisy line Points Grade <Numeric MaxPoints:10 Weight:5>,End-of-Line Indicator
#007,#zn,Núñez,Zoë,{},#
#008,#ar,Ray,Al,{},#
"""
OWN_LIST = "Name,Username,Email\nZoë Núñez,zn,zn@example.edu\nAl Ray,ar,ar@example.edu"


def empty(export):
    return export.format("", "")


def graded(room, roster=OWN_LIST):
    """Zoë gets 2.5 of 10. Al never joins."""
    if roster:
        upload_roster(room, roster)
    room.open()
    zoe = take_seat(room, "Zoë Núñez") if roster else room.student("Zoë Núñez")
    zoe.submit(line_predictions(zoe.download("test.csv"), noise=2))
    post_points(room, 2.5, 7.5)
    return zoe


def send(room, export, call="", where="/competitions/line", **options):
    file = named("export.csv", export if isinstance(export, bytes) else export.encode())
    return room.organizer.post(f"{where}/gradebook{call}", {"file": file, **options})


def filled(room, export, **options):
    response = send(room, export, **options)
    assert response.status_code == 200, response.content
    return response.getvalue()


def refusal(room, export, **options):
    return send(room, export, **options).json()["detail"]


def made(room, form, where="/competitions/line"):
    response = room.organizer.get(f"{where}/grades.csv?form={form}")
    return response.getvalue().decode().splitlines() if response.status_code == 200 else None


def test_each_export_comes_back_byte_for_byte_but_for_one_column(room):
    graded(room)
    for export in (CANVAS, MOODLE, GERMAN_MOODLE, BLACKBOARD, BRIGHTSPACE):
        for text in (export, export.replace("\n", "\r\n")):
            assert filled(room, empty(text), out_of=10) == text.format(2.5, 0).encode()
    gaps = empty(MOODLE).replace("\nAl,", "\n,,,,,,,\n\nAl,")
    assert filled(room, gaps, out_of=10) == MOODLE.format(2.5, 0).encode()
    tabbed = BLACKBOARD.replace('","', '"\t"')
    response = send(room, empty(tabbed).encode("utf-16"))
    assert response.getvalue() == tabbed.format(2.5, 0).encode("utf-16")
    assert "line-blackboard-provisional.xls" in response["Content-Disposition"]
    for encoding in ("utf-8-sig", "cp1252", "utf-16"):
        assert filled(room, empty(CANVAS).encode(encoding)) == CANVAS.format(2.5, 0).encode()
    assert filled(room, empty(MOODLE).encode("utf-8-sig"), out_of=10).startswith(
        BOM_UTF8 + b"First name"
    )
    european = "Student;ID;SIS Login ID;Section;A noisy line (8)\nPoints Possible;;;;10,00\n"
    european += "Núñez, Zoë;41;zn;A;{}\n"
    assert filled(room, european.format("")) == european.format("2,5").encode()
    cells = pd.read_csv(io.StringIO(empty(MOODLE)), dtype=str)
    cells.to_excel(workbook := io.BytesIO(), index=False)
    assert (
        filled(room, workbook.getvalue(), out_of=10)
        == MOODLE.format(2.5, 0).replace("\n", "\r\n").encode()
    )


def test_a_named_column_is_added_as_each_importer_wants_it(room):
    graded(room)

    def last(export, count=1):
        lines = filled(room, empty(export), column="Lab").decode().splitlines()
        return [",".join(line.split(",")[-count:]) for line in lines]

    assert last(CANVAS) == ["Lab", "", "10", "2.5", "0", "", ""]
    assert last(MOODLE) == ["Lab", "25", "0", "-"]
    assert last(BRIGHTSPACE, 2) == ["Lab Points Grade,End-of-Line Indicator", "2.5,#", "0,#"]
    assert "text worth 0 points" in refusal(room, empty(BLACKBOARD), column="Lab")
    assert "abort" in refusal(room, empty(MOODLE), column="Lab", out_of=1000)
    for name, cause in [
        ("Lab Final Score", "Canvas skips"),
        ("Lab (7)", "assignment's id"),
        ("Section", "not a column that Canvas takes points in"),
        ("=1+1", "can't start with"),
    ]:
        assert cause in refusal(room, empty(CANVAS), column=name)
    offered = [
        send(room, empty(export), "/preview").json()["columns"]
        for export in (CANVAS, MOODLE, BLACKBOARD)
    ]
    assert offered == [
        ["Quiz (7)", "A noisy line (8)"],
        ["Assignment: A noisy line (Real)"],
        ["A noisy line [Total Pts: 10 Score] |6"],
    ]


def test_another_maximum_is_asked_about_and_an_excuse_stays(room):
    graded(room)
    assert "“Quiz” is out of 5" in refusal(room, empty(CANVAS), column="quiz")
    report = send(room, empty(CANVAS), "/preview", column="Quiz (7)", out_of=5).json()
    assert [(row["status"], row["was"], row["points"]) for row in report["rows"]] == [
        ("matched", "-1.50", 1.25),
        ("excused", "EX", None),
        ("unmatched", "3.00", None),
    ]
    assert report["notes"] == [
        "The points are scaled, so that 10 becomes 5.",
        "This replaces 1 grade already in the column.",
    ]
    post_points(room, 150, 50)
    assert "doesn't give the maximum" in refusal(room, empty(MOODLE))
    assert filled(room, empty(MOODLE), out_of=100) == MOODLE.format(75, 0).encode()


def test_a_file_that_cannot_work_is_refused_and_formulas_stay_text(room):
    graded(room)
    for export, cause in [
        ("id,y\n1,2", "isn't how Canvas"),
        (empty(MOODLE).replace("ar@example.edu", ""), "Row 3 has no Email address"),
        (empty(CANVAS).replace("007", "1.23457E+11"), "has rounded an ID"),
        (CANVAS.splitlines()[0], "no students"),
        (b"%PDF-1.4", "a PDF"),
        (b"a,b\n" * 3_000_000, "10 MB"),
        ("Student,ID,Section\n" + "a,1,A\n" * 20_001, "20,000"),
    ]:
        assert cause in refusal(room, export, out_of=10)
    for text, kept in [("=SUM(1)", "'"), ("+1+1", "'"), ("@A1", "'"), ("- well-made", "")]:
        sent = filled(room, empty(CANVAS).replace('"New, Kim"', text)).decode()
        assert sent == CANVAS.format(2.5, 0).replace('"New, Kim"', kept + text)


def test_typed_names_are_filled_only_once_accepted_and_namesakes_never(room):
    graded(room, roster="")
    for name in ("Al Ray", "al ray", "Bo Absent"):
        room.student(name)
    report = send(room, empty(CANVAS), "/preview").json()
    assert [row["status"] for row in report["rows"]] == ["likely", "ambiguous", "unmatched"]
    assert [one["name"] for one in report["not_in_file"]] == ["Bo Absent"]
    assert "No row is matched" in refusal(room, empty(CANVAS))
    assert filled(room, empty(CANVAS), accept_likely=True) == CANVAS.format(2.5, "").encode()
    page = room.organizer.pages.get("/c/line/grades/export/").text
    for form in ("canvas", "moodle", "blackboard", "brightspace"):
        assert made(room, form) is None and f"form={form}" not in page
    assert page.count("have Holdout fill it in.") == 4


def test_a_download_needs_the_matches_that_were_shown(room):
    graded(room, roster="")

    def post(**fields):
        file = named("export.csv", empty(CANVAS).encode())
        return room.organizer.pages.post("/c/line/grades/export/", {"file": file, **fields})

    shown = post().context["form"].shown
    asked = {"shown": shown, "column": "A noisy line (8)", "accept_likely": "on", "download": ""}
    assert post(**asked).getvalue() == CANVAS.format(2.5, "").encode()
    room.student("Kim New")
    assert post(**asked).status_code == 409


def who(name, joined=True, **ids):
    return Person(name, ids, joined)


@pytest.mark.parametrize(
    ("rows", "students", "expected"),
    [
        ([who("Li, Wei", sis="2")], [who("Wei Li", sis="1"), who("Wei Li", sis="2")], [1]),
        ([who("Li, Wei", canvas="1")], [who("Wei Chen", id="1")], ["unmatched"]),
        (
            [who("Li, Wei", canvas="1")],
            [who("Wei Li", id="1"), who("Wei Li", id="2")],
            ["ambiguous"],
        ),
        ([who("Li, Wei", sis="5")], [who("Wei Li", studentid="5")], [0]),
        ([who("Ann Wed", login="a@x")], [who("Ann Born", email="a@x")], [0]),
        ([who("Ann Lee", sis="1", email="new@x")], [who("Ann Lee", sis="1", email="a@x")], [0]),
        (
            [who("Ann Wu", sis="1", email="new@x")],
            [who("Ann Lee", sis="1", email="a@x")],
            ["ambiguous"],
        ),
        ([who("Bo Ek", sis="1")], [who("Ann Lee", sis="1")], ["ambiguous"]),
        ([who("Ann Lee", sis="2")], [who("Ann Lee", sis="1")], ["ambiguous"]),
        (
            [who("A B", sis="1", email="c@x")],
            [who("A B", sis="1"), who("C", email="c@x")],
            ["ambiguous"],
        ),
        ([who("Ann Lee", sis="1"), who("Ann M Lee", sis="2")], [who("Ann Lee")], ["ambiguous"] * 2),
        (
            [who("Ann Lee", sis="1"), who("Ann Lee", sis="2")],
            [who("Ann Lee", sis="1")],
            [0, "ambiguous"],
        ),
        ([who("Ann Lee", sis="1")] * 2, [who("Ann Lee", sis="1")], [0, 0]),
        (
            [who("Ann Lee", sis="1")],
            [who("Ann Lee", False, sis="1"), who("ann lee")],
            ["ambiguous"],
        ),
        ([who("", orgdefinedid="1")], [who("Ann Lee", studentid="1")], ["likely"]),
        ([who("", username="al")], [who("Ann Lee", username="al")], [0]),
    ],
)
def test_a_row_is_matched_only_beyond_doubt(rows, students, expected):
    found = match_rows(rows, students)
    assert [m.students[0] if m.status == "matched" else m.status for m in found] == expected


CANVAS_FILE = [
    "Student,ID,SIS User ID,SIS Login ID,Section,A noisy line points",
    "Points Possible,,,,,10",
    '"Ray, Al",42,008,ar,A,0',
    '"Núñez, Zoë",41,007,zn,A,2.5',
]


@pytest.mark.parametrize(
    ("roster", "files"),
    [
        (
            empty(CANVAS).replace('"New, Kim",43,009,kn,B,3.00,6.00,60\n', ""),
            {"canvas": CANVAS_FILE},
        ),
        (
            "\ufeffLastName,FirstName,ID,SIS User ID,SIS Login ID,Section\nPoints Possible,,,,,\n"
            "Núñez,Zoë,41,007,zn,A\nRay,Al,42,008,ar,A\nStudent,Test,99,,a1b2,A",
            {"canvas": CANVAS_FILE},
        ),
        (
            empty(MOODLE),
            {
                "moodle": [
                    'First name,Last name,Email address,"A noisy line, out of 100"',
                    "Al,Ray,ar@example.edu,0",
                    "Kim,New,kn@example.edu,0",
                    "Zoë,Núñez,zn@example.edu,25",
                ]
            },
        ),
        (
            "OrgDefinedId,Last Name,First Name,End-of-Line Indicator\n#007,Núñez,Zoë,#",
            {
                "brightspace": [
                    "OrgDefinedId,A noisy line Points Grade,End-of-Line Indicator",
                    "#007,2.5,#",
                ]
            },
        ),
    ],
    ids=["Canvas", "Canvas with split names", "Moodle", "Brightspace"],
)
def test_a_roster_gives_files_for_the_systems_that_can_find_its_students(room, roster, files):
    room.student("Not on the roster")
    graded(room, roster)
    page = room.organizer.pages.get("/c/line/grades/export/").text
    for form in ("canvas", "moodle", "blackboard", "brightspace"):
        assert made(room, form) == files.get(form)
        assert (f"form={form}" in page) == (form in files)
    assert "of their own: Not on the roster." in page


def test_a_seat_gets_no_zero_while_its_owner_may_be_working_without_it(room):
    room.student("ray, al")
    graded(room)
    assert made(room, "brightspace")[1:] == ["zn,2.5,#"]


def test_the_course_has_a_column_for_each_competition_and_a_total(room):
    course = "/courses/stats"
    assert "No competition has points" in room.organizer.pages.get(f"{course}/grades/").text
    gone = room.student("Gone")
    zoe = graded(room, empty(CANVAS))
    people.remove(actor=room.organizer.user, person=gone.membership)
    room.open(slug="again")
    room.open(slug="ungraded", title="For fun")
    zoe.submit(line_predictions(zoe.download("test.csv", "again"), noise=2), "again")
    post_points(room, 4.1, 1, slug="again")
    grades = room.organizer.get(f"{course}/grades").json()
    assert (grades["possible"], list(grades["left_out"])) == (15.1, ["For fun"])
    assert [(row["name"], row["points"], row["total"]) for row in grades["rows"]] == [
        ("Al Ray", {"line": 0, "again": 0}, 0),
        ("Kim New", {"line": 0, "again": 0}, 0),
        ("Zoë Núñez", {"line": 2.5, "again": 4.1}, 6.6),
    ]
    full, each, total = (
        made(room, form, course) for form in ("full", "canvas", "canvas&total=true")
    )
    assert '"Holdout total (out of 15.1)"' in full[0] and '"Zoë Núñez",2.5,4.1,6.6,' in full[3]
    assert each[0].endswith('Section,"A noisy line, line points","A noisy line, again points"')
    assert (each[1], each[4]) == ("Points Possible,,,,,10,5.1", '"Núñez, Zoë",41,007,zn,A,2.5,4.1')
    assert [line.split(",")[-1] for line in total] == [
        "Holdout total points",
        "15.1",
        "0",
        "0",
        "6.6",
    ]
    options = {"where": course, "column": "A noisy line", "out_of": 10}
    assert b'"007","","4.37"' in filled(room, empty(BLACKBOARD), **options)
    assert "<strong>6.6</strong>" in room.organizer.pages.get(f"{course}/grades/").text
    assert "grades/" not in zoe.pages.get(f"{course}/").text


def test_a_grade_above_full_marks_is_pointed_out(room):
    alias = graded(room).membership.alias
    for points, expected in ((7.5, False), (8, True)):
        post_grades(room, "adjustments", alias=alias, points=points, reason="Bonus")
        notes = send(room, empty(MOODLE), "/preview", out_of=10).json()["notes"]
        assert ("1 grade above full marks" in str(notes)) == expected
