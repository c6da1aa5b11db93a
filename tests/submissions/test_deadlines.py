from datetime import datetime

import pytest

from competition.courses.actions import people
from competition.submissions import deadlines
from tests.support.classroom import work
from tests.support.tables import definition, line_predictions


@pytest.fixture
def contest(room, clock):
    clock("2030-01-01T09:00+00:00")
    rules = {"daily_limit": 0, "closes": "2030-01-02T12:00", "reveals": "2030-01-02T13:00"}
    competition = room.open(rules=rules)
    ada, bo = room.student("ada"), room.student("bo")
    return competition, ada, bo, ada.download("test.csv")


def entry_of(room, name):
    rows = room.organizer.board("final")["rows"]
    return next(row["score"] for row in rows if row["members"] == [name])


def private_score(room, submission):
    return room.organizer.get(f"/submissions/{submission['id']}").json()["private"]["score"]


def test_what_came_before_the_deadline_counts_however_late_it_is_scored(room, clock, contest):
    _, ada, bo, test = contest
    clock("2030-01-02T11:59:59+00:00")
    assert ada.upload(line_predictions(test)).status_code == 202
    clock("2030-01-02T12:00+00:00")
    assert bo.upload(line_predictions(test)).status_code == 409
    room.organizer.post("/competitions/line/reveal")
    assert bo.get("/competitions/line/leaderboard?board=final").json()["pending"] == 1
    assert [row["rank"] for row in bo.board("final")["rows"] if not row["reference"]] == [1]


def test_the_final_entry_is_the_best_public_one_until_another_is_chosen(room, clock, contest):
    _, ada, bo, test = contest
    good, poor = (ada.submit(line_predictions(test, slope)) for slope in (2, 1))
    assert entry_of(room, "ada") == private_score(room, good)
    assert bo.post(f"/submissions/{poor['id']}/select").status_code == 404
    assert ada.post(f"/submissions/{poor['id']}/select").status_code == 200
    assert entry_of(room, "ada") == private_score(room, poor)
    assert (
        next(row for row in ada.board()["rows"] if row["mine"])["score"] == good["public"]["score"]
    )
    assert ada.post(f"/submissions/{ada.submit(b'nothing')['id']}/select").status_code == 409
    clock("2030-01-02T12:00+00:00")
    assert ada.post(f"/submissions/{good['id']}/select").status_code == 409


def test_an_extension_is_one_student_s_and_holds_back_the_reveal(room, clock, contest):
    competition, ada, bo, test = contest
    until = datetime.fromisoformat("2030-01-03T12:00+00:00")
    deadlines.extend(
        actor=room.organizer.user, competition=competition, student=ada.membership, until=until
    )
    clock("2030-01-03T11:00+00:00")
    assert [who.upload(line_predictions(test)).status_code for who in (ada, bo)] == [202, 409]
    assert room.organizer.post("/competitions/line/reveal").status_code == 409
    deadlines.reveal_on_schedule()
    assert bo.get("/competitions/line").json()["state"] == "closed"
    clock("2030-01-03T12:00+00:00")
    work()
    deadlines.reveal_on_schedule()
    assert bo.get("/competitions/line").json()["state"] == "revealed"


def test_an_organizer_can_end_extensions_to_reveal(room, contest):
    _, ada, _, test = contest
    submission = ada.submit(line_predictions(test))
    form = {"student": ada.membership.pk, "until": "2030-01-05T10:00"}
    room.organizer.pages.post("/c/line/manage/extension/", form)
    assert room.organizer.post("/competitions/line/reveal").status_code == 409
    assert room.organizer.post("/competitions/line/reveal?end_extensions=true").status_code == 200
    assert ada.post(f"/submissions/{submission['id']}/select").status_code == 409


def test_practice_after_the_reveal_is_scored_and_changes_no_board(room, contest):
    _, ada, bo, test = contest
    ada.submit(line_predictions(test, slope=1))
    room.organizer.post("/competitions/line/reveal")
    before = [ada.board(name) for name in ("public", "final")]
    for student in (ada, bo):
        practice = student.submit(line_predictions(test))
        assert practice["practice"] and practice["public"]["n"] == 40
    assert [ada.board(name) for name in ("public", "final")] == before


def test_practice_gives_no_outcome_away_unless_the_solution_is_shared(room):
    room.open()
    ada = room.student("ada")
    predictions = line_predictions(ada.download("test.csv"))
    before = ada.submit(predictions)
    room.organizer.post("/competitions/line/reveal")
    assert ada.get(f"/submissions/{before['id']}").json()["private"]["n"] == 40
    far_off = ada.submit(predictions.assign(y=1e9))
    assert (far_off["public"], far_off["private"], far_off["far_off"]) == (None, None, True)
    practice = ada.submit(predictions)
    path = f"/submissions/{practice['id']}"
    exact = room.organizer.get(path).json()
    assert (practice["private"], practice["overall"]) == (None, None)
    assert practice["public"] == before["public"] != exact["public"]
    assert "public rows only" in practice["no_private_because"]
    page = ada.pages.get("/c/line/submit/").text
    assert practice["no_private_because"] in page and "On 40 private rows" not in page
    room.organizer.redefine(definition(rules={"daily_limit": 0, "share_solution": True}))
    assert ada.get(path).json() == exact


def test_no_extension_outlasts_the_reveal_even_for_a_student_who_was_away(room, contest):
    competition, ada, _, test = contest
    submission = ada.submit(line_predictions(test))
    form = {"student": ada.membership.pk, "until": "2030-01-05T10:00"}
    room.organizer.pages.post("/c/line/manage/extension/", form)
    people.remove(actor=room.organizer.user, person=ada.membership)
    assert room.organizer.post("/competitions/line/reveal").status_code == 200
    people.restore(actor=room.organizer.user, person=ada.membership)
    assert ada.post(f"/submissions/{submission['id']}/select").status_code == 409
    assert "Choose submission" not in ada.pages.get("/c/line/submit/").text
    competition.refresh_from_db()
    assert not deadlines.running_extensions(competition)
