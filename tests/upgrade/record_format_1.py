"""Makes format-1.tar.xz: a used data folder, its backup, and what the API said about them.

It calls the code of commit d435bc3, so run it in a checkout of that commit:
    PYTHONPATH=. python PATH/TO/record_format_1.py PATH/TO/format-1.tar.xz
"""

import hashlib
import json
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.support.server import Server, eventually
from tests.support.tables import line_predictions, line_table

STUDENTS = ["Student A", "Student B", "Student Ç", "Student D", "Student E"]
# What has no call in the API is done through the actions that the pages call.
SHELL = """
from competition.courses import rosters
from competition.courses.actions import people, seats
from competition.courses.models import Course, User
from competition.debrief import discussion_actions
from competition.definition import actions as definition
from competition.definition.access import visit_to
from competition.leaderboard.grades.points import set_points
from competition.submissions import actions, teams
from competition.submissions.models import Submission
teacher, course = User.objects.get(name="Teacher"), Course.objects.get(slug="stats")
visit = lambda letter, slug="line": visit_to(User.objects.get(name=f"Student {letter}"), slug)
"""
BEFORE_THE_REVEAL = """
teams.invite(visit=visit("A"))
teams.join(visit=visit("B"), invitation=teams.team_of(visit("A")).invitation)
teams.rename(visit=visit("A"), name="The Residuals")
discussion_actions.describe_method(visit=visit("A"), text="A line through the origin.")
discussion_actions.post(visit=visit("D"), text="Is the slope really two?")
actions.exclude(actor=teacher, submission=Submission.objects.get(note="copied"), reason="Copied")
points = {"Training mean": 6, "Straight line": 4}
set_points(actor=teacher, competition=visit("A").competition, points=points)
people.remove(actor=teacher, person=visit("E").membership)
sheet = rosters.read_sheet(b"Name,Email\\nStudent A,a@example.org\\nAbsent,absent@example.org\\n")
seats.import_roster(actor=teacher, course=course, sheet=sheet,
                    mapping=rosters.guess_mapping(sheet)[0])
seats.give_seat(actor=teacher, student=visit("A").membership,
                seat_id=course.seats.get(name="Student A").pk)
"""
# The server is down by now, so this work is still queued when the next release starts.
LEFT_WAITING = """
from unittest.mock import patch
from django.core.files.base import ContentFile
from competition.core.storage import load
from competition.organize.rescoring import start_rescore
sample = load(visit("D", "waiting").solution.files["sample_submission.csv"])
upload = ContentFile(sample, name="last.csv")
actions.submit(visit=visit("D", "waiting"), upload=upload, note="left waiting")
with patch("competition.core.jobs.run_here"):
    start_rescore(actor=teacher, competition=visit("D", "waiting").competition, metric="mae",
                  outcomes={})
"""


def in_shell(server, code):
    done = server.run("shell", "-c", SHELL + code)
    assert done.returncode == 0, done.stderr


def a_line(teacher, students):
    """A whole graded assignment: a team, a climber, a repeat, an exclusion and a rescore."""
    rules = {"daily_limit": 0, "team_size": 2}
    data = {"outcome": "y", "inputs": ["x"], "groups": ["kind"], "where": {"kind": ["a", "b"]}}
    extra = [{"name": "c", "where": {"kind": "c"}}]
    teacher.open(line_table(240), rules=rules, data=data, extra_tests=extra)
    a, b, c, d, e = students
    test = a.download("test.csv")
    chosen = a.submit(line_predictions(test, noise=0.6), note="chosen")
    a.submit(line_predictions(test))
    a.post(f"/submissions/{chosen['id']}/select")
    a.submit(line_predictions(a.download("test_c.csv")), test="c")
    b.submit(line_predictions(test, slope=1.7))
    b.submit(line_predictions(test, slope=1.7)[::-1])
    b.submit(b"id,y\nnobody,1\n")
    d.submit(line_predictions(test, slope=2.01), note="copied")
    d.submit(line_predictions(test, slope=0.2))
    e.submit(line_predictions(test, slope=1.9))
    best, to_beat = line_predictions(test), np.inf
    for look in range(20):
        tried = best.assign(y=best["y"] + np.random.default_rng(look).normal(0, 0.2, len(best)))
        if (score := c.submit(tried)["public"]["score"]) < to_beat:
            best, to_beat = tried, score
    correction = {"outcomes": {test["id"][0]: 3.5}}
    assert teacher.post("/competitions/line/rescore", json=correction).ok


def three_kinds(teacher, students):
    """Probabilities under a ladder, still open."""
    table = line_table(150)
    teacher.open(
        table.assign(kind=pd.cut(table["y"], 3, labels=["low", "mid", "high"])),
        "kinds",
        data={"outcome": "kind", "inputs": ["x"]},
        score={"metric": "log_loss"},
        rules={"feedback": "ladder", "total_limit": 4},
    )
    for seed, student in enumerate(students[:3] * 2):
        sample = student.download("sample_submission.csv", "kinds")
        sample.iloc[:, 1:] = np.random.default_rng(seed).dirichlet([9, 9, 9], len(sample))
        student.submit(sample, "kinds")


def own_splits(teacher, students):
    split = {"kind": "per_team", "hidden": 40}
    teacher.open(line_table(100, seed=1), "own", split=split)
    for seed, student in enumerate(students[:2]):
        test = student.download("test.csv", "own")
        student.submit(line_predictions(test, noise=0.5, seed=seed), "own")
    assert teacher.post("/competitions/own/reveal").ok


def by_time(teacher, students):
    """From a table as a German spreadsheet saves it, and blind."""
    table = line_table(120, seed=2).round(2)
    table["day"] = pd.date_range("2020-01-13", periods=120).strftime("%d.%m.%Y")
    saved = table.to_csv(sep=";", decimal=",", index=False)
    teacher.open(
        f"Tägliche Werte\n\n{saved}".encode("cp1252"),
        "days",
        split={"kind": "time", "column": "day", "hidden": 40},
        score={"metric": "r2"},
        rules={"feedback": "blind"},
    )
    for seed, student in enumerate(students[:3]):
        test = student.download("test.csv", "days")
        student.submit(line_predictions(test, noise=1, seed=seed), "days")


def answers(teacher, students):
    """By who asks, then by path: a JSON answer, a gradebook's text, or a file's digest."""
    said = {person.name: {} for person in (teacher, *students)}

    def ask(person, path):
        answer = person.get(path)
        assert answer.ok, (path, answer.text)
        if "/files/" in path:
            said[person.name][path] = hashlib.sha256(answer.content).hexdigest()
        else:
            said[person.name][path] = answer.text if "grades.csv" in path else answer.json()
        return said[person.name][path]

    for slug in ("line", "kinds", "own", "days"):
        path = f"/competitions/{slug}"
        teacher.board(slug=slug)
        for person in (teacher, *students[: 2 if slug == "own" else 3]):
            ask(person, f"{path}/leaderboard?board=public")
            ask(person, f"{path}/submissions")
            files = ask(person, path)["files"]
            for name in [] if slug == "own" and person is teacher else files:
                ask(person, f"{path}/files/{name}")
        ask(teacher, f"{path}/leaderboard?board=final")
        ask(teacher, f"{path}/grades.csv")
    ask(teacher, "/competitions/line/grades.csv?form=import")
    eventually(lambda: not ask(teacher, "/competitions/line/debrief")["pending"], seconds=600)
    return said


def record(folder):
    with Server(folder) as server:
        [teacher], students = server.add("Teacher", organizer=True), server.add(*STUDENTS)
        teacher.create_course(students)
        for run in (a_line, three_kinds, own_splits, by_time):
            run(teacher, students)
        teacher.open(line_table(60, seed=3), "waiting", split={"hidden": 20})
        students[3].submit(line_predictions(students[3].download("test.csv", "waiting")), "waiting")
        in_shell(server, BEFORE_THE_REVEAL)
        assert teacher.post("/competitions/line/reveal").ok
        students[0].submit(line_predictions(students[0].download("test.csv"), slope=2.1))
        said = answers(teacher, students)
    in_shell(server, LEFT_WAITING)
    assert server.run("backup", folder / "backup.zip").returncode == 0
    tokens = {person.name: person.token for person in (teacher, *students)}
    (folder / "answers.json").write_text(json.dumps({"tokens": tokens, "answers": said}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(scratch))
        with tarfile.open(sys.argv[1], "w:xz") as archive:
            for name in ("data", "backup.zip", "answers.json"):
                archive.add(Path(scratch, name), name)
