import pytest

from competition.core.audit import trail
from competition.submissions import teams
from tests.support.classroom import work
from tests.support.tables import line_predictions

PAGE = "/c/line/discussion/"


@pytest.fixture
def competition(room):
    return room.open(rules={"team_size": 2})


def reads(person, query=""):
    return person.pages.get(PAGE + query).text


def moderate(room, change, pk):
    return room.organizer.pages.post(f"{PAGE}moderate/", {"change": change, "id": pk})


def test_a_note_is_for_its_team_and_organizers_until_the_reveal(room, competition):
    ada, bo, cy = (room.student(name) for name in ("ada", "bo", "cy"))
    ada.pages.post(PAGE, {"method": "A <b>lasso</b>"})
    teams.join(access=bo.access(), invitation=teams.team_of(ada.access()).invitation)
    note = "A &lt;b&gt;lasso&lt;/b&gt;"
    room.organizer.post("/competitions/line/close")
    assert [note in reads(one) for one in (ada, bo, room.organizer, cy)] == [True] * 3 + [False]
    room.organizer.post("/competitions/line/reveal")
    assert note in reads(cy)
    moderate(room, "remove_note", teams.team_of(ada.access()).pk)
    assert note not in reads(cy)


def test_revealed_notes_come_in_the_final_boards_order(room, competition):
    for name, noise in (("worse", 5), ("absent", None), ("better", 0)):
        student = room.student(name)
        student.pages.post(PAGE, {"method": f"The {name} way"})
        if noise is not None:
            student.submit(line_predictions(student.download("test.csv"), noise=noise))
    assert "Rank 1" not in reads(room.organizer)
    room.organizer.post("/competitions/line/reveal")
    work()
    page = reads(room.student("reader"))
    assert page.index("Rank 1") < page.index("better way") < page.index("Rank 2")
    assert page.index("Rank 2") < page.index("worse way") < page.index("absent way")


def test_a_post_is_markdown_under_an_alias_and_runs_nothing(room, competition):
    ada = room.student("Ada Realname")
    text = "**bold** <script>go()</script> [x](javascript:go()) ![i](/picture.png)"
    ada.pages.post(PAGE, {"text": text})
    page = reads(room.student("bo"))
    assert "<strong>bold</strong> &lt;script&gt;" in page
    assert ada.membership.alias in page
    for absent in ("Realname", 'href="javascript', 'src="/picture'):
        assert absent not in page
    assert "Realname" in reads(room.organizer)


def test_a_hidden_post_reaches_no_student_until_it_is_restored(room, competition):
    ada, bo = room.student("ada"), room.student("bo")
    ada.pages.post(PAGE, {"text": "Something rude"})
    pk = competition.posts.get().pk
    moderate(room, "hide", pk)
    assert ["rude" in reads(one) for one in (ada, bo, room.organizer)] == [False, False, True]
    assert ada.membership.alias not in reads(bo)
    moderate(room, "restore", pk)
    assert "rude" in reads(bo)
    assert [entry.text for entry in trail(competition)[:2]] == [
        f"Restored post {pk}.",
        f"Hid post {pk}.",
    ]


def test_a_post_of_another_competition_is_not_hidden(room, competition):
    other = room.open(slug="other")
    room.student("ada").pages.post("/c/other/discussion/", {"text": "Hello"})
    assert moderate(room, "hide", other.posts.get().pk).status_code == 409
    assert not other.posts.get().hidden


@pytest.mark.parametrize(("field", "most"), [("text", 2000), ("method", 1000)])
def test_length_is_counted_as_a_browser_does_and_a_refusal_keeps_the_text(
    room, competition, field, most
):
    ada = room.student("ada")
    assert ada.pages.post(PAGE, {field: "a\r\n" * (most // 2 - 1) + "aa"}).status_code == 302
    refusal = ada.pages.post(PAGE, {field: "b" * (most + 1)})
    assert refusal.status_code == 400
    assert f"is up to {most:,} characters" in refusal.text
    assert "b" * (most + 1) in refusal.text
    assert ada.pages.post(PAGE, {field: "a\0"}).status_code == 400


def test_twenty_posts_an_hour_and_a_double_click_is_one(room, competition, clock):
    clock("2030-03-01T09:00+00:00")
    ada = room.student("ada")
    for n in (0, *range(20)):
        assert ada.pages.post(PAGE, {"text": f"Post {n}"}).status_code == 302
    assert competition.posts.count() == 20
    assert ada.pages.post(PAGE, {"text": "More"}).status_code == 429
    assert room.student("bo").pages.post(PAGE, {"text": "More"}).status_code == 302
    clock("2030-03-01T10:00+00:00")
    assert ada.pages.post(PAGE, {"text": "More"}).status_code == 302


def test_a_long_thread_opens_at_its_latest_page(room, competition):
    ada = room.student("ada")
    posts = [competition.posts.create(author=ada.membership, text=f"No. {n}.") for n in range(51)]
    assert ("No. 50." in reads(ada), "No. 49." in reads(ada)) == (True, False)
    assert "No. 0." in reads(ada, "?page=1")
    assert "?page=1#" in moderate(room, "hide", posts[49].pk)["Location"]
    assert "?page=2#" in moderate(room, "hide", posts[50].pk)["Location"]
