import time

import pytest

from tests.support import crowds
from tests.support.server import eventually
from tests.support.tables import line_predictions, line_table

pytestmark = pytest.mark.integration


def test_uploads_sent_in_time_count_and_the_reveal_waits_for_them(site):
    print(crowds.rush_at_the_deadline(site, uploads=300))


def test_a_body_is_refused_before_it_comes(site):
    print(crowds.bodies_that_never_end(site))


def test_waiting_creations_hold_up_no_other_call(site):
    print(crowds.creations_at_once(site, count=10))


def test_a_table_that_is_large_once_unpacked_is_prepared_outside_the_web_server(site):
    print(crowds.a_table_small_only_when_packed(site))


def test_scoring_takes_teams_in_turn(site):
    print(crowds.slow_rejected_workbooks(site))


def test_uploads_go_on_while_a_large_competition_is_deleted(site):
    print(crowds.a_large_deletion(site, submissions=2000))


def test_a_worker_prepares_rescores_and_reveals_on_schedule(site):
    """The table is too large for any of it to be done in a request."""
    organizer, ada = site.organizer, site.students[0]
    predictions = line_predictions(site.open("term", line_table(12_000)))
    assert ada.submit(predictions, "term")["private"] is None
    assert organizer.post("/competitions/term/rescore", json={"metric": "mae"}).ok
    soon = site.close_and_reveal_in("term", 4)
    eventually(lambda: ada.get("/competitions/term").json()["state"] == "revealed")
    assert time.time() >= soon
    rows = organizer.download("solution.csv", "term").query("Usage == 'Private'")
    rows = rows.merge(predictions, on="id")
    own = ada.board("final", "term")["own"]
    assert own["score"] == pytest.approx((rows.y_x - rows.y_y).abs().mean())
