from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from competition.core.web import unless_unchanged
from competition.definition.access import Visit, for_class
from competition.leaderboard.queries import BoardName, read_board
from competition.leaderboard.table import board_context


@require_safe
@for_class
def leaderboard(request: HttpRequest, visit: Visit) -> HttpResponse:
    competition = visit.competition
    asked = request.GET.get("board", "final" if competition.revealed else "public")
    name: BoardName = "final" if asked == "final" else "public"
    given = request.GET.get("offset", "")
    offset = int(given) if given.isdecimal() and len(given) < 9 else 0
    view = read_board(visit, name)
    etag = view.etag(offset, competition.state, competition.solution_id)

    def page(template: str) -> HttpResponse:
        context = board_context(visit, view, offset=offset)
        return render(request, template, {**context, "etag": etag})

    if "HX-Request" in request.headers:
        response = unless_unchanged(request, etag, lambda: page("leaderboard/live.html"))
        response["Vary"] = "HX-Request"
        return response
    return page("leaderboard/leaderboard.html")
