from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from competition.core.errors import Conflict
from competition.core.web import download, spreadsheet, unless_unchanged
from competition.debrief import parts
from competition.debrief.content import ReferencesPart
from competition.debrief.offline import offline_page
from competition.debrief.queries import Debrief
from competition.debrief.slides.deck import all_slides, slide_called
from competition.debrief.slides.own_splits import over_the_spread
from competition.debrief.slides.slide import StillComputing
from competition.definition.access import CompetitionAccess, for_class
from competition.leaderboard.queries import read_board

NOT_READY = "This is still being computed. Try again in a moment."


@require_safe
@for_class
def debrief(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    found = Debrief(access)
    context = {"access": access, "debrief": found, "competition": access.competition}
    if "HX-Request" in request.headers and request.GET.get("pending") == str(found.pending):
        return render(request, "debrief/progress.html", context)
    if not access.competition.revealed and "confirmed" not in request.GET:
        return render(request, "debrief/confirm.html", context)
    context["slides"] = all_slides(found)
    if "HX-Request" in request.headers:  # another part is ready
        response = render(request, "debrief/deck.html", context)
        response["HX-Retarget"] = "#deck"
        return response
    return render(request, "debrief/debrief.html", context)


@require_safe
@for_class
def slide(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    """One slide again, for other choices in its menus."""
    found = Debrief(access, request.GET)
    try:
        chosen = slide_called(found, request.GET.get("slide", ""))
    except StillComputing as waiting:
        response = render(request, "debrief/waiting.html", {"job": waiting.job})
        response["HX-Retarget"], response["HX-Reswap"] = "#pair .sentence", "innerHTML"
        return response
    context = {"slide": chosen, "competition": access.competition}
    return render(request, "debrief/slide.html", context)


@require_safe
@for_class
def numbers(request: HttpRequest, access: CompetitionAccess) -> HttpResponseBase:
    try:
        chosen = slide_called(Debrief(access, request.GET), request.GET.get("slide", ""))
    except StillComputing:
        raise Conflict(NOT_READY) from None
    columns = chosen.chart.columns
    rows = chosen.all_rows() if chosen.all_rows else chosen.chart.rows
    content = spreadsheet(list(columns.values()), ([row.get(f) for f in columns] for row in rows))
    return download(f"{access.competition.slug}-{chosen.name}.csv", content)


@require_safe
@for_class
def offline(request: HttpRequest, access: CompetitionAccess) -> HttpResponseBase:
    found = Debrief(access)
    if found.pending:
        raise Conflict(NOT_READY)
    return download(f"{access.competition.slug}-debrief.html", offline_page(found))


@require_safe
@for_class
def own_splits_chart(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    """A piece of the leaderboard's page. It is drawn from the class's board, whoever asks."""
    competition, solution = access.competition, access.solution
    blind = competition.rules.feedback == "blind" and not competition.revealed
    if blind or not competition.per_team:
        return HttpResponse()
    board = read_board(access.as_student(), "final" if competition.revealed else "public")
    resplits = parts.ask_for(solution, parts.REFERENCES, ReferencesPart)
    etag = board.etag(solution.pk, resplits.pending)

    def answer() -> HttpResponse:
        found = over_the_spread(solution, board.standings.rows, resplits.content)
        sentence, chart = found or ("", None)
        context = {"sentence": sentence, "chart": chart, "pending": resplits.pending, "etag": etag}
        return render(request, "debrief/own_splits.html", context)

    return unless_unchanged(request, etag, answer)
