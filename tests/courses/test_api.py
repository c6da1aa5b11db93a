import io

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from competition.courses.actions import create_user, issue_token
from competition.courses.actions.accounts import rename
from competition.courses.models import ApiToken, Course, SignInLink, User

pytestmark = pytest.mark.django_db


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def post(client, user, path, **body):
    headers = bearer(issue_token(user=user, label="test"))
    return client.post(f"/api/v1{path}", body, content_type="application/json", headers=headers)


def adduser(*arguments):
    out = io.StringIO()
    call_command("adduser", *arguments, stdout=out)
    return [line.rsplit(" ", 2) for line in out.getvalue().splitlines()]


def test_a_token_names_its_holder_in_one_query(client, teacher, django_assert_num_queries):
    headers = bearer(issue_token(user=teacher, label="laptop"))
    with django_assert_num_queries(1):
        assert client.get("/api/v1/me", headers=headers).json() == {"name": "Grace Hopper"}


def test_neither_a_stored_digest_nor_a_session_opens_the_api(desk, teacher):
    issue_token(user=teacher, label="laptop")
    assert desk.get("/api/v1/me").status_code == 401
    assert desk.get("/api/v1/me", headers=bearer(ApiToken.objects.get().digest)).status_code == 401


def test_an_organizer_creates_a_course_that_a_student_joins_once(client, teacher):
    made = post(client, teacher, "/courses", slug="ml", name="ML", time_zone="america/new york")
    assert made.status_code == 201
    student, code = create_user(name="Ada"), made.json()["join_code"]
    first, again = (post(client, student, "/courses/join", code=code) for _ in range(2))
    assert (first.status_code, again.json()) == (200, first.json())
    course = Course.objects.get(slug=made.json()["slug"])
    assert course.time_zone == "America/New_York"
    roles = course.memberships.values_list("user__name", "is_organizer")
    assert dict(roles) == {"Grace Hopper": True, "Ada": False}


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"slug": "stats"}, 409, "already"),
        ({"slug": "a/b"}, 400, "slug"),
        ({"slug": "new\n"}, 400, "slug"),
        ({"name": " \0 "}, 400, "empty"),
        ({"name": "x" * 201}, 400, "200"),
        ({"time_zone": "Mars/Olympus"}, 400, "Mars/Olympus"),
        ({"time_zone": "\ud800"}, 400, "time zone"),
        ({"name": "x" * 20_000_000}, 413, "MB at most"),
        ({"timezone": "Asia/Tokyo"}, 422, "“timezone”"),
    ],
)
def test_a_bad_course_is_refused_with_its_cause(client, teacher, stats, change, status, cause):
    answer = post(client, teacher, "/courses", **{"slug": "new", "name": "New", **change})
    assert answer.status_code == status
    assert cause in answer.json()["detail"]
    assert Course.objects.count() == 1


def test_a_body_sent_as_a_form_is_told_to_be_json(client, teacher):
    headers = bearer(issue_token(user=teacher, label="test"))
    answer = client.post("/api/v1/courses", {"slug": "new", "name": "New"}, headers=headers)
    assert answer.status_code == 400
    assert "must be JSON" in answer.json()["detail"]


def test_a_student_cannot_create_a_course(client, ada):
    assert post(client, ada.user, "/courses", slug="mine", name="Mine").status_code == 403


@pytest.mark.parametrize("code", ["", "\0", "\ud800", "x" * 100_000], ids=range(4))
def test_a_wrong_code_finds_no_course(client, ada, code):
    assert post(client, ada.user, "/courses/join", code=code).status_code == 404


def test_adduser_prints_a_working_token_and_link_for_each_name(client):
    lines = adduser("ada", "Bo Chen")
    assert [name for name, _, _ in lines] == ["ada", "Bo Chen"]
    for name, token, link in lines:
        assert client.get("/api/v1/me", headers=bearer(token)).json() == {"name": name}
        client.post(link)
        assert client.get("/account/").context["user"].name == name
    assert not User.objects.filter(may_create_courses=True).exists()


def test_adduser_again_opens_the_same_account_even_after_a_change_of_name(client):
    adduser("ada", "--organizer")
    rename(user=User.objects.get(), name="Ada King")
    for name in ("ada", "Ada King"):
        [(_, token, _)] = adduser(name)
        assert client.get("/api/v1/me", headers=bearer(token)).json() == {"name": "Ada King"}
    assert User.objects.get().may_create_courses
    assert SignInLink.objects.count() == 1


def test_adduser_never_hands_over_a_student_who_only_has_that_name(ada):
    adduser("bo")
    rename(user=User.objects.get(name="bo"), name="Cy")
    adduser("Ada Lovelace", ada.user.username, "Cy", "--organizer")
    ada.user.refresh_from_db()
    assert not ada.user.may_create_courses
    assert not ada.user.tokens.exists()
    assert not User.objects.get(added_as="bo").may_create_courses


def test_adduser_opens_a_students_own_account_only_when_asked_by_user_name(ada):
    adduser("--by-username", "Ada.Lovelace")
    assert ada.user.sign_in_links.count() == 1
    with pytest.raises(CommandError, match="nobody"):
        adduser("--by-username", "nobody")


def test_adduser_does_not_query_for_each_name():
    with CaptureQueriesContext(connection) as queries:
        lines = adduser(*(f"student{n}" for n in range(1000)))
    assert len({token for _, token, _ in lines}) == User.objects.count() == 1000
    assert len(queries) < 50
