"""In a rush, several teams' files are claimed together, and their results committed together."""

import errno

import pytest

from competition.core.queue import claim, renew_leases
from competition.submissions import scorer, tasks
from competition.submissions.models import Result, Submission
from tests.support.classroom import work
from tests.support.tables import line_predictions
from tests.support.worker import messages

TEAMS = 6


@pytest.fixture
def rush(room, monkeypatch):
    """Each team's queued submission, with its student and predictions. Batches hold four."""
    monkeypatch.setattr(tasks, "RUSH", 2)
    monkeypatch.setattr(tasks, "BATCH", 4)
    monkeypatch.setattr(tasks, "run_in_child", lambda function, pk, **_: function(pk))
    room.open()
    test, sent = room.organizer.download("test.csv"), {}
    for n in range(TEAMS):
        student, predictions = room.student(f"s{n}"), line_predictions(test, noise=1, seed=n)
        sent[student.upload(predictions).json()["id"]] = student, predictions
    return sent


def before_reading(monkeypatch, step):
    working = scorer.predictions_of

    def predictions_of(submission, solution):
        step(submission.pk)
        return working(submission, solution)

    monkeypatch.setattr(scorer, "predictions_of", predictions_of)


def states():
    return list(Submission.objects.order_by("pk").values_list("status", "tries"))


def test_each_file_of_a_batch_gets_its_own_outcome(room, rush, monkeypatch):
    ada, predictions = next(iter(rush.values()))
    reordered = ada.upload(predictions[::-1]).json()["id"]
    bad, committed = room.student("bo").upload(b"no").json()["id"], []
    before_reading(monkeypatch, lambda pk: committed.append(Result.objects.count()))
    work()
    assert committed == [0, 0, 0, 0, 4, 4, 4, 6]
    truth = room.organizer.download("solution.csv").query("Usage == 'Public'")
    for pk, (_, predictions) in rush.items():
        both, shown = truth.merge(predictions, on="id"), room.organizer.get(f"/submissions/{pk}")
        assert shown.json()["public"]["score"] == pytest.approx(((both.y_x - both.y_y) ** 2).mean())
    assert Submission.objects.get(pk=reordered).repeat_of_id == min(rush)
    assert Submission.objects.get(pk=bad).status == "rejected"
    board = ada.board()
    assert (board["pending"], sum(row["submissions"] for row in board["rows"])) == (0, TEAMS)


def test_a_long_queue_needs_no_further_messages(rush):
    assert [task for task, _ in messages()].count("score") == tasks.RUSH
    tasks.score(min(rush))
    assert states() == [("scored", 1)] * TEAMS


def test_a_batch_can_span_competitions(room, rush):
    room.open(slug="other", score={"metric": "mae"})
    ada = room.student("ada")
    pk = ada.upload(line_predictions(ada.download("test.csv", "other")), "other").json()["id"]
    work()
    assert states() == [("scored", 1)] * (TEAMS + 1)
    assert Result.objects.get(submission=pk).solution.competition.slug == "other"
    assert ada.board(slug="other")["own"]["submissions"] == 1


@pytest.mark.parametrize(("number", "tries"), [(errno.EIO, 1), (errno.ENOSPC, 0)])
def test_one_file_s_error_costs_its_batch_nothing(rush, monkeypatch, number, tries):
    def fail(pk):
        if pk == min(rush) + 1:
            raise OSError(number, "injected")

    before_reading(monkeypatch, fail)
    with pytest.raises(OSError, match="injected"):
        tasks.score(min(rush))
    tasks._turns.finish_round()
    assert states() == [("scored", 1), ("queued", tries), *[("scored", 1)] * 4]


def test_after_a_crash_each_file_is_tried_alone(rush, monkeypatch):
    def crash(pk):
        if pk == min(rush) + 1:
            raise SystemExit

    before_reading(monkeypatch, crash)
    for _ in range(tasks.MAX_TRIES):
        with pytest.raises(SystemExit):
            tasks.score(min(rush))
        Submission.objects.update(lease_until=None)  # as a restart does
    tasks.score(min(rush))
    assert states() == [("scored", 2), ("failed", 5), *[("scored", 2)] * 2, *[("scored", 1)] * 2]


def test_a_batch_leaves_out_what_another_worker_holds(rush):
    with claim(Submission, min(rush)):
        tasks.score(min(rush))
    assert states() == [("queued", 1), *[("scored", 1)] * 5]


def test_every_claim_of_a_batch_is_renewed(rush):
    with claim(Submission, *rush):
        Submission.objects.update(lease_until="2001-01-01T00:00Z")
        renew_leases()
        with claim(Submission, *rush) as won_again:
            assert not won_again


def test_a_batch_that_a_rescore_overtakes_is_scored_again(room, rush, monkeypatch):
    rescored = []

    def rescore(pk):
        if not rescored:
            rescored.append(pk)
            room.organizer.post(
                "/competitions/line/rescore", {"metric": "mae"}, content_type="application/json"
            )

    before_reading(monkeypatch, rescore)
    work()
    assert [one.solution.metric.name for one in Result.objects.all()] == ["mae"] * TEAMS
