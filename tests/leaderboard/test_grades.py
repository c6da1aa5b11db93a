from codecs import BOM_UTF8

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from competition.courses.actions import people
from competition.leaderboard.gradebooks.systems.canvas import points_header
from competition.submissions.tasks import score
from tests.support.gradebooks import gradebook, post_points, take_seat, upload_roster
from tests.support.tables import line_predictions, line_table

CSV = "/competitions/line/grades.csv"


def page(room):
    return room.organizer.pages.get("/c/line/grades/").text


def competitor(room, name, **how):
    person = room.student(name)
    person.submit(line_predictions(person.download("test.csv"), **how))
    return person


@pytest.mark.parametrize(
    ("roster", "identity"),
    [
        (
            "First name,Surname,ID number,Email address,Quiz 1\nZoë,Núñez,007,z@example.edu,3",
            '"First name","Surname","ID number","Email address",{}\r\n'
            '"Zoë","Núñez","007","z@example.edu",{}\r\n',
        ),
        (
            "Last Name\tFirst Name\tUsername\tStudent ID\tLast Access\nNúñez\tZoë\tzn\t007\tnever",
            '"Last Name","First Name","Username","Student ID",{}\r\n'
            '"Núñez","Zoë","zn","007",{}\r\n',
        ),
    ],
    ids=["Moodle", "Blackboard"],
)
def test_the_file_to_import_hands_back_the_rosters_identity_with_the_points(room, roster, identity):
    room.student("Not on the roster")
    upload_roster(room, roster)
    room.open()
    zoe = take_seat(room, "Zoë Núñez")
    zoe.submit(line_predictions(zoe.download("test.csv"), noise=2))
    post_points(room, "2.50", 10)
    sent = room.organizer.pages.get("/c/line/grades.csv?form=import").getvalue()
    assert sent == identity.format('"A noisy line points"', "2.5").encode()
    assert room.organizer.pages.get("/c/line/grades.csv").getvalue().startswith(BOM_UTF8)
    assert [row["Name"] for row in gradebook(room)] == ["Not on the roster", "Zoë Núñez"]
    assert "left out of the file to import: Not on the roster." in page(room)
    assert "two accounts" not in page(room)


def test_canvas_is_not_given_a_name_that_it_skips():
    assert points_header("The final score") == "The final-score points"
    assert points_header("Final") == "Final-points"


def test_formulas_stay_text_and_negative_scores_stay_numbers(room):
    room.open(score={"metric": "r2"})
    competitor(room, "=1+1", slope=-2)
    [row] = gradebook(room)
    assert row["Name"] == "'=1+1"
    assert float(row["Private score"]) < -1
    assert row["Reached Training mean"] == "no"


def test_a_higher_score_reaches_a_reference_where_higher_is_better(room):
    room.open(score={"metric": "r2"})
    competitor(room, "ada", noise=2)
    [row] = gradebook(room)
    assert (row["Reached Training mean"], row["Reached Straight line"]) == ("yes", "no")


def test_a_perfect_reference_is_reached_by_its_own_rounded_predictions(room):
    table = line_table()
    room.open(table.assign(y=table.x / 3))
    test = room.organizer.download("test.csv")
    for name, decimals in (("close", 8), ("coarse", 0)):
        room.student(name).submit(test[["id"]].assign(y=np.round(test.x / 3, decimals)))
    assert [row["Reached Straight line"] for row in gradebook(room)] == ["yes", "no"]


def test_grades_say_why_they_may_change_and_never_wait_for_the_boards_worker(room):
    room.open()
    ada = room.student("ada")
    queued = ada.upload(line_predictions(ada.download("test.csv"))).json()["id"]
    reasons = "The competition is still open. 1 submission still queued, and not counted yet."
    assert gradebook(room)[0]["Provisional"] == reasons
    assert reasons in page(room)
    assert "line-grades-provisional.csv" in room.organizer.get(CSV)["Content-Disposition"]
    room.organizer.post("/competitions/line/close")
    score(queued)
    [row] = gradebook(room)
    assert (row["Status"], row["Provisional"]) == ("scored", "")
    assert "provisional" not in page(room) + room.organizer.get(CSV)["Content-Disposition"]


def test_a_flag_changes_no_points(room):
    room.open()
    ada = room.student("ada")
    predictions = room.organizer.download("solution.csv")
    predictions.loc[predictions.query("Usage == 'Private'").index[0], "y"] += 1
    ada.submit(predictions[["id", "y"]])
    post_points(room, 4, 1)
    [row] = gradebook(room)
    assert row["Flags"]
    assert row["Points"] == "5"


def test_organizers_and_removed_students_have_no_row(room):
    room.open()
    room.organizer.submit(line_predictions(room.organizer.download("test.csv")))
    people.remove(actor=room.organizer.user, person=competitor(room, "gone").membership)
    room.student("here")
    assert [row["Name"] for row in gradebook(room)] == ["here"]
    assert "one person may hold two accounts" in page(room)


def test_splits_of_their_own_give_scores_but_no_points_and_say_why(room):
    room.open(split={"kind": "per_team", "hidden": 80})
    competitor(room, "ada")
    [row] = gradebook(room)
    assert not {"Points", "Rank"} & set(row)
    difference = float(row["Score"]) - float(row["Reference on that split"])
    assert float(row["Difference"]) == pytest.approx(difference)
    refusal = room.organizer.get(f"{CSV}?form=import")
    assert refusal.status_code == 409
    assert "training rows are another" in refusal.json()["detail"]
    assert "training rows are another" in page(room)


def test_more_students_take_no_more_queries(room):
    room.open()
    counts = []
    for names in ("a", "bcd"):
        for name in names:
            competitor(room, name, noise=1, seed=ord(name))
        page(room)
        with CaptureQueriesContext(connection) as queries:
            page(room)
        counts.append(len(queries))
    assert counts[0] == counts[1]
