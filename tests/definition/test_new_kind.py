"""A kind of prediction is one target, one metric and its starters' text, and nothing else."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from django.contrib.staticfiles.finders import find

from scoring.errors import BadInput
from scoring.metrics import METRICS, Metric, Parameters, Unfit
from scoring.targets import TARGETS
from scoring.targets.numeric_outcomes import NumericTarget
from scoring.targets.target import Wording
from tests.scoring.definitions import define, points, split_of
from tests.support.classroom import work
from tests.support.finished import SHARED, answer_to, reveal, slides_of
from tests.support.gradebooks import gradebook
from tests.support.refits import refit
from tests.support.tables import line_table

JSON = {"content_type": "application/json"}


class Bracket(NumericTarget):
    """Two numbers for each row, with no residual and no single answer."""

    title = "A bracket"
    wording = Wording("Training quartiles", "Straight band", "Give a floor and a roof.")
    columns = ["floor", "roof"]

    def read(self, file):
        cells = {field.name: field.cells for field in file.fields}
        if not set(self.columns) <= set(cells):
            raise BadInput("The file needs a floor and a roof.")
        return np.column_stack([file.numbers(cells[name]) for name in self.columns])

    def constant(self, outcome, name=""):
        return np.quantile(outcome, [0.25, 0.75])

    def from_neighbors(self, near):
        return np.quantile(near, [0.25, 0.75], axis=1).T

    def fit(self, x, outcome, boosting):
        slopes = np.linalg.lstsq(x, outcome - outcome.mean())[0]
        band = self.constant(outcome - x @ slopes)
        return lambda x: (x @ slopes)[:, None] + band


class Penalty(Parameters):
    penalty: float


def bracket_losses(outcome, predicted, penalty):
    floor, roof = predicted.T
    return abs(roof - floor) + penalty * ((outcome < floor) | (outcome > roof))


def not_huge(outcome, classes, rows):
    return Unfit(f"a value over 100 in {rows}", "Rescale it.") if outcome.max() > 100 else None


BRACKET = Metric(
    "bracket", "bracket loss", "width", "bracket", bracket_losses, takes=Penalty, check=not_huge
)
SCORE = {"metric": "bracket", "penalty": 4}


@pytest.fixture(autouse=True)
def bracket(monkeypatch, settings, tmp_path):
    monkeypatch.setitem(TARGETS, "bracket", Bracket)
    monkeypatch.setitem(METRICS, "bracket", BRACKET)
    (folder := tmp_path / "submissions/starters/bracket").mkdir(parents=True)
    for name in ("python.txt", "r.txt"):
        (folder / name).write_text("# Give every row the quartiles.")
    settings.TEMPLATES = [{**settings.TEMPLATES[0], "DIRS": [tmp_path]}]


def test_a_new_kind_runs_from_its_creation_to_its_debrief(room):
    fields = {"score": SCORE, "rules": SHARED}
    references = [
        {"name": model, "model": model, **({"k": 9} if model == "knn" else {})}
        for model in ("constant", "linear", "knn")
    ]
    room.open(**fields, references=references)
    students = [room.student(name) for name in ("ada", "bo", "cy")]
    ada = students[0]
    assert "Give a floor and a roof." in ada.pages.get("/c/line/").text
    assert "a straight band" in ada.pages.get("/c/line/starters/").text
    for name in ("python.ipynb", "r.qmd"):
        assert (
            b"Give every row the quartiles" in ada.pages.get(f"/c/line/starters/{name}").getvalue()
        )

    train, test, sample = map(ada.download, ("train.csv", "test.csv", "sample_submission.csv"))
    assert sample.iloc[0, 1:].tolist() == pytest.approx(train.y.quantile([0.25, 0.75]).tolist())
    assert ada.submit(test)["problems"] == ["The file needs a floor and a roof."]
    hidden = test.merge(room.organizer.download("solution.csv"))
    public = hidden[hidden.Usage == "Public"]
    for student, half in zip(students, (0.5, 1.5, 2.5), strict=True):
        entry = test.assign(roof=2 * test.x + half, floor=2 * test.x - half)
        losses = 2 * half + 4 * (abs(public.y - 2 * public.x) > half)
        found = student.submit(entry)["public"]
        assert (found["score"], found["se"]) == pytest.approx(
            (losses.mean(), losses.sem()), abs=0.001
        )

    correction = {"outcomes": {public.id.iloc[0]: 99}}
    path = "/competitions/line/rescore"
    assert room.organizer.post(path, correction, **JSON).status_code < 300
    work()
    assert room.organizer.download("solution.csv").y.max() == 99
    reveal(room)
    assert len(ada.board("final")["rows"]) >= 3
    slides = slides_of(ada)
    assert {"reveal", "pair", "crowd"} <= set(slides)
    assert "hardest" not in slides
    assert "bracket loss" in slides["crowd"].sentence
    assert answer_to(ada)
    assert ada.pages.get("/c/line/debrief/").status_code == 200


def band(half):
    return lambda rows: rows.assign(floor=2 * rows.x - half, roof=2 * rows.x + half)


def loss_of(half, rows):
    return (2 * half + 4 * (abs(rows.y - 2 * rows.x) > half)).mean()


def test_a_new_kind_is_refitted_and_graded(room):
    rules = [
        {"kind": "reach", "reference": "Training mean", "points": 4},
        {"kind": "rank", "rows": "splits", "bands": [{"through": 1, "points": 3}]},
    ]
    room.open(score=SCORE, grading=rules)
    for name, half in (("ada", 1), ("bo", 20)):
        student = room.student(name)
        train, test, folds = map(student.download, ("train.csv", "test.csv", "folds.csv"))
        student.submit(band(half)(test))
        roles = folds.set_index("id").loc[train.id]
        checked = (train[roles[split].to_numpy() == "check"] for split in roles)
        pieces = [pd.concat([own, test]).assign(split=n) for n, own in enumerate(checked, 1)]
        refit(student, band(half)(pd.concat(pieces))[["split", "id", "floor", "roof"]])
        assert student.board("splits")["own"]["score"] == pytest.approx(
            loss_of(half, train), abs=0.01
        )
    reveal(room)
    assert student.board("splits")["own"]["score"] == pytest.approx(loss_of(20, line_table()))
    for page in ("refits/", "leaderboard/?board=splits", "debrief/"):
        assert student.pages.get(f"/c/line/{page}").status_code == 200
    assert [float(row["Points"]) for row in gradebook(room)] == [7, 0]


def test_a_new_kind_is_forecast_in_rounds(room):
    table = line_table().assign(day=range(200))
    room.open(
        table,
        data={"outcome": "y", "inputs": ["day", "x"]},
        split={"kind": "time", "column": "day"},
        score=SCORE,
        rounds=[{"name": "a", "after": 119}, {"name": "b", "after": 159}],
        references=[{"name": model, "model": model} for model in ("constant", "last", "trend")],
    )
    ada = room.student("ada")
    for slug in ("line-a", "line-b"):
        assert ada.submit(band(1)(ada.download("test.csv", slug)), slug)["status"] == "scored"
        assert room.organizer.post(f"/competitions/{slug}/reveal", {}, **JSON).status_code == 200
        work()
    board = ada.board()
    assert len(board["rows"]) == 4
    assert board["own"]["score"] == pytest.approx(loss_of(1, table[table.day % 40 >= 20][-40:]))


def test_a_new_kind_stands_beside_another_outcome(room):
    table = line_table().assign(z=lambda rows: rows.y + 1)
    score = {**SCORE, "metric": {"y": "bracket", "z": "mae"}}
    room.open(table, data={"outcome": ["y", "z"], "inputs": ["x"]}, score=score, rules=SHARED)
    ada = room.student("ada")
    entry = band(1)(test := ada.download("test.csv")).add_prefix("y_")[["y_floor", "y_roof"]]
    ada.submit(entry.assign(id=test.id, z=2 * test.x))
    reveal(room)
    hidden = test.merge(room.organizer.download("solution.csv")).query("Usage == 'Private'")
    expected = (loss_of(1, hidden) + abs(hidden.z - 2 * hidden.x).mean()) / 2
    assert ada.board("final")["own"]["score"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("score", "problem"),
    [
        ({"metric": "bracket"}, "score.penalty is missing"),
        ({**SCORE, "penalty": True}, "score.penalty must be a valid number"),
        ({**SCORE, "metric": "mse"}, "score.penalty is not a key"),
        ({"metric": "brace"}, " or 'bracket', not 'brace'"),
    ],
)
def test_the_definition_takes_its_metrics_and_their_keys_from_the_registry(score, problem):
    with pytest.raises(BadInput, match=problem):
        define(score=score)


def test_a_metric_refuses_the_outcomes_that_it_cannot_score():
    with pytest.raises(BadInput, match=r"“y” has a value over 100 in the training rows\. Rescale"):
        split_of(points().assign(y=lambda rows: 1000 * rows.y), score=SCORE)


@pytest.mark.parametrize("helper", ["holdout_helper.py", "holdout_helper.R"])
def test_the_helpers_know_each_score_that_a_starter_asks_them_to_choose_labels_for(helper):
    tuned = {name for name, metric in METRICS.items() if metric.class_order is not None}
    words = re.findall(r"\w+", Path(find(f"submissions/{helper}")).read_text("utf-8"))
    assert "f1" in tuned and tuned <= set(words)
