import io
import zipfile

import numpy as np
import pytest

from competition.core.errors import Conflict
from competition.courses.actions.people import change_alias
from competition.definition.models import Benchmark, Competition
from competition.organize.housekeeping.files import stored_files
from competition.organize.running.actions import clone, delete
from tests.support.classroom import work
from tests.support.finished import answer_to, line_class, reveal, slides_of
from tests.support.gradebooks import post_rules
from tests.support.tables import definition, line_predictions, line_table

JSON = {"content_type": "application/json"}


def add(room, predictions, name="Staff forest", slug="line"):
    sent = room.organizer.submit(predictions, slug)["id"]
    return room.organizer.post(f"/submissions/{sent}/benchmark", {"name": name}, **JSON)


def row_of(person, name="Staff forest", board="public", slug="line"):
    return next((row for row in person.board(board, slug)["rows"] if row["team"] == name), None)


def errors(room, predictions, usage):
    both = room.organizer.download("solution.csv").merge(predictions, on="id")
    return (both.y_x - both.y_y)[both.Usage == usage]


def test_a_benchmark_is_on_the_boards_and_outlasts_what_changes_around_it(room):
    competition = room.open(
        line_table(240).assign(year=[1, 1, 2] * 80),
        score={"metric": "mse"},
        data={"outcome": "y", "inputs": ["x"], "groups": ["kind"], "where": {"year": 1}},
        extra_tests=[{"name": "later", "where": {"year": 2}}],
    )
    (ada, *_), _ = line_class(room)
    staff = line_predictions(room.organizer.download("test.csv"), noise=0.5, seed=9)
    answer_to(room.organizer), work()  # a debrief from before the benchmark
    key = add(room, staff).json()["id"]
    row = row_of(ada)
    assert row["reference"] and row["rank"] is None and row["overall"] is None
    assert row["score"] == pytest.approx(np.mean(errors(room, staff, "Public") ** 2), abs=0.01)
    assert "Staff forest" in room.organizer.pages.get("/c/line/manage/benchmarks/").text

    for taken in ("staff  FOREST", "Straight line", ada.membership.alias):
        assert add(room, staff, taken).status_code == 409
    assert add(room, staff, " ").status_code == 400
    with pytest.raises(Conflict, match="benchmark"):
        change_alias(actor=ada.user, person=ada.access().membership, alias="Staff Forest")
    post_rules(room, [{"kind": "reach", "reference": "Staff forest", "points": 4}])
    theirs = ada.get("/competitions/line/submissions").json()["rows"][0]["id"]
    refused = room.organizer.post(f"/submissions/{theirs}/benchmark", {"name": "Hers"}, **JSON)
    assert refused.status_code == 409

    competition.submissions.filter(practice=True).delete()
    change = {"metric": "mae", "outcomes": {str(name): 3 for name in staff.id[:6]}}
    assert room.organizer.post("/competitions/line/rescore", change, **JSON).status_code == 200
    expected = pytest.approx(errors(room, staff, "Private").abs().mean())
    assert row_of(room.organizer, board="final")["score"] == expected

    original = {"actor": room.organizer.user, "original": Competition.objects.get()}
    same = clone(**original, course=room.course, slug="same", fresh_split=False)
    clone(**original, course=room.course, slug="fresh", fresh_split=True)
    assert row_of(room.organizer, board="final", slug="same")["score"] == expected
    assert row_of(room.organizer, slug="fresh") is None
    assert room.organizer.pages.get("/c/fresh/grades/").status_code == 200
    assert "off the boards" in room.organizer.pages.get("/c/fresh/manage/benchmarks/").text
    anew = line_predictions(room.organizer.download("test.csv", "fresh"))
    assert add(room, anew, slug="fresh").status_code == 200
    assert row_of(room.organizer, slug="fresh") and Benchmark.objects.count() == 3
    delete(actor=room.organizer.user, competition=same, typed_name=same.title)

    form = {"do": "rename", "id": key, "name": "Forest"}
    assert room.organizer.pages.post("/c/line/manage/benchmarks/", form).status_code == 302
    reveal(room)
    answer_to(ada), work()
    answer = answer_to(ada)
    assert "Forest" in {group["team"] for group in answer["groups"]}
    assert {model["model"] for model in answer["resplits"]} == {"Training median", "Straight line"}
    assert "elsewhere-1" in slides_of(ada)
    archive = zipfile.ZipFile(
        io.BytesIO(room.organizer.pages.get("/courses/stats/export/").getvalue())
    )
    assert archive.read(f"line/benchmarks/{key}.csv") == staff.to_csv(index=False).encode()

    file, path = Benchmark.objects.get(pk=key).file, f"/api/v1/competitions/line/benchmarks/{key}"
    assert file in stored_files()
    assert Competition.objects.get(slug="line").spec.grading[0].reference == "Forest"
    assert room.organizer.api.delete(path).status_code == 409
    post_rules(room, [])
    assert [room.organizer.api.delete(path).status_code for _ in "12"] == [204, 404]
    assert row_of(ada, "Forest", "final") is None and file not in stored_files()


def test_a_new_split_keeps_a_benchmark_only_where_it_asks_the_same(room):
    room.open()
    add(room, line_predictions(room.organizer.download("test.csv")))
    constant = {"name": "Mean", "model": "constant"}
    assert room.organizer.redefine(definition(references=[constant])).status_code == 200
    assert row_of(room.organizer)
    clash = room.organizer.redefine(definition(references=[constant | {"name": "Staff forest"}]))
    assert "have the name of the benchmark" in clash.text
    for split in ({"seed": 8}, {"kind": "per_team"}):
        assert room.organizer.redefine(definition(split={"hidden": 80} | split)).status_code == 200
        assert row_of(room.organizer) is None
    [listed] = room.organizer.get("/competitions/line/benchmarks").json()["rows"]
    assert (listed["name"], listed["public"]) == ("Staff forest", None)
    refused = add(room, line_predictions(room.organizer.download("test.csv")))
    assert refused.status_code == 409 and "own split" in refused.text


def test_a_benchmark_changes_no_flag_and_nothing_that_a_ladder_showed(room):
    room.open(line_table(600), split={"hidden": 400, "seed": 7}, rules={"feedback": "ladder"})
    (ada, bo, _), entries = line_class(room)
    solution = room.organizer.download("solution.csv")[["id", "y"]]
    ada.submit(solution)
    assert bo.submit(entries[1].assign(y=entries[1].y + 0.5))["withheld"]

    def seen():
        boards = [bo.board(), room.organizer.board("final")]
        teams = [[row for row in board["rows"] if not row["reference"]] for board in boards]
        return teams, [b["flags"] for b in boards], bo.get("/competitions/line/submissions").json()

    before = seen()
    assert "implausibly_good" in str(before[0][0]) and "too_good" in str(before[1][1])
    assert add(room, solution).status_code == 200
    assert seen() == before
