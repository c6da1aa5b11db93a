"""What is deleted from the disk, and above all what is not."""

import os
import time
import zipfile
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.urls import reverse
from django.utils import timezone

from competition.core import jobs
from competition.core.errors import Refusal
from competition.core.models import Job, subject_of
from competition.core.storage import store
from competition.debrief import parts
from competition.definition.models import Competition, Solution
from competition.organize.housekeeping import backup
from competition.organize.housekeeping.files import stored_files
from competition.organize.housekeeping.tidying import Tidier, sweep_orphans
from competition.submissions.models import Result, Submission
from tests.support.tables import as_csv, line_predictions


@pytest.fixture
def ada(settings, tmp_path, room):
    settings.MEDIA_ROOT = tmp_path / "files"
    MigrationRecorder.Migration.objects.update(applied=timezone.now() - timedelta(days=1))
    room.open()
    return room.student("ada")


def on_disk():
    stored = Path(default_storage.location).glob("*/" + "?" * 32)
    return {f"{path.parent.name}/{path.name}" for path in stored}


def age(*names, hours=2):
    for name in names:
        os.utime(default_storage.path(name), (time.time() - 3600 * hours,) * 2)


def test_only_a_student_s_last_three_rejected_files_are_kept(room, ada):
    good = ada.submit(line_predictions(ada.download("test.csv")))["id"]
    other = room.student("bo").submit(b"id,y\nbo,1")["id"]
    sent = [ada.submit(b"id,y\nnobody,%d" % number)["id"] for number in range(5)]
    kept = Submission.objects.exclude(file="")
    assert {submission.pk for submission in kept} == {good, other, *sent[2:]}
    assert on_disk() == stored_files()
    assert ada.get(f"/submissions/{sent[0]}").json()["problems"]
    answer = ada.pages.get(reverse("submitted_file", args=["line", sent[0]]))
    assert answer.status_code == 404 and b"no longer kept" in answer.content


def test_files_that_use_no_attempt_can_t_fill_the_disk(room, ada, monkeypatch):
    monkeypatch.setattr("competition.submissions.actions.LARGEST_FILES_A_DAY", 1)
    padded = as_csv(line_predictions(ada.download("test.csv"))) + b"\n" * 2_000_000
    assert [ada.upload(padded).status_code for _ in range(3)] == [202, 202, 429]
    assert room.student("bo").upload(padded).status_code == 202
    assert on_disk() == stored_files()


def test_the_sweep_takes_old_orphans_and_nothing_else(room, ada):
    ada.submit(line_predictions(ada.download("test.csv")))
    orphan, of_a_job, of_a_new_field = (store("tables", b"x") for _ in range(3))
    Job.objects.create(status="done", arguments={"rest": [of_a_job]})
    Competition.objects.update(notice=of_a_new_field)
    age(*on_disk())
    store("uploads", b"its row is about to be committed")
    before = on_disk()
    sweep_orphans()
    assert before - on_disk() == {orphan}


def test_nothing_is_swept_while_a_job_is_at_work(ada):
    age(name := store("splits", b"x"))
    job, tidier = Job.objects.create(), Tidier()
    tidier.tidy()
    assert name in on_disk()
    job.delete()
    tidier.tidy()
    assert name not in on_disk()


@pytest.mark.parametrize("marked", [True, False])
def test_another_database_s_files_are_not_swept(ada, marked):
    age(*(store("uploads", b"x") for _ in range(1 if marked else 20)))
    if marked:
        default_storage.save("databases/20200101-000000-000000", ContentFile(b""))
    before = on_disk()
    sweep_orphans()
    assert on_disk() == before


def test_files_that_a_database_found_are_not_swept_once_it_has_more_of_its_own(ada):
    age(*(found := {store("uploads", b"x") for _ in range(len(on_disk()) + 1)}))
    Tidier().tidy()
    for seed in range(2):
        ada.submit(line_predictions(ada.download("test.csv"), noise=1, seed=seed))
    sweep_orphans()
    assert found <= on_disk()


def test_a_file_older_than_the_database_is_not_swept(ada):
    age(name := store("uploads", b"x"), hours=48)
    sweep_orphans()
    assert name in on_disk()


def test_an_earlier_copy_of_the_database_sweeps_none_of_the_uploads_since(ada, monkeypatch):
    monkeypatch.setattr(
        "competition.organize.housekeeping.tidying.give_back_space", lambda *_, **__: None
    )
    test = ada.download("test.csv")
    with transaction.atomic():
        lost = ada.upload(line_predictions(test)).json()["id"]
        age(name := Submission.objects.get().file)
        Tidier().tidy()
        transaction.set_rollback(True)
    if connection.vendor == "postgresql":  # where a rollback leaves sequences as they are
        connection.cursor().execute(f"ALTER TABLE submissions_submission ALTER id RESTART {lost}")
    tidier = Tidier()
    for seed in range(3):  # until it has overtaken the other
        tidier.tidy()
        ada.submit(line_predictions(test, noise=1, seed=seed))
    sweep_orphans()
    assert name in on_disk()
    default_storage.delete("databases/a-later-copy-of-this-one")
    sweep_orphans()
    assert name not in on_disk() and len(default_storage.listdir("databases")[1]) == 1


def test_a_damaged_backup_replaces_no_stored_file(ada, monkeypatch, tmp_path):
    ada.submit(sent := as_csv(line_predictions(ada.download("test.csv"))))
    backup.back_up(path := tmp_path / "all.zip")
    path.write_bytes(path.read_bytes().replace(sent, sent[::-1]))
    monkeypatch.setattr(backup, "_require_unused", lambda: None)
    before = on_disk()
    with pytest.raises(Refusal, match="not a whole"):
        backup.restore(path)
    assert on_disk() == before


def fail(job):
    Job.objects.filter(pk=job.pk, subject="deleted").delete()
    raise Competition.DoesNotExist


def test_a_job_that_is_deleted_before_or_amid_its_work_ends_quietly(db, settings):
    settings.JOBS = {"failing": ("slow", f"{__name__}.fail")}
    deleted, kept = (Job.objects.create(kind="failing", subject=s) for s in ("deleted", "kept"))
    jobs.perform(deleted.pk)
    jobs.perform(deleted.pk)
    with pytest.raises(Competition.DoesNotExist):
        jobs.perform(kept.pk)


def test_a_file_deleted_during_a_backup_is_in_it_and_is_swept_afterwards(
    ada, monkeypatch, tmp_path
):
    ada.submit(sent := as_csv(line_predictions(ada.download("test.csv"))))
    name, copy_into = Submission.objects.get().file, backup.copy_into
    age(name)

    def after_a_deletion(*arguments):
        Submission.objects.get().delete()
        sweep_orphans()
        return copy_into(*arguments)

    monkeypatch.setattr(backup, "copy_into", after_a_deletion)
    assert backup.back_up(tmp_path / "all.zip") == []
    assert zipfile.ZipFile(tmp_path / "all.zip").read(f"files/{name}") == sent
    sweep_orphans()
    assert name not in on_disk()


def test_a_replaced_solution_goes_once_nothing_can_be_reading_it(room, ada):
    ada.submit(line_predictions(ada.download("test.csv")))
    body, first = {"metric": "mae"}, Competition.objects.get()
    room.organizer.post("/competitions/line/rescore", body, content_type="application/json")
    board, tidier = room.organizer.board("final"), Tidier()
    parts.start_once(first, parts.REFERENCES_AHEAD)  # of the old solution, and starved
    later = parts.start_once(Competition.objects.get(), parts.CLASS)
    job, left = Job.objects.create(subject=subject_of(Competition.objects.get())), []
    for turn in range(4):
        if turn == 2:
            job.delete()
        tidier.tidy()
        left.append(Solution.objects.count())
    assert left == [2, 2, 2, 1] and Result.objects.count() == 1
    assert Job.objects.get(status="queued") == later
    assert on_disk() == stored_files() and room.organizer.board("final") == board
