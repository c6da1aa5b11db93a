from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.tables import line_predictions


@pytest.fixture
def sender(room):
    """Opens a competition under some rules, and gives a function that uploads a slope."""

    def under(**rules):
        room.open(rules=rules)
        ada = room.student("ada")
        test = ada.download("test.csv")
        return ada, lambda slope: ada.upload(line_predictions(test, slope)).status_code

    return under


def test_the_daily_limit_starts_again_at_local_midnight_across_a_clock_change(room, clock, sender):
    room.course.time_zone = "Europe/Berlin"
    room.course.save()
    _, send = sender(daily_limit=1)
    # 31 March 2030 has 23 hours there: it runs from 23:00 to 22:00 UTC.
    moments = ["30T22:59", "30T23:00", "31T21:59", "31T22:00"]
    answers = []
    for slope, moment in enumerate(moments):
        clock(f"2030-03-{moment}+00:00")
        answers.append(send(slope))
    assert answers == [202, 202, 429, 202]


def test_the_total_limit_outlasts_the_day(clock, sender):
    _, send = sender(daily_limit=0, total_limit=2)
    clock("2030-01-01T12:00+00:00")
    assert [send(1), send(2)] == [202, 202]
    clock("2030-01-09T12:00+00:00")
    assert send(3) == 429


def test_rejected_files_and_repeats_use_no_attempt(sender):
    ada, send = sender(daily_limit=2)
    predictions = line_predictions(ada.download("test.csv"))
    assert ada.submit(b"not predictions")["status"] == "rejected"
    first = ada.submit(predictions)
    reordered = ada.submit(predictions.iloc[::-1])
    assert (reordered["repeat_of"], reordered["public"]) == (first["id"], first["public"])
    assert [send(1), send(3), send(1)] == [202, 429, 202]
    [row] = [row for row in ada.board()["rows"] if row["mine"]]
    assert row["submissions"] == 2


def test_uploads_past_the_hourly_rate_are_refused(sender, monkeypatch):
    monkeypatch.setattr("competition.submissions.actions.UPLOADS_AN_HOUR", 2)
    _, send = sender(daily_limit=0)
    assert [send(1), send(1), send(1)] == [202, 202, 429]


def test_the_limit_holds_under_simultaneous_uploads(server):
    [organizer], [ada] = server.add("teacher", organizer=True), server.add("ada")
    organizer.create_course([ada])
    organizer.open(rules={"daily_limit": 3})
    test = ada.download("test.csv")
    with ThreadPoolExecutor(10) as pool:
        answers = pool.map(lambda slope: ada.upload(line_predictions(test, slope)), range(20))
    assert sorted(answer.status_code for answer in answers) == [202] * 3 + [429] * 17
    assert [row["submissions"] for row in ada.board()["rows"] if row["mine"]] == [3]
