import numpy as np
import pandas as pd
import pytest

from competition.definition.hidden import split_of
from competition.submissions.actions import exclude
from competition.submissions.models import Submission
from competition.submissions.teams import team_of
from scoring.examples import EXAMPLES
from scoring.references import predict_reference
from scoring.spec import Reference
from tests.scoring.cases import CASES, file_of, shops
from tests.support.finished import SHARED, answer_to, line_class, reveal, slides_of
from tests.support.tables import line_predictions, line_table


def errors_of(room, entry):
    rows = room.organizer.download("solution.csv").merge(entry, on="id", suffixes=("", "_said"))
    return rows.assign(error=rows.y - rows.y_said)


def test_the_numbers_are_those_of_the_final_entries_alone(room):
    table = line_table()
    room.open(table, rules=SHARED)
    students, entries = line_class(room, (0.2, 0.8, 1.5, 1e6))
    test = students[0].download("test.csv")
    perfect = room.organizer.download("solution.csv")[["id", "y"]]
    suspect = Submission.objects.get(pk=students[1].submit(perfect)["id"])
    exclude(actor=room.organizer.user, upload=suspect, reason="Looked up")
    room.organizer.submit(perfect)
    reveal(room)
    students[2].submit(perfect)

    answer, slides = answer_to(students[0]), slides_of(students[0])
    assert answer["pending"] == 0
    assert {row["model"]: row["win_share"] for row in answer["resplits"]} == {
        "Training mean": 0,
        "Straight line": 1,
    }
    groups = pd.DataFrame(answer["groups"]).set_index(["team", "value"])
    assert len(groups) == (4 + 2) * 3
    kinds = test.merge(table.drop(columns="y").round(6), left_on=test.x.round(6), right_on="x")
    for student, entry in zip(students, entries, strict=True):
        for kind, rows in errors_of(room, entry).merge(kinds[["id", "kind"]]).groupby("kind"):
            found = groups.loc[student.membership.alias, kind]
            losses = rows.error**2
            assert (found.n, found.score, found.se, found.mean_error) == pytest.approx(
                (len(rows), losses.mean(), losses.sem(), rows.error.mean())
            )

    crowd = errors_of(room, entries[0].assign(y=sum(entry.y for entry in entries[:3]) / 3))
    [star] = [row for row in slides["crowd"].chart.rows if row["rank"] is None]
    assert star["score"] == pytest.approx((crowd.query("Usage == 'Private'").error ** 2).mean())
    assert "wildly off: 1 entry" in slides["crowd"].method
    hardest = [row["actual"] for row in slides["hardest"].chart.rows if "unit" in row]
    assert hardest == pytest.approx(crowd.y[crowd.error.abs().nlargest(5).index].tolist())

    a, b = (str(team_of(students[n].access()).pk) for n in (2, 1))
    *steps, whole = slides_of(students[0], a=a, b=b)["pair"].chart.rows
    of_a, of_b = (
        errors_of(room, entries[n]).query("Usage == 'Private'").error ** 2 for n in (2, 1)
    )
    assert whole["part"] == pytest.approx((of_b - of_a).mean())
    assert sum(step["part"] for step in steps) == pytest.approx(whole["part"])
    assert abs(steps[0]["part"]) == pytest.approx((of_b - of_a).abs().max() / 40)


def test_the_ride_waits_show_their_disparity_and_what_removes_it(room):
    example = EXAMPLES["ride-waits"]
    room.open(example.table(1), **{**example.fields, "split": {"hidden": 1000, "seed": 1}})
    reveal(room)
    groups = pd.DataFrame(answer_to(room.organizer)["groups"]).set_index(["team", "value"])
    by_hour = groups.loc["Degree 15 in the hour"]
    assert by_hour.score["Outskirts"] == pytest.approx(25, abs=4)
    assert by_hour.score.drop("Outskirts").between(3, 11.5).all()
    assert by_hour.query("mark == 'worse'").index.tolist() == ["Outskirts"]
    informed = groups.loc["Degree 15 with the neighbourhood"]
    assert (informed.score - informed.se).max() < 4.5
    assert (
        "serves “Outskirts” worse, beyond noise" in slides_of(room.organizer)["groups-1"].sentence
    )


def test_the_noise_floor_is_the_truths_own_score(room):
    example = EXAMPLES["sine"]
    references = [example.fields["references"][at] for at in (0, 1, 3)]
    fields = {"references": references, "split": {"hidden": 400, "seed": 1}}
    room.open(example.table(1), **{**example.fields, **fields})
    reveal(room)
    slides = slides_of(room.organizer)
    assert slides["bias-variance"].chart.rows[0]["noise"] == pytest.approx(0.3**2, rel=0.2)
    constant, _, curve = (row["bias"] or 0 for row in slides["bias-variance"].chart.rows)
    assert (constant, curve) == pytest.approx((0.5, 0), abs=0.04)  # the mean of sin² is a half
    assert "favour degree 5" in slides["flexibility-1"].sentence


def test_a_teams_path_and_its_latest_extra_test_are_shown(room):
    data = {"outcome": "y", "inputs": ["x"], "where": {"year": 1}}
    later = [{"name": "later", "where": {"year": 2}}]
    room.open(line_table(240).assign(year=[1, 1, 2] * 80), data=data, extra_tests=later)
    [ada, _], _ = line_class(room, (3, 1))
    better = ada.submit(line_predictions(ada.download("test.csv")))["id"]
    other_rows = ada.download("test_later.csv")
    *_, latest = (ada.submit(line_predictions(other_rows, s), test="later") for s in (2, 2.5))
    reveal(room)
    ada.submit(line_predictions(other_rows, 9), test="later")
    slides, shown = slides_of(ada), ada.get(f"/submissions/{better}").json()
    path = [row["kept"] for row in slides["path"].chart.rows]
    assert path[2:] == [shown["public"]["score"], shown["private"]["score"]]
    scores = {row["label"]: row["other"] for row in slides["elsewhere-1"].chart.rows}
    assert scores.keys() == {ada.membership.alias, "Training mean", "Straight line"}
    expected = ada.get(f"/submissions/{latest['id']}").json()["private"]["score"]
    assert scores[ada.membership.alias] == expected


@pytest.mark.parametrize("metric", CASES)
def test_every_metric_has_a_debrief_with_units_of_several_rows(room, metric):
    case = CASES[metric][0]
    table = shops(case.outcomes, 60).assign(noise=lambda rows: np.cos(rows.index))
    data = {"outcome": "y", "inputs": ["x", "noise", "size"], "groups": ["size", "x"]}
    sections = {"unit": {"name": "shop", "column": "shop"}, "split": {"hidden": 24, "seed": 1}}
    score = {"metric": metric, **case.keys}
    split = split_of(room.open(table, score=score, data=data, references=[], **sections).solution)
    for k, student in enumerate(map(room.student, ("ada", "bo", "cy")), 3):
        for column in ("noise", "x"):
            model = Reference(name="It", model="knn", k=k * k, inputs=[column])
            entry = file_of(split, predict_reference(model, split))
            assert student.submit(entry)["status"] == "scored"
    reveal(room)
    slides = slides_of(student)
    common = ["reveal", "ranks", "pair", "path", "gaps", "groups-1", "groups-2", "crowd"]
    assert [name for name in slides if name in common] == common
    assert "12 private shops" in slides["pair"].sentence
    first, second = (row["score"] for row in student.board("final")["rows"][:2])
    assert slides["pair"].chart.rows[-1]["part"] == pytest.approx(abs(first - second))
    assert b"NaN" not in student.pages.get("/c/line/debrief/").content


@pytest.mark.parametrize(
    ("noises", "sections", "names", "said"),
    [
        ((), {"references": []}, "", "No team has an entry, and there are no reference models"),
        ((), {}, "reveal pair resplits groups-1", "No team has an entry. Straight line leads"),
        ((1,), {"references": []}, "reveal groups-1 hardest", "the only team"),
        ((0, 0), {"references": []}, "reveal ranks pair groups-1 hardest crowd", "equally well"),
        (
            (1, 2),
            {"references": [], "split": {"hidden": 80, "public": 1.0, "seed": 7}},
            "reveal ranks pair groups-1 hardest crowd",
            "the same ones that the entries were chosen on",
        ),
        (
            (1, 2),
            {"references": [], "split": {"hidden": 2, "seed": 7}},
            "reveal pair crowd",
            "but on only 1 private row",
        ),
    ],
)
def test_panels_that_do_not_apply_are_left_out(room, noises, sections, names, said):
    room.open(**sections)
    line_class(room, noises)
    reveal(room)
    assert " ".join(slides_of(room.organizer)) == names
    assert said in room.organizer.pages.get("/c/line/debrief/").text


@pytest.mark.parametrize(
    ("split", "unit"),
    [
        ({"kind": "time", "column": "day", "hidden": 0.4}, "the time around day "),
        ({"kind": "column", "column": "use"}, "row (x "),
    ],
)
def test_three_classes_have_a_debrief_by_time_and_with_ignored_rows(room, split, unit):
    table = line_table(400).assign(
        day=range(400), use=["Train", "Public", "Private", "Ignored"] * 100
    )
    data = {"outcome": "kind", "inputs": ["x"], "groups": ["day"]}
    room.open(table, data=data, split=split, score={"metric": "log_loss"}, rules=SHARED)
    ids = room.organizer.download("solution.csv").query("Usage != 'Ignored'")[["id"]]
    for name, chances in (("ada", [0.2, 0.3, 0.5]), ("bo", [0.1, 0.5, 0.4])):
        entry = ids.assign(**dict(zip("abc", chances, strict=True)))
        assert room.student(name).submit(entry)["status"] == "scored"
    reveal(room)
    sentence = slides_of(room.organizer)["hardest"].sentence
    assert f"The hardest was {unit}" in sentence
    assert sentence.endswith(
        "it was “a”, and the 2 entries gave that a probability of 15% on average."
    )
    assert {row["mean_error"] for row in answer_to(room.organizer)["groups"]} == {None}
