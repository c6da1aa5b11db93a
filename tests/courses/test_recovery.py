"""What a sign-in link ends, and how far an organizer's link reaches."""

import re

import pytest
from django.test import Client
from django.urls import reverse

from competition.courses.actions import create_course, create_user, issue_sign_in_link, issue_token
from competition.courses.actions.accounts import hand_over, issue_link_for_student

OLD, NEW = "analytical engine", "difference engine"


def signs_in(password):
    form = {"login": "ada.lovelace", "password": password}
    return Client().post("/accounts/login/", form).status_code == 302


def is_in(browser):
    return browser.get("/account/").status_code == 200


def api(token):
    return Client(headers={"Authorization": f"Bearer {token}"})


def works(token):
    return api(token).get("/api/v1/me").status_code == 200


def set_password(browser, password, **more):
    form = {"username": "ada.lovelace", "password": password, **more}
    assert browser.post("/account/", form).status_code == 302


@pytest.fixture
def elsewhere(db):
    colleague = create_user(name="Alan Turing", may_create_courses=True)
    return create_course(actor=colleague, slug="logic", name="Logic")


@pytest.fixture
def by_link(teacher, ada):
    def opened():
        browser = Client()
        browser.post(issue_link_for_student(actor=teacher, student=ada))
        return browser

    return opened


def test_a_reset_lifts_a_lockout(client_of, ada, by_link):
    set_password(client_of(ada.user), OLD)
    browser = by_link()
    assert not any(signs_in(guess) for guess in ["wrong"] * 10 + [OLD])
    set_password(browser, NEW)
    assert signs_in(NEW)


def test_using_a_link_lifts_a_lockout_once_and_making_one_does_not(client_of, ada):
    set_password(client_of(ada.user), OLD)
    assert not any(signs_in(guess) for guess in ["wrong"] * 10)
    link = issue_sign_in_link(user=ada.user)
    assert not signs_in(OLD)
    Client().post(link)
    assert signs_in(OLD)
    assert not any(signs_in(guess) for guess in ["wrong"] * 10 + [OLD])


def test_using_a_link_ends_other_browsers_and_tokens_and_making_one_does_not(client_of, ada):
    lost, token = client_of(ada.user), issue_token(user=ada.user, label="lost")
    link, found = issue_sign_in_link(user=ada.user), Client()
    assert "1 older API token will stop" in found.get(link).text
    assert is_in(lost) and works(token)
    found.post(link)
    assert (is_in(found), is_in(lost), works(token)) == (True, False, False)


def test_the_token_printed_beside_a_link_outlasts_the_recovery(client, client_of, ada):
    set_password(client_of(ada.user), OLD)
    [(earlier, _)], [(token, link)] = (
        hand_over(users=[ada.user], may_create_courses=False) for _ in range(2)
    )
    client.post(link)
    made_meanwhile = issue_token(user=ada.user, label="adduser")
    set_password(client, NEW)
    assert [works(one) for one in (earlier, made_meanwhile, token)] == [False, False, True]


def test_a_first_password_keeps_tokens_and_a_changed_one_does_not(client_of, ada):
    browser, token = client_of(ada.user), issue_token(user=ada.user, label="mine")
    set_password(browser, OLD)
    assert works(token)
    set_password(browser, NEW, current=OLD)
    assert not works(token)


@pytest.mark.parametrize("gain", ["browser", "token", "operator"])
def test_nothing_from_an_organizers_link_follows_the_student(
    client_of, ada, by_link, elsewhere, gain
):
    organizer = by_link()
    set_password(organizer, NEW)
    hers = organizer.post(reverse("make_token")).context["secret"]
    ada.user.refresh_from_db()
    if gain == "browser":
        student, page = client_of(ada.user), f"/join/{elsewhere.join_code}/"
        assert "set your password again" in student.get(page).text
        student.post(page)
        assert student.get("/courses/logic/").status_code == 200
    elif gain == "token":
        own = issue_token(user=ada.user, label="own")
        api(own).post("/api/v1/courses/join", {"code": elsewhere.join_code}, "application/json")
        assert works(own)
    else:
        hand_over(users=[ada.user], may_create_courses=True)
    assert (is_in(organizer), works(hers), signs_in(NEW)) == (False, False, False)


def test_the_students_own_password_outlasts_a_link_and_another_course(
    client_of, ada, by_link, elsewhere
):
    set_password(client_of(ada.user), OLD)
    by_link().post(f"/join/{elsewhere.join_code}/")
    assert ada.user.memberships.count() == 2
    assert signs_in(OLD)


def test_joining_a_second_course_ends_nothing_where_no_organizer_had_a_link(
    client_of, ada, elsewhere
):
    phone, token = client_of(ada.user), issue_token(user=ada.user, label="mine")
    client_of(ada.user).post(f"/join/{elsewhere.join_code}/")
    assert is_in(phone) and works(token)


@pytest.mark.parametrize("kind", ["student_link", "invite_organizer"])
def test_reloading_a_links_page_leaves_the_link_alive(desk, ada, kind):
    about = ["stats", ada.pk] if kind == "student_link" else ["stats"]
    page = reverse("person" if kind == "student_link" else "people", args=about)

    def form():
        return {"form_id": re.search(r'"form_id" value="(\w+)', desk.get(page).text)[1]}

    sent, action = form(), reverse(kind, args=about)
    link = desk.post(action, sent).context["secret"]
    assert "shown only once" in desk.post(action, sent, headers={"Referer": page}, follow=True).text
    assert Client().get(link).status_code == 200
    desk.post(action, form())
    assert Client().get(link).status_code == 404
