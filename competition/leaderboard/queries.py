"""Reading a board: one small query says which snapshot, and its parsed form is kept in memory."""

import json
import threading
from collections import OrderedDict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal

from competition.core.axis import Axis
from competition.core.web import etag_of
from competition.definition.access import CompetitionAccess
from competition.leaderboard.models import Snapshot
from competition.leaderboard.tasks import bring_up_to_date
from competition.submissions.models import TeamMember

BoardName = Literal["public", "final"]
Row = dict[str, Any]
KEPT = 16

_kept: OrderedDict[str, "Standings"] = OrderedDict()
_keeping = threading.Lock()


class Standings:
    """A snapshot's content, shared between requests: read it, and don't change it."""

    def __init__(self, digest: str, content: str) -> None:
        fields = json.loads(content)
        self.digest = digest
        self.rows: list[Row] = fields["rows"]  # of scoring.inference.boards.Row
        self.flags: list[dict[str, Any]] = fields["flags"]
        # The rest is for organizers, or for code that must find a team's final entry.
        self.notices: list[dict[str, Any]] = fields.get("notices", [])
        self.members = {int(key): names for key, names in fields.get("members", {}).items()}
        self.entries = {int(key): pk for key, pk in fields.get("entries", {}).items()}
        self.place_of = {row["key"]: place for place, row in enumerate(self.rows)}
        self.teams = sum(not row["reference"] for row in self.rows)
        self.rendered: dict[tuple[Any, ...], str] = {}

    @cached_property
    def axis(self) -> Axis:
        return Axis.over_rows(self.rows)


@dataclass(frozen=True)
class BoardView:
    """A board as one person sees it now."""

    name: BoardName
    standings: Standings
    pending: int
    own: int | None  # the place of the viewer's team among the rows
    organizer: bool

    def etag(self, *more: object) -> str:
        state = (self.name, self.standings.digest, self.pending, self.own, self.organizer, more)
        return etag_of(state)


def read_board(access: CompetitionAccess, name: BoardName) -> BoardView:
    access.require_started()
    competition = access.competition
    if name == "final":
        access.require_private("The final board")
    kind = name if access.sees_private else Snapshot.Kind.FEEDBACK
    snapshots = Snapshot.objects.filter(solution=competition.solution_id, kind=kind)
    head = snapshots.values_list("version", "settled", "digest")
    if not head:  # asked for between a split and its first standings
        bring_up_to_date(competition.pk)
        head = head.all()
    version, settled, digest = head[0]
    standings = _kept.get(digest)
    if standings is None:
        snapshot = snapshots.get()
        version, settled = snapshot.version, snapshot.settled
        standings = _keep(Standings(snapshot.digest, snapshot.content))
    pending = max(competition.received - settled, int(version < competition.version))
    team = _team_of(access.membership.pk, competition.pk, competition.version, standings.digest)
    return BoardView(name, standings, pending, standings.place_of.get(team), access.organizer)


@lru_cache(maxsize=4096)
def _team_of(membership: int, competition: int, version: int, digest: str) -> int | None:
    """Asked once for a board: a move raises the version, and a new team changes the digest."""
    own = TeamMember.objects.filter(competition=competition, membership=membership)
    return next(iter(own.values_list("team", flat=True)), None)


def _keep(standings: Standings) -> Standings:
    with _keeping:
        _kept[standings.digest] = standings
        if len(_kept) > KEPT:
            _kept.popitem(last=False)
    return standings
