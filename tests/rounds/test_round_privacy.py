"""As promises/test_privacy.py, at every address of a whole and of its rounds."""

import random

import pytest
from django.core.cache import cache
from django.core.management import call_command

from competition.definition.hidden import _solution
from tests.promises.test_privacy import addresses
from tests.rounds.test_rounds import SALES, call, sales
from tests.support.classroom import Classroom
from tests.support.tables import as_csv, named
from tests.support.worker import work

RULES = {"daily_limit": 0, "refits": 2, "share_solution": True}
GRADING = [{"kind": "reach", "reference": "Constant", "points": 4}]


def visit(person, slugs, sent):
    for path in addresses(sent):
        if "/files/" not in path or "?" not in path:
            for own in dict.fromkeys(path.replace("/line", f"/{slug}") for slug in slugs):
                yield own, (person.api if own.startswith("/api") else person.pages).get(own)


def play(table, monkeypatch):
    """The first round is revealed, the second is open and the third waits."""
    call_command("flush", interactive=False)
    cache.clear()
    _solution.cache_clear()
    monkeypatch.setattr(random, "_urandom", random.Random(0).randbytes)
    random.seed(0)
    room = Classroom()
    room.open(table, **SALES | {"rules": RULES, "grading": GRADING})
    ann, sent, slugs = room.student("Ann"), [], ("line", "line-a", "line-b", "line-c")
    for slug in slugs:
        room.organizer.attach("source.csv", table, slug)
        room.organizer.attach("answer.csv", table, slug, audience="after_reveal")
    for slug in ("line-a", "line-b"):
        sent.append(ann.submit(ann.download("test.csv", slug)[["id"]].assign(sold=99), slug)["id"])
        if slug == "line-a":
            call(room.organizer, "line-a/reveal")
    work()
    got = {
        path: (answer.status_code, answer.get("ETag"), answer.getvalue())
        for path, answer in visit(ann, slugs, sent)
    }
    return got, room.organizer.board("final", "line-b")


@pytest.mark.django_db(transaction=True, reset_sequences=True)
def test_nothing_that_a_student_sees_depends_on_an_unrevealed_round(monkeypatch, clock):
    clock("2030-03-01T12:00+00:00")
    table = sales()
    first, final = play(table, monkeypatch)
    table.loc[table.date > "2012-04-21", "sold"] += 40  # b's private rows, and c
    second, other_final = play(table, monkeypatch)
    assert final != other_final
    assert b'"rounds_won":["a"]' in first["/api/v1/competitions/line/leaderboard"][2]
    assert sum(status == 200 for status, _, _ in first.values()) > 80
    assert [path for path in first if first[path] != second[path]] == []


def test_no_address_of_a_whole_fails_before_or_after_its_reveal(room):
    room.open(sales(), **SALES | {"rounds": SALES["rounds"][:1], "grading": GRADING})
    ann = room.student("Ann")
    ann.submit(ann.download("test.csv", "line-a")[["id"]].assign(sold=99), "line-a")
    for _ in ("open", "revealed"):
        for person in (ann, room.organizer):
            for path, answer in visit(person, ["line"], []):
                assert answer.status_code < 500, path
        call(room.organizer, "line-a/reveal")
        work()


def test_the_wholes_attachments_are_checked_against_outcomes_uploaded_to_a_round(room):
    table, teacher, ann = sales(), room.organizer, room.student("Ann")
    future = table.assign(sold=table.sold.where(table.date <= "2012-03-31"))
    room.open(future, **SALES | {"split": SALES["split"] | {"outcomes_later": True}})
    teacher.attach("before.csv", table)
    rows = ann.download("test.csv", "line-a").merge(table, on=["date", "store"])
    file = {"file": named("outcomes.csv", as_csv(rows[["id", "sold"]]))}
    assert teacher.post("/competitions/line-a/outcomes", file).status_code == 200
    teacher.attach("after.csv", table)
    teacher.attach("notes.txt", b"Sales are daily.")
    work()
    assert ann.get("/competitions/line-a").json()["files"][3:] == ["notes.txt"]
