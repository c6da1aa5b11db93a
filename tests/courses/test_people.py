import pytest
from django.urls import reverse

from competition.core.audit import trail
from competition.core.errors import Refusal
from competition.courses import aliases
from competition.courses.actions import create_course, create_user, join_course
from competition.courses.actions.people import change_alias
from competition.courses.models import Membership, User
from competition.courses.urls import in_course


def change(client, person, what):
    answer = client.post(reverse("person", args=["stats", person.pk]), {"change": what})
    person.refresh_from_db()
    return answer


def ask_link(desk, person):
    return desk.post(reverse("student_link", args=["stats", person.pk]))


def other_course():
    colleague = create_user(name="Colleague", may_create_courses=True)
    return create_course(actor=colleague, slug="other", name="Other")


@pytest.fixture
def bo(stats):
    return join_course(user=create_user(name="Bo Chen"), code=stats.join_code)


def test_every_page_of_a_course_but_the_alias_is_for_its_organizers(client, client_of, ada):
    student, outsider = client_of(ada.user), client_of(other_course().memberships.get().user)
    for route in in_course[1:]:
        path = reverse(route.name, args=["stats", ada.pk][: 1 + len(route.pattern.converters)])
        for visitor, refusal in ((client, 302), (student, 403), (outsider, 404)):
            assert {visitor.get(path).status_code, visitor.post(path).status_code} - {405} == {
                refusal
            }


def test_an_organizer_cannot_reach_another_courses_person(desk):
    stranger = other_course().memberships.get()
    assert change(desk, stranger, "remove").status_code == 404
    assert ask_link(desk, stranger).status_code == 404


def test_someone_removed_stays_out_until_restored(client_of, desk, ada, stats):
    client = client_of(ada.user)
    change(desk, ada, "remove")
    assert client.get("/courses/stats/").status_code == 404
    assert client.post(f"/join/{stats.join_code}/").status_code == 403
    change(desk, ada, "restore")
    assert client.get("/courses/stats/").status_code == 200


@pytest.mark.parametrize("what", ["remove", "restore", "organizer", "alias"])
def test_a_change_of_person_is_recorded_and_makes_the_boards_stale(desk, teacher, ada, stats, what):
    entries, revision = trail(stats).count(), stats.revision
    change(desk, ada, what)
    stats.refresh_from_db()
    assert (trail(stats).count(), trail(stats)[0].actor) == (entries + 1, teacher)
    assert stats.revision > revision


@pytest.mark.parametrize("what", ["remove", "student"])
def test_the_last_organizer_stays_until_there_is_another(desk, teacher, ada, what):
    own = teacher.memberships.get()
    assert change(desk, own, what).status_code == 409
    assert own.is_organizer
    change(desk, ada, "organizer")
    assert change(desk, own, what).url == "/"
    assert not own.is_organizer


def test_a_removed_organizer_comes_back_as_a_student(desk, ada):
    for what in ("organizer", "remove", "restore"):
        change(desk, ada, what)
    assert (ada.is_organizer, ada.removed) == (False, False)


def test_an_organizers_link_opens_the_students_account_which_says_so(client, desk, ada):
    client.post(ask_link(desk, ada).context["secret"])
    page = client.get("/account/")
    assert page.context["user"] == ada.user
    assert "Signed in by a link from Grace Hopper" in page.text


GAINS = {
    "may create courses": lambda s: User.objects.filter(pk=s.user_id).update(
        may_create_courses=True
    ),
    "organizes this course": lambda s: Membership.objects.filter(pk=s.pk).update(is_organizer=True),
    "is in another": lambda s: join_course(user=s.user, code=other_course().join_code),
    "was in another": lambda s: other_course().memberships.create(user=s.user, removed=True),
}


@pytest.mark.parametrize("gain", GAINS)
def test_an_organizers_link_opens_nothing_beyond_her_students(client, desk, ada, gain):
    earlier = ask_link(desk, ada).context["secret"]
    GAINS[gain](ada)
    assert ask_link(desk, ada).status_code == 409
    assert client.post(earlier).status_code == 404


def test_a_student_in_two_of_her_courses_can_have_a_link(desk, teacher, ada):
    join_course(user=ada.user, code=create_course(actor=teacher, slug="b", name="B").join_code)
    assert ask_link(desk, ada).status_code == 200


def test_a_large_class_is_paged_and_searched_in_few_queries(
    desk, stats, django_assert_max_num_queries
):
    users = User.objects.bulk_create(User(username=n, name=f"<i>{n:03}") for n in range(250))
    Membership.objects.bulk_create(Membership(course=stats, user=user) for user in users)
    with django_assert_max_num_queries(8):
        page = desk.get("/courses/stats/people/?page=3")
    assert len(page.context["listed"]) == 51
    assert "<i>" not in page.text
    found = desk.get("/courses/stats/people/?q=207").context["listed"]
    assert [person.user.name for person in found] == ["<i>207"]


def test_a_student_changes_their_alias(client_of, ada):
    client_of(ada.user).post(reverse("alias", args=["stats"]), {"alias": " Null  Hypothesis "})
    ada.refresh_from_db()
    assert ada.alias == "Null Hypothesis"


@pytest.mark.parametrize(
    ("held", "wanted"),
    [
        ("Blue Heron", "blue-heron"),
        ("Blue Heron", "BIue Her0n"),
        ("Blue Heron", "Blúe\u200b Hérøn"),
        ("Blue Heron", "Ｂｌｕｅ Ｈｅｒｏｎ"),
        ("Blue Heron", "Blue Нeron"),  # one Cyrillic letter
        ("Blue Heron", "Blue Heron\u3164"),
        ("Blue Heron", "Blue Heron & Co"),  # a team's name
        ("Tern", "Tem"),
        ("Ace", "Асе"),  # all Cyrillic
        ("Ace", "Chen Bo"),
        ("Ace", "grace hopper"),
        ("Ace", "The 0rganizer"),
        ("Ace", "..."),
        ("Ace", "x" * 41),
    ],
)
def test_an_alias_cannot_pass_for_someone_else(ada, bo, held, wanted):
    change_alias(actor=bo.user, person=bo, alias=held)
    with pytest.raises(Refusal):
        change_alias(actor=ada.user, person=ada, alias=wanted)


@pytest.mark.parametrize("alias", ["Ada Lovelace", "Zoë O'Neill 2", "小熊猫", "Медведь", "बाघ"])
def test_an_alias_may_be_ones_own_name_or_in_any_alphabet(ada, bo, alias):
    change_alias(actor=ada.user, person=ada, alias=alias)
    assert Membership.objects.get(pk=ada.pk).alias == alias


def test_there_are_ten_thousand_aliases_that_look_different():
    qualities, animals = (
        {aliases.skeleton(w) for w in ws} for ws in (aliases.QUALITIES, aliases.ANIMALS)
    )
    assert len({quality + animal for quality in qualities for animal in animals}) == 10_000


def test_aliases_stay_distinct_when_the_words_run_out(stats, monkeypatch):
    monkeypatch.setattr(aliases, "QUALITIES", ["Blue"])
    monkeypatch.setattr(aliases, "ANIMALS", ["Heron", "Otter"])
    drawn = [join_course(user=create_user(name="x"), code=stats.join_code).alias for _ in range(5)]
    assert len(set(drawn)) == 5
