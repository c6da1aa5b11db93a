"""A competition that a formula scores, from its definition to its debrief."""

import re

import numpy as np
import pytest

from tests.support.classroom import work
from tests.support.finished import answer_to, line_class, reveal, slides_of
from tests.support.tables import competition_files, definition, line_predictions, line_table

LOSS = "max(3 * (y - p), p - y) / (1 + size)"


def sized():
    return line_table(300).assign(size=lambda rows: rows.index % 4, truth=lambda rows: 2 * rows.x)


def rescore(room, **body):
    path = "/competitions/line/rescore"
    response = room.organizer.post(path, body, content_type="application/json")
    work()
    return response


def test_students_see_the_formula_and_it_runs_to_the_debrief(room):
    data = {"outcome": "y", "inputs": ["x", "size"], "groups": ["kind"], "truth": "truth"}
    room.open(sized(), data=data, score={"metric": "formula", "loss": LOSS, "label": "<b>waste"})
    (ada, *_), (entry, *_) = line_class(room)
    page = ada.pages.get("/c/line/").text
    assert LOSS in page
    assert "&lt;b&gt;waste" in page
    assert "<b>waste" not in page + ada.pages.get("/c/line/leaderboard/").text

    hidden = room.organizer.download("solution.csv")
    rows = hidden[hidden.Usage == "Public"].merge(entry, on="id")
    losses = np.maximum(3 * (rows.y_x - rows.y_y), rows.y_y - rows.y_x) / (1 + rows["size"])
    found = ada.submit(entry)["public"]
    assert (found["score"], found["se"]) == pytest.approx((losses.mean(), losses.sem()), abs=1e-3)

    reveal(room)
    assert {"reveal", "pair", "crowd", "bias-variance"} <= set(slides_of(ada))
    assert answer_to(ada)["groups"]


def test_nothing_that_a_student_sees_says_that_a_private_row_has_no_loss(room):
    room.open(score={"metric": "formula", "loss": "log(abs(y - p))"})
    ada, hidden = room.student("ada"), room.organizer.download("solution.csv")
    entry = line_predictions(ada.download("test.csv")).round(3)
    private = hidden[hidden.Usage == "Private"].id.iloc[0]

    def seen():
        paths = ("/c/line/", "/c/line/leaderboard/", "/c/line/submit/")
        figures = [re.findall(r"\d\.\d+|e\+\d+|undefined", ada.pages.get(p).text) for p in paths]
        return ada.get("/competitions/line/submissions").json(), ada.board()["rows"], figures

    assert ada.submit(entry)["status"] == "scored"
    before = seen()
    rescore(room, outcomes={private: entry.set_index("id").y[private]})
    assert seen() == before
    again = ada.submit(entry.assign(y=entry.y.where(entry.id == private, entry.y + 0.01)))
    assert (again["status"], again["problems"], again["hints"]) == ("scored", [], [])

    reveal(room)
    last = ada.board("final")["rows"][-1]
    assert last["score"] > 1e27
    assert ada.pages.get("/c/line/debrief/").status_code == 200


def test_a_rescore_keeps_files_that_the_new_score_would_refuse_and_says_how(room):
    room.open(sized().assign(y=lambda rows: rows.y.abs()))
    ada = room.student("ada")
    entry = line_predictions(ada.download("test.csv")).assign(y=lambda rows: rows.y - 3)
    sent = ada.submit(entry[::-1])
    assert rescore(room, metric="rmsle").status_code < 300
    assert ada.get(f"/submissions/{sent['id']}").json()["status"] == "scored"
    assert "a negative prediction counts as 0" in ada.pages.get("/c/line/leaderboard/").text
    assert "a negative prediction" in ada.submit(entry)["problems"][0]

    assert "isn't one of them" in rescore(room, metric="formula", loss=LOSS).json()["detail"]
    assert rescore(room, metric="formula", loss="abs(y - p) / (1 + x)").status_code < 300
    assert "abs(y - p) / (1 + x)" in ada.pages.get("/c/line/").text


@pytest.mark.parametrize(
    ("loss", "problem"),
    [
        ("abs(y - p) / size", "for the best constant on 75 rows, such as where y = "),
        ("sqrt(12 - p) * 0 + abs(y - p)", ""),
        ("abs(y - p) + log(abs(y - p))", "for the reference “Nearest”"),
    ],
)
def test_it_is_tried_on_the_references_when_it_is_saved(room, loss, problem):
    references = [{"name": "Line", "model": "linear"}]
    references += [{"name": "Nearest", "model": "knn", "k": 2}] * ("Nearest" in problem)
    fields = definition(score={"metric": "formula", "loss": loss}, references=references)
    table = sized().assign(y=lambda rows: rows.y.round())
    response = room.organizer.post("/competitions", competition_files(table, fields))
    assert (response.status_code == 201) == (not problem)
    assert problem in response.json().get("detail", "")
