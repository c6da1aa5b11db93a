"""Sending a refit, and what becomes of it."""

import math

import numpy as np
import pytest

from competition.refits import scorer, tasks
from competition.refits.models import Refit
from competition.submissions import teams
from tests.support.classroom import work
from tests.support.refits import line, nearest, refit, refitted, upload_refit
from tests.support.tables import definition, line_predictions

RULES = {"daily_limit": 1, "refits": 5, "team_size": 2}


def listed(person):
    return [row["id"] for row in person.get("/competitions/line/refits").json()["rows"]]


def rounded(exact):
    decimals = 2 - math.floor(math.log10(exact["se"]))
    return exact | {name: round(exact[name], decimals) for name in ("score", "se")}


@pytest.mark.parametrize("shared", [False, True])
def test_hidden_rows_give_students_few_digits_unless_the_solution_is_shared(room, shared):
    room.open(rules={"refits": 2, "share_solution": shared})
    ada, bo = room.student("ada"), room.student("bo")
    table = refitted(ada.download, line)
    probed = table.id == ada.download("test.csv").id[0]
    refit(ada, table)
    wild = refit(bo, table.assign(y=table.y.mask(probed, 1e4)))["id"]
    room.organizer.post("/competitions/line/reveal")
    work()
    exact, shown = (
        [row for row in person.board("splits")["rows"] if not row["reference"]]
        for person in (room.organizer, ada)
    )
    own = bo.get(f"/refits/{wild}").json()
    for path in ("leaderboard/?board=splits", "refits/"):
        assert bo.pages.get(f"/c/line/{path}").status_code == 200
    if shared:
        assert own["hidden"] == shown[1]["hidden"] == exact[1]["hidden"]
        return
    assert (own["hidden"], own["overall"]) == (None, None)
    assert "vastly worse" in own["no_hidden_because"]
    assert shown[0]["hidden"] == rounded(exact[0]["hidden"]) != exact[0]["hidden"]
    assert shown[0]["score"] == rounded(exact[0])["score"]
    assert shown[0]["split_scores"] == [
        rounded(exact[0] | {"score": score})["score"] for score in exact[0]["split_scores"]
    ]
    far = shown[1]
    for number in (far["score"], far["se"], far["hidden"]["score"], *far["split_scores"]):
        assert len(str(int(number)).rstrip("0")) == 1


def test_a_refit_is_scored_on_its_checked_rows_and_costs_no_attempt(room):
    room.open(rules={"daily_limit": 1})
    ada = room.student("ada")
    assert "folds.csv" in ada.get("/competitions/line").json()["files"]
    table = refitted(ada.download, nearest(5))
    sent = refit(ada, table, settings='{"k": 5}', note="neighbors")
    checked = table.merge(ada.download("train.csv"), on="id")
    losses = (checked.y_x - checked.y_y) ** 2
    by_row = losses.groupby(checked.id).mean()
    assert sent["cv"]["score"] == pytest.approx(by_row.mean())
    assert sent["cv"]["se"] == pytest.approx(by_row.sem(), rel=0.01)
    assert (sent["cv"]["n"], len(sent["split_scores"])) == (120, 20)
    assert sent["split_scores"] == pytest.approx(losses.groupby(checked.split).mean().tolist())
    assert (sent["settings"], sent["hidden"], sent["overall"]) == ({"k": 5}, None, None)

    submission = ada.submit(line_predictions(ada.download("test.csv")))["id"]
    again = refit(ada, table, settings="k = 5", submission=submission)
    assert (again["id"], again["submission"], again["note"]) == (
        sent["id"],
        submission,
        "neighbors",
    )
    assert listed(ada) == [sent["id"]]
    assert upload_refit(room.student("bo"), table, submission=submission).status_code == 400

    hidden = table.merge(room.organizer.download("solution.csv"), on="id")
    hidden_by_row = ((hidden.y_x - hidden.y_y) ** 2).groupby(hidden.id).mean()
    seen = room.organizer.get(f"/refits/{sent['id']}").json()
    assert seen["hidden"]["score"] == pytest.approx(hidden_by_row.mean())
    assert seen["overall"]["score"] == pytest.approx(np.r_[by_row, hidden_by_row].mean())
    room.organizer.post("/competitions/line/close")
    late = refit(ada, line)
    room.organizer.post("/competitions/line/reveal")
    shown = ada.get(f"/refits/{sent['id']}").json()
    assert shown == seen | {name: rounded(seen[name]) for name in ("hidden", "overall")} != seen
    late = ada.get(f"/refits/{late['id']}").json()
    assert late["practice"] and late["cv"] and late["no_hidden_because"] and not late["hidden"]


def test_limits_turns_and_files_that_fail(room, monkeypatch):
    room.open(rules=RULES)
    ada, bo = room.student("ada"), room.student("bo")
    many = [upload_refit(ada, b"id,y\n%d,1" % n).json()["id"] for n in range(5)]
    other, order, working = upload_refit(bo, line).json()["id"], [], scorer.score_refit
    monkeypatch.setattr(scorer, "score_refit", lambda pk: (order.append(pk), working(pk)))
    work()
    assert order.index(other) <= 1 and sorted(order) == [*many, other]
    assert "ordinary submission" in ada.get(f"/refits/{many[0]}").json()["problems"][0]
    assert [bool(one.file) for one in Refit.objects.order_by("pk")] == [False] * 2 + [True] * 4

    def dying(pk):
        raise MemoryError

    monkeypatch.setattr(scorer, "score_refit", dying)
    monkeypatch.setattr(tasks, "run_in_child", lambda function, pk, **_: function(pk))
    killer = upload_refit(bo, nearest(1)).json()["id"]
    for _ in range(4):
        with pytest.raises(MemoryError):
            tasks.score_refits(killer)
    work()
    assert bo.get(f"/refits/{killer}").json()["status"] == "failed"

    assert upload_refit(ada, b"0" * 30_000_000).status_code == 413
    assert upload_refit(ada, b"x", settings="[1]").status_code == 400
    monkeypatch.setattr("competition.submissions.actions.UPLOADS_AN_HOUR", 5)
    assert upload_refit(ada, b"x").status_code == 429


def test_the_class_s_refits_fix_the_splits_and_follow_their_teams(room):
    room.open(rules={**RULES, "refits": 3})
    ada, bo, teacher = room.student("ada"), room.student("bo"), room.organizer

    def change(refits, **sections):
        return teacher.redefine(definition(rules={**RULES, "refits": refits}, **sections))

    refit(teacher, line)
    assert change(5).status_code == 200 and listed(teacher) == []
    sent = [refit(ada, line)["id"], refit(bo, nearest(3))["id"]]
    assert "on 5 splits" in change(10).json()["detail"]
    assert change(5, split={"hidden": 60}).status_code == 409
    assert change(0).status_code == 200
    assert ada.get("/competitions/line/files/folds.csv").status_code == 404
    assert upload_refit(ada, b"x").status_code == 409
    assert change(5).status_code == 200

    teams.join(access=bo.access(), invitation=teams.team_of(ada.access()).invitation)
    assert listed(ada) == listed(bo) == sent
    teams.leave(access=bo.access())
    later = refit(bo, nearest(9))["id"]
    assert (listed(ada), listed(bo)) == (sent, [*sent, later])

    checked = refitted(ada.download, line).merge(ada.download("train.csv"), on="id")
    body = {"data": {"metric": "mae"}, "content_type": "application/json"}
    assert teacher.post("/competitions/line/rescore", **body).status_code == 200
    after = ada.get(f"/refits/{sent[0]}").json()["cv"]["score"]
    assert after == pytest.approx((checked.y_x - checked.y_y).abs().mean())


def test_a_method_s_name_gives_its_settings_once(room):
    room.open()
    ada = room.student("ada")
    refit(ada, refitted(ada.download, nearest(5)), settings="k = 5", note="near, k = 5")
    refit(ada, refitted(ada.download, nearest(3)), settings="k = 3", note="peak = 3")
    page = ada.pages.get("/c/line/refits/").text
    assert "peak = 3 · k = 3" in page
    assert "near, k = 5" in page
    assert "k = 5 · k = 5" not in page
