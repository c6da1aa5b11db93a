import pytest

from competition.core.errors import Conflict
from competition.submissions import teams
from tests.support.tables import line_predictions


def join(guest, host):
    host.pages.post("/c/line/team/")
    teams.join(visit=guest.visit(), invitation=teams.team_of(host.visit()).invitation)


def own_row(student):
    return next(row for row in student.board()["rows"] if row["mine"])


@pytest.fixture
def three(room):
    room.open(rules={"daily_limit": 3, "team_size": 2})
    return [room.student(name) for name in ("ada", "bo", "cy")]


def test_a_merge_adds_up_histories_and_attempts_and_leaving_resets_neither(three):
    ada, bo, cy = three
    test = ada.download("test.csv")
    best = bo.submit(line_predictions(test))
    for slope in (1, 3):
        ada.submit(line_predictions(test, slope))
    join(bo, ada)
    assert own_row(ada) == own_row(bo)
    assert own_row(ada)["team"] == f"{ada.membership.alias} & {bo.membership.alias}"
    assert (own_row(ada)["submissions"], own_row(ada)["score"]) == (3, best["public"]["score"])
    assert [who.get(f"/submissions/{best['id']}").status_code for who in (ada, cy)] == [200, 404]
    bo.pages.post("/c/line/team/", {"leave": ""})
    assert own_row(ada)["team"] == ada.membership.alias
    assert [who.upload(line_predictions(test, 4)).status_code for who in three] == [429, 429, 202]
    join(ada, bo)
    assert own_row(ada)["submissions"] == 3


def test_a_team_stops_at_its_size_and_freezes_at_the_deadline(room, three):
    ada, bo, cy = three
    join(bo, ada)
    with pytest.raises(Conflict, match="2 at most"):
        join(cy, ada)
    room.organizer.post("/competitions/line/close")
    with pytest.raises(Conflict, match="froze"):
        teams.leave(visit=bo.visit())


def test_an_invitation_asks_first_and_a_replaced_one_stops_working(three):
    ada, bo, _ = three
    ada.pages.post("/c/line/team/")
    old = f"/c/line/team/join/{teams.team_of(ada.visit()).invitation}/"
    assert ada.membership.alias in bo.pages.get(old).content.decode()
    assert teams.team_of(bo.visit()) is None
    ada.pages.post("/c/line/team/")
    assert bo.pages.post(old).status_code == 404


def test_a_team_can_t_take_another_s_name(three):
    ada, bo, _ = three
    for taken in (bo.membership.alias.upper(), "straight line"):
        with pytest.raises(Conflict, match="someone else"):
            teams.rename(visit=ada.visit(), name=taken)
    teams.rename(visit=ada.visit(), name="<b>Bold</b>")
    ada.submit(line_predictions(ada.download("test.csv")))
    assert b"&lt;b&gt;Bold" in bo.pages.get("/c/line/leaderboard/").content


def test_under_per_team_each_team_keeps_its_own_split_from_the_first_download(room):
    room.open(split={"kind": "per_team", "hidden": 80}, rules={"team_size": 3})
    ada, bo, cy = (room.student(name) for name in ("ada", "bo", "cy"))
    join(bo, ada)
    test = ada.download("test.csv")
    assert test.equals(bo.download("test.csv"))
    assert set(test.id) != set(cy.download("test.csv").id)
    with pytest.raises(Conflict, match="first download"):
        join(cy, ada)
    ada.submit(line_predictions(test))
    row = next(row for row in room.organizer.board()["rows"] if not row["reference"])
    solution = room.organizer.download(f"solution.csv?team={row['team'].replace('&', '%26')}")
    truth = solution.merge(test, on="id")
    assert row["score"] == pytest.approx(((truth.y - 2 * truth.x) ** 2).mean())
    assert row["rank_low"] is None and row["versus"] == pytest.approx(
        row["score"] - row["baseline"]
    )
    assert b"Reference on" in cy.pages.get("/c/line/leaderboard/").content
