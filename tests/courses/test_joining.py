import re
from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from competition.core.audit import trail
from competition.courses.actions import joining
from competition.courses.models import OrganizerInvitation, User


def test_a_name_is_enough_to_join(client, stats):
    answer = client.post(f"/join/{stats.join_code}/", {"name": "  Zoë \u202e Ng "}, follow=True)
    membership = stats.memberships.get(is_organizer=False)
    assert answer.redirect_chain == [("/courses/stats/", 302)]
    assert membership.user.name == "Zoë Ng"
    assert not membership.user.has_usable_password()
    assert membership.alias in answer.text
    assert trail(stats)[0].actor == membership.user


def test_a_password_given_on_joining_opens_the_account_elsewhere(client, ada, stats):
    form = {"name": "Ada Lovelace", "password": "analytical engine"}
    welcome = client.post(f"/join/{stats.join_code}/", form, follow=True).text
    username = re.search(r"user name (ada\.lovelace\d+)\.", welcome)[1]
    laptop = Client()
    laptop.post("/accounts/login/", {"login": username.upper(), "password": form["password"]})
    assert laptop.get("/account/").context["user"].username == username


@pytest.mark.parametrize("form", [{"name": "\u200b"}, {"name": "Bo", "password": "password"}])
def test_a_refused_newcomer_leaves_no_account(client, stats, form):
    assert client.post(f"/join/{stats.join_code}/", form).context["form"].errors
    assert User.objects.count() == 1


def test_someone_signed_in_confirms_and_opening_the_link_joins_nobody(client_of, stats):
    user = User.objects.create(username="bo", name="Bo")
    client, link = client_of(user), f"/join/{stats.join_code}/"
    assert "Join as Bo" in client.get(link).text
    assert not user.memberships.exists()
    client.post(link)
    assert user.memberships.get().course == stats
    assert client.get(link).url == "/courses/stats/"


@pytest.mark.parametrize("spell", ["{a}{b}", " {a} {b} ", "{a}-{b}", "https://x.edu/join/{a}{b}/"])
def test_a_code_is_found_however_it_is_typed(client, stats, spell):
    typed = spell.format(a=stats.join_code[:4].lower(), b=stats.join_code[4:])
    assert client.post("/join/", {"code": typed}).url == f"/join/{stats.join_code}/"


def test_the_address_works_as_typed_without_its_last_slash(client, stats):
    assert client.get("/join").status_code == 200
    assert "Statistics 101" in client.get(f"/join/{stats.join_code.lower()}").text


def test_closing_keeps_newcomers_out_until_it_is_opened(client, desk, stats):
    link = f"/join/{stats.join_code}/"
    desk.post(reverse("set_joining", args=["stats"]), {"joining": "closed"})
    assert client.post(link, {"name": "Bo"}).status_code == 403
    assert stats.join_code not in desk.get(reverse("invite", args=["stats"])).text
    desk.post(reverse("set_joining", args=["stats"]), {"joining": "open"})
    assert client.post(link, {"name": "Bo"}).status_code == 302


def test_renewing_ends_the_old_code(client, desk, stats):
    old = stats.join_code
    desk.post(reverse("renew_code", args=["stats"]))
    stats.refresh_from_db()
    assert client.get(f"/join/{old}/").status_code == 404
    assert client.get(f"/join/{stats.join_code}/").status_code == 200


def test_a_full_course_admits_nobody(client, ada, stats, monkeypatch):
    monkeypatch.setattr(joining, "MAX_PEOPLE", 2)
    assert "is full" in client.post(f"/join/{stats.join_code}/", {"name": "Bo"}).text


def test_the_projector_shows_the_public_address(desk, stats, settings):
    settings.PUBLIC_URL = "https://holdout.example.edu"
    page = desk.get(reverse("invite", args=["stats"])).text
    assert f"<title>https://holdout.example.edu/join/{stats.join_code}/</title>" in page
    assert f"{stats.join_code[:4]} {stats.join_code[4:]}" in page


def invitation(desk):
    return desk.post(reverse("invite_organizer", args=["stats"])).context["secret"]


def test_an_invitation_makes_one_organizer_even_while_joining_is_closed(desk, stats):
    desk.post(reverse("set_joining", args=["stats"]), {"joining": "closed"})
    link = invitation(desk)
    desk.post(link)  # trying one's own link doesn't use it up
    assert Client().get(link).status_code == 200
    Client().post(link, {"name": "Tao"})
    assert Client().post(link, {"name": "Mallory"}).status_code == 404
    tao = stats.memberships.exclude(user__name="Grace Hopper").get()
    assert (tao.user.name, tao.is_organizer, tao.user.may_create_courses) == ("Tao", True, False)


def test_an_invitation_ends_with_time_a_newer_one_or_its_issuers_role(client, desk, stats):
    replaced, expired = invitation(desk), invitation(desk)
    assert client.get(replaced).status_code == 404
    OrganizerInvitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert client.get(expired).status_code == 404
    orphaned = invitation(desk)
    stats.memberships.update(is_organizer=False)
    assert client.get(orphaned).status_code == 404
