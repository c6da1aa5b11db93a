import html
import re
from datetime import datetime

import pytest
from django.urls import reverse

from competition.courses.actions import courses
from tests.support.finished import reveal
from tests.support.gradebooks import upload_roster
from tests.support.tables import line_predictions

PAGE = "/c/line/projector/"


def compete(room, count):
    students = [room.student(f"Real Name {n}") for n in range(count)]
    test = students[0].download("test.csv")
    for n, student in enumerate(students):
        student.submit(line_predictions(test, noise=0.5 + n, seed=n))
    return students


def table_in(response):
    return re.search(r'<table class="board.*</table>', response.text, re.DOTALL)[0]


@pytest.mark.parametrize("feedback", ["score", "ladder", "blind"])
def test_it_shows_an_organizer_exactly_the_board_that_a_student_gets(room, feedback):
    room.open(rules={"feedback": feedback})
    compete(room, 3)
    onlooker, organizer = room.student("onlooker").pages, room.organizer.pages
    for step in ("close", "reveal", "reveal"):
        assert "Real Name" in organizer.get("/c/line/leaderboard/").text
        shown = organizer.get(f"{PAGE}?board=final")
        assert table_in(shown) == table_in(onlooker.get("/c/line/leaderboard/"))
        assert "Real Name" not in shown.text
        room.organizer.post(f"/competitions/line/{step}")
    assert "Private" in table_in(shown)


def test_before_the_opening_it_counts_down_and_shows_no_board(room, clock):
    clock("2030-03-01T09:00+00:00")
    room.open(rules={"opens": datetime(2030, 3, 2, 9), "closes": datetime(2030, 3, 9, 17)})
    early = room.organizer.pages.get(PAGE).text
    assert 'Opens in <time data-countdown datetime="2030-03-02T09:00:00+00:00"' in early
    assert "Straight line" not in early
    clock("2030-03-02T09:00+00:00")
    later = room.organizer.pages.get(PAGE).text
    assert 'Closes in <time data-countdown datetime="2030-03-09T17:00:00+00:00"' in later
    assert "Straight line" in later


def test_the_code_is_shown_only_while_it_admits_people(room):
    room.open()

    def invites():
        return room.course.join_code in room.organizer.pages.get(PAGE).text

    assert invites()
    courses.set_joining(actor=room.organizer.user, course=room.course, is_open=False)
    assert not invites()
    courses.set_joining(actor=room.organizer.user, course=room.course, is_open=True)
    upload_roster(room, "Name,Email\nAda,ada@example.edu")
    assert not invites()


def test_a_poll_gets_304_until_something_on_the_screen_changes(room):
    room.open()

    def poll(etag):
        return room.organizer.pages.get(PAGE, headers={"HX-Request": "true", "If-None-Match": etag})

    etag = poll("")["ETag"]
    assert etag.strip('"') in html.unescape(room.organizer.pages.get(PAGE).text)
    for change in (
        lambda: compete(room, 1),
        lambda: courses.renew_code(actor=room.organizer.user, course=room.course),
        lambda: room.organizer.post("/competitions/line/close"),
    ):
        assert poll(etag).status_code == 304
        change()
        changed = poll(etag)
        assert changed.status_code == 200
        etag = changed["ETag"]


def test_a_long_board_comes_ten_rows_at_a_time(room):
    room.open()
    compete(room, 11)
    first, second = (room.organizer.pages.get(f"{PAGE}?offset={n}") for n in (0, 10))
    assert [table_in(page).count('scope="row"') for page in (first, second)] == [10, 3]
    axes = [re.findall(r'y="85%">(.*?)<', page.text) for page in (first, second)]
    assert float(axes[0][0]) < float(axes[1][0])
    assert 'href="?offset=10"' in first.text
    assert 'href="?offset=0"' in second.text
    assert f'data-next-page="{PAGE}?offset=10"' in first.text
    assert f'data-next-page="{PAGE}?offset=0"' in second.text
    assert table_in(room.organizer.pages.get(f"{PAGE}?offset=20")) == table_in(first)


@pytest.mark.parametrize("split", [{}, {"kind": "per_team"}])
def test_nothing_that_is_meant_for_the_screen_has_a_name(room, split):
    room.open(split=split)
    students = [room.student(f"Real Name {n}") for n in range(3)]
    for student in students:
        student.submit(line_predictions(student.download("test.csv")))
    students[0].pages.post("/c/line/discussion/", {"method": "A line", "seen": ""})
    reveal(room)
    pages = [PAGE, f"{PAGE}?chart", "/c/line/debrief/", "/c/line/", "/courses/stats/invite/"]
    for page in pages:
        shown = room.organizer.pages.get(page)
        assert shown.status_code == 200 and "Real Name" not in shown.text
    offline = room.organizer.pages.get(reverse("debrief_offline", args=["line"])).getvalue()
    assert b"Real Name" not in offline and b"carries the teams' notes" in offline
