from collections import Counter

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from competition.core.web import form_page
from competition.courses.views.pages import PAGE_SIZE, posted
from competition.definition.access import CompetitionAccess, for_organizers
from competition.leaderboard.grades.book import read_gradebook
from competition.leaderboard.grades.points import (
    NO_POINTS_PER_TEAM,
    PointsForm,
    saved_points,
    set_points,
)


@form_page
@for_organizers
def grades(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    """A post without `save` is a preview."""
    book = read_gradebook(access)
    points = saved = saved_points(access.competition, list(book.references))
    form = PointsForm(posted(request), list(book.references), saved)
    if form.is_valid():
        points = form.points()
        if "save" in request.POST:
            set_points(actor=access.user, competition=access.competition, points=points)
            messages.success(request, "The points are saved.")
            return redirect("grades", access.competition.slug)
    earned = [(grade, grade.points(points)) for grade in book.grades]
    reached_by = Counter(name for grade in book.grades for name in grade.reached)
    context = {
        "access": access,
        "book": book,
        "form": form,
        "references": [
            (field, row, reached_by[name])
            for field, (name, row) in zip(form, book.references.items(), strict=True)
        ],
        "points": points,
        "saved": saved,
        "spread": sorted(Counter(total for _, total in earned).items(), reverse=True),
        "listed": Paginator(earned, PAGE_SIZE).get_page(request.GET.get("page")),
        "unseated": [grade.name for grade in book.grades if grade.identity is None],
        "why_no_points": NO_POINTS_PER_TEAM,
    }
    return render(request, "leaderboard/grades.html", context)
