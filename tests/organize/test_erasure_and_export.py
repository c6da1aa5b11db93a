import io
import zipfile

import pandas as pd
import pytest
from django.apps import apps
from django.core.files.storage import default_storage

from competition.courses.models import Seat
from competition.organize.files import stored_files
from competition.submissions import teams
from competition.submissions.models import Submission
from tests.support.classroom import work
from tests.support.tables import line_predictions


def everything_stored():
    return " ".join(str(list(model._base_manager.values())) for model in apps.get_models())


@pytest.fixture
def pair(room):
    room.open(rules={"team_size": 2})
    ada, bo = room.student("Adalind Example"), room.student("bo")
    test = ada.download("test.csv")
    ada.submit(line_predictions(test), note="her note")
    kept = bo.submit(line_predictions(test, slope=1))
    teams.join(visit=bo.visit(), invitation=teams.team_of(ada.visit()).invitation)
    return ada, bo, kept


def test_erasing_a_student_leaves_no_trace_and_a_working_team(room, pair):
    ada, bo, kept = pair
    Seat.objects.create(
        course=room.course, name="Example, Adalind", identity=["a-4711"], membership=ada.membership
    )
    room.organizer.pages.post(
        "/c/line/manage/extension/", {"student": ada.membership.pk, "until": "2999-01-01T10:00"}
    )
    ada.pages.post("/c/line/discussion/", {"text": "her post"})
    room.organizer.post("/competitions/line/reveal?end_extensions=true")
    work()
    traces = ["Adalind", ada.membership.alias, "a-4711", "her note", "her post"]
    assert all(trace in everything_stored() for trace in traces)
    file, address = (
        Submission.objects.get(note="her note").file,
        f"/courses/stats/erase/{ada.membership.pk}/",
    )
    assert room.organizer.pages.post(address, {"name": "bo"}).status_code == 400
    room.organizer.pages.post(address, {"name": "Adalind Example"})
    assert [trace for trace in traces if trace in everything_stored()] == []
    assert not default_storage.exists(file)
    board = bo.board()
    assert (board["pending"], board["own"]["submissions"]) == (0, 1)
    assert board["own"]["score"] == pytest.approx(kept["public"]["score"], rel=0.01)


def test_a_course_s_export_has_every_file_and_score(room, pair):
    exported = zipfile.ZipFile(
        io.BytesIO(room.organizer.pages.get("/courses/stats/export/").getvalue())
    )
    solution = pd.read_csv(exported.open("line/solution.csv")).query("Usage == 'Private'")
    submissions = pd.read_csv(exported.open("line/submissions.csv"))
    assert list(submissions.author) == ["Adalind Example", "bo"]
    for row in submissions.itertuples():
        both = solution.merge(pd.read_csv(exported.open(f"line/{row.file}")), on="id")
        assert row.private_score == pytest.approx(((both.y_x - both.y_y) ** 2).mean())
    assert {
        "people.csv",
        "line/table.csv",
        "line/competition.toml",
        "line/grades.csv",
        "line/posts.csv",
    } < set(exported.namelist())


def test_deleting_a_competition_deletes_its_files_but_not_a_clone_s_table(room, pair):
    own = stored_files()
    room.organizer.pages.post("/c/line/manage/clone/", {"course": "stats", "slug": "next"})
    room.organizer.pages.post("/c/line/manage/delete/", {"name": "A noisy line"})
    assert [name.split("/")[0] for name in own if default_storage.exists(name)] == ["tables"]


def test_the_status_page_shows_the_queue_and_that_no_worker_runs(room, pair):
    pair[0].upload(b"id,y")
    page = room.organizer.pages.get("/status/")
    assert page.context["queues"]["Submissions"]["depth"] == 1
    assert b"No worker is running" in page.content
