from dataclasses import dataclass
from typing import Annotated

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from ninja import Router
from pydantic import BaseModel, ConfigDict, Field

from competition.core.shapes import FILE_ANSWER, Omittable
from competition.core.web import unless_unchanged
from competition.courses.access import user_of
from competition.definition.access import access_to
from competition.leaderboard.content import RoundResult
from competition.leaderboard.gradebooks import api as gradebooks
from competition.leaderboard.gradebooks.files import FileForm, competition_gradebook
from competition.leaderboard.grades import api as grades_api
from competition.leaderboard.queries import BoardName, BoardView, read_board
from scoring.inference.boards import BoardRow
from scoring.inference.flags import Flag
from scoring.refits.boards import SplitsRow

router = Router()
router.add_router("", gradebooks.router)
router.add_router("", grades_api.router)


@dataclass(kw_only=True)
class ShownRow(BoardRow):
    """Only organizers get `members`."""

    key: Annotated[int, Field(exclude=True)]
    mine: bool
    members: Omittable[list[str]]
    rounds_won: Omittable[list[str]] = None  # on an overall board


@dataclass(kw_only=True)
class ShownSplitsRow(ShownRow, SplitsRow):
    """`submissions` counts the team's refits."""


@dataclass(frozen=True)
class ShownRound(RoundResult):
    keys: Annotated[list[int], Field(exclude=True)]


class BoardPage(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")
    board: BoardName
    metric: str
    total: int
    pending: int
    flags: list[Flag]
    own: ShownRow | None
    rows: list[ShownRow]
    rounds: Omittable[list[ShownRound]] = None  # those that an overall board pools


class SplitsPage(BoardPage):
    own: ShownSplitsRow | None
    rows: list[ShownSplitsRow]  # type: ignore[assignment]


@router.get("/competitions/{slug}/leaderboard", response=BoardPage | SplitsPage)
def leaderboard(
    request: HttpRequest,
    slug: str,
    board: BoardName = "public",
    limit: Annotated[int, Field(ge=0, le=5000)] = 100,
    offset: Annotated[int, Field(ge=0)] = 0,
) -> HttpResponse:
    """A page of rows, and in `own` your team's row wherever it stands."""
    access = access_to(user_of(request), slug)
    view, metric = read_board(access, board), access.competition.metric.name

    def answer() -> HttpResponse:
        standings = view.standings
        page = (SplitsPage if board == "splits" else BoardPage)(
            board=board,
            metric=metric,
            total=len(standings.rows),
            pending=view.pending,
            flags=[*standings.flags, *(standings.notices if view.organizer else [])],
            own=None if view.own is None else _row(view, view.own),
            rows=[_row(view, at) for at in range(len(standings.rows))[offset : offset + limit]],
        )
        if access.competition.has_rounds:
            page.rounds = [ShownRound(**vars(one)) for one in standings.rounds]
        return HttpResponse(page.model_dump_json(), content_type="application/json")

    return unless_unchanged(request, view.etag(view.pending, metric, limit, offset), answer)


@router.get("/competitions/{slug}/grades.csv", openapi_extra=FILE_ANSWER)
def grades(request: HttpRequest, slug: str, form: FileForm = "full") -> HttpResponseBase:
    """For organizers: a row for each enrolled student. `form` can name a system to import into."""
    return competition_gradebook(access_to(user_of(request), slug, organizer=True), form)


def _row(view: BoardView, place: int) -> ShownRow | ShownSplitsRow:
    row, mine = view.standings.rows[place], place == view.own
    members = view.standings.members.get(row.key, []) if view.organizer else None
    key = (place, mine, view.organizer)
    shape = ShownSplitsRow if view.name == "splits" else ShownRow
    standings = view.standings
    return standings.once(
        key,
        lambda: shape(**vars(row), mine=mine, members=members, rounds_won=standings.won_by(row)),
    )
