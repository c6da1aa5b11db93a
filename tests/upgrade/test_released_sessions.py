"""A browser that signed in under the first release stays signed in."""

import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import requests
from django.core import signing
from django.utils.crypto import salted_hmac

from tests.support.server import Server

KEY = "k" * 32
HASH_SALT = "django.contrib.auth.models.AbstractBaseUser.get_session_auth_hash"


def test_a_session_outlasts_the_upgrade(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    secret = (tmp_path / "data/secret").read_text()
    with closing(sqlite3.connect(tmp_path / "data/holdout.sqlite3")) as database, database:
        teacher = "SELECT id, password FROM courses_user WHERE name = 'Teacher'"
        pk, password = database.execute(teacher).fetchone()
        proof = salted_hmac(HASH_SALT, password, secret, algorithm="sha256")
        session = {
            "_auth_user_id": str(pk),
            "_auth_user_backend": "competition.courses.sessions.Backend",
            "_auth_user_hash": proof.hexdigest(),
        }
        stored = signing.dumps(session, secret, "django.contrib.sessions.SessionStore")
        database.execute("INSERT INTO django_session VALUES (?, ?, '2999-01-01')", [KEY, stored])
    with Server(tmp_path) as server:
        page = requests.get(f"{server.url}/c/line/", cookies={"sessionid": KEY})
    assert (page.status_code, page.history) == (200, [])
