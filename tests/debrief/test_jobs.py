import pytest

from competition.core.models import Job
from competition.debrief.models import DebriefPart
from competition.submissions.teams import team_of
from tests.support.classroom import work
from tests.support.finished import answer_to, line_class, reveal

HTMX = {"HX-Request": "true"}


@pytest.fixture
def students(room):
    room.open()
    return line_class(room)[0]


def queued():
    return sorted(Job.objects.filter(status="queued").values_list("kind", flat=True))


def test_the_reveal_starts_the_work_before_anyone_asks(room, students):
    assert queued() == []
    reveal(room)
    assert answer_to(students[0])["pending"] == 0
    assert queued() == []


def test_asking_again_piles_up_no_jobs_and_the_page_fills_in(room, students):
    pages = room.organizer.pages
    assert [answer_to(room.organizer)["pending"] for _ in range(3)] == [2, 2, 2]
    assert queued() == ["debrief_class", "debrief_references"]
    poll = "/c/line/debrief/?confirmed=yes&pending=2"
    assert "<progress" in pages.get(poll, headers=HTMX).text
    work()
    ready = pages.get(poll, headers=HTMX)
    assert (ready["HX-Retarget"], "<progress" in ready.text) == ("#deck", False)
    assert "Who is it wrong for?" in ready.text


def test_an_organizer_confirms_before_seeing_private_results(room, students):
    alias = students[0].membership.alias
    assert alias not in room.organizer.pages.get("/c/line/debrief/").text
    assert alias in room.organizer.pages.get("/c/line/debrief/?confirmed=yes").text
    assert students[0].pages.get("/c/line/debrief/?confirmed=yes").status_code == 403


def test_a_new_entry_renews_only_the_classs_part_and_a_new_name_renews_nothing(room, students):
    answer_to(room.organizer)
    work()
    team = team_of(students[0].access())
    team.name = "Renamed"
    team.save()
    team.competition.touch()
    work()
    answer = answer_to(room.organizer)
    assert (answer["pending"], "Renamed" in {row["team"] for row in answer["groups"]}) == (0, True)
    students[2].submit(room.organizer.download("solution.csv")[["id", "y"]])
    assert (answer_to(room.organizer)["pending"], queued()) == (1, ["debrief_class"])
    work()
    assert answer_to(room.organizer)["groups"][0]["score"] == pytest.approx(0)
    assert DebriefPart.objects.count() == 2


def test_failed_work_is_reported_and_tried_again_only_later(room, students, clock):
    answer_to(room.organizer)
    Job.objects.filter(status="queued").update(status="failed", problems=["It took too long."])
    answer = answer_to(room.organizer)
    assert (answer["pending"], answer["problems"]) == (0, ["It took too long."] * 2)
    assert "It took too long." in room.organizer.pages.get("/c/line/debrief/?confirmed").text
    clock("2999-01-01T00:00+00:00")
    assert answer_to(room.organizer)["pending"] == 2


def test_on_a_large_table_pairs_are_compared_by_a_worker_one_at_a_time(room, students, monkeypatch):
    monkeypatch.setattr("competition.debrief.parts.QUICK_CELLS", 0)
    reveal(room)
    pages, address = students[0].pages, "/c/line/debrief/slide/?slide=pair&a={}&b={}"
    for pair in ((-1, -2), (-2, -1)):
        assert "Comparing these two" in pages.get(address.format(*pair)).text
    assert queued() == ["debrief_pair"]
    work()
    assert "Straight line leads Training mean" in pages.get(address.format(-1, -2)).text
    assert pages.get(address.format(-1, "nobody")).status_code == 400


def test_a_rescore_after_the_reveal_renews_every_part(room, students):
    reveal(room)
    body = {"data": {"metric": "rmse"}, "content_type": "application/json"}
    before = answer_to(students[0])
    assert room.organizer.post("/competitions/line/rescore", **body).status_code < 300
    work()
    after = answer_to(students[0])
    assert after["groups"][0]["score"] ** 2 == pytest.approx(before["groups"][0]["score"])
    assert after["resplits"][0]["mean"] ** 2 == pytest.approx(
        before["resplits"][0]["mean"], rel=0.02
    )
