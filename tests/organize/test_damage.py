"""One stored file is missing or altered. Everything else carries on, and it is named."""

import io
import zipfile
from pathlib import Path

import pyarrow as pa
import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from competition.core import audit, storage
from competition.definition.models import Competition
from competition.organize.housekeeping.backup import back_up
from competition.submissions.actions import score_again
from competition.submissions.models import Submission
from competition.submissions.tasks import score
from tests.support.classroom import work
from tests.support.tables import as_csv, line_predictions

HARMS = {
    "missing": Path.unlink,
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-40]),
    "emptied": lambda path: path.write_bytes(b""),
    "overwritten": lambda path: path.write_bytes(b"id,y\n"),
    "one digit": lambda path: path.write_bytes(
        pa.compress(storage.load(f"uploads/{path.name}").replace(b"1.", b"9.", 1), "zstd")
    ),
}


def path_of(pk):
    return Path(default_storage.path(Submission.objects.get(pk=pk).file))


def rescore(room):
    body = {"metric": "mae"}
    return room.organizer.post("/competitions/line/rescore", body, content_type="application/json")


def final_scores(room):
    rows = room.organizer.board("final")["rows"]
    return {row["members"][0]: row["score"] for row in rows if row["members"]}


@pytest.fixture
def test(room):
    room.open()
    return room.organizer.download("test.csv")


@pytest.mark.parametrize("harm", HARMS)
def test_a_damaged_upload_hurts_only_itself(room, test, harm, tmp_path):
    ada, bo = room.student("ada"), room.student("bo")
    sent = as_csv(line_predictions(test, slope=1.5))
    ada.submit(line_predictions(test, slope=1))
    lost, whole = ada.submit(line_predictions(test))["id"], bo.submit(sent)["id"]
    path, named = path_of(lost), f"Submission {lost} is damaged"
    original = path.read_bytes()
    HARMS[harm](path)

    answer = ada.pages.get(reverse("submitted_file", args=["line", lost]))
    assert answer.status_code == 409 and named in answer.content.decode()
    assert bo.pages.get(reverse("submitted_file", args=["line", whole])).getvalue() == sent

    [problem] = back_up(tmp_path / "all.zip")
    backup = zipfile.ZipFile(tmp_path / "all.zip")
    assert named in problem and backup.read(f"files/uploads/{path_of(whole).name}") == sent

    export = zipfile.ZipFile(
        io.BytesIO(room.organizer.pages.get("/courses/stats/export/").getvalue())
    )
    assert export.read(f"line/submissions/{whole}.csv") == sent
    assert named in export.read("line/missing_files.csv").decode()

    assert rescore(room).status_code == 200
    rows = room.organizer.download("solution.csv").query("Usage == 'Private'").merge(test)
    errors = {slope: (rows.y - slope * rows.x).abs().mean() for slope in (1, 1.5, 2)}
    assert final_scores(room) == pytest.approx({"ada": errors[1], "bo": errors[1.5]})
    assert ada.get(f"/submissions/{lost}").json()["status"] == "failed"
    assert any(named in entry.text for entry in audit.trail(Competition.objects.get()))

    path.write_bytes(original)
    score_again(actor=room.organizer.user, upload=Submission.objects.get(pk=lost), task=score)
    Submission.objects.filter(pk=lost).update(tries=0)  # so that it is scored in this process
    assert final_scores(room) == pytest.approx({"ada": errors[2], "bo": errors[1.5]})


def test_a_damaged_upload_is_rescored_from_a_repeat_of_it(room, test):
    ada = room.student("ada")
    first = ada.submit(line_predictions(test))["id"]
    ada.submit(line_predictions(test)[::-1])
    path_of(first).unlink()
    rescore(room)
    rows = room.organizer.download("solution.csv").query("Usage == 'Private'").merge(test)
    assert final_scores(room) == {"ada": pytest.approx((rows.y - 2 * rows.x).abs().mean())}


def test_a_rescore_changes_nothing_when_most_files_are_gone(room, test):
    ada = room.student("ada")
    for slope in range(7):
        path_of(ada.submit(line_predictions(test, slope))["id"]).unlink()
    before = final_scores(room)
    assert "7 of the stored files" in rescore(room).json()["detail"]
    assert final_scores(room) == before


def test_an_upload_lost_before_its_scoring_fails_at_once(room, test):
    ada = room.student("ada")
    pk = ada.upload(line_predictions(test)).json()["id"]
    path_of(pk).unlink()
    work()
    found = ada.get(f"/submissions/{pk}").json()
    assert found["status"] == "failed" and "damaged" in found["problems"][0]


def test_a_missing_file_of_the_competition_s_is_named(room, test, tmp_path):
    name = Competition.objects.get().solution.files["train.csv"]
    default_storage.delete(name)
    answer = room.organizer.get("/competitions/line/files/train.csv")
    assert answer.status_code == 409 and name in answer.json()["detail"]
    assert back_up(tmp_path / "all.zip") == [f"The stored file {name} is missing."]


def test_on_macos_the_drive_s_own_cache_is_flushed(monkeypatch):
    fcntl, asked = pytest.importorskip("fcntl"), []
    monkeypatch.setattr("sys.platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda descriptor, command: asked.append(command))
    storage.store("tables", b"x")
    assert asked == [51, 51]  # the file and its folder
