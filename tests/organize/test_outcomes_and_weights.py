"""Several outcomes and row weights, from the form to the debrief."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, mean_pinball_loss, r2_score, roc_auc_score

from competition.core import audit
from competition.definition.hidden import config_of, solution_of
from tests.organize.test_creating import EDIT, draft, send, stored, upload, visit
from tests.support.classroom import work
from tests.support.finished import answer_to, reveal, slides_of
from tests.support.html_forms import entries
from tests.support.tables import line_table, ward_table

LEVELS = [0.1, 0.5, 0.9]
RESCORE = "/c/line/manage/rescore/"
ANSWERS = {
    "data_outcome": "lactate",
    "score_metric": "auc",
    "outcome_column": ["troponin", "pulse"],
    "outcome_metric": ["", "r2"],
    "data_weight": "stay",
    "inputs": ["age", "fever", "pulse"],
    "groups": ["ward"],
    "reference_set": "own",  # the debrief would refit the default ones for a minute
    "reference_name": "Constants",
    "reference_model": "constant",
}


def entry_for(test, noise):
    wobble = noise * np.random.default_rng(0).normal(size=len(test))
    scores = {"lactate": test.age, "troponin": test.fever, "pulse": 80 + 5 * test.fever}
    return pd.DataFrame({"id": test.id, **{name: p + wobble for name, p in scores.items()}})


def score_of(room, entry, first=roc_auc_score):
    truth = room.organizer.download("solution.csv")
    scores = []
    for name, score in (("lactate", first), ("troponin", roc_auc_score), ("pulse", r2_score)):
        own = truth[truth[name].notna() & (truth.Usage == "Public")]
        y = own[name] if name == "pulse" else own[name] == "yes"
        scores.append(score(y, entry[name][own.index], sample_weight=own.Weight))
    return np.mean(scores)


def test_tests_by_auc_and_vital_signs_by_r2_run_from_the_form_to_the_debrief(room):
    preview = draft(room, ward_table(), **ANSWERS)
    spec = stored().spec
    assert spec.score.metric == {"lactate": "auc", "troponin": "auc", "pulse": "r2"}
    assert (spec.data.weight, spec.data.inputs) == ("stay", ["age", "fever"])
    assert "pulse in the training rows and in the hidden rows" in preview.text
    assert "The split is the same" in send(room, visit(room, EDIT)).text
    send(room, visit(room, "/c/line/manage/preview/"))

    assert config_of(solution_of(stored())).weighted

    students = [room.student(name) for name in ("ada", "bo", "cy")]
    ada = students[0]
    overview = ada.pages.get("/c/line/").text
    assert "Predict lactate, troponin and pulse" in overview
    assert "in proportion to its stay, which test.csv leaves out" in overview
    assert overview.count("an outcome, scored by AUC") == 2
    test = ada.download("test.csv")
    assert list(ada.download("train.csv")) == ["id", "age", "fever", "lactate", "troponin", "pulse"]
    assert ada.submit(ada.download("sample_submission.csv"))["status"] == "scored"
    for student, noise in zip(students, (0, 1, 3), strict=True):
        found = student.submit(entry_for(test, noise))
        assert found["hints"] == []
        wanted = score_of(room, entry_for(test, noise))
        assert found["public"]["score"] == pytest.approx(wanted, abs=0.001)

    form = visit(room, RESCORE)
    assert (entries(form)["metric_1"], entries(form)["metric_2"]) == ([""], ["r2"])
    row = room.organizer.download("solution.csv").query("Usage == 'Public'").id.iloc[0]
    changes = {"metric": "average_precision", "metric_1": "auc", "outcomes": f"{row}, yes, , 120"}
    send(room, form, **changes)
    work()
    assert room.organizer.download("solution.csv").set_index("id").pulse[row] == 120
    assert (
        "lactate: average precision" in audit.trail(stored()).filter(text__contains="again")[0].text
    )
    best = max(row["score"] for row in ada.board()["rows"] if not row["reference"])
    wanted = max(score_of(room, entry_for(test, n), average_precision_score) for n in (0, 1, 3))
    assert best == pytest.approx(wanted, abs=0.001)
    refused = room.organizer.post(
        "/competitions/line/rescore", {"metric": "r2"}, content_type="application/json"
    )
    assert "predictions of “lactate” can be scored by" in refused.json()["detail"]

    reveal(room)
    slides = set(slides_of(ada))
    assert {"reveal", "pair", "crowd", "outcomes", "calibration-1", "confusion-2"} <= slides
    assert "calibration-3" not in slides
    assert answer_to(ada)
    for person in (ada, room.organizer):
        assert person.pages.get("/c/line/debrief/").status_code == 200


def rides(room, quantiles=LEVELS, **rules):
    table = line_table(400).rename(columns={"y": "casual"}).assign(w=lambda t: 1 + t.index % 3)
    table["registered"] = (1000 * (table.casual + np.cos(table.index))).mask(table.index % 9 == 0)
    data = {"outcome": ["casual", "registered"], "inputs": ["x"], "weight": "w"}
    score = {"metric": "pinball", "quantiles": quantiles, "also": ["mae"]}
    room.open(table, data=data, score=score, rules=rules, references=[])
    ada = room.student("ada")
    return ada, ada.download("sample_submission.csv")


def own_losses(room, entry, usage):
    rows = room.organizer.download("solution.csv").merge(entry).query(f"Usage == '{usage}'")
    for name in ("casual", "registered"):
        own = rows.dropna(subset=name)
        yield np.mean(
            [
                mean_pinball_loss(own[name], own[f"{name}_q{q}"], alpha=q, sample_weight=own.Weight)
                for q in LEVELS
            ]
        )


def test_settings_are_compared_over_several_outcomes(room):
    ada, entry = rides(room)
    ada.submit(entry, settings="k = 1")
    ada.submit(entry.assign(**{"casual_q0.9": 300}), settings="k = 2")
    reveal(room)
    answer = answer_to(ada)
    assert (answer["problems"], answer["settings"]) == ([], [{"name": "k", "value": 1, "teams": 1}])


def test_each_outcomes_quantiles_have_their_own_score_and_slides(room):
    ada, entry = rides(room)
    sent = ada.submit(entry)
    for own, loss in zip(sent["by_outcome"], own_losses(room, entry, "Public"), strict=True):
        assert loss != own["public"]["score"] == pytest.approx(loss, abs=own["public"]["se"] / 100)
        assert (own["private"], own["overall"]) == (None, None)
    assert "By outcome" in ada.pages.get("/c/line/submit/").text

    # The mean hardly moves, but the digits of the first outcome's score would spell its values.
    wild = ada.submit(entry.assign(**{"casual_q0.9": 3000}))
    assert wild["public"]
    assert [bool(own["public"]) for own in wild["by_outcome"]] == [False, True]

    reveal(room)
    losses = pytest.approx([*own_losses(room, entry, "Private")])
    revealed = ada.get(f"/submissions/{sent['id']}").json()["by_outcome"]
    assert [own["private"]["score"] for own in revealed] == losses
    answer = ada.get(f"/submissions/{sent['id']}").json()
    assert set(answer["public"]) == set(answer["private"]) == {"score", "se", "n", "also"}
    slides = slides_of(ada)
    assert [row["score"] for row in slides["outcomes"].chart.rows] == losses
    assert "best on casual" in slides["outcomes"].sentence
    truth = room.organizer.download("solution.csv").query("Usage == 'Private'").dropna()
    below = truth.registered <= entry["registered_q0.1"][0]
    found = slides["quantiles-2"].chart.rows[0]["score"]
    assert found == pytest.approx(100 * np.average(below, weights=truth.Weight))
    page = ada.pages.get("/c/line/debrief/slide/", {"slide": "coverage-2"})
    assert "Did the intervals hold? registered" in page.text


def test_own_scores_are_withheld_with_the_mean(room):
    ada, entry = rides(room, feedback="blind")
    assert ada.submit(entry)["by_outcome"] == []


def test_a_rescore_cannot_take_a_lone_column_for_another_quantile(room):
    ada, entry = rides(room, [0.5])
    assert list(entry) == ["id", "casual", "registered"]
    ada.submit(entry)
    change = {"quantiles": [0.9], "also": []}
    room.organizer.post("/competitions/line/rescore", change, content_type="application/json")
    work()
    assert stored().spec.score.model_extra == {"quantiles": [0.5]}


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"outcome_column": ["pulse", "pulse"]}, "“pulse” is chosen as an outcome more than once"),
        ({"outcome_column": ["troponin", ""]}, "Choose a column for each further outcome"),
        ({"outcome_metric": ["", "mse"]}, "average AUC, where higher is better, with MSE"),
    ],
)
def test_a_refused_form_keeps_its_outcomes(room, changes, problem):
    page = draft(room, ward_table(), **ANSWERS | changes)
    assert problem in page.text
    assert entries(page)["outcome_metric"] == (ANSWERS | changes)["outcome_metric"]


def test_a_kaggle_set_with_several_outcomes_and_weights_fills_in_the_form(room):
    table = ward_table().assign(Id=range(600)).rename(columns={"stay": "Weight"})
    hidden = table[400:].assign(Usage=["Public", "Private"] * 100)
    outcomes = ["lactate", "troponin", "pulse"]
    files = {
        "train.csv": table[:400][["Id", "age", "fever", *outcomes]],
        "test.csv": hidden[["Id", "age", "fever"]],
        "solution.csv": hidden[["Id", *outcomes, "Weight", "Usage"]],
    }
    send(room, upload(room, files), slug="line")
    spec = stored().spec
    assert spec.score.metric == {"lactate": "auc", "troponin": "auc", "pulse": "r2"}
    assert (spec.title, spec.data.weight) == ("Predict lactate, troponin and pulse", "Weight")
    solution = room.organizer.download("solution.csv").sort_values("Id")
    assert solution.Weight.tolist() == hidden.Weight.tolist()
