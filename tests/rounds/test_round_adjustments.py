"""Marks adjusted by hand in a competition in rounds, whose teams are those of its rounds."""

from competition.submissions import teams
from tests.rounds.test_rounds import SALES, call, sales


def test_a_team_s_adjustment_goes_to_those_who_share_a_team_now(room):
    room.open(sales(), **SALES, grading=[{"kind": "submitted", "points": 1}])
    ann, bob, _ = map(room.student, ("Ann", "Bob", "Cat"))
    teams.rename(access=ann.access("line-a"), name="Owls")
    invitation = teams.team_of(ann.access("line-a")).invitation
    teams.join(access=bob.access("line-a"), invitation=invitation)

    def adjust_anns_team(reason):
        alias = ann.access("line-a").membership.alias
        body = {"alias": alias, "points": 2, "reason": reason, "team": True}
        rows = call(room.organizer, "line/grades/adjustments", body).json()["rows"]
        return [row["points"] for row in rows]

    assert adjust_anns_team("A good report") == [2, 2, 0]
    call(room.organizer, "line-a/reveal")
    teams.leave(access=bob.access("line-b"))
    assert adjust_anns_team("Another") == [4, 2, 0]
