"""Reading a board: one small query says which snapshot, and its parsed form is kept in memory."""

import threading
from collections import OrderedDict
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from competition.core.web import etag_of
from competition.definition.access import CompetitionAccess
from competition.leaderboard.content import Standings
from competition.leaderboard.models import Snapshot
from competition.leaderboard.tasks import bring_up_to_date
from competition.submissions.models import TeamMember

BoardName = Literal["public", "final"]
KEPT = 16

_kept: OrderedDict[str, Standings] = OrderedDict()
_keeping = threading.Lock()


@dataclass(frozen=True)
class BoardView:
    """A board as one person sees it now."""

    name: BoardName
    digest: str
    standings: Standings
    pending: int
    own: int | None  # the place of the viewer's team among the rows
    organizer: bool

    def etag(self, *more: object) -> str:
        state = (self.name, self.digest, self.pending, self.own, self.organizer, more)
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
        version, settled, digest = snapshot.version, snapshot.settled, snapshot.digest
        standings = _keep(digest, snapshot.standings)
    pending = max(competition.received - settled, int(version < competition.version))
    team = _team_of(access.membership.pk, competition.pk, competition.version, digest)
    place = standings.place_of.get(team or 0)
    return BoardView(name, digest, standings, pending, place, access.organizer)


@lru_cache(maxsize=4096)
def _team_of(membership: int, competition: int, version: int, digest: str) -> int | None:
    """Asked once for a board: a move raises the version, and a new team changes the digest."""
    own = TeamMember.objects.filter(competition=competition, membership=membership)
    return next(iter(own.values_list("team", flat=True)), None)


def _keep(digest: str, standings: Standings) -> Standings:
    with _keeping:
        _kept[digest] = standings
        if len(_kept) > KEPT:
            _kept.popitem(last=False)
    return standings
