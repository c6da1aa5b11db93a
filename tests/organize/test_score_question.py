"""Choosing a score and its parameters: on the form, by API, and in a rescore."""

import json
import re

import numpy as np
import pytest

from competition.core import audit
from competition.definition.models import Competition
from scoring.metrics import METRICS
from tests.organize.test_creating import EDIT, draft, send, stored, upload, visit
from tests.support.html_forms import entries
from tests.support.tables import competition_files, definition, line_table

COSTS = {"fraud": {"ok": 20.0}, "ok": {"fraud": 1.5}}


def frauds():
    table = line_table(1000)
    return table.assign(y=np.where(table.index % 50, "ok", "fraud"), amount=table.y.abs().round(1))


def rescore(room, **body):
    return room.organizer.post("/competitions/line/rescore", body, content_type="application/json")


def test_every_metric_says_when_it_is_right():
    assert [name for name, metric in METRICS.items() if not metric.when] == []


def test_the_form_knows_which_scores_fit_each_column_and_suggests_a_sound_one(room):
    page = upload(room, {"table.csv": frauds().assign(change=np.arange(1000) - 500)})
    guide = json.loads(re.search(r'id="score-guide"[^>]*>(.*?)</script>', page.text)[1])
    advice = {name: guide["advice"][place] for name, place in guide["outcomes"].items()}
    assert entries(page)["score_metric"] == ["balanced_accuracy"]
    assert entries(page)["split_kind"] == ["stratified"]
    assert {"f1", "auc", "mse", "mae"} & set(advice["y"]["fit"]) == {"f1", "auc"}
    assert {"rmsle", "mae", "f1", "auc"} & set(advice["amount"]["fit"]) == {"rmsle", "mae"}
    assert "rmsle" not in advice["change"]["fit"] and "mape" in advice["change"]["cautions"]
    assert "“ok” for every row has an accuracy of 98%" in advice["y"]["cautions"]["accuracy"]
    assert advice["y"]["classes"] == ["fraud", "ok"]


@pytest.mark.parametrize(
    ("metric", "warned"), [("accuracy", True), ("mcc", False), ("mape", True), ("mae", False)]
)
def test_the_api_warns_of_a_poor_choice(room, metric, warned):
    table, split = frauds(), {"kind": "stratified"}
    if METRICS[metric].predicts == "number":
        table["y"] = np.where(table.y == "ok", table.amount + 5, 1e-4)
        split = {}
    fields = definition("line", "stats", score={"metric": metric}, split=split)
    answer = room.organizer.post("/competitions", competition_files(table, fields)).json()
    assert any("right for “y”?" in warning for warning in answer["warnings"]) == warned


@pytest.mark.parametrize("keys", [{}, {"positive": "fraud"}])
def test_scoring_the_common_class_by_default_is_warned_of(room, keys):
    fields = definition(
        "line", "stats", score={"metric": "f1", **keys}, split={"kind": "stratified"}
    )
    answer = room.organizer.post("/competitions", competition_files(frauds(), fields)).json()
    assert any("the common class" in warning for warning in answer["warnings"]) == (not keys)


def test_only_the_chosen_scores_parameters_are_stored_and_they_survive_the_form(room):
    typed = {"score_costs": json.dumps(COSTS), "score_positive": "fraud", "score_order": "a, b"}
    draft(room, frauds(), score_metric="cost", score_also=["f1"], **typed)
    wanted = {"metric": "cost", "also": ["f1"], "costs": COSTS, "positive": "fraud"}
    assert stored().definition["score"] == wanted
    solution = stored().solution_id
    send(room, visit(room, EDIT), title="Renamed")
    assert (stored().title, stored().solution_id) == ("Renamed", solution)
    send(room, visit(room, EDIT), score_also=[])
    assert stored().solution.definition["score"] == {"metric": "cost", "costs": COSTS}


@pytest.mark.parametrize(("classes", "positive"), [((1, 0), 0), ((True, False), True)])
def test_a_class_that_is_not_written_as_text_survives_the_form(room, classes, positive):
    table = line_table()
    score = {"metric": "f1", "positive": positive}
    before = room.open(table.assign(y=np.where(table.index % 3, *classes)), score=score)
    send(room, visit(room, EDIT))
    assert (stored().state, stored().solution_id) == ("open", before.solution_id)


@pytest.mark.parametrize(("typed", "complaint"), [("", "This is missing"), ("{", "Write it as in")])
def test_a_parameter_that_cannot_be_used_is_named_beside_its_field(room, typed, complaint):
    page = draft(room, frauds(), score_metric="cost", score_costs=typed)
    assert f'id="id_score_costs_error">{complaint}' in page.text
    assert not Competition.objects.exists()


def test_a_rescore_takes_parameters_and_keeps_what_it_is_not_given(room):
    room.open(frauds(), score={"metric": "accuracy", "also": ["mcc"]}, split={"kind": "stratified"})
    ada = room.student("ada")
    ada.submit(ada.download("sample_submission.csv").assign(y="ok"))
    hidden = room.organizer.download("solution.csv").query("Usage == 'Public'")
    share = (hidden.y == "fraud").mean()

    def row():
        return next(row for row in room.organizer.board()["rows"] if not row["reference"])

    assert "score.costs is missing" in rescore(room, metric="cost").json()["detail"]
    assert rescore(room, metric="cost", costs=COSTS).status_code == 200
    assert (row()["score"], list(row()["also"])) == (pytest.approx(20 * share), ["mcc"])
    assert rescore(room, costs=COSTS).status_code == 400
    assert rescore(room, costs={"fraud": {"ok": 7}}, also=["accuracy"]).status_code == 200
    assert row()["score"] == pytest.approx(7 * share)
    assert row()["also"]["accuracy"]["score"] == pytest.approx(1 - share)
    [change] = audit.trail(stored()).first().changes
    assert "20" in change["old"] and "7" in change["new"]
    told = "the settings of mean cost changed (see the overview) and the further scores are now"
    assert told in ada.pages.get("/c/line/").text
    page = visit(room, "/c/line/manage/rescore/")
    send(room, page, metric="f1", positive="fraud", also=[])
    assert stored().definition["score"] == {"metric": "f1", "positive": "fraud"}


def test_a_rescore_that_would_cost_an_accepted_file_its_score_changes_nothing(room):
    room.open(frauds(), score={"metric": "auc"}, split={"kind": "stratified"})
    ada = room.student("ada")
    test = ada.download("test.csv")
    sent = ada.submit(test[["id"]].assign(y=test.x * 7 - 3))
    answer = rescore(room, metric="brier")
    assert f"Submission {sent['id']} can't be scored by Brier score" in answer.json()["detail"]
    assert ada.get(f"/submissions/{sent['id']}").json() == sent
