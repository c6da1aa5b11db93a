"""A task with no inputs, in which students look for the best constant."""

import numpy as np
import pytest

from tests.support.classroom import work
from tests.support.gradebooks import post_points
from tests.support.tables import competition_files, definition, line_table


def skewed():
    table = line_table()
    return table.assign(y=np.exp(table.y / 5))


@pytest.mark.parametrize(("metric", "centre"), [("mse", "mean"), ("mae", "median")])
def test_the_constant_is_the_best_one_for_the_metric(room, metric, centre):
    data = {"outcome": "y", "inputs": []}
    fields = definition(data=data, score={"metric": metric})
    del fields["references"]
    assert (
        room.organizer.post("/competitions", competition_files(skewed(), fields)).status_code == 201
    )
    work()
    ada = room.student("ada")
    train, sample = ada.download("train.csv"), ada.download("sample_submission.csv")
    assert list(ada.download("test.csv")) == ["id"]
    assert sample.y.tolist() == pytest.approx([train.y.agg(centre)] * 80)
    assert ada.submit(sample)["status"] == "scored"

    public = room.organizer.download("solution.csv").query("Usage == 'Public'")
    errors = (public.y - train.y.agg(centre)).abs() ** (2 if metric == "mse" else 1)
    rows = room.organizer.board()["rows"]
    assert [row["team"] for row in rows if row["reference"]] == [f"Training {centre}"]
    assert [row["score"] for row in rows] == pytest.approx([errors.mean()] * 2)
    assert "There are no inputs" in ada.pages.get("/c/line/").text

    room.organizer.post("/competitions/line/reveal")
    for _ in range(2):  # the first visit asks for the debrief's parts
        page = ada.pages.get("/c/line/debrief/")
        work()
    assert page.status_code == 200 and "( )" not in page.text and "()" not in page.text


def test_a_rescore_to_mae_makes_the_mean_the_median_and_keeps_its_points(room):
    room.open(skewed())
    post_points(room, 6)
    room.organizer.post(
        "/competitions/line/rescore", {"metric": "mae"}, content_type="application/json"
    )
    names = [row["team"] for row in room.organizer.board()["rows"]]
    assert sorted(names) == ["Straight line", "Training median"]
    [shown] = room.organizer.get("/competitions/line/grading").json()["rules"]
    assert (shown["rule"]["reference"], shown["problem"]) == ("Training median", "")
