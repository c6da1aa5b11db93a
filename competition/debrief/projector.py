"""The board for the front of the room. It is built from what a student may see, and no more."""

from dataclasses import replace
from math import ceil

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from competition.core.errors import Forbidden
from competition.core.web import etag_of, public_url, unless_unchanged
from competition.courses.actions.joining import require_code_admits
from competition.courses.models import Course
from competition.courses.rate_limits import Guess
from competition.definition.access import CompetitionAccess, for_organizers
from competition.definition.folds import refit_splits
from competition.leaderboard.content import axis_of
from competition.leaderboard.queries import BoardName, BoardView, read_board
from competition.leaderboard.table import board_context, offset_asked

ROWS = 10
FURTHER_SCORES = 3  # each in a column, as a second line would push rows off the screen


@require_safe
@for_organizers
def projector(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    access, competition = access.as_student(), access.competition
    state, code = competition.state, _code_that_admits(competition.course)
    offset = offset_asked(request)
    has_refits = bool(refit_splits(competition))
    across_splits = has_refits and request.GET.get("board") == "splits"
    address = f"?{'board=splits&' * across_splits}offset="
    view = None
    if state not in ("draft", "scheduled"):
        usual: BoardName = "final" if competition.revealed else "public"
        view = read_board(access, "splits" if across_splits else usual)
    pages = ceil(len(view.standings.rows) / ROWS) if view else 0
    if offset >= pages * ROWS:  # the board has shrunk
        offset = 0
    chart = bool(view) and competition.per_team and "chart" in request.GET
    following = offset + ROWS if offset // ROWS + 1 < pages else 0
    screen = {
        "chart": chart,
        "pages": pages,
        "page_number": offset // ROWS + 1,
        "next_page": pages > 1 and not chart and f"{request.path}{address}{following}",
        "address": address,
        "has_refits": has_refits,
        "across_splits": across_splits,
        "state": state,
        "waits": state == "revealed" and access.started and access.solution.facts.has_no_results,
        "title": competition.course.name if state == "draft" else competition.title,
        "until": {
            "scheduled": competition.opens,
            "open": competition.deadline,
            "closed": competition.reveals,
        }.get(state),
        "code": code,
        "link": code and public_url(reverse("join_with", args=[code]), request),
        "site": public_url("/", request).removeprefix("https://").rstrip("/"),
    }
    etag = etag_of((screen, view and view.etag(offset, competition.solution_id)))

    def page(template: str) -> HttpResponse:
        board = {}
        if view and not chart:
            board = board_context(
                access,
                _zoomed(view, offset),
                offset=offset,
                limit=ROWS,
                most_columns=FURTHER_SCORES,
            )
        return render(request, template, {**screen, **board, "access": access, "etag": etag})

    if "HX-Request" in request.headers:
        return unless_unchanged(request, etag, lambda: page("debrief/projector_screen.html"))
    if code:
        Guess(request, "code", code).was_right()  # the hall shares this address
    return page("debrief/projector.html")


def _zoomed(view: BoardView, offset: int) -> BoardView:
    """With an axis over the rows on the screen: on that of 300 teams, the top ten are one dot."""
    standings = view.standings.model_copy()
    standings.axis = axis_of(standings.rows[offset : offset + ROWS])
    standings.rendered = {}
    return replace(view, standings=standings)


def _code_that_admits(course: Course) -> str:
    try:
        require_code_admits(course)
    except Forbidden:
        return ""
    return course.join_code
