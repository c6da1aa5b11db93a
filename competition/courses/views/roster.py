"""The roster: uploading it, and handing out its personal links."""

from codecs import BOM_UTF8

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from competition.core.web import PAGE_SIZE, chosen_file, done, download, public_url, spreadsheet
from competition.courses import queries, rosters
from competition.courses.access import membership_in, user_of
from competition.courses.actions import seats
from competition.courses.forms import MappingForm
from competition.courses.views.pages import search_context
from scoring.wording import count_of


@require_safe
@never_cache
def roster(request: HttpRequest, slug: str) -> HttpResponse:
    membership = membership_in(user_of(request), slug, organizer=True)
    course = membership.course
    context = search_context(request, membership, queries.free_seats) | {
        "site": public_url("", request),
        "seats": course.seats.count(),
        "claimed": course.seats.exclude(membership=None).count(),
        "unseated": queries.students_of(course).filter(seat=None).select_related("user"),
        "likely": queries.likely_owners(course, queries.free_seats(course))[:PAGE_SIZE],
    }
    return render(request, "courses/roster.html", context)


@require_POST
def upload_roster(request: HttpRequest, slug: str) -> HttpResponse:
    """Where columns need mapping, the form sends the file again with them: none is ever stored."""
    membership = membership_in(user_of(request), slug, organizer=True)
    course, file = membership.course, chosen_file(request, "Choose the file with your class list.")
    sheet = rosters.read_sheet(file.read(rosters.LIMITS.upload_bytes + 1))
    mapping, sure = rosters.guess_mapping(sheet)
    if not sure and not course.roster_columns:
        # Choices made for one file don't carry over to the next that is dropped in.
        answered = request.POST.get("columns") == ascii(sheet.columns)
        form = MappingForm(request.POST if answered else None, sheet, mapping)
        if not form.is_valid():
            context = {"form": form, "columns": ascii(sheet.columns), "file": file}
            return render(request, "courses/mapping.html", context)
        mapping = form.mapping()
    summary = seats.import_roster(
        actor=membership.user, course=course, sheet=sheet, mapping=mapping
    )
    messages.success(request, summary)
    page = reverse("roster", args=[slug])
    return HttpResponseClientRedirect(page) if "HX-Request" in request.headers else redirect(page)


@require_safe
@never_cache
def personal_links(request: HttpRequest, slug: str) -> HttpResponseBase:
    course = membership_in(user_of(request), slug, organizer=True).course
    site = public_url("", request)
    rows = (
        [*seat.identity, site + reverse("join_by_seat", args=[seat.key])]
        for seat in queries.free_seats(course)
    )
    # Without the mark, Excel and Word garble names with accents.
    content = BOM_UTF8 + spreadsheet([*course.roster_columns, "Personal link"], rows)
    return download(f"{slug}-links.csv", content)


@require_POST
def settle_seats(request: HttpRequest, slug: str) -> HttpResponse:
    """The organizer's answers to "is this student the owner of that seat?"."""
    membership = membership_in(user_of(request), slug, organizer=True)
    actor, course = membership.user, membership.course
    answers = [
        (student, seat, request.POST.get(f"{student.pk}-{seat.pk}"))
        for student, seat in queries.likely_owners(course, queries.free_seats(course))
    ]
    given = [(student, seat) for student, seat, answer in answers if answer == "yes"]
    open_seats = {seat.pk for _, seat, answer in answers if answer != "no"}
    with transaction.atomic():
        for student, seat in given:
            seats.give_seat(actor=actor, student=student, seat_id=seat.pk)
        for seat_id in {seat.pk for _, seat, _ in answers} - open_seats:
            seats.confirm_owner_is_new(actor=actor, course=course, seat_id=seat_id)
    return done(request, f"Saved. {count_of(len(given), 'student')} got a seat.", "roster", slug)


@require_POST
def remove_seat(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    membership = membership_in(user_of(request), slug, organizer=True)
    seats.remove_seat(actor=membership.user, course=membership.course, seat_id=pk)
    return done(request, "The seat is removed, and its link no longer works.", "roster", slug)


@require_POST
def remove_roster(request: HttpRequest, slug: str) -> HttpResponse:
    membership = membership_in(user_of(request), slug, organizer=True)
    seats.remove_roster(actor=membership.user, course=membership.course)
    return done(
        request, "The roster is removed. Joining is closed until you open it.", "people", slug
    )
