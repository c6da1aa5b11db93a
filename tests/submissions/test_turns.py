"""The order of scoring, and what a deadline and a scheduled reveal go by."""

from contextvars import copy_context
from datetime import datetime

import pytest
from django.utils import timezone

from competition.core.arrival import current_arrival
from competition.core.models import WebProcess
from competition.submissions import deadlines, scorer
from tests.support.classroom import work
from tests.support.tables import line_predictions

NOON = "2030-01-02T12:00"


def test_a_team_that_comes_later_waits_for_one_file_of_another_s_many(room, monkeypatch):
    room.open()
    ada, bo = room.student("ada"), room.student("bo")
    many, order, later = [ada.upload(b"no %d" % n).json()["id"] for n in range(4)], [], []
    working = scorer.evaluate

    def noting(submission):
        order.append(submission.pk)
        if len(order) == 2:
            later.append(bo.upload(b"no").json()["id"])
        return working(submission)

    monkeypatch.setattr(scorer, "evaluate", noting)
    work()
    assert order == [*many[:2], *later, *many[2:]]


@pytest.fixture
def just_closed(room, clock):
    clock("2030-01-01T09:00Z")
    competition = room.open(rules={"closes": NOON, "reveals": NOON})
    clock(f"{NOON}:05Z")
    return competition


def revealed_now(competition):
    deadlines.reveal_on_schedule()
    competition.refresh_from_db()
    return competition.revealed


def arriving(moment, request):
    context = copy_context()
    context.run(current_arrival.set, datetime.fromisoformat(moment))
    return context.run(request)


def test_a_reveal_waits_until_what_arrived_in_time_is_stored_and_scored(room, just_closed):
    ada, before = room.student("ada"), "2030-01-02T11:59:59Z"
    predictions = line_predictions(ada.download("test.csv"))
    WebProcess.objects.create(name="busy", seen_at=timezone.now(), answered_until=before)
    assert not revealed_now(just_closed)
    assert ada.upload(predictions).status_code == 409
    pk = arriving(before, lambda: ada.upload(predictions)).json()["id"]
    WebProcess.objects.update(answered_until=timezone.now())
    assert not revealed_now(just_closed)
    work()
    assert arriving(before, lambda: ada.post(f"/submissions/{pk}/select")).status_code == 200
    assert revealed_now(just_closed)


@pytest.mark.parametrize(
    ("seen_at", "now"), [(NOON, f"{NOON}:31"), ("2030-01-02T12:05", "2030-01-02T12:05:01")]
)
def test_a_dead_or_stuck_web_process_only_delays_a_reveal(just_closed, clock, seen_at, now):
    WebProcess.objects.create(name="a", seen_at=f"{seen_at}Z", answered_until="2030-01-02T11:59Z")
    assert not revealed_now(just_closed)
    clock(f"{now}Z")
    assert revealed_now(just_closed)
