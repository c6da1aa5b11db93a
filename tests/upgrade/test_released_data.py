"""What a release stored opens with the same boards, files and grades. Every migration must pass.

Each format-N.tar.xz was made by the release of that format, with the record_format_N.py beside it.
"""

import csv
import hashlib
import io
import json
import tarfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support.server import Remote, Server, eventually
from tests.support.services import Postgres
from tests.support.tables import line_table

# Wording and the tuning statistics may improve. They decide no score, rank or grade.
MAY_CHANGE = {"flags", "Flags", "gap", "gap_se", "parts"}
ON_POSTGRESQL = pytest.param("backup on PostgreSQL", marks=pytest.mark.integration)


@pytest.fixture(scope="module", params=["data folder", "backup", ON_POSTGRESQL])
def upgraded(request, tmp_path_factory):
    """The people of format 1 at today's server, each with the answers that they got then."""
    folder = tmp_path_factory.mktemp("upgrade")
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    recorded = json.loads((folder / "answers.json").read_text())
    with ExitStack() as stack:
        settings = {} if request.param == "data folder" else {"DATA_DIR": folder / "restored"}
        if "PostgreSQL" in request.param:
            settings["DATABASE_URL"] = stack.enter_context(Postgres()).url
        server = Server(folder, **settings)
        if settings:
            restored = server.run("restore", "backup.zip")
            assert restored.returncode == 0, restored.stderr
        stack.enter_context(server)
        people = {}
        for name, token in recorded["tokens"].items():
            people[name] = Remote(server.url, name, token, link=None)
            people[name].answers = recorded["answers"][name]
        yield people
    assert "Traceback" not in server.log.read_text()


def assert_kept(then, now, where):
    """Everything that was said then is said now. There may be further fields."""
    if isinstance(then, dict):
        if now.get("no_private_because"):  # practice: the public score alone, and rounded
            assert then["practice"]
            assert abs(now["public"]["score"] - then["public"]["score"]) < then["public"]["se"]
            then = then | {"public": now["public"], "private": None, "overall": None}
        for key in then.keys() - MAY_CHANGE:
            assert key in now, f"{where}: {key} is gone"
            assert_kept(then[key], now[key], f"{where} {key}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for place, pair in enumerate(zip(then, now, strict=True)):
            assert_kept(*pair, f"{where} [{place}]")
    else:
        assert now == (pytest.approx(then, rel=1e-6) if isinstance(then, float) else then), where


def gradebook(text):
    def value(cell):
        return float(cell) if cell.lstrip("-").replace(".", "", 1).isdecimal() else cell

    rows = csv.DictReader(io.StringIO(text.removeprefix("\ufeff")))
    return [{name: value(cell) for name, cell in row.items()} for row in rows]


def settled_answer(person, path):
    def answer():
        response = person.get(path)
        assert response.ok, (path, response.text)
        is_json = response.headers["Content-Type"].startswith("application/json")
        return not (is_json and response.json().get("pending")) and response

    return eventually(answer)


def answers(people, kind):
    """For each recorded call of a kind: who asked what, the answer then, and the response now."""
    found = [
        (f"{person.name} {path}", then, settled_answer(person, path))
        for person in people.values()
        for path, then in person.answers.items()
        if kind in path
    ]
    assert found
    return found


@pytest.mark.parametrize("kind", ["/leaderboard", "/submissions", "/debrief"])
def test_boards_histories_and_the_debrief_are_the_same(upgraded, kind):
    for where, then, now in answers(upgraded, kind):
        assert_kept(then, now.json(), where)


def test_definitions_are_the_same(upgraded):
    for person in upgraded.values():
        for path in [path for path in person.answers if path.count("/") == 2]:
            then = person.answers[path]
            if "files" in then:
                then = then | {"files": [*then["files"], "folds.csv"]}
            assert_kept(then, person.get(path).json(), f"{person.name} {path}")


def test_files_are_the_same_to_the_byte(upgraded):
    for where, then, now in answers(upgraded, "/files/"):
        assert hashlib.sha256(now.content).hexdigest() == then, where


def test_grades_are_the_same(upgraded):
    for where, then, now in answers(upgraded, "/grades.csv"):
        assert_kept(gradebook(then), gradebook(now.content.decode()), where)


def test_an_upload_and_a_rescore_that_were_left_waiting_are_done(upgraded):
    student = upgraded["Student D"]
    eventually(lambda: student.get("/competitions/waiting").json()["score"]["metric"] == "mae")
    _, waiting = student.get("/competitions/waiting/submissions").json()["rows"]
    assert (waiting["note"], student.settled(waiting["id"])["status"]) == ("left waiting", "scored")


def test_the_stored_uploads_and_splits_score_as_they_did(upgraded):
    teacher, path = upgraded["Teacher"], "/competitions/line/leaderboard?board=final"
    for metric in ("mae", "mse"):
        assert teacher.post("/competitions/line/rescore", json={"metric": metric}).ok
    assert_kept(teacher.answers[path], teacher.board("final"), "after two rescores")


def test_what_the_release_handed_out_is_remembered_after_a_deletion(upgraded):
    teacher = upgraded["Teacher"]
    deleted = teacher.session.delete(f"{teacher.url}/api/v1/competitions/own?confirm=own")
    assert deleted.status_code == 204
    made = teacher.open(line_table(100, seed=1), "again", split={"hidden": 20})
    assert "already gave out the outcomes of 20 of these 20" in made["warnings"][0]
