import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from tests.support.tables import line_table

FIND_FRAUD = {"metric": "average_precision", "positive": "fraud"}


@pytest.fixture
def ada(room):
    table = line_table().assign(y=lambda rows: np.where(rows.y > 16, "fraud", "ok"))
    room.open(table, score=FIND_FRAUD)
    return room.student("ada")


def test_a_lone_column_is_the_class_to_find_unless_named_for_the_other(room, ada):
    rows = ada.download("test.csv").merge(room.organizer.download("solution.csv"))
    chance = (rows.x + np.sin(7 * rows.x) + 1) / 13
    expected = average_precision_score(rows.y == "fraud", chance)
    files = {"y": chance, "fraud": chance, "prediction": 1e-30 * chance, ".pred_ok": 1 - chance}
    for name, said in (*files.items(), ("score", 9 * chance - 4)):
        sent = ada.submit(pd.DataFrame({"id": rows.id, name: said}))
        overall = room.organizer.get(f"/submissions/{sent['id']}").json()["overall"]
        assert overall["score"] == pytest.approx(expected), name


def test_the_sample_gives_that_class_and_no_rescore_changes_its_meaning(room, ada):
    sample = ada.download("sample_submission.csv")
    share = (ada.download("train.csv").y == "fraud").mean()
    assert sample["fraud"].tolist() == pytest.approx([share] * len(sample), abs=1e-3)
    assert ada.submit(sample)["status"] == "scored"
    room.organizer.post(
        "/competitions/line/rescore", {"metric": "auc"}, content_type="application/json"
    )
    assert ada.board()["metric"] == "average_precision"
