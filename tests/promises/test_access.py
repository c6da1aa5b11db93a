"""Every route, against every role, in every state of a competition."""

import copy
import re

import pytest
from django.db import transaction
from django.test import Client

from competition.courses.models import Seat
from competition.definition.models import Benchmark, Competition
from competition.submissions import teams
from tests.promises.audiences import AUDIENCE_OF, admitted
from tests.support.classroom import Classroom, work
from tests.support.gradebooks import post_points
from tests.support.marks import slow_but_for
from tests.support.refits import line, refit
from tests.support.routes import address, routes
from tests.support.tables import competition_files, definition, line_predictions, line_table, named

RULES = {"hand_in": ["code"], "daily_limit": 0, "team_size": 3, "refits": 2, "share_solution": True}
ADJUSTMENT = {"alias": "nobody", "points": 1, "reason": "Help"}


def test_every_route_has_an_audience():
    listed = {route for route in AUDIENCE_OF if not re.search(r"\?|files/\w", route)}
    assert routes() == listed


class Term:
    """A course with a team that has submitted, a classmate, and another course."""

    def __init__(self, room, state):
        competition, elsewhere = room.open(rules=RULES), Classroom("other")
        post_points(room, 1)
        author, teammate, classmate = (room.student(name) for name in ("ada", "bo", "cy"))
        submission = author.submit(line_predictions(author.download("test.csv")))["id"]
        refitted = refit(author, line)["id"]
        handed = author.hand_in("code", "fit.py").json()["id"]
        room.organizer.attach("codebook.txt", b"x is the input")
        invitation = teams.team_of(author.access()).invitation
        teams.join(access=teammate.access(), invitation=invitation)
        self.code = elsewhere.course.join_code
        self.people = {
            "other student": elsewhere.student("di"),
            "other organizer": elsewhere.organizer,
            "classmate": classmate,
            "teammate": teammate,
            "organizer": room.organizer,
        }
        self.values = {"name": "codebook.txt", "key": "wrong"}
        Benchmark.objects.create(pk=submission, competition=competition, name="Staff")
        self.invitation = invitation
        self.keys = {
            "/submissions/": submission,
            "/benchmarks/": submission,
            "/refits/": refitted,
            "/hand-ins/": handed,
            "/people/": author.membership.pk,
            "/erase/": author.membership.pk,
            "/tokens/": teammate.user.tokens.get().pk,
            "/new/": competition.table_id,
            "/roster/": Seat.objects.create(
                course=room.course, name="Ed", identity=["Ed", "ed"]
            ).pk,
        }
        if state in ("closed", "revealed"):
            room.organizer.post(f"/competitions/line/{'close' if state == 'closed' else 'reveal'}")
        competition.refresh_from_db()
        competition.published = state != "draft"
        if state == "scheduled":
            competition.definition["rules"]["opens"] = "2999-01-01T00:00:00"
        competition.save()
        assert Competition.objects.get().state == state
        work()

    def address(self, route):
        key = next((pk for part, pk in self.keys.items() if part in route), None)
        return address(
            route,
            slug="stats" if "/courses/" in route else "line",
            code=self.invitation if "/team/" in route else "wrong",
            pk=key,
            id=key,
            **self.values,
        )

    def body(self, route):
        """Well formed, so that the answer is about access."""
        if route == "/api/v1/competitions":
            return {"data": competition_files(line_table(), definition())}
        if route.startswith("/api") and route.endswith("/attachments"):
            # Refused by its name: a check would be waited for, and never start in a transaction.
            return {"data": {"file": named("train.csv", b"id,y")}}
        if route.startswith("/api") and not route.endswith(
            ("/submissions", "/hand-in", "/refits", "/gradebook", "/preview", "/outcomes")
        ):
            fields = {
                "/api/v1/courses": {"slug": "new", "name": "New"},
                "/api/v1/courses/join": {"code": self.code},
                "/api/v1/competitions/<slug>/grades/rules": {"grading": []},
                "/api/v1/competitions/<slug>/grades/adjustments": ADJUSTMENT,
            }.get(route, {})
            return {"data": fields, "content_type": "application/json"}
        return {"data": {"file": named("p.csv", b"id,y"), "name": "New", "kind": "code"}}

    def answer(self, role, route, method):
        """The status, with whatever the request did undone."""
        client = Client()
        if person := self.people.get(role):
            client = copy.copy(person.api if route.startswith("/api") else person.pages)
            client.cookies = copy.deepcopy(client.cookies)
        with transaction.atomic():
            body = self.body(route) if method == "post" else {}
            response = getattr(client, method)(self.address(route), **body)
            response.getvalue()
            transaction.set_rollback(True)
        to_sign_in = response.get("Location", "").startswith("/accounts/login/?next=")
        return 401 if to_sign_in else response.status_code


@pytest.mark.parametrize(
    "state", slow_but_for(["draft", "scheduled", "open", "closed", "revealed"], "open")
)
def test_each_route_admits_its_audience_and_no_one_else(room, state):
    term, wrong = Term(room, state), []
    for route, audience in AUDIENCE_OF.items():
        methods = [m for m in ("get", "post") if term.answer("organizer", route, m) != 405]
        assert methods, route
        for method in methods:
            for role in ("anonymous", *term.people):
                status, allowed = (
                    term.answer(role, route, method),
                    role in admitted(audience, state),
                )
                # An outsider isn't even told that a course or competition exists.
                refusals = (
                    {404} if role.startswith("other") and "<slug>" in route else {401, 403, 404}
                )
                if status in {401, 403, 404} if allowed else status not in refusals:
                    wrong.append(f"{method} {route} as {role}: {status}")
    assert "\n".join(wrong) == ""
