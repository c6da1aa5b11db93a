"""`work()` checks the standings wherever a test calls it. Here that check is shown to fail."""

import pytest

from competition.core.models import Revised, changed
from competition.courses.actions import accounts, people
from competition.courses.models import Membership
from competition.definition.models import Competition
from competition.leaderboard.tasks import request_rebuild, stale_competitions
from competition.site.worker import sweep
from competition.submissions import actions, final_entries, teams
from competition.submissions.models import Submission
from tests.support.classroom import work
from tests.support.tables import line_predictions


@pytest.fixture
def ada(room):
    room.open(rules={"team_size": 2})
    ada = room.student("ada")
    for slope in (2, 1):
        ada.submit(line_predictions(ada.download("test.csv"), slope))
    return ada


def test_each_writer_renews_the_standings_and_one_that_forgets_is_caught(room, ada, monkeypatch):
    by = {"actor": room.organizer.user}
    best, worse = Submission.objects.order_by("pk")

    def promote():  # from a student each time, since the same role again changes nothing
        Membership.objects.filter(pk=ada.membership.pk).update(is_organizer=False)
        people.set_role(**by, person=ada.membership, is_organizer=True)

    for write in (
        lambda: accounts.rename(user=ada.user, name="Ada L"),
        lambda: people.change_alias(**by, person=ada.membership, alias=None),
        lambda: teams.rename(access=ada.access(), name="Slopes"),
        lambda: final_entries.select(access=ada.access(), submission=worse),
        lambda: actions.exclude(**by, upload=best, reason="Late."),
        lambda: people.remove(**by, person=ada.membership),
        lambda: people.restore(**by, person=ada.membership),
        promote,
    ):
        with monkeypatch.context() as forgetting:
            forgetting.setattr(Revised, "touch", lambda self: None)
            write()
        with pytest.raises(AssertionError, match="lacks touch"):
            work()
        write()
        work()


def test_a_lost_signal_is_caught_and_the_sweep_makes_up_for_it(ada):
    assert changed.disconnect(request_rebuild, Competition)
    try:
        teams.rename(access=ada.access(), name="Slopes")
    finally:
        changed.connect(request_rebuild, Competition)
    with pytest.raises(AssertionError, match="No message"):
        work()
    sweep()
    work()
    assert ada.board()["own"]["team"] == "Slopes"


def test_a_plain_save_renews_the_standings(ada):
    team, place, user = teams.team_of(ada.access()), ada.membership, ada.user
    for row, field in ((place, "alias"), (user, "name"), (team, "name")):
        setattr(row, field, f"New {field}")
        row.save(update_fields=[field])
        assert stale_competitions().exists()
        work()
    assert ada.board()["own"]["team"] == "New name"
    team.save(update_fields=["method"])
    assert not stale_competitions().exists()
