"""Campus sign-in against oidc-provider-mock, a provider built on Authlib."""

import html
import re

import pytest
import requests
from oidc_provider_mock import run_server_in_thread

from tests.support.server import Server


@pytest.fixture
def web():
    with requests.Session() as session:
        session.trust_env = False
        yield session


@pytest.fixture
def issuer(monkeypatch, web):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    with run_server_in_thread(require_client_registration=True) as provider:
        url = f"http://127.0.0.1:{provider.server_port}"
        assert web.put(f"{url}/users/7", json={"name": "Łucja Nowak"}).ok
        yield url


def registered(web, issuer, folder, method, **changes):
    site = Server(folder, OIDC_ISSUER=issuer)
    wanted = {
        "redirect_uris": [f"{site.url}/accounts/campus/callback/"],
        "token_endpoint_auth_method": method,
    }
    client = web.post(f"{issuer}/oauth2/clients", json=wanted).json() | changes
    site.env |= {
        f"HOLDOUT_OIDC_{key.upper()}": client[key] for key in ("client_id", "client_secret")
    }
    return site


def sign_in(web, site, **answer):
    web.get(f"{site.url}/accounts/login/")
    form = {"csrfmiddlewaretoken": web.cookies["csrftoken"]}
    page = web.post(f"{site.url}/accounts/campus/", form).text
    return web.post(html.unescape(re.search(r'href="(\S+/authorize\S+)"', page)[1]), answer).text


@pytest.mark.parametrize("method", ["client_secret_basic", "client_secret_post"])
def test_a_client_works_however_it_was_registered(web, issuer, tmp_path, method):
    with registered(web, issuer, tmp_path, method) as site:
        assert "Łucja Nowak" in sign_in(web, site, sub="7")


def test_the_log_gives_the_cause_of_a_failure_and_no_secret(web, issuer, tmp_path):
    with registered(web, issuer, tmp_path, "client_secret_basic", client_secret="mistyped") as site:
        assert "Go back and try again" in sign_in(web, site, sub="7")
        assert "Go back and try again" in sign_in(web, site, action="deny")
    log = site.log.read_text()
    assert "invalid_client" in log and "access_denied" in log
    assert "mistyped" not in log
