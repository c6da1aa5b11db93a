"""Rosters going in and gradebooks coming out."""

import csv
import io

from competition.courses import actions
from competition.courses.actions.seats import claim_seat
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


def post_points(room, *points, button="save"):
    fields = {f"points_{place}": worth for place, worth in enumerate(points)}
    return room.organizer.pages.post("/c/line/grades/", {**fields, button: ""})


def gradebook(room, form="full"):
    response = room.organizer.get(f"/competitions/line/grades.csv?form={form}")
    assert response.status_code == 200, response.content
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))
