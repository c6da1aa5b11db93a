"""The slides of promised against actual coverage, and the debrief of ranked lists."""

import pytest

from tests.support.classroom import work
from tests.support.finished import SHARED, reveal, slides_of
from tests.support.tables import baskets

REFERENCES = [{"name": "Constant", "model": "constant"}, {"name": "Line", "model": "linear"}]


def finished(room, score, columns, halves):
    """The slides, and the private rows' errors. Each team shifts 2x by `columns` times its half."""
    room.open(score=score, references=REFERENCES, split={"hidden": 160, "seed": 7})
    test = room.organizer.download("test.csv")
    for half in halves:
        entry = test.assign(**{name: 2 * test.x + side * half for name, side in columns.items()})
        student = room.student(f"half {half}")
        assert student.submit(entry)["status"] == "scored"
    reveal(room)
    private = test.merge(room.organizer.download("solution.csv")).query("Usage == 'Private'")
    assert student.pages.get("/c/line/debrief/").status_code == 200
    return slides_of(student), private.y - 2 * private.x


def test_intervals_show_their_coverage_beside_their_width(room):
    score, halves = {"metric": "interval", "level": 0.8}, (0.3, 1.3, 4)
    slides, errors = finished(room, score, {"lwr": -1, "upr": 1}, halves)
    assert "quantiles" not in slides
    rows = slides["coverage"].chart.rows
    teams = sorted((row for row in rows if not row["reference"]), key=lambda row: row["width"])
    assert [(row["score"], row["width"]) for row in teams] == [
        pytest.approx((100 * (errors.abs() <= half).mean(), 2 * half)) for half in halves
    ]
    assert [row["verdict"] for row in teams] == ["too seldom", "as promised", "too often"]
    assert {row["label"] for row in rows if row["reference"]} == {"Constant", "Line"}
    assert slides["coverage"].sentence.endswith("short of the promise: 1 of 3 teams.")


def test_quantiles_show_the_outcomes_below_each_and_between_the_outermost(room):
    score = {"metric": "pinball", "quantiles": [0.9, 0.1, 0.5]}
    slides, errors = finished(room, score, {"q0.1": -1, "q0.5": 0, "q0.9": 1}, [0.2])
    own = [row for row in slides["quantiles"].chart.rows if not row["reference"]]
    assert [(row["promised"], row["score"]) for row in own] == [
        pytest.approx((level, 100 * (errors <= shift).mean()))
        for level, shift in ((10, -0.2), (50, 0), (90, 0.2))
    ]
    assert "beyond its error bar" in slides["quantiles"].sentence
    (team,) = (row for row in slides["coverage"].chart.rows if not row["reference"])
    assert (team["promised"], team["width"]) == pytest.approx((80, 0.4))


def test_ranked_lists_have_a_vote_and_hardest_rows_but_no_coverage(room):
    room.open(baskets(), score={"metric": "map_at_k", "k": 2}, references=REFERENCES, rules=SHARED)
    test = room.organizer.download("test.csv")
    for shift in (-1, 0, 1):
        lists = [f"item{int(3 * x)} item{int(3 * x) + shift}" for x in test.x]
        student = room.student(f"shift {shift}")
        assert student.submit(test.assign(y=lists))["public"]["score"] > 0.1
    reveal(room)
    slides = slides_of(student)
    assert not {"coverage", "quantiles"} & set(slides)
    assert slides["crowd"].sentence.startswith("The class's vote")
    assert "listed nothing right" in slides["hardest"].sentence
    assert student.pages.get("/c/line/debrief/").status_code == 200


def test_a_rescore_with_a_larger_k_counts_the_labels_that_were_ignored(room):
    room.open(baskets(), score={"metric": "map_at_k", "k": 1}, references=REFERENCES)
    hidden = room.organizer.download("solution.csv")
    student = room.student("ada")
    assert student.submit(hidden.assign(y="wrong " + hidden.y))["public"]["score"] == 0
    path = "/competitions/line/rescore"
    assert room.organizer.post(path, {"k": 4}, content_type="application/json").status_code < 300
    work()
    (row,) = (row for row in student.board()["rows"] if not row["reference"])
    assert row["score"] > 0.5
