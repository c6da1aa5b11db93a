import errno

import pytest

from competition.core.errors import is_outage
from competition.submissions import scorer, tasks
from competition.submissions.models import Submission
from tests.support.tables import line_predictions


@pytest.fixture
def queued(room, monkeypatch):
    """Retries run in this process, where the test's faults are."""
    monkeypatch.setattr(tasks, "run_in_child", lambda function, pk, **_: function(pk))
    room.open(rules={"daily_limit": 1})
    ada = room.student("ada")
    return ada, ada.upload(line_predictions(ada.download("test.csv"))).json()["id"]


def fail_with(monkeypatch, number, only):
    working = scorer.evaluate

    def evaluate(submission):
        if submission.pk == only:
            raise OSError(number, "injected")
        return working(submission)

    monkeypatch.setattr(scorer, "evaluate", evaluate)


@pytest.mark.parametrize("number", [errno.EACCES, errno.EIO, errno.EROFS])
def test_a_lasting_error_of_the_system_fails_visibly(room, queued, monkeypatch, number):
    ada, pk = queued
    fail_with(monkeypatch, number, pk)
    for _ in range(4):
        with pytest.raises(OSError, match="injected"):
            tasks.score(pk)
    tasks.score(pk)
    assert ada.get(f"/submissions/{pk}").json()["status"] == "failed"
    assert b"1 submission failed" in room.organizer.pages.get("/c/line/manage/").content


def test_a_full_disk_costs_no_try_and_one_file_s_trouble_stops_no_other(room, queued, monkeypatch):
    pk, bo = queued[1], room.student("bo")
    other = bo.upload(line_predictions(bo.download("test.csv"))).json()["id"]
    fail_with(monkeypatch, errno.ENOSPC, pk)
    for _ in range(6):
        with pytest.raises(OSError, match="injected"):
            tasks.score(pk)
    states = {row.pk: (row.status, row.tries) for row in Submission.objects.all()}
    assert states == {pk: ("queued", 0), other: ("scored", 1)}


@pytest.mark.integration
@pytest.mark.parametrize(("status", "passing"), [(403, False), (404, False), (503, True)])
def test_an_s3_store_s_refusal_is_no_outage(status, passing):
    from botocore.exceptions import ClientError, EndpointConnectionError

    answer = {"ResponseMetadata": {"HTTPStatusCode": status}}
    assert is_outage(ClientError(answer, "GetObject")) is passing
    assert is_outage(EndpointConnectionError(endpoint_url="store"))
