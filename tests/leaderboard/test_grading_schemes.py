"""The ways in which courses grade, from the definition to the gradebook, against plain sums."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from competition.courses.actions import people
from tests.support.classroom import work
from tests.support.gradebooks import gradebook, post_grades, post_rules
from tests.support.tables import line_predictions, line_table

LINE = "/competitions/line"
NOISE = (0.02, 0.1, 0.2, 0.3, 0.34, 0.5, 0.9)


def counts():
    table, rng = line_table(400), np.random.default_rng(0)
    return table.assign(y=rng.poisson(np.exp(2 + table.x / 4)))


def guess(test, noise, seed):
    errors = np.random.default_rng(seed).normal(scale=noise, size=len(test))
    return test[["id"]].assign(y=np.exp(2 + test.x / 4 + errors))


def test_a_pass_mark_staff_baselines_score_bands_and_a_rank_bonus(room):
    staff = {"Staff easy": 0.55, "Staff hard": 0.22}
    baselines = [
        {"kind": "reach", "reference": name, "rows": rows, "points": 2}
        for name in staff
        for rows in ("public", "private")
    ]
    room.open(
        counts(), score={"metric": "rmsle"}, split={"hidden": 200, "seed": 7}, grading=baselines
    )
    test, truth = (room.organizer.download(name) for name in ("test.csv", "solution.csv"))
    files = {f"student {n}": guess(test, noise, n) for n, noise in enumerate(NOISE)}
    files["student 7"] = files["student 2"]  # a tie
    for name, predictions in files.items():
        room.student(name).upload(predictions)
    room.student("student 8")  # sends nothing
    students = list(files)
    work()
    assert {row["Points"] for row in gradebook(room)} == {""}  # the benchmarks come later
    for seed, (name, noise) in enumerate(staff.items(), 50):
        files[name] = guess(test, noise, seed)
        sent = room.organizer.submit(files[name])["id"]
        named = room.organizer.post(
            f"/submissions/{sent}/benchmark", {"name": name}, content_type="application/json"
        )
        assert named.status_code == 200, named.content
    room.organizer.post(f"{LINE}/reveal")
    work()

    outcome = truth.set_index("id")
    said = pd.DataFrame({name: file.set_index("id").y for name, file in files.items()})
    squares = np.log1p(said).sub(np.log1p(outcome.y), axis=0) ** 2
    by_part = np.sqrt(squares.groupby(outcome.Usage).mean())
    private, overall = by_part.loc["Private"], np.sqrt(squares.mean())
    rank = private[students].rank(method="min")
    hidden = squares[outcome.Usage == "Private"]
    behind = hidden.sub(hidden["Staff hard"], axis=0)[students]
    unclear = (behind.mean() <= 0) | (stats.ttest_1samp(behind, 0).pvalue >= 0.05)
    bands = [{"through": 1, "points": 3}, {"through": 3, "points": 2}, {"through": 5, "points": 1}]
    schemes = [
        (baselines, sum(2 * by_part.le(by_part[name], axis=0).sum() for name in staff)),
        ([{"kind": "reach", "score": 0.4, "points": 10}], 10 * (private < 0.4)),
        (
            [{"kind": "reach", "reference": "Staff hard", "points": 4, "within_noise": True}],
            4 * unclear,
        ),
        (
            [{"kind": "reach", "score": bar, "points": 3} for bar in (0.6, 0.4, 0.25)],
            private.map(lambda score: 9 - 3 * np.digitize(score, [0.25, 0.4, 0.6])),
        ),
        (
            [{"kind": "scale", "from": "Staff easy", "to": 0.25, "points": 6, "rows": "overall"}],
            overall.map(lambda score: np.interp(score, [0.25, overall["Staff easy"]], [6, 0])),
        ),
        (
            [{"kind": "rank", "bands": bands}, {"kind": "submitted", "points": 1}],
            1 + rank.map({1: 3, 2: 2, 3: 2, 4: 1, 5: 1}).fillna(0),
        ),
    ]
    for rules, expected in schemes:
        post_rules(room, rules)
        marks = [float(row["Points"]) for row in gradebook(room)]
        assert marks == pytest.approx([*expected[students], 0], abs=0.005), rules
        assert len(set(marks[:-1])) > 1, rules
    trial = post_grades(room, "trial", grading=baselines).json()
    assert [row["points"] for row in trial["rows"]] == [*schemes[0][1][students], 0]
    assert sum(share["students"] for share in trial["spread"]) == 9
    assert 0 < trial["redrawn"]["changed"] < 8


def test_late_work_costs_its_penalty_and_lowers_no_mark(room, clock):
    clock("2030-05-17T12:00+00:00")
    room.open(
        rules={"closes": "2030-05-17", "late_until": "2030-05-21", "late_penalty": 10},
        grading=[
            {"kind": "reach", "score": 5, "points": 8},
            {"kind": "rank", "bands": [{"through": 1, "points": 2}]},
        ],
    )
    ada, bo, cy, di, gone = (room.student(name) for name in ("ada", "bo", "cy", "di", "gone"))
    test = ada.download("test.csv")
    for person, slope in ((ada, 2.1), (bo, 2.2), (cy, 4), (gone, 2)):
        person.submit(line_predictions(test, slope=slope))
    people.remove(actor=room.organizer.user, person=gone.membership)
    clock("2030-05-19T12:00+00:00")
    for person, slope in ((bo, 5), (cy, 2), (di, 2.25)):
        person.submit(line_predictions(test, slope=slope))
    rows = gradebook(room)
    assert [(row["Points"], row["Days late"], row["Late penalty"]) for row in rows] == [
        ("10", "0", "0"),
        ("8", "0", "0"),
        ("8", "2", "2"),
        ("6.4", "2", "1.6"),
    ]
    assert rows[0]["Provisional"] == "Late work is still accepted."
    clock("2030-05-23T12:00+00:00")
    room.organizer.post(f"{LINE}/reveal")
    work()
    post_grades(room, "release")
    own = [person.get(f"{LINE}/grading").json() for person in (ada, bo, cy, di)]
    assert [one["points"] for one in own] == [10, 8, 8, 6.4]
    assert own[0]["late"] is None and "on time counts" in own[1]["late"]["why"]
    assert "2 days late, which costs 20%" in cy.pages.get("/c/line/grading/").text
