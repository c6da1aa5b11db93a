"""A course inside the test's own process. `work()` does what it has asked of the workers."""

import io
from functools import cached_property

import pandas as pd
import tomli_w
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from competition.courses import actions
from competition.definition.access import access_to
from competition.definition.models import Competition
from tests.support.tables import as_csv, competition_files, definition, line_table, named
from tests.support.worker import work


class Person:
    """Someone with a signed-in browser, `pages`, and an API token for `get` and `post`."""

    def __init__(self, user):
        self.user = user
        token = actions.issue_token(user=user, label="tests")
        self.api = Client(headers={"Authorization": f"Bearer {token}"})

    @cached_property
    def pages(self):
        browser = Client()
        browser.force_login(self.user)
        return browser

    def get(self, path, **options):
        return self.api.get(f"/api/v1{path}", **options)

    def post(self, path, data=None, **options):
        return self.api.post(f"/api/v1{path}", data, **options)

    def redefine(self, fields, slug="line", **headers):
        """PUT a definition."""
        body = encode_multipart(BOUNDARY, {"spec": named("c.toml", tomli_w.dumps(fields).encode())})
        path = f"/api/v1/competitions/{slug}"
        return self.api.put(path, body, content_type=MULTIPART_CONTENT, headers=headers)

    def access(self, slug="line"):
        return access_to(self.user, slug)

    def download(self, name, slug="line"):
        response = self.get(f"/competitions/{slug}/files/{name}")
        assert response.status_code == 200, response.content
        return pd.read_csv(io.BytesIO(response.getvalue()))

    def upload(self, predictions, slug="line", **fields):
        file = named("predictions.csv", as_csv(predictions))
        return self.post(f"/competitions/{slug}/submissions", {"file": file, **fields})

    def submit(self, predictions, slug="line", **fields):
        """The submission, once scored."""
        response = self.upload(predictions, slug, **fields)
        assert response.status_code == 202, response.content
        work()
        return self.get(f"/submissions/{response.json()['id']}").json()

    def attach(self, name, content, slug="line", **fields):
        file = named(name, as_csv(content))
        return self.post(f"/competitions/{slug}/attachments", {"file": file, **fields})

    def hand_in(self, kind, name, content=b"print(1)", slug="line"):
        fields = {"kind": kind, "file": named(name, content)}
        return self.post(f"/competitions/{slug}/hand-in", fields)

    def board(self, board="public", slug="line"):
        work()
        response = self.get(f"/competitions/{slug}/leaderboard?board={board}&limit=5000")
        assert response.status_code == 200, response.content
        return response.json()


class Classroom:
    def __init__(self, slug="stats", time_zone="UTC"):
        self.organizer = Person(
            actions.create_user(name=f"{slug} teacher", may_create_courses=True)
        )
        self.course = actions.create_course(
            actor=self.organizer.user, slug=slug, name="Statistics", time_zone=time_zone
        )

    def student(self, name):
        person = Person(actions.create_user(name=name))
        person.membership = actions.join_course(user=person.user, code=self.course.join_code)
        return person

    def open(self, table=None, slug="line", **sections):
        """A competition opened through the API; `sections` replace those of `definition`."""
        fields = definition(slug, self.course.slug, **sections)
        files = competition_files(line_table() if table is None else table, fields)
        response = self.organizer.post("/competitions", files)
        assert response.status_code == 201, response.content
        if leaks := response.json()["leaks"]:
            path = f"/competitions/{slug}/open"
            opened = self.organizer.post(path, {"accept": leaks}, content_type="application/json")
            assert opened.status_code == 200, opened.content
        work()
        return Competition.objects.get(slug=slug)
