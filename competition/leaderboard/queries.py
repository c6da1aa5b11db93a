"""Reading a board: one small query says which snapshot, and its parsed form is kept in memory."""

from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Literal

from competition.core.errors import NotFound
from competition.core.sql import fetch
from competition.core.web import etag_of
from competition.definition.access import CompetitionAccess
from competition.definition.folds import refit_splits
from competition.definition.hidden import config_of
from competition.leaderboard.content import SplitsStandings, Standings
from competition.leaderboard.models import SPLITS_KINDS, Snapshot
from competition.leaderboard.standings import build_standings
from competition.leaderboard.tasks import bring_up_to_date
from competition.refits.actions import OFF
from competition.refits.references import request_references
from scoring.refits.feedback import row_as_feedback

BoardName = Literal["public", "final", "splits"]
_HEAD = """
    SELECT version, settled, digest, team_id FROM leaderboard_snapshot
    LEFT JOIN submissions_teammember ON competition_id = %s AND membership_id = %s
    WHERE solution_id = %s AND kind = %s"""
_REFITS_WAITING = """
    SELECT revision, (SELECT COUNT(*) FROM refits_refit
        WHERE status = 'queued' AND competition_id = own.id AND NOT practice)
    FROM definition_competition own WHERE id = %s"""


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
        """Pages say only whether anything is pending, so a rush needn't render them again."""
        state = (self.name, self.digest, bool(self.pending), self.own, self.organizer, more)
        return etag_of(state)


def read_board(access: CompetitionAccess, name: BoardName) -> BoardView:
    competition = access.competition
    kind = name if access.sees_private else Snapshot.Kind.FEEDBACK.value
    if competition.has_rounds and competition.solution_id:
        kind = Snapshot.Kind.FINAL.value  # its only board, which pools what has been revealed
    else:
        access.require_started()
        if name == "final":
            access.require_private("The final board")
    if name == "splits":
        if not refit_splits(competition):
            raise NotFound(OFF)
        kind = SPLITS_KINDS[competition.revealed]
    asked = (competition.pk, access.membership.pk, competition.solution_id, kind)
    if not (head := fetch(_HEAD, *asked)):  # between a split and its first standings
        if name == "splits":  # or before anyone has asked for this board or sent a refit
            build_standings(access.solution, start_splits=True)
        else:
            bring_up_to_date(competition.pk)
        head = fetch(_HEAD, *asked)
    version, settled, digest, team = head[0]
    try:
        standings = _parsed(competition.solution_id, kind, digest)
    except Snapshot.DoesNotExist:  # it has been rebuilt between the two queries
        return read_board(access, name)
    pending = max(competition.received - settled, int(version < competition.version))
    if isinstance(standings, SplitsStandings):
        pending = _pending_refits(access, standings, version)
        if access.practice_is_public:
            digest += "-rounded"
            standings = standings.once("rounded", partial(_rounded, access, standings))
    place = standings.place_of.get(standings.row_keys.get(access.membership.pk, team or 0))
    return BoardView(name, digest, standings, pending, place, access.organizer)


@lru_cache(maxsize=16)
def _parsed(solution: int, kind: str, digest: str) -> Standings:
    return Snapshot.objects.get(solution=solution, kind=kind, digest=digest).standings


def _rounded(access: CompetitionAccess, standings: SplitsStandings) -> SplitsStandings:
    """A new object, since a copy would share what has been rendered from the exact one."""
    config = config_of(access.solution)
    fields = {name: getattr(standings, name) for name in SplitsStandings.model_fields}
    rows = [row_as_feedback(row, config) for row in standings.rows]
    return SplitsStandings(**fields | {"rows": rows})


def _pending_refits(access: CompetitionAccess, standings: SplitsStandings, version: int) -> int:
    """The revision is read last, so that work which ends meanwhile shows as a change."""
    if standings.references_missing and request_references(access.solution, standings.splits):
        return 1
    for revision, waiting in fetch(_REFITS_WAITING, access.competition.pk):
        return max(int(waiting), int(version < revision + access.competition.course.revision))
    return 0
