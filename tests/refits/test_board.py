"""The board across splits, and a team's own page of methods."""

import io
import re

import numpy as np
import pandas as pd
import pytest

from tests.support.classroom import work
from tests.support.refits import line, nearest, refit, refitted, upload_refit
from tests.support.tables import line_predictions

RULES = {"daily_limit": 0, "refits": 5}


def by_team(board):
    return {row["team"]: row for row in board["rows"]}


def losses(table, outcomes):
    known = table.merge(outcomes, on="id")
    return known.assign(loss=(known.y_x - known.y_y) ** 2)


def test_a_team_stands_by_its_final_entry_s_refit_or_else_its_best(room):
    room.open(rules=RULES)
    ada, bo, cy = people = [room.student(name) for name in ("ada", "bo", "cy")]
    a, b, c = (person.membership.alias for person in people)
    train, test = ada.download("train.csv"), ada.download("test.csv")
    tables = {k: refitted(ada.download, nearest(k)) for k in (1, 10, 60)}
    sent = {k: refit(ada, table, settings=f"k = {k}") for k, table in tables.items()}
    straight = refitted(bo.download, line)
    theirs = upload_refit(bo, straight).json()["id"]
    assert bo.get("/competitions/line/leaderboard?board=splits").json()["pending"] == 1
    refit(cy, lambda _, rows: nearest(1)(train, rows))  # fitted on the rows that it checks
    board = ada.board("splits")
    rows = by_team(board)
    assert (board["pending"], board["flags"][0]["kind"]) == (0, "self_reported")
    assert board["own"] == rows[a] and rows[a]["split_scores"] == sent[10]["split_scores"]
    assert rows[b]["score"] == pytest.approx(rows["Straight line"]["score"])
    assert (rows[c]["rank"], rows[c]["flags"][0]["kind"]) == (None, "implausibly_good")
    each = [losses(t, train).groupby("split").loss.mean() for t in (tables[10], straight)]
    assert rows[b]["win_share"] == (each[1] < each[0]).mean() == 1 - rows[a]["win_share"]
    assert rows[b]["split_sd"] == pytest.approx(each[1].std())
    seen = by_team(room.organizer.board("splits"))[a]
    assert (seen["score"], seen["hidden"], seen["members"]) == (rows[a]["score"], None, ["ada"])

    # Each dot stands at its split's score, on the axis that the ticks give.
    page = ada.pages.get("/c/line/leaderboard/?board=splits").text
    ticks = re.findall(r'<text x="([\d.]+)%" y="85%">([\d.]+)<', page.split("room-28")[1])
    scale = np.polyfit(*np.array(ticks, float).T, 1)
    dots = re.findall(r'class="dot" cx="([\d.]+)%', page.split(" mine")[1].split("</tr>")[0])
    assert np.polyval(scale, np.array(dots, float)) == pytest.approx(each[0].to_numpy(), abs=0.01)

    page = ada.pages.get("/c/line/refits/").text
    assert "k = 10 scores best. Every other value is clearly worse." in page
    assert "It is clearly better than each of your 2 other methods." in page
    worse, _ = (ada.submit(line_predictions(test, noise=noise))["id"] for noise in (3, 0))
    choose = f"/c/line/refits/{sent[1]['id']}/choose/"
    assert ada.pages.post(choose).status_code == 409
    ada.pages.post(choose, {"submission": worse})
    assert by_team(ada.board("splits"))[a]["score"] == sent[10]["cv"]["score"]
    ada.pages.post(choose)
    assert ada.get("/competitions/line/submissions").json()["selected"] == worse
    assert by_team(ada.board("splits"))[a]["score"] == sent[1]["cv"]["score"]

    review = f"/c/line/manage/refits/{theirs}/"
    room.organizer.pages.post(review, {"reason": "Copied"})
    assert b not in by_team(bo.board("splits")) and "Copied" in bo.pages.get("/c/line/refits/").text
    room.organizer.pages.post(review, {"restore": ""})
    room.organizer.post("/competitions/line/reveal")
    refit(ada, line)  # practice
    assert ada.pages.post(choose, {"submission": worse}).status_code == 409
    board = room.organizer.board("splits")
    rows, outcomes = by_team(board), pd.concat([train, room.organizer.download("solution.csv")])
    by_row = losses(tables[1], outcomes).groupby("id").loss.mean()
    assert (rows[a]["score"], rows[a]["n"]) == (pytest.approx(by_row.mean()), 200)
    assert "self_reported" not in [flag["kind"] for flag in board["flags"]]
    assert "refit_leaks" in [flag["kind"] for flag in rows[c]["flags"]] and rows[b]["rank"] == 1
    assert b in room.organizer.pages.get("/c/line/projector/?board=splits").text


def test_points_go_by_refits_only_where_a_rule_says_so(room):
    rules = [
        {"kind": "rank", "rows": "splits", "bands": [{"through": 1, "points": 3}]},
        {"kind": "reach", "rows": "splits", "reference": "Training mean", "points": 1},
        {"kind": "rank", "bands": [{"through": 1, "points": 10}]},
    ]
    room.open(rules=RULES, grading=rules)
    ada, bo, cy = people = [room.student(name) for name in ("ada", "bo", "cy")]
    train, test = ada.download("train.csv"), ada.download("test.csv")
    for person, noise in zip(people, (4, 0, 2), strict=True):
        person.submit(line_predictions(test, noise=noise))

    def points():
        work()
        grades = room.organizer.get("/competitions/line/grades.csv").getvalue()
        return pd.read_csv(io.BytesIO(grades)).Points.tolist()

    assert points() == [0, 10, 0]
    refit(ada, line), refit(bo, nearest(1)), refit(cy, lambda _, rows: nearest(1)(train, rows))
    assert points() == [4, 11, 0]
    room.organizer.post("/competitions/line/reveal")
    assert points() == [4, 11, 0]


def test_a_refit_alone_earns_points_and_its_luck_is_counted(room):
    rule = {"kind": "rank", "rows": "splits", "bands": [{"through": 1, "points": 3}]}
    room.open(rules=RULES, grading=[rule])
    refit(room.student("ada"), nearest(8)), refit(room.student("bo"), nearest(9))
    path = "/competitions/line/grades/trial"
    tried = room.organizer.post(path, {}, content_type="application/json").json()
    assert sorted(row["points"] for row in tried["rows"]) == [0, 3]
    assert (tried["redrawn"]["changed_high"], tried["redrawn"]["change"]) == (2, 3)


def test_with_its_own_split_a_team_has_its_own_folds_and_references(room):
    room.open(rules=RULES, split={"kind": "per_team", "hidden": 80})
    ada, bo = room.student("ada"), room.student("bo")
    folds = [person.download("folds.csv") for person in (ada, bo)]
    assert set(folds[0].id) == set(ada.download("train.csv").id) != set(folds[1].id)
    for person in (ada, bo):
        refit(person, line)
    rows = ada.board("splits")["rows"]
    assert [(row["rank"], row["versus"]) for row in rows] == [(None, 0)] * 2
    assert rows[0]["baseline"] != rows[1]["baseline"]
    assert "Difference" in ada.pages.get("/c/line/leaderboard/?board=splits").text
    assert "Straight line" in ada.pages.get("/c/line/refits/").text
    room.organizer.post("/competitions/line/reveal")
    work()
    assert {row["n"] for row in ada.board("splits")["rows"]} == {200}
