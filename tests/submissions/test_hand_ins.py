"""Code and a report: handing in, teams' moves, the deadline, the zip, export and erasure."""

import io
import zipfile

from django.core.files.storage import default_storage

from competition.organize.records.erasure import confirmation_for, erase
from competition.submissions import deadlines, teams
from competition.submissions.hand_ins import actions
from competition.submissions.models import HandIn
from tests.support.classroom import work
from tests.support.tables import line_predictions, named

API = "/competitions/line"
RULES = {"daily_limit": 0, "team_size": 2, "hand_in": ["code", "Report"]}


def files_of(student):
    rows = student.get(f"{API}/hand-in").json()["rows"]
    return {row["kind"]: student.get(f"{API}/hand-ins/{row['id']}").getvalue() for row in rows}


def unzipped(response):
    archive = zipfile.ZipFile(io.BytesIO(response.getvalue()))
    return {name: archive.read(name) for name in archive.namelist()}


def merge(guest, host):
    teams.join(access=guest.access(), invitation=teams.team_of(host.access()).invitation)


def test_a_course_that_collects_code_and_a_report(room):
    room.open(rules=RULES | {"final_entries": 2})
    teacher = room.organizer
    ada, bo, cy, di = (room.student(name) for name in ("Ada", "Bo", "../Cy", "Di"))
    assert "code and report</a>" in ada.pages.get("/c/line/submit/").text
    for slope in (2, 2.1):
        sent = ada.submit(line_predictions(ada.download("test.csv"), slope))
        assert ada.post(f"/submissions/{sent['id']}/select").status_code == 200
    first = ada.hand_in("code", "first.py", b"1").json()
    stored = HandIn.objects.get().file
    assert ada.hand_in("Code", "my fit.ipynb", b"2").status_code == 201
    assert not default_storage.exists(stored)
    assert ada.get(f"{API}/hand-ins/{first['id']}").status_code == 404
    assert ada.get(f"{API}/hand-in").json()["missing"] == ["report"]
    assert ">report</a>" in ada.pages.get("/c/line/").text
    bo.hand_in("code", "bo.R", b"3")
    bo.pages.post("/c/line/hand-ins/", {"kind": "report", "file": named("r.html", b"<html>")})
    theirs = cy.hand_in("report", "CON.pdf", b"4").json()["id"]
    assert ada.get(f"{API}/hand-ins/{theirs}").status_code == 404
    assert cy.get(f"{API}/hand-ins/{theirs}")["Content-Type"] == "application/octet-stream"

    merge(bo, ada)
    assert files_of(ada) == files_of(bo) == {"code": b"3", "report": b"<html>"}
    page = ada.pages.get("/c/line/hand-ins/").text
    assert "Both had handed in their code" in page and "my_fit.ipynb" in page
    assert "Still to hand in" not in ada.pages.get("/c/line/").text
    teams.leave(access=bo.access())
    ada.hand_in("code", "new.py", b"5")
    assert (files_of(ada)["code"], files_of(bo)["code"]) == (b"5", b"3")

    listed = teacher.get(f"{API}/hand-ins").json()["teams"]
    missing = {"../Cy": ["code"], "Ada": [], "Bo": [], "Di": ["code", "report"]}
    assert {team["members"][0]: team["missing"] for team in listed} == missing
    assert teacher.pages.get("/c/line/hand-ins/").text.count(">missing<") == 3
    for student, name in ((ada, "x"), (bo, "X y"), (cy, "..")):
        teams.rename(access=student.access(), name=name)
    ada.user.name, bo.user.name = "y Ada", "ADA"
    for student in (ada, bo):
        student.user.save()
    default_storage.delete(HandIn.objects.get(file_name="new.py").file)
    got = unzipped(teacher.get(f"{API}/hand-ins.zip"))
    assert {name.casefold().replace("_2/", "/") for name in got} == {
        "cy/report/file_con.pdf",
        "x_y_ada/code/bo.r",
        "x_y_ada/code/new.py.missing.txt",
        "x_y_ada/report/r.html",
    }
    assert len({name.casefold().partition("/")[0] for name in got}) == 3
    assert got["Cy/report/file_CON.pdf"] == b"4" and len(got) == 5
    export = unzipped(teacher.pages.get("/courses/stats/export/"))
    assert export[f"line/hand_ins/{theirs}.pdf"] == b"4"
    assert export["line/hand_ins.csv"].count(b"\n") == 7

    stored = [HandIn.objects.get(file_name=name).file for name in ("file_CON.pdf", "bo.R")]
    erase(actor=teacher.user, student=cy.membership, typed_name="../Cy")
    erase(actor=teacher.user, student=bo.membership, typed_name=confirmation_for(bo.membership))
    work()
    assert not any(map(default_storage.exists, stored))
    shared = HandIn.objects.get(kind="report")
    assert (shared.author, shared.file_name) == (None, "report.html")
    assert ada.get(f"{API}/hand-ins/{shared.pk}").getvalue() == b"<html>"
    assert di.get(f"{API}/hand-in").json() == {"rows": [], "missing": ["code", "report"]}


def test_the_deadline_an_extension_the_late_period_and_the_limits(room, clock, monkeypatch):
    clock("2030-03-01T12:00+00:00")
    times = {"closes": "2030-03-02T12:00:00", "late_until": "2030-03-05T12:00:00"}
    competition, teacher = room.open(rules=RULES | times), room.organizer
    ada, bo = room.student("ada"), room.student("bo")
    monkeypatch.setattr(actions, "MOST_BYTES", 10)
    monkeypatch.setattr(actions, "A_DAY", 2)
    assert (
        ada.hand_in("slides", "a").json()["detail"].startswith("The kind of a hand-in is code or")
    )
    assert [ada.hand_in("code", "a", b"a" * n).status_code for n in (0, 11)] == [400, 413]
    assert [ada.hand_in("code", "a").status_code for _ in range(3)] == [201, 201, 429]
    assert teacher.hand_in("code", "a").status_code == 409

    clock("2030-03-03T13:00+00:00")
    assert [one.hand_in("report", "a").json()["days_late"] for one in (ada, bo)] == [2, 2]
    until = competition.deadline.replace(day=7)
    deadlines.extend(
        actor=teacher.user, competition=competition, student=bo.membership, until=until
    )
    paths = [name.partition("/")[2] for name in unzipped(teacher.get(f"{API}/hand-ins.zip"))]
    assert paths == ["code/a", "report.late/a", "report/a"]
    clock("2030-03-06T12:00+00:00")
    assert [one.hand_in("code", "b").status_code for one in (ada, bo)] == [409, 201]
    assert "Nothing more can be handed in" in ada.pages.get("/c/line/hand-ins/").text
    teacher.post(f"{API}/reveal?end_extensions=true")
    assert bo.hand_in("code", "c").status_code == 409
    assert files_of(bo).keys() == {"code", "report"}
