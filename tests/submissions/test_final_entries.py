"""Several final entries, and work that comes late."""

import numpy as np
import pytest

from competition.definition.hidden import solution_of
from competition.definition.models import Competition
from competition.organize.running.actions import clone
from competition.submissions import actions, deadlines, teams
from competition.submissions.final_entries import entries_by_day
from competition.submissions.models import Submission
from tests.support.tables import definition


def sender(room):
    """`send(student, a, b)` submits a file whose MSE is `a` on public rows and `b` on private."""
    solution = room.organizer.download("solution.csv")

    def send(student, public, private):
        error = np.where(solution.Usage == "Public", public, private)
        return student.submit(solution[["id"]].assign(y=solution.y + error**0.5))["id"]

    return send


def entries(student):
    return student.get("/competitions/line/submissions").json()["final_entries"]


def choose(student, pk, verb="select"):
    return student.post(f"/submissions/{pk}/{verb}").status_code


def row_of(room, student, board="final"):
    rows = room.organizer.board(board)["rows"]
    return next(row for row in rows if student.user.name in row["members"])


def test_the_best_of_the_final_entries_on_the_private_rows_counts(room):
    rules = {"daily_limit": 0, "team_size": 2, "final_entries": 2}
    room.open(rules=rules)
    send, ada, bo = sender(room), room.student("ada"), room.student("bo")
    a, b, c, d = (send(ada, *errors) for errors in [(2, 5), (4, 1), (1, 6), (3, 3)])
    assert entries(ada) == [c, a] and row_of(room, ada)["score"] == pytest.approx(5)

    assert choose(ada, d) == 200 and entries(ada) == [d, c]
    assert [choose(ada, pk) for pk in (b, b, a)] == [200, 200, 409]
    listed = ada.get("/competitions/line/submissions").json()
    assert (listed["selected"], listed["chosen"]) == (d, [d, b])
    final = row_of(room, ada)
    assert (final["score"], final["public"]["score"]) == pytest.approx((1, 4))
    assert row_of(room, ada, "public")["score"] == pytest.approx(1)
    page = ada.pages.get("/c/line/submit/").text
    assert page.count(">Undo<") == 2 and ">Choose<" not in page and ">counts<" not in page

    for places, standing, score in [(1, [d], 3), (2, [d, b], 1)]:
        changed = room.organizer.redefine(definition(rules=rules | {"final_entries": places}))
        assert changed.status_code == 200 and entries(ada) == standing
        assert row_of(room, ada)["score"] == pytest.approx(score)

    actions.exclude(actor=room.organizer.user, upload=Submission.objects.get(pk=b), reason="No")
    assert entries(ada) == [d, c]
    assert choose(ada, send(ada, 2, 5)) == 200 and entries(ada) == [d, a]  # a repeat
    assert [choose(ada, a, "unselect") for _ in "12"] == [200, 200] and entries(ada) == [d, c]

    e, f = send(bo, 7, 2), send(bo, 8, 0.5)
    assert [choose(bo, e), choose(bo, f)] == [200, 200]
    teams.join(access=bo.access(), invitation=teams.team_of(ada.access()).invitation)
    assert entries(bo) == [d, e]
    assert (
        "1 of yours and 1 of theirs stand. There is no place"
        in bo.pages.get("/c/line/submit/").text
    )
    teams.leave(access=bo.access())
    assert entries(bo) == entries(ada) == [d, e]

    room.organizer.post("/competitions/line/reveal")
    assert "best_of_entries" in [flag["kind"] for flag in ada.board("final")["flags"]]
    assert row_of(room, ada)["score"] == pytest.approx(2)
    assert ada.pages.get("/c/line/submit/").text.count(">counts<") == 1
    more = definition(rules=rules | {"final_entries": 3})
    assert room.organizer.redefine(more).status_code == 409 == choose(ada, c)


@pytest.mark.parametrize(("feedback", "expected"), [("blind", [1, 4, 3]), ("ladder", [1, 0, 4])])
def test_open_places_tell_nothing_of_withheld_scores(room, feedback, expected):
    room.open(rules={"daily_limit": 0, "final_entries": 3, "feedback": feedback})
    send, ada = sender(room), room.student("ada")
    sent = [send(ada, error, 1) for error in (6, 1, 2, 3, 7, 1)]  # the last repeats the second
    assert entries(ada) == [sent[place] for place in expected]


def test_late_work_is_marked_and_takes_the_place_of_nothing(room, clock):
    clock("2030-03-01T09:00+00:00")
    rules = {"closes": "2030-03-01", "late_until": "2030-03-04", "late_penalty": 10}
    competition = room.open(rules=rules)
    too_soon = definition(rules=rules | {"reveals": "2030-03-04T12:00"})
    assert "can't be before rules.late_until" in room.organizer.redefine(too_soon).text
    send, (ada, bo, cy) = sender(room), map(room.student, ("ada", "bo", "cy"))
    chosen, other = send(ada, 3, 2), send(ada, 2, 4)
    choose(ada, chosen)
    assert "Each day begun costs 10% of its points" in ada.pages.get("/c/line/").text
    assert 'id="late"' not in ada.pages.get("/c/line/submit/").text

    clock("2030-03-02T00:00+00:00")
    first, bos, cys = send(ada, 1, 9), send(bo, 5, 5), send(cy, 6, 6)
    assert [choose(ada, other), choose(ada, chosen, "unselect")] == [409, 409]
    clock("2030-03-03T00:00+00:00")
    assert "2 days late, which costs 20% of its points" in ada.pages.get("/c/line/submit/").text
    second, _ = send(ada, 8, 1), send(ada, 7, 7)
    assert [choose(ada, second), choose(ada, first)] == [200, 409]
    assert ada.get(f"/submissions/{second}").json()["days_late"] == 2
    assert [row_of(room, ada, board)["score"] for board in ("public", "final")] == pytest.approx(
        [2, 2]
    )
    late = [row["team"] for row in ada.board()["rows"] if "'late'" in str(row["flags"])]
    assert late == [bo.membership.alias, cy.membership.alias]

    until = Submission.objects.get(pk=second).received_at.replace(hour=6)
    actor = room.organizer.user
    deadlines.extend(actor=actor, competition=competition, student=cy.membership, until=until)
    assert row_of(room, cy)["flags"] == []
    clock("2030-03-04T05:00+00:00")
    after_extension = send(cy, 4, 4)
    by_day = entries_by_day(solution_of(Competition.objects.get()))
    assert [by_day[teams.team_of(one.access()).pk] for one in (ada, bo, cy)] == [
        {0: chosen, 1: first, 2: second},
        {1: bos},
        {0: cys, 1: after_extension},
    ]
    assert room.organizer.post("/competitions/line/reveal").status_code == 409

    clock("2030-03-05T00:00+00:00")
    assert bo.upload(b"id,y").status_code == 409
    original = {"actor": actor, "original": competition, "course": room.course}
    again = clone(**original, slug="again", fresh_split=False).rules
    assert (again.late_until, again.late_penalty) == (None, 10)
    assert room.organizer.post("/competitions/line/reopen").status_code == 200
    assert not Submission.objects.filter(days_late__gt=0).exists()
    assert entries(ada) == [chosen] and row_of(room, bo)["flags"] == []


def test_a_reveal_can_end_late_work(room, clock):
    clock("2030-03-02T09:00+00:00")
    room.open(rules={"closes": "2030-03-01", "late_until": "2030-03-04"})
    assert Competition.objects.get().rules.late_penalty == 10  # or each day is a free try
    assert "End late work" in room.organizer.pages.get("/c/line/manage/").text
    assert room.organizer.post("/competitions/line/reveal?end_extensions=true").status_code == 200
    ada = room.student("ada")
    sent = Submission.objects.get(pk=sender(room)(ada, 1, 1))
    assert (sent.practice, sent.days_late) == (True, 0)
