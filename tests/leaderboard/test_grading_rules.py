"""Rules through a competition's life, by the API: what students read, and what carries them."""

import io
import tomllib
import zipfile

import pytest

from competition.core.audit import trail
from competition.definition.models import Competition
from competition.leaderboard.models import Adjustment
from competition.organize.records.erasure import erase
from competition.organize.records.export import export_course
from competition.organize.running.actions import clone, delete
from competition.submissions import teams
from tests.support.classroom import work
from tests.support.gradebooks import gradebook, post_grades, post_rules
from tests.support.tables import definition, line_predictions

LINE = "/competitions/line"
PASS = {"kind": "reach", "score": 2, "points": 4}
SCALE = {"kind": "scale", "from": "Training mean", "to": "Straight line", "points": 6}
TAKING_PART = {"kind": "submitted", "points": 1}


def competitor(room, name, **how):
    person = room.student(name)
    person.submit(line_predictions(person.download("test.csv"), **how))
    return person


def own(person):
    work()
    return person.get(f"{LINE}/grading").json()


def points(room):
    return [row["Points"] for row in gradebook(room)]


def rescore(room, metric):
    response = room.organizer.post(
        f"{LINE}/rescore", {"metric": metric}, content_type="application/json"
    )
    assert response.status_code < 300, response.content
    work()


def test_from_the_rules_to_a_released_mark_with_adjustments_and_an_erasure(room):
    competition = room.open(grading=[PASS, TAKING_PART], rules={"team_size": 2})
    ada, bo, cy = competitor(room, "Ada King"), room.student("Bo"), room.student("Cy")
    teams.join(access=bo.access(), invitation=teams.team_of(ada.access()).invitation)
    assert own(cy)["rules"][0]["sentence"] == (
        "4 points if your final entry’s MSE on the private rows is at least as good as 2."
    )

    def adjust(who, by, reason, **more):
        alias = who.membership.alias
        return post_grades(room, "adjustments", alias=alias, points=by, reason=reason, **more)

    for by in (1, 2):  # the second replaces the first
        assert adjust(bo, by, "Ada found a fault", team=True).status_code == 200
    adjust(ada, -0.5, "No report")
    adjust(cy, -3, "Absent")
    assert points(room) == ["6.5", "7", "0"]
    assert gradebook(room)[0]["Adjusted because"] == "Ada found a fault; No report"
    assert trail(competition)[0].text == f"Adjusted the mark of {cy.membership.alias}: Absent"
    for by, reason in ((1, " "), (0.001, "Why"), (1e9, "Why"), (0, "Never given")):
        assert adjust(cy, by, reason).status_code == 400
    assert adjust(cy, 1, "\ud800").status_code == 422

    assert post_grades(room, "release").status_code == 409
    room.organizer.post(f"{LINE}/reveal")
    assert (own(ada)["points"], own(ada)["adjustments"]) == (None, [])
    assert post_grades(room, "release").json()["released"]
    assert [own(person)["points"] for person in (ada, bo, cy)] == [6.5, 7, 0]
    assert [rule["earned"]["points"] for rule in own(bo)["rules"]] == [4, 1]
    assert own(cy)["rules"][0]["earned"] == {"points": 0, "why": "You have no scored entry."}
    page = bo.pages.get("/c/line/grading/").text
    assert "7 of 5" in page and "Ada found a fault" in page and "No report" not in page

    post_rules(room, [{**PASS, "points": 5}, TAKING_PART])
    [change] = trail(competition)[0].changes
    assert (change["old"][:8], change["new"][:8]) == ("4 points", "5 points")
    adjust(ada, 0, "No report")
    assert own(ada)["points"] == 8
    with zipfile.ZipFile(export_course(room.organizer.access().membership)) as archive:
        assert "Absent" in archive.read("line/adjustments.csv").decode()
        assert len(tomllib.load(io.BytesIO(archive.read("line/competition.toml")))["grading"]) == 2
    post_grades(room, "release", released=False)
    assert own(ada)["points"] is None

    erase(actor=room.organizer.user, student=ada.membership, typed_name="Ada King")
    assert [one.reason for one in Adjustment.objects.all()] == ["[…] found a fault", "Absent"]
    assert points(room) == ["8", "0"]
    post_grades(room, "release")
    delete(actor=room.organizer.user, competition=competition, typed_name=competition.title)
    work()
    assert not Competition.objects.exists() and not Adjustment.objects.exists()


def test_a_rule_that_has_lost_its_meaning_gives_no_marks(room):
    room.open(grading=[SCALE, PASS])
    ada = competitor(room, "ada", noise=0.3)
    before = points(room)
    room.organizer.post(f"{LINE}/reveal")
    post_grades(room, "release")
    rescore(room, "mae")
    [row] = gradebook(room)
    assert (row["Points"], own(ada)["points"]) == ("", None)
    assert "Rule 2 has a number written for mse" in row["Provisional"]
    assert room.organizer.get(f"{LINE}/grades.csv?form=import").status_code == 409
    assert own(ada)["rules"][0]["rule"]["from"] == "Training median"
    exported = tomllib.loads(room.organizer.get(f"{LINE}/competition.toml").getvalue().decode())
    assert room.organizer.redefine(exported).status_code == 200
    assert points(room) == [""]
    rescore(room, "mse")
    assert points(room) == before != [""]

    post_rules(room, [{"kind": "reach", "reference": "Staff forest", "points": 1}])
    assert "needs “Staff forest”" in room.organizer.get(f"{LINE}/grades").json()["problems"][0]
    assert post_grades(room, "release").status_code == 409


def test_a_put_and_a_clone_carry_the_rules(room):
    room.open(grading=[{**TAKING_PART, "by": "2020-01-01"}])
    competitor(room, "ada")
    assert room.organizer.redefine(definition(title="Another title")).status_code == 200
    assert points(room) == ["0"]
    original = Competition.objects.get()
    copy = clone(
        actor=room.organizer.user, original=original, course=room.course, slug="b", fresh_split=True
    )
    assert [(rule.points, rule.by) for rule in copy.spec.grading] == [(1, None)]
    room.organizer.redefine(definition(grading=[PASS]))
    assert points(room) == ["4"]
    room.organizer.redefine(definition(grading=[]))
    assert "Points" not in gradebook(room)[0]


@pytest.mark.parametrize("feedback", ["score", "ladder", "blind"])
def test_a_standing_comes_from_the_board_that_the_student_sees(room, feedback):
    steep = {"kind": "scale", "from": 20, "to": 0, "points": 1000}
    room.open(grading=[steep, TAKING_PART], rules={"feedback": feedback})
    ada = competitor(room, "ada", slope=2.4)
    second = ada.submit(line_predictions(ada.download("test.csv"), slope=2.5, noise=0.5))
    assert second["withheld"] == (feedback != "score")
    by_score, taking_part = (rule["standing"] for rule in own(ada)["rules"])
    assert taking_part == {"points": 1, "why": "You have 2 scored submissions."}
    shown, exact = ada.board()["own"]["score"], room.organizer.board()["rows"][1]["score"]
    if feedback == "blind":
        assert by_score is None
    else:
        assert by_score["points"] == round(50 * (20 - shown), 2) != round(50 * (20 - exact), 2)


def test_splits_of_their_own_give_points_only_for_taking_part(room):
    room.open(split={"kind": "per_team", "hidden": 80}, grading=[TAKING_PART])
    ada = competitor(room, "ada")
    room.student("bo")
    assert points(room) == ["1", "0"]
    assert own(ada)["rules"][0]["standing"]["points"] == 1
    refusal = post_grades(room, "rules", grading=[PASS])
    assert "grading[1] goes by score. Each team has its own split" in refusal.json()["detail"]
    assert post_grades(room, "trial").json()["redrawn"] is None
