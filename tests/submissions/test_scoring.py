import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from competition.submissions.models import Result, Submission
from competition.submissions.tasks import score
from tests.support.classroom import work
from tests.support.tables import line_predictions, line_table


def joined(room, predictions):
    return room.organizer.download("solution.csv").merge(
        predictions, on="id", suffixes=("", "_hat")
    )


def test_students_get_rounded_public_scores_and_organizers_exact_ones(room):
    room.open()
    ada = room.student("ada")
    predictions = line_predictions(ada.download("test.csv"))
    own = ada.submit(predictions.sample(frac=1, random_state=0))
    exact = room.organizer.get(f"/submissions/{own['id']}").json()
    for usage, rows in joined(room, predictions).groupby("Usage"):
        losses = (rows.y - rows.y_hat) ** 2
        expected = {"score": losses.mean(), "se": losses.std() / np.sqrt(40), "n": 40}
        assert {key: exact[usage.lower()][key] for key in expected} == pytest.approx(expected)
    assert 0.1 < exact["public"]["se"] < 1
    rounded = {key: round(exact["public"][key], 3) for key in expected}
    assert own["public"] == {**rounded, "also": {}}
    assert own["private"] is None and own["overall"] is None
    room.organizer.post("/competitions/line/reveal")
    assert ada.get(f"/submissions/{own['id']}").json() == exact


@pytest.mark.parametrize(
    ("metric", "judge"),
    [
        ("accuracy", metrics.accuracy_score),
        ("log_loss", metrics.log_loss),
        ("brier", metrics.brier_score_loss),
        ("auc", metrics.roc_auc_score),
    ],
)
def test_classes_are_scored_as_scikit_learn_scores_them(room, metric, judge):
    table = line_table().assign(y=lambda rows: (rows.y > 10).astype(int))
    room.open(table, score={"metric": metric})
    ada = room.student("ada")
    test = ada.download("test.csv")
    guess = (test.x > 4).astype(int) if metric == "accuracy" else 1 / (1 + np.exp(5 - test.x))
    predictions = pd.DataFrame({"id": test.id, "y": guess})
    ada.submit(predictions)
    private = joined(room, predictions).query("Usage == 'Private'")
    [row] = [row for row in room.organizer.board("final")["rows"] if not row["reference"]]
    assert row["score"] == pytest.approx(judge(private.y, private.y_hat))
    assert ada.pages.get("/c/line/leaderboard/").status_code == 200


def test_a_bad_file_gets_every_problem_at_once(room):
    room.open()
    ada = room.student("ada")
    predictions = line_predictions(ada.download("test.csv")).iloc[2:]
    predictions.iloc[0, 1] = np.nan
    submission = ada.submit(predictions)
    assert (submission["status"], len(submission["problems"])) == ("rejected", 2)
    assert submission["public"] is None and ada.board()["pending"] == 0


def test_a_message_delivered_twice_scores_once(room):
    room.open()
    ada = room.student("ada")
    pk = ada.submit(line_predictions(ada.download("test.csv")))["id"]
    score(pk)
    assert Result.objects.count() == Submission.objects.get().tries == 1


def test_a_submission_that_keeps_stopping_its_worker_fails_and_returns_the_attempt(room):
    room.open(rules={"daily_limit": 1})
    ada = room.student("ada")
    test = ada.download("test.csv")
    pk = ada.upload(line_predictions(test)).json()["id"]
    Submission.objects.update(tries=4)
    work()
    assert ada.get(f"/submissions/{pk}").json()["status"] == "failed"
    assert b"1 submission failed" in room.organizer.pages.get("/c/line/manage/").content
    assert ada.submit(line_predictions(test, slope=1))["status"] == "scored"


def test_a_file_far_too_large_for_its_competition_is_refused(room):
    competition = room.open()
    response = room.student("ada").upload(b"0" * (competition.solution.facts.upload_bytes + 1))
    assert response.status_code == 413
    report = room.student("bo").upload(b"%PDF-" + b"0" * competition.solution.facts.upload_bytes)
    assert "is a PDF" in report.json()["detail"]
    assert not Submission.objects.exists()


def test_an_extra_test_is_unranked_and_shows_its_score_after_the_reveal(room):
    table = line_table(300).assign(year=[1, 1, 2] * 100)
    data = {"outcome": "y", "inputs": ["x"], "where": {"year": 1}}
    room.open(table, data=data, extra_tests=[{"name": "later", "where": {"year": 2}}])
    ada = room.student("ada")
    submission = ada.submit(line_predictions(ada.download("test_later.csv")), test="later")
    assert (submission["status"], submission["public"], submission["private"]) == (
        "scored",
        None,
        None,
    )
    for sent, test, wanted in (
        ("test_later.csv", "", "test.csv"),
        ("test.csv", "later", "test_later.csv"),
    ):
        lacking, astray = ada.submit(line_predictions(ada.download(sent)), test=test)["problems"]
        assert f"Every row of {wanted}" in lacking
        assert f"from {sent}, but was sent as predictions for {wanted}" in astray
    assert ada.upload(b"id,y", test="sooner").status_code == 400
    assert all(row["reference"] for row in ada.board()["rows"])
    room.organizer.post("/competitions/line/reveal")
    later = table[table.year == 2]
    shown = ada.get(f"/submissions/{submission['id']}").json()["private"]
    assert shown["score"] == pytest.approx(((later.y - 2 * later.x) ** 2).mean())
