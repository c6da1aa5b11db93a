from typing import get_args

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from competition.core.web import unless_unchanged
from competition.definition.access import CompetitionAccess, for_class
from competition.leaderboard.queries import BoardName, read_board
from competition.leaderboard.table import board_context, offset_asked


@require_safe
@for_class
def leaderboard(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    competition = access.competition
    asked = request.GET.get("board", "final" if competition.revealed else "public")
    name: BoardName = next((name for name in get_args(BoardName) if name == asked), "public")
    offset = offset_asked(request)
    view = read_board(access, name)
    etag = view.etag(offset, competition.state, competition.solution_id)

    def page(template: str) -> HttpResponse:
        context = board_context(access, view, offset=offset)
        return render(request, template, {**context, "etag": etag})

    if "HX-Request" in request.headers:
        return unless_unchanged(request, etag, lambda: page("leaderboard/live.html"))
    return page("leaderboard/leaderboard.html")
