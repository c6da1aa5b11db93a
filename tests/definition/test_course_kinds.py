"""Each kind of competition that courses ask for, from the form to its grades and every slide."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from competition.definition.models import Competition
from tests.scoring import cases
from tests.support.classroom import work
from tests.support.finished import answer_to, reveal, slides_of
from tests.support.gradebooks import gradebook, post_points
from tests.support.html_forms import entries
from tests.support.tables import as_csv, named

CAUSES = np.array(["arson", "campfire", "debris", "lightning"])


@dataclass(frozen=True)
class Kind:
    outcomes: Callable
    form: dict
    file: Callable  # a file's columns, from a student's estimate of the level
    score: (
        Callable  # of the solution joined to a file, whose columns end in _said where both have one
    )
    slides: set = field(default_factory=set)  # beyond those that every kind has
    rescore: dict = field(default_factory=dict)  # what its form changes, beside one outcome


def causes(level):
    return CAUSES[cases.ratings(level) - 1]


def chances_of_causes(level):
    odds = np.exp(-(np.subtract.outer(level.to_numpy(), [-2.2, -0.7, 0.7, 2.2]) ** 2) / 2)
    return dict(zip(CAUSES, (odds / odds.sum(axis=1, keepdims=True)).T, strict=True))


def chance(level):
    return 1 / (1 + np.exp(-2 * level))


def interval_score(rows):
    return cases.interval_scores(rows, rows.y, rows[["lwr", "fit", "upr"]].to_numpy()).mean()


def map_at_3(rows):
    right, said = ([cell.split() for cell in rows[name]] for name in ("y", "y_said"))
    return np.mean(cases.precisions_at_3(rows, right, said))


KINDS = {
    "counts": Kind(
        cases.counts,
        {"score_metric": "poisson_deviance"},
        lambda level: {"y": cases.amounts(level - 2)},
        lambda rows: sk.root_mean_squared_log_error(rows.y, rows.y_said),
        rescore={"metric": "rmsle"},
    ),
    "a rare class by F1": Kind(
        cases.rare_class,
        {"score_metric": "f1", "score_positive": "yes", "score_also": ["accuracy"]},
        lambda level: {"y": cases.rare_class(level + 0.3)},
        lambda rows: sk.f1_score(rows.y, rows.y_said, pos_label="yes"),
        {"confusion"},
    ),
    "a rare class by decision values": Kind(
        cases.rare_class,
        {"score_metric": "auc"},
        lambda level: {"y": 10 * level},
        lambda rows: sk.average_precision_score(rows.y == "yes", rows.y_said),
        rescore={"metric": "average_precision"},
    ),
    "costs": Kind(
        cases.rare_class,
        {"score_metric": "cost", "score_costs": json.dumps({"yes": {"no": 5}, "no": {"yes": 2}})},
        lambda level: {"y": cases.rare_class(level)},
        lambda rows: (rows.y.map({"yes": 5, "no": 25}) * (rows.y != rows.y_said)).mean(),
        {"confusion"},
        {"costs": json.dumps({"yes": {"no": 5}, "no": {"yes": 25}})},
    ),
    "many classes by AUC": Kind(
        causes,
        {"score_metric": "auc", "score_also": ["macro_f1"]},
        chances_of_causes,
        lambda rows: sk.roc_auc_score(rows.y, rows[CAUSES], multi_class="ovr"),
        {"confusion", "calibration"},
    ),
    "many classes by macro F1": Kind(
        causes,
        {"score_metric": "macro_f1"},
        lambda level: {"y": causes(level)},
        lambda rows: sk.f1_score(rows.y, rows.y_said, average="macro"),
        {"confusion"},
    ),
    "intervals": Kind(
        cases.numbers,
        {"score_metric": "interval", "score_level": "95%", "score_also": ["rmse"]},
        lambda level: {"fit": level + 5, "lwr": level + 3.8, "upr": level + 6.2},
        interval_score,
        {"coverage"},
        {"level": "0.8"},
    ),
    "quantiles": Kind(
        cases.numbers,
        {"score_metric": "pinball", "score_quantiles": "0.1, 0.5, 0.9"},
        lambda level: {"q0.1": level + 3.8, "q0.5": level + 5, "q0.9": level + 6.2},
        lambda rows: cases.pinball(rows, rows.y, rows[["q0.1", "q0.5", "q0.9"]].to_numpy(), None),
        {"quantiles"},
    ),
    "several outcomes": Kind(
        cases.numbers,
        {"score_metric": "r2", "outcome_column": ["tested"], "outcome_metric": ["auc"]},
        lambda level: {"y": level + 5, "tested": chance(level)},
        lambda rows: (
            sk.r2_score(rows.y, rows.y_said) / 2
            + sk.roc_auc_score(rows.tested, rows.tested_said) / 2
        ),
    ),
    "several outcomes, one with intervals": Kind(
        cases.numbers,
        {"score_metric": "brier", "data_outcome": "tested", "score_level": "0.8"}
        | {"outcome_column": ["y"], "outcome_metric": ["interval"]},
        lambda level: {"tested": chance(level), "y.lwr": level + 3.8, "y.upr": level + 6.2},
        lambda rows: (
            sk.brier_score_loss(rows.tested == "yes", rows.tested_said) / 2
            + cases.interval_scores(rows, rows.y, rows[["y.lwr", "y", "y.upr"]].to_numpy()).mean()
            / 2
        ),
        {"outcomes", "calibration-1", "coverage-2"},
    ),
    "recommendations": Kind(
        cases.items,
        {"score_metric": "map_at_k", "score_k": "3"},
        lambda level: {"y": [f"item{n} item{n + 1} item{n - 1}" for n in map(round, level)]},
        map_at_3,
    ),
    "weights": Kind(
        cases.numbers,
        {"score_metric": "mse", "data_weight": "w"},
        lambda level: {"y": level + 5},
        lambda rows: sk.mean_absolute_error(rows.y, rows.y_said, sample_weight=rows.Weight),
        rescore={"metric": "mae"},
    ),
}


def send(room, page, **changes):
    page = room.organizer.pages.post(
        page.request["PATH_INFO"], entries(page) | changes, follow=True
    )
    assert page.redirect_chain, page.context["form"].errors
    work()
    return page


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_from_the_form_to_the_grades_and_the_debrief(room, kind):
    table = cases.shops(kind.outcomes, 150).assign(tested=cases.shops(cases.two_classes, 150).y)
    pages, files = room.organizer.pages, [named("table.csv", as_csv(table))]
    form = pages.post("/courses/stats/new/", {"files": files}, follow=True)
    common = {"slug": "line", "data_outcome": "y", "inputs": ["x"], "groups": ["size"]}
    split = {"split_hidden": "300", "split_seed": "1", "unit_column": ""}
    references = {"reference_name": ["Constant", "Line"], "reference_model": ["constant", "linear"]}
    references |= {"reference_set": "own", "reference_setting": ["", ""]}
    references |= {"reference_inputs": ["", ""]}
    send(room, send(room, form, **common | split | references | kind.form))
    assert Competition.objects.get().state == "open"

    ada, bo = students = room.student("ada"), room.student("bo")
    test, files, rng = ada.download("test.csv"), {}, np.random.default_rng(0)
    assert bo.submit(bo.download("sample_submission.csv"))["status"] == "scored"
    for student, noise in ((ada, 0.1), (bo, 1.2)):
        level = 1.2 * test.x + rng.normal(0, noise, len(test))
        files[student] = pd.DataFrame({"id": test.id, **kind.file(level)})
        sent = student.submit(files[student])
        assert (sent["status"], sent["problems"], sent["hints"]) == ("scored", [], [])
        assert set(kind.form.get("score_also", [])) <= set(sent["public"].get("also", {}))
        student.post(f"/submissions/{sent['id']}/select")

    private = room.organizer.download("solution.csv").query("Usage == 'Private'")
    wrong = private.iloc[0]
    right = private.y[private.y != wrong.y].iloc[0]
    correction = ", ".join(
        map(
            str,
            [
                wrong.id,
                *wrong.filter(regex="^(y|tested)$").mask(lambda own: own.index == "y", right),
            ],
        )
    )
    send(room, pages.get("/c/line/manage/rescore/"), outcomes=correction, **kind.rescore)
    private = room.organizer.download("solution.csv").query("Usage == 'Private'")
    assert private.y.iloc[0] == right

    reveal(room)
    post_points(room, 10, 5)  # for beating the constant, and the line
    grades = {row["Alias"]: row for row in gradebook(room)}
    final = [row for row in room.organizer.board("final")["rows"] if not row["reference"]]
    for student, row in zip(students, final, strict=True):
        expected = kind.score(private.merge(files[student], on="id", suffixes=("", "_said")))
        assert (row["score"], row["se"] > 0) == (pytest.approx(expected), True)
        grade = grades[student.membership.alias]
        assert float(grade["Private score"]) == pytest.approx(expected, abs=1e-3)
    assert float(grades[ada.membership.alias]["Points"]) >= 10

    for person in (ada, room.organizer):
        slides = slides_of(person)
        assert {"reveal", "ranks", "pair", "resplits", "groups-1"} | kind.slides <= slides.keys()
        for slide in slides.values():
            assert "nan" not in slide.sentence.split()
        page = person.pages.get("/c/line/debrief/")
        assert (page.status_code, "NaN" in page.text) == (200, False)
        assert answer_to(person)
