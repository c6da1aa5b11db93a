"""Further scores stand beside the ranked one, and are as secret as it is."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from scoring.errors import BadInput
from scoring.spec import validate_spec, write_spec
from tests.support.tables import competition_files, definition, line_predictions, line_table

SCORE = {"metric": "mae", "also": ["mse", "r2"]}


def errors(room, sent, usage):
    rows = room.organizer.download("solution.csv").merge(sent, on="id")
    rows = rows[rows.Usage.isin(usage)]
    return rows.y_x, rows.y_y


def own_row(person, board="public"):
    return person.board(board)["own"]


@pytest.fixture
def ada(room):
    return room.student("ada")


def test_each_part_has_the_further_scores_of_its_own_rows(room, ada):
    room.open(score=SCORE)
    sent = line_predictions(ada.download("test.csv"))
    seen = ada.submit(sent)
    exact = room.organizer.get(f"/submissions/{seen['id']}").json()
    parts = {"public": ["Public"], "private": ["Private"], "overall": ["Public", "Private"]}
    for part, usage in parts.items():
        y, p = errors(room, sent, usage)
        squared = (y - p) ** 2
        assert exact[part]["also"]["mse"] == pytest.approx(
            {"score": squared.mean(), "se": squared.sem()}
        )
        assert exact[part]["also"]["r2"]["score"] == pytest.approx(sk.r2_score(y, p))
    assert (seen["private"], seen["overall"]) == (None, None)
    for name, shown in seen["public"]["also"].items():
        full = exact["public"]["also"][name]
        decimals = 2 - int(np.floor(np.log10(full["se"])))
        assert shown == {key: round(value, decimals) for key, value in full.items()} != full
    assert own_row(ada)["also"] == seen["public"]["also"]
    assert all(set(row["also"]) == {"mse", "r2"} for row in ada.board()["rows"])
    [final] = [row for row in room.organizer.board("final")["rows"] if not row["reference"]]
    assert final["also"] == exact["private"]["also"]
    assert (final["public"], final["overall"]) == (exact["public"], exact["overall"])
    book = pd.read_csv(io.BytesIO(room.organizer.get("/competitions/line/grades.csv").getvalue()))
    graded = {"score": book["Also MSE"][0], "se": book["Standard error of MSE"][0]}
    assert graded == pytest.approx(final["also"]["mse"])
    for page in ("submit", "leaderboard"):
        assert f"{seen['public']['also']['mse']['se']}" in ada.pages.get(f"/c/line/{page}/").text


@pytest.mark.parametrize("feedback", ["blind", "ladder"])
def test_a_withheld_score_has_no_further_scores(room, ada, feedback):
    room.open(score=SCORE, rules={"feedback": feedback})
    test = ada.download("test.csv")
    first, second = (
        ada.submit(line_predictions(test)),
        ada.submit(line_predictions(test, slope=1.9)),
    )
    assert second["public"] is None
    assert own_row(ada)["also"] == (first["public"]["also"] if feedback == "ladder" else {})


def test_a_further_score_is_far_off_by_its_own_constant_or_with_the_ranked_one(room, ada):
    room.open(score={"metric": "mae", "also": ["mse", "mae"]})
    sent = line_predictions(ada.download("test.csv"))
    vast = ada.submit(sent.assign(y=1e9))
    assert vast["far_off"] and own_row(ada)["also"] == {}
    public = room.organizer.download("solution.csv").query("Usage == 'Public'")
    sent.loc[sent.id == public.id.iloc[0], "y"] += 4 * len(public) * public.y.std()
    assert set(ada.submit(sent)["public"]["also"]) == set(own_row(ada)["also"]) == {"mae"}


def test_a_score_for_another_kind_of_file_is_refused(room):
    fields = definition("line", "stats", score={"metric": "mse", "also": ["accuracy"]})
    answer = room.organizer.post("/competitions", competition_files(line_table(), fields))
    assert answer.status_code == 400 and "score.also can't have accuracy" in answer.text


@pytest.mark.parametrize(
    ("also", "complaint"),
    [(["mea"], "not “mea”"), (["mae", "mae"], "more than once"), ("mae", "must be a list")],
)
def test_the_names_are_checked(also, complaint):
    with pytest.raises(BadInput, match=complaint):
        validate_spec(definition("line", "stats", score={"also": also}))


def test_a_definition_without_further_scores_is_written_without_the_key():
    assert "also" not in write_spec(validate_spec(definition("line", "stats")))


def test_a_median_is_scored_as_a_number_on_a_teams_own_split(room, ada):
    score = {"metric": "pinball", "quantiles": [0.1, 0.5], "also": ["mae"]}
    room.open(score=score, split={"kind": "per_team"})
    test = ada.download("test.csv")
    sent = ada.submit(test[["id"]].assign(**{"q0.1": 2 * test.x - 1, "q0.5": 2 * test.x}))
    table = line_table()
    rows = table[table.x.round(9).isin(test.x.round(9))]
    mae = (rows.y - 2 * rows.x).abs().mean()
    assert sent["public"]["also"]["mae"]["score"] == pytest.approx(mae, abs=0.001)
    assert own_row(ada)["also"] == sent["public"]["also"]
