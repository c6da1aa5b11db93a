"""Rosters going in and gradebooks coming out."""

import csv
import io

from competition.courses import actions
from competition.courses.actions.seats import claim_seat
from competition.leaderboard.grades.rules import reference_names
from tests.support.classroom import Person
from tests.support.tables import named


def upload_roster(room, text):
    file = named("roster.csv", text.encode())
    response = room.organizer.pages.post("/courses/stats/roster/upload/", {"file": file})
    assert response.status_code == 302, response.content


def take_seat(room, name):
    person = Person(actions.create_user(name=name))
    person.membership = claim_seat(user=person.user, key=room.course.seats.get(name=name).key)
    return person


def post_grades(room, action, slug="line", **body):
    path = f"/competitions/{slug}/grades/{action}"
    return room.organizer.post(path, body, content_type="application/json")


def post_rules(room, rules, slug="line"):
    response = post_grades(room, "rules", slug, grading=rules)
    assert response.status_code == 200, response.content


def post_points(room, *points, slug="line"):
    """For reaching each of the first reference models."""
    names = reference_names(room.organizer.access(slug).competition)
    pairs = zip(names, points, strict=False)
    post_rules(room, [{"kind": "reach", "reference": n, "points": p} for n, p in pairs], slug)


def gradebook(room, form="full"):
    response = room.organizer.get(f"/competitions/line/grades.csv?form={form}")
    assert response.status_code == 200, response.content
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))
