from competition.core.models import Job
from competition.debrief.ahead import Precomputer
from competition.submissions.actions import exclude
from competition.submissions.models import Submission
from tests.support.classroom import work
from tests.support.finished import answer_to, line_class, reveal


def started(ahead):
    for _ in range(2):
        ahead.start_jobs()
    kinds = sorted(Job.objects.filter(status="queued").values_list("kind", flat=True))
    work()
    return kinds


def test_each_part_is_computed_once_before_the_reveal_and_shown_only_after(room):
    room.open()
    ahead = Precomputer()
    assert started(ahead) == []
    [student, *_], _ = line_class(room)
    assert started(ahead) == ["debrief_references_ahead"]
    room.organizer.post("/competitions/line/close")
    assert [started(ahead), started(ahead)] == [["debrief_class"], []]
    assert student.get("/competitions/line/debrief").status_code == 403
    room.organizer.post("/competitions/line/reveal")
    assert not Job.objects.filter(status="queued").exists()
    answer = answer_to(student)
    assert (answer["pending"], len(answer["resplits"])) == (0, 2)


def test_the_re_splits_wait_until_no_submission_does(room):
    room.open()
    ahead = Precomputer()
    room.student("ada").upload(b"no")
    assert [started(ahead), started(ahead)] == [[], ["debrief_references_ahead"]]


def test_a_rescore_is_followed_by_new_refits(room):
    room.open()
    line_class(room)
    ahead = Precomputer()
    started(ahead)
    body = {"data": {"metric": "mae"}, "content_type": "application/json"}
    assert room.organizer.post("/competitions/line/rescore", **body).status_code == 200
    assert started(ahead) == ["debrief_references_ahead"]


def test_a_reveal_does_not_wait_for_refits_that_a_busy_machine_starves(room):
    room.open()
    [student, *_], _ = line_class(room)
    Precomputer().start_jobs()
    Job.objects.filter(status="queued").update(lease_until="2999-01-01T00:00Z")
    reveal(room)
    assert answer_to(student)["pending"] == 0


def test_after_the_reveal_the_worker_follows_a_change_and_the_writer_starts_nothing(room):
    room.open()
    students = line_class(room)[0]
    reveal(room)
    ahead = Precomputer()
    ahead.start_jobs()
    jobs = set(Job.objects.values_list("pk", flat=True))
    for submission in Submission.objects.filter(author=students[0].membership):
        exclude(actor=room.organizer.user, upload=submission, reason="Late.")
    work()
    assert set(Job.objects.values_list("pk", flat=True)) == jobs
    ahead.start_jobs()
    work()
    assert answer_to(room.organizer)["pending"] == 0
