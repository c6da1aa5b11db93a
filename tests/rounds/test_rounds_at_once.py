"""A whole and its rounds, worked on from two sides at once."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from competition.definition import preparing
from competition.definition.actions import locked
from competition.definition.editing import redefine
from competition.definition.models import Competition
from competition.organize.housekeeping.tidying import unused_solutions
from tests.rounds.test_rounds import ROUNDS, SALES, call, sales


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one lock for everything")
def test_editing_the_whole_while_a_revealed_round_changes_is_no_deadlock(room):
    whole = room.open(sales(), **SALES | {"rounds": ROUNDS[:2]})
    call(room.organizer, "line-a/reveal")

    def rename():
        spec = whole.spec.model_copy(update={"title": "Sales"})
        try:
            redefine(actor=room.organizer.user, competition=whole, spec=spec)
        finally:
            connection.close()

    with ThreadPoolExecutor() as threads:
        with transaction.atomic():
            first = locked(Competition.objects.get(slug="line-a"))
            renaming = threads.submit(rename)
            time.sleep(0.5)
            first.touch()
        renaming.result()
    assert Competition.objects.get(slug="line-a").title == "Sales: a"


def test_tidying_spares_the_rounds_of_a_whole_that_is_being_prepared(room, monkeypatch):
    adopt, unused = preparing.adopt_with_rounds, []

    def look_and_adopt(**arguments):
        unused.append(unused_solutions())
        adopt(**arguments)

    monkeypatch.setattr(preparing, "adopt_with_rounds", look_and_adopt)
    room.open(sales(), **SALES | {"rounds": ROUNDS[:2]})
    assert unused == [set()]
