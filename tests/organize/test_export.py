import io
import zipfile

import pandas as pd
import pytest
from django.core.files.storage import default_storage

from competition.courses.models import ColumnMapping, Seat
from competition.definition.models import Handout, Table
from competition.organize.housekeeping.files import stored_files
from competition.submissions import teams
from tests.support.gradebooks import post_points
from tests.support.tables import line_predictions


@pytest.fixture
def pair(room):
    room.open(rules={"team_size": 2})
    ada, bo = room.student("Adalind Example"), room.student("bo")
    test = ada.download("test.csv")
    ada.submit(line_predictions(test), note="her note")
    kept = bo.submit(line_predictions(test, slope=1))
    teams.join(access=bo.access(), invitation=teams.team_of(ada.access()).invitation)
    return ada, bo, kept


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


def test_the_export_has_each_submission_s_further_scores(room):
    room.open(score={"metric": "mse", "also": ["r2", "mae"]})
    ada = room.student("ada")
    sent = line_predictions(ada.download("test.csv"))
    ada.submit(sent)
    ada.submit(sent[:5])
    content = room.organizer.pages.get("/courses/stats/export/").getvalue()
    exported = zipfile.ZipFile(io.BytesIO(content))
    table = pd.read_csv(exported.open("line/submissions.csv"))
    both = room.organizer.download("solution.csv").merge(sent, on="id")
    for usage, rows in both.groupby("Usage"):
        misses = (rows.y_x - rows.y_y).abs()
        scored, rejected = table.filter(like=f"{usage.lower()}_mae").to_numpy()
        assert list(scored) == pytest.approx([misses.mean(), misses.sem()])
        assert pd.isna(rejected).all()


def test_the_export_has_the_roster_the_teams_and_the_history(room, pair):
    ada, bo, chosen = pair
    room.course.roster_columns = ["ID", "Email"]
    room.course.roster_mapping = ColumnMapping(key="ID")
    room.course.save()
    for name, cells, holder in (("A", ["a1", "a@x.org"], ada.membership), ("C", ["c3", ""], None)):
        Seat.objects.create(course=room.course, name=name, identity=cells, membership=holder)
    bo.post(f"/submissions/{chosen['id']}/select")
    bo.pages.post("/c/line/discussion/", {"method": "A line,\nby eye"})
    post_points(room, 2)
    content = room.organizer.pages.get("/courses/stats/export/").getvalue()
    exported = zipfile.ZipFile(io.BytesIO(content))

    def table(name):
        return pd.read_csv(exported.open(f"{name}.csv"))

    assert list(table("roster").ID) == ["a1", "c3"]
    seated = table("roster").dropna().merge(table("people"), on="person")
    assert list(zip(seated.Email, seated.user_name, strict=True)) == [
        ("a@x.org", ada.user.username)
    ]
    [team] = table("line/teams").itertuples()
    assert (team.method, team.final_entry) == ("A line,\nby eye", chosen["id"])
    held = table("line/team_members").merge(table("line/team_history"), on="team")
    assert set(held[held.name == "bo"].submission) == set(table("line/submissions").submission)
    assert "Created the course." in set(table("audit_trail").what)
    assert "“” to “2 points if" in table("line/audit_trail").what[0]
    assert not any(seat.key.encode() in content for seat in Seat.objects.all())


def test_deleting_a_competition_deletes_its_files_but_not_a_clone_s_table(room, pair):
    own = stored_files()
    room.organizer.pages.post("/c/line/manage/clone/", {"course": "stats", "slug": "next"})
    room.organizer.pages.post("/c/line/manage/delete/", {"name": "A noisy line"})
    still_used = {Table.objects.get().file, *Handout.objects.values_list("split_file", flat=True)}
    assert {name for name in own if default_storage.exists(name)} == still_used


def test_the_status_page_shows_the_queue_and_that_no_worker_runs(room, pair):
    pair[0].upload(b"id,y")
    page = room.organizer.pages.get("/status/")
    assert page.context["queues"]["Submissions"]["depth"] == 1
    assert b"No worker is running" in page.content
