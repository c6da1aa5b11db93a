from collections import Counter
from collections.abc import Mapping
from typing import cast, get_args

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from competition.core.errors import Conflict, Refusal
from competition.core.web import form_page, page_of
from competition.courses.access import membership_in, user_of
from competition.definition.access import CompetitionAccess, for_organizers
from competition.leaderboard.gradebooks.files import (
    FileForm,
    competition_gradebook,
    import_file,
    sheet_file,
)
from competition.leaderboard.gradebooks.filling import Filling, FillOptions
from competition.leaderboard.gradebooks.forms import FillForm
from competition.leaderboard.gradebooks.mark_sheet import MarkSheet, competition_sheet, course_sheet
from competition.leaderboard.gradebooks.systems import SYSTEMS
from scoring.errors import BadInput

DOUBTFUL_FIRST = ("ambiguous", "likely", "unmatched", "excused", "matched")


@require_safe
@for_organizers
def file(request: HttpRequest, access: CompetitionAccess) -> HttpResponseBase:
    return competition_gradebook(access, _form(request))


@form_page
@never_cache
@for_organizers
def export(request: HttpRequest, access: CompetitionAccess) -> HttpResponseBase:
    file = reverse("grades_file", args=[access.competition.slug])
    context = {"access": access, "frame": "definition/base.html", "file": file}
    return _export(request, competition_sheet(access), context)


@require_safe
@never_cache
def course_grades(request: HttpRequest, slug: str) -> HttpResponse:
    membership = membership_in(user_of(request), slug, organizer=True)
    sheet = course_sheet(membership)
    listed = page_of(request, sheet.students)
    rows = [
        (student, [item.points(student) for item in sheet.items], sheet.total.points(student))
        for student in listed
    ]
    context = {"membership": membership, "sheet": sheet, "listed": listed, "rows": rows}
    return render(request, "leaderboard/gradebooks/course.html", context)


@require_safe
def course_file(request: HttpRequest, slug: str) -> HttpResponseBase:
    sheet = course_sheet(membership_in(user_of(request), slug, organizer=True))
    return sheet_file(sheet, _form(request), total=request.GET.get("total") == "true")


@form_page
@never_cache
def course_export(request: HttpRequest, slug: str) -> HttpResponseBase:
    membership = membership_in(user_of(request), slug, organizer=True)
    file = reverse("course_grades_file", args=[slug])
    context = {"membership": membership, "frame": "courses/base.html", "file": file}
    return _export(request, course_sheet(membership), context)


def _form(request: HttpRequest) -> FileForm:
    form = request.GET.get("form")
    return cast(FileForm, form) if form in get_args(FileForm) else "full"


def _export(
    request: HttpRequest, sheet: MarkSheet, context: Mapping[str, object]
) -> HttpResponseBase:
    sheet.require_points()
    if request.method == "POST":
        return _fill(request, sheet)
    offers: list[dict[str, object]] = []
    for system in SYSTEMS.values():
        try:
            offers.append({"system": system, "file": import_file(sheet, system)})
        except Conflict as why:
            offers.append({"system": system, "why_not": str(why)})
    context = {**context, "sheet": sheet, "offers": offers}
    return render(request, "leaderboard/gradebooks/export.html", context)


def _fill(request: HttpRequest, sheet: MarkSheet) -> HttpResponseBase:
    """The form sends the file again with each change, and once more for the download."""
    template, file = "leaderboard/gradebooks/preview.html", request.FILES.get("file")
    try:
        if file is None:
            raise Refusal("Choose the gradebook that you exported.")
        filling = Filling(sheet, file)
    except (Refusal, BadInput) as refusal:
        if "download" in request.POST:
            raise
        return render(request, template, {"refusal": refusal})  # in place of an earlier preview
    form = FillForm(request.POST, filling)
    if "download" in request.POST:
        if not (form.was_shown and form.is_valid()):
            raise Conflict(
                "The file, the class or a choice changed after the preview. Upload again."
            )
        return filling.download(form.choices())
    report = filling.fill(form.choices() if form.is_valid() else FillOptions())
    rows = sorted(report.rows, key=lambda row: DOUBTFUL_FIRST.index(row.status))
    context = {
        "file": file,
        "form": form,
        "report": report,
        "rows": rows,
        "counts": dict(Counter(row.status for row in rows)),
        "filled": sum(row.points is not None for row in rows),
    }
    return render(request, template, context)
