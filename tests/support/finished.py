"""Competitions that have been revealed, and their debriefs."""

from competition.debrief.queries import Debrief
from competition.debrief.slides.deck import all_slides
from tests.support.classroom import work
from tests.support.tables import line_predictions

SHARED = {"daily_limit": 0, "share_solution": True}


def line_class(room, noises=(0.2, 0.8, 1.5)):
    """A student for each noise, and what each submitted to the open competition “line”."""
    students = [room.student(f"Real Name {number}") for number in range(len(noises))]
    test = room.organizer.download("test.csv")
    entries = [line_predictions(test, noise=noise, seed=n) for n, noise in enumerate(noises)]
    for student, entry in zip(students, entries, strict=True):
        student.submit(entry)
    return students, entries


def reveal(room):
    assert room.organizer.post("/competitions/line/reveal").status_code == 200
    work()


def slides_of(person, **choices):
    return {slide.name: slide for slide in all_slides(Debrief(person.access(), choices))}


def answer_to(person):
    response = person.get("/competitions/line/debrief")
    assert response.status_code == 200, response.content
    return response.json()
