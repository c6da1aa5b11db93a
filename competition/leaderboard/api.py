import json
from typing import Annotated

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from ninja import Router
from pydantic import Field

from competition.core.web import unless_unchanged
from competition.courses.access import user_of
from competition.definition.access import access_to
from competition.leaderboard.grades.files import Form, grades_file
from competition.leaderboard.queries import BoardName, BoardView, read_board

router = Router()


@router.get("/competitions/{slug}/leaderboard")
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
        notices = standings.notices if view.organizer else []
        head = {
            "board": board,
            "metric": metric,
            "total": len(standings.rows),
            "pending": view.pending,
            "flags": standings.flags + [_without(notice, "keys") for notice in notices],
        }
        places = range(len(standings.rows))[offset : offset + limit]
        rows = ",".join([_row(view, place) for place in places])
        own = "null" if view.own is None else _row(view, view.own)
        body = f'{json.dumps(head)[:-1]}, "own": {own}, "rows": [{rows}]}}'
        return HttpResponse(body, content_type="application/json")

    return unless_unchanged(request, view.etag(metric, limit, offset), answer)


@router.get("/competitions/{slug}/grades.csv")
def grades(request: HttpRequest, slug: str, form: Form = "full") -> HttpResponseBase:
    """For organizers: a row for each enrolled student. `import` has identity and points only."""
    return grades_file(access_to(user_of(request), slug, organizer=True), form)


def _row(view: BoardView, place: int) -> str:
    """A row's JSON, written once for each snapshot and audience."""
    standings, mine = view.standings, place == view.own
    key = ("json", place, mine, view.organizer)
    if key not in standings.rendered:
        row = standings.rows[place]
        fields = {**_without(row, "key"), "mine": mine}
        if view.organizer:
            fields["members"] = standings.members.get(row["key"], [])
        standings.rendered[key] = json.dumps(fields)
    return standings.rendered[key]


def _without(fields: dict[str, object], name: str) -> dict[str, object]:
    return {key: value for key, value in fields.items() if key != name}
