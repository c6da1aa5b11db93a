"""As test_privacy.py, where the outcomes are uploaded in parts and then revised."""

import random

import pandas as pd
import pytest
from django.core.cache import cache
from django.core.management import call_command

from competition.definition.hidden import _solution
from tests.promises.test_privacy import addresses
from tests.support.classroom import Classroom
from tests.support.futures import FUTURE, PUBLIC_DAYS, forecast, open_future, upload
from tests.support.gradebooks import post_rules


def play(outcomes, revised, monkeypatch, clock):
    call_command("flush", interactive=False)
    cache.clear()
    _solution.cache_clear()
    monkeypatch.setattr(random, "_urandom", random.Random(0).randbytes)
    random.seed(0)
    clock("2026-03-01T12:00+00:00")
    room = Classroom()
    open_future(room, rules={"final_entries": 2, "refits": 0})
    post_rules(room, [{"kind": "reach", "reference": "Last value", "points": 4}])
    ada, got = room.student("ada"), {}
    sent = [ada.submit(forecast(3))["id"]]
    for hour, part in enumerate((outcomes[PUBLIC_DAYS:][:8], pd.concat([outcomes[:15], revised]))):
        clock(f"2026-03-01T1{3 + hour}:00+00:00")
        upload(room, part)
        clock(f"2026-03-01T1{3 + hour}:30+00:00")
        sent.append(ada.submit(forecast(2, seed=hour))["id"])
        for path in addresses(sent[-1:]):
            if "/files/" not in path or "?" not in path:
                response = (ada.api if path.startswith("/api") else ada.pages).get(path)
                got[hour, path] = response.status_code, response.get("ETag"), response.getvalue()
    return got, room.organizer.board("final")


@pytest.mark.django_db(transaction=True, reset_sequences=True)
def test_neither_a_private_outcome_nor_its_revision_shows(monkeypatch, clock):
    first, final = play(FUTURE, FUTURE[PUBLIC_DAYS:], monkeypatch, clock)
    other = FUTURE.assign(load=FUTURE.load.mask(FUTURE.index >= PUBLIC_DAYS, 900 - FUTURE.load))
    revised = other[PUBLIC_DAYS:].assign(load=lambda rows: rows.load * 3)
    second, other_final = play(other, revised, monkeypatch, clock)
    assert final != other_final
    assert sum(status == 200 for status, _, _ in first.values()) > 40
    assert [label for label in first if first[label] != second[label]] == []
