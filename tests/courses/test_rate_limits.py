from types import SimpleNamespace

import pytest
from django.test import Client
from django.urls import reverse

from competition.courses import rate_limits
from competition.courses.actions import create_user, issue_token

HALL, HOME = "192.0.2.1", "192.0.2.2"
MISMATCH, LIMITED = "mismatch", "limited"


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(time=lambda: 0)
    monkeypatch.setattr(rate_limits, "time", clock)
    monkeypatch.setattr(rate_limits, "WRONG_PER_ADDRESS", 15)
    return clock


def open_code(address, code):
    return Client(REMOTE_ADDR=address).get(f"/join/{code}/").status_code


def sign_in(address, username, password="right password"):
    form = {"login": username, "password": password}
    answer = Client(REMOTE_ADDR=address).post("/accounts/login/", form)
    if answer.status_code == 302:
        return "in"
    return LIMITED if "Too many wrong passwords" in answer.text else MISMATCH


def with_password(name):
    user = create_user(name=name)
    user.set_password("right password")
    user.save()


def test_a_hall_of_right_codes_and_passwords_is_never_limited(stats):
    for n in range(40):
        form = {"name": f"s{n}", "password": "right password"}
        Client(REMOTE_ADDR=HALL).post(f"/join/{stats.join_code}/", form)
        assert sign_in(HALL, f"s{n}") == "in"
    assert stats.memberships.count() == 41


def test_an_address_past_its_limit_learns_nothing_from_a_guess_until_later(stats, clock):
    assert [open_code(HOME, f"X{n}") for n in range(16)] == [404] * 15 + [429]
    assert open_code(HOME, stats.join_code) == 429
    assert open_code(HALL, stats.join_code) == 200
    clock.time = lambda: 600
    assert open_code(HOME, stats.join_code) == 200


def test_a_prankster_cannot_shut_the_hall_out_of_the_projected_code(desk, stats):
    assert [open_code(HALL, f"X{n}") for n in range(16)][-1] == 429
    desk.get(reverse("invite", args=["stats"]), REMOTE_ADDR=HALL)
    assert open_code(HALL, stats.join_code) == 200


def test_one_ipv6_network_is_one_address(db):
    assert [open_code(f"2001:db8::{n}", "X") for n in range(16)][-1] == 429


def test_an_account_gets_ten_wrong_codes_from_any_addresses(client, ada):
    headers = {"Authorization": f"Bearer {issue_token(user=ada.user, label='x')}"}
    options = {"content_type": "application/json", "headers": headers}
    answers = [
        client.post("/api/v1/courses/join", {"code": "X"}, REMOTE_ADDR=f"192.0.2.{n}", **options)
        for n in range(11)
    ]
    assert [answer.status_code for answer in answers] == [404] * 10 + [429]


def test_ten_wrong_passwords_stop_that_user_name_and_no_neighbour(db):
    with_password("ada")
    with_password("bo")
    assert {sign_in(HALL, "ada", f"guess {n}") for n in range(10)} == {MISMATCH}
    assert sign_in(HOME, "ADA") == LIMITED
    assert sign_in(HALL, "bo") == "in"


def test_trying_many_user_names_stops_all_but_those_known_at_that_address(db):
    with_password("ada")
    with_password("bo")
    assert sign_in(HALL, "ada") == "in"
    assert [sign_in(HALL, f"user{n}") for n in range(16)] == [MISMATCH] * 15 + [LIMITED]
    assert (sign_in(HALL, "ada"), sign_in(HALL, "bo")) == ("in", LIMITED)
