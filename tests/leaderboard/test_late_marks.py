"""Marks with late work, from the uploads to the gradebook and the students' own pages."""

import pytest

from tests.submissions.test_final_entries import sender
from tests.support.classroom import work
from tests.support.gradebooks import gradebook, post_grades
from tests.support.refits import line, refit


def own(person):
    work()
    return person.get("/competitions/line/grading").json()


def test_late_work_pays_its_penalty_and_costs_nobody_else_a_mark(room, clock):
    clock("2030-03-01T09:00+00:00")
    bands = [{"through": 1, "points": 4}, {"through": 2, "points": 2}]
    room.open(
        rules={"closes": "2030-03-01", "late_until": "2030-03-04", "late_penalty": 10},
        grading=[
            {"kind": "rank", "bands": bands},
            {"kind": "scale", "from": 10, "to": 0, "points": 10},
        ],
    )
    send, people = sender(room), [room.student(name) for name in ("ada", "bo", "cy", "di", "ed")]
    ada, bo, cy, di, ed = people
    send(ada, 2, 2), send(bo, 3, 3), send(cy, 8, 8)
    clock("2030-03-02T09:00+00:00")
    send(di, 1, 1), send(ada, 9, 9), send(ed, 2.5, 2.5)  # Ada's 2 is still ahead of Ed
    clock("2030-03-03T09:00+00:00")
    send(cy, 0.5, 0.5)
    clock("2030-03-05T09:00+00:00")
    room.organizer.post("/competitions/line/reveal")
    post_grades(room, "adjustments", alias=di.membership.alias, points=1, reason="Report")
    post_grades(room, "release")

    expected = [4 + 8, 2 + 7, (4 + 9.5) * 0.8, (4 + 9) * 0.9 + 1, 7.5 * 0.9]
    rows = gradebook(room)
    assert [float(row["Points"]) for row in rows] == pytest.approx(expected)
    assert [own(person)["points"] for person in people] == pytest.approx(expected)
    assert [row["Days late"] for row in rows] == ["0", "0", "2", "1", "1"]
    assert [row["Rank"] for row in rows] == ["2", "4", "5", "1", "3"]
    assert [row["Graded rank"] for row in rows] == ["1", "2", "1", "1", "3"]
    assert [float(row["Graded score"]) for row in rows[:4]] == pytest.approx([2, 3, 0.5, 1])
    assert own(cy)["late"]["points"] == -2.7
    assert "2 days late with 0.5" in room.organizer.pages.get("/c/line/grades/").text


def test_a_refit_earns_its_points_without_a_submission_on_time(room, clock):
    clock("2030-03-01T09:00+00:00")
    rules = {"closes": "2030-03-01", "late_until": "2030-03-04", "late_penalty": 50, "refits": 5}
    across = {"kind": "reach", "rows": "splits", "reference": "Training mean", "points": 4}
    room.open(rules=rules, grading=[across])
    ada, bo, cy = people = [room.student(name) for name in ("ada", "bo", "cy")]
    refit(ada, line), refit(bo, line)
    assert own(ada)["rules"][0]["standing"]["points"] == 4
    clock("2030-03-02T09:00+00:00")
    sender(room)(bo, 1, 1), refit(cy, line)  # a late refit is practice
    clock("2030-03-05T09:00+00:00")
    room.organizer.post("/competitions/line/reveal")
    work()
    assert post_grades(room, "release").status_code == 200
    assert [row["Points"] for row in gradebook(room)] == ["4", "4", "0"]
    assert [own(person)["points"] for person in people] == [4, 4, 0]
    assert post_grades(room, "trial").json()["redrawn"]["changed"] == 0
