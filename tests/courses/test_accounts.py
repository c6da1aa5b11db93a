from datetime import timedelta

import pytest
from django.core import serializers
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from competition.core.errors import Refusal
from competition.courses.actions import accounts, issue_sign_in_link, issue_token
from competition.courses.models import ApiToken, SignInLink

NEW = {"username": "Countess", "password": "difference engine"}


def signs_in(username, password):
    return (
        Client().post("/accounts/login/", {"login": username, "password": password}).status_code
        == 302
    )


@pytest.fixture
def guarded(ada):
    ada.user.set_password("analytical engine")
    ada.user.save()
    return ada.user


def test_a_link_survives_a_mail_scanner_and_works_once(ada):
    link = issue_sign_in_link(user=ada.user)
    scanner, owner, thief = Client(), Client(), Client()
    assert scanner.head(link).status_code == scanner.get(link).status_code == 200
    owner.post(link)
    assert thief.post(link).status_code == 404
    assert [c.get("/account/").status_code for c in (scanner, owner, thief)] == [302, 200, 302]


def test_a_link_needs_its_own_pages_form(ada):
    link = issue_sign_in_link(user=ada.user)
    assert Client(enforce_csrf_checks=True).post(link).status_code == 403
    assert SignInLink.objects.count() == 1


@pytest.mark.parametrize(("days", "status"), [(6.99, 302), (7.01, 404)])
def test_a_link_lasts_a_week(client, ada, monkeypatch, days, status):
    link, later = issue_sign_in_link(user=ada.user), timezone.now() + timedelta(days=days)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert client.post(link).status_code == status


def test_the_database_holds_neither_tokens_nor_links(ada):
    token, link = issue_token(user=ada.user, label="x"), issue_sign_in_link(user=ada.user)
    stored = serializers.serialize("json", [ApiToken.objects.get(), SignInLink.objects.get()])
    assert token[-20:] not in stored
    assert link[-21:-1] not in stored


def test_a_token_is_shown_once_and_only_its_holder_revokes_it(client_of, desk, ada):
    client = client_of(ada.user)
    made = client.post(reverse("make_token"), {"label": "<b>R</b>"})
    token, revoke = made.context["secret"], reverse("revoke_token", args=[ada.user.tokens.get().pk])
    assert "no-store" in made["Cache-Control"]
    page = client.get("/account/").text
    assert token not in page
    assert "&lt;b&gt;R" in page
    headers = {"Authorization": f"Bearer {token}"}
    assert desk.post(revoke).status_code == 404
    assert client.get("/api/v1/me", headers=headers).status_code == 200
    client.post(revoke)
    assert client.get("/api/v1/me", headers=headers).status_code == 401


def test_an_account_has_a_limit_of_tokens(ada, monkeypatch):
    monkeypatch.setattr(accounts, "MAX_TOKENS", 1)
    issue_token(user=ada.user, label="one")
    with pytest.raises(Refusal, match="Revoke one"):
        issue_token(user=ada.user, label="two")


def test_a_new_name_makes_the_boards_stale(client_of, ada, stats):
    before = stats.revision
    client_of(ada.user).post("/account/", {"name": "Ada King"})
    stats.refresh_from_db()
    assert stats.revision > before
    assert stats.memberships.get(pk=ada.pk).user.name == "Ada King"


def test_a_first_password_signs_out_other_devices_only(client_of, ada):
    here, elsewhere = client_of(ada.user), client_of(ada.user)
    here.post("/account/", NEW)
    assert signs_in("countess", NEW["password"])
    assert [c.get("/account/").status_code for c in (here, elsewhere)] == [200, 302]


def test_changing_a_password_takes_the_current_one(client_of, guarded):
    client = client_of(guarded)
    for current in ("", "a wrong guess"):
        assert (
            "current"
            in client.post("/account/", {**NEW, "current": current}).context["signing"].errors
        )
    assert not signs_in("countess", NEW["password"])
    client.post("/account/", {**NEW, "current": "analytical engine"})
    assert signs_in("countess", NEW["password"])


def test_a_link_lets_a_forgotten_password_be_replaced_once(client, guarded):
    client.post(issue_sign_in_link(user=guarded))
    client.post("/account/", NEW)
    client.post("/account/", {**NEW, "password": "yet another one"})
    assert signs_in("countess", NEW["password"])


def test_a_user_name_is_unique_in_any_letter_case(client_of, ada):
    answer = client_of(ada.user).post("/account/", {**NEW, "username": "Grace.Hopper"})
    assert "is taken" in answer.text
    ada.user.refresh_from_db()
    assert ada.user.username == "ada.lovelace"


def test_signing_out_takes_a_post_and_warns_those_without_a_password(client_of, ada):
    client = client_of(ada.user)
    assert "You have no password" in client.get("/accounts/logout/").text
    assert client.get("/account/").status_code == 200
    client.post("/accounts/logout/")
    assert client.get("/account/").status_code == 302


@pytest.mark.parametrize(("wanted", "given"), [("/account/", "/account/"), ("//example.org", "/")])
def test_signing_in_goes_on_only_to_this_site(client, guarded, wanted, given):
    form = {"login": guarded.username, "password": "analytical engine", "next": wanted}
    assert client.post("/accounts/login/", form).url == given


@pytest.mark.parametrize("page", ["signup", "password/reset", "email", "campus"])
def test_there_is_no_open_sign_up_or_mail(desk, page):
    assert desk.get(f"/accounts/{page}/").status_code == 404
