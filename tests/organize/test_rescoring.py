import io
import json

import numpy as np
import pyarrow.parquet as pq
import pytest

from competition.core import audit
from competition.core.storage import load, store
from competition.definition.models import Competition, Solution
from competition.organize.running import rescoring
from tests.support.classroom import work
from tests.support.gradebooks import post_points
from tests.support.tables import line_predictions, line_table


def rescore(room, **body):
    return room.organizer.post("/competitions/line/rescore", body, content_type="application/json")


def private_errors(room, test, slope=2):
    rows = room.organizer.download("solution.csv").query("Usage == 'Private'").merge(test)
    return rows.y - slope * rows.x


def final_scores(room):
    return {
        row["members"][0]: row["score"]
        for row in room.organizer.board("final")["rows"]
        if row["members"]
    }


@pytest.fixture
def contest(room):
    room.open()
    ada = room.student("ada")
    test = ada.download("test.csv")
    ada.submit(line_predictions(test))
    return ada, test


def test_a_correction_rescores_everything_and_tells_the_class_no_value(room, contest):
    ada, test = contest
    wrong, was, _ = room.organizer.download("solution.csv").query("Usage == 'Private'").iloc[0]
    before = final_scores(room)["ada"]
    room.organizer.pages.post(
        "/c/line/manage/rescore/", {"metric": "mse", "outcomes": f"{wrong}, 123.5"}
    )
    assert final_scores(room)["ada"] == pytest.approx((private_errors(room, test) ** 2).mean())
    assert final_scores(room)["ada"] > 100 * before
    page = ada.pages.get("/c/line/leaderboard/").content.decode()
    assert "corrected 1 outcome" in page and wrong not in page and "123.5" not in page
    [change] = audit.trail(Competition.objects.get()).first().changes
    assert wrong in change["what"]
    assert (float(change["old"]), change["new"]) == (pytest.approx(was), "123.5")


def test_a_change_of_metric_switches_the_board_whole(room, contest, monkeypatch):
    ada, test = contest
    bo, seen, build = room.student("bo"), [], rescoring.build_standings

    def while_someone_submits(solution):
        build(solution)
        bo.submit(line_predictions(test, slope=1))
        seen.append((ada.board()["metric"], final_scores(room)["bo"]))

    monkeypatch.setattr(rescoring, "build_standings", while_someone_submits)
    assert rescore(room, metric="mae").json()["score"] == {"metric": "mae"}
    assert seen == [("mse", pytest.approx((private_errors(room, test, 1) ** 2).mean()))]
    expected = {
        name: private_errors(room, test, slope).abs().mean()
        for name, slope in (("ada", 2), ("bo", 1))
    }
    assert final_scores(room) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("body", "named"),
    [({"metric": "auc"}, "auc"), ({"outcomes": {"nobody": 1}}, "nobody"), ({}, "Choose")],
)
def test_a_rescore_that_can_t_be_done_changes_nothing(room, contest, body, named):
    before = room.organizer.board("final")
    response = rescore(room, **body)
    assert response.status_code == 400 and named in response.json()["detail"]
    assert room.organizer.board("final") == before


@pytest.mark.parametrize("fresh", [False, True])
def test_a_clone_keeps_corrections_and_unless_asked_the_hidden_rows(room, contest, fresh):
    ada, test = contest
    rescore(room, outcomes={test.id[0]: 123.5})
    post_points(room, 3)
    form = {"course": "stats", "slug": "next", **({"fresh_split": "on"} if fresh else {})}
    room.organizer.pages.post("/c/line/manage/clone/", form)
    work()
    assert ada.get("/competitions/next").status_code == 404
    assert Competition.objects.get(slug="next").spec.grading[0].points == 3
    train, hidden, solution = (
        room.organizer.download(name, "next") for name in ("train.csv", "test.csv", "solution.csv")
    )
    assert (set(hidden.x) == set(test.x)) is not fresh
    outcomes = dict(zip(train.x, train.y, strict=True)) | dict(
        hidden.merge(solution)[["x", "y"]].values
    )
    assert outcomes[test.x[0]] == 123.5


@pytest.mark.parametrize(
    ("change", "named"),
    [({"outcome": {"a": 1}}, "“outcome”"), ({"outcomes": {"a": None}}, "“outcomes.a”")],
)
def test_a_misshapen_rescore_is_named_and_none_of_it_is_done(room, change, named):
    room.open()
    answer = room.organizer.post(
        "/competitions/line/rescore", {"metric": "mae", **change}, content_type="application/json"
    )
    assert (answer.status_code, named in answer.json()["detail"]) == (422, True)
    assert room.organizer.board()["metric"] == "mse"


def test_the_api_warns_of_a_poor_score(room):
    table = line_table(600)
    table = table.assign(y=np.where(table.index % 30, "no", "yes"))
    room.open(table, score={"metric": "f1"}, split={"kind": "stratified", "hidden": 300})
    [warning] = [w for w in rescore(room, metric="accuracy").json()["warnings"] if "right for" in w]
    assert warning.startswith("Is accuracy right for “y”?")
    assert warning not in rescore(room, metric="mcc").json()["warnings"]


def test_a_released_split_keeps_least_squares_under_mae_until_its_metric_changes(room):
    table = line_table()
    solution = room.open(table.assign(y=np.exp(table.y / 5)), score={"metric": "mae"}).solution

    def line():
        rows = room.organizer.board()["rows"]
        return next(row["score"] for row in rows if row["team"] == "Straight line")

    median_line, train = line(), room.organizer.download("train.csv")
    public = room.organizer.download("solution.csv").query("Usage == 'Public'")
    public = public.merge(room.organizer.download("test.csv"))
    least_squares = (public.y - np.polyval(np.polyfit(train.x, train.y, 1), public.x)).abs().mean()
    assert median_line != pytest.approx(least_squares, rel=0.01)
    stored, released = pq.read_table(io.BytesIO(load(solution.split_file))), io.BytesIO()
    facts = stored.schema.metadata | {b"holdout": json.dumps([0, False])}
    pq.write_table(stored.replace_schema_metadata(facts), released)
    Solution.objects.update(split_file=store("splits", released.getvalue()))
    for also in (["r2"], []):
        rescore(room, also=also)
        assert line() == pytest.approx(least_squares, rel=0.001)
    rescore(room, metric="mse")
    rescore(room, metric="mae")
    assert line() == median_line
