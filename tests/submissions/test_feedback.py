import numpy as np

from competition.submissions import teams
from tests.support.tables import line_predictions


def own_row(student, board="public"):
    return next(row for row in student.board(board)["rows"] if row["mine"])


def test_the_history_tells_a_real_gain_from_noise(room):
    room.open()
    ada = room.student("ada")
    test = ada.download("test.csv")
    for slope in (1, 2, 2.001, 0):
        ada.submit(line_predictions(test, slope))
    rows = ada.pages.get("/c/line/submit/").context["rows"]
    assert [row["verdict"].kind for row in reversed(rows)] == ["first", "gain", "noise", "worse"]


def test_the_ladder_withholds_a_small_gain_and_the_board_keeps_the_last_shown(room):
    room.open(rules={"daily_limit": 0, "feedback": "ladder"})
    ada = room.student("ada")
    test = ada.download("test.csv")
    ada.submit(line_predictions(test, slope=1))
    shown = ada.submit(predictions := line_predictions(test))
    # A step towards the truth in one public row gains exactly one standard error, and no more.
    truth = room.organizer.download("solution.csv").query("Usage == 'Public'").iloc[0]
    hidden = ada.submit(predictions.assign(y=np.where(test.id == truth.id, truth.y, predictions.y)))
    assert (shown["withheld"], hidden["withheld"], hidden["public"]) == (False, True, None)
    exact = room.organizer.get(f"/submissions/{hidden['id']}").json()["public"]["score"]
    assert exact < shown["public"]["score"] - 0.001
    assert (own_row(ada)["score"], own_row(ada)["submissions"]) == (shown["public"]["score"], 3)
    assert f"{exact:.3f}" not in ada.pages.get("/c/line/submit/").content.decode()


def test_after_a_merge_the_ladder_stands_on_the_better_of_the_two_shown_scores(room):
    room.open(rules={"daily_limit": 0, "feedback": "ladder", "team_size": 2})
    ada, bo = room.student("ada"), room.student("bo")
    test = ada.download("test.csv")
    better = ada.submit(line_predictions(test))
    bo.submit(line_predictions(test, slope=1))
    teams.join(access=bo.access(), invitation=teams.team_of(ada.access()).invitation)
    assert own_row(bo)["score"] == better["public"]["score"]
    assert bo.submit(line_predictions(test, slope=1.5))["withheld"]


def test_blind_shows_nothing_and_takes_the_latest(room):
    room.open(rules={"daily_limit": 0, "feedback": "blind"})
    ada = room.student("ada")
    test = ada.download("test.csv")
    sent = [ada.submit(line_predictions(test, slope)) for slope in (1, 2, 1)]
    assert {(one["status"], one["withheld"], one["public"]) for one in sent} == {
        ("scored", True, None)
    }
    assert (own_row(ada)["score"], own_row(ada)["rank"]) == (None, None)
    assert "±" not in ada.pages.get("/c/line/leaderboard/").content.decode()
    assert "±" not in ada.pages.get("/c/line/submit/").content.decode()
    room.organizer.post("/competitions/line/reveal")
    latest = ada.get(f"/submissions/{sent[2]['id']}").json()
    assert own_row(ada, "final")["score"] == latest["private"]["score"] > 10


def test_excluding_the_only_shown_score_puts_no_withheld_one_on_the_board(room):
    room.open(rules={"daily_limit": 0, "feedback": "ladder"})
    ada, bo = room.student("ada"), room.student("bo")
    test = ada.download("test.csv")
    bo.submit(line_predictions(test, slope=1))
    without_her = bo.board()["rows"]
    shown, withheld = (ada.submit(line_predictions(test, slope)) for slope in (2, 1.5))
    assert withheld["withheld"]
    room.organizer.pages.post(f"/c/line/manage/submissions/{shown['id']}/", {"reason": "Copied"})
    assert bo.board()["rows"] == without_her
    assert "off the public board" in ada.pages.get("/c/line/submit/").text
    assert sum(not row["reference"] for row in room.organizer.board("final")["rows"]) == 2
    next_one = ada.submit(line_predictions(test, slope=0))
    assert own_row(ada)["score"] == next_one["public"]["score"]
