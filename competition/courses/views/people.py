"""A course's people, as organizers manage them, and a student's own alias."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from competition.core.errors import Refusal
from competition.core.web import done, form_page, posted, public_url
from competition.courses import queries
from competition.courses.access import membership_in, person_in, user_of, why_not_sign_in_as
from competition.courses.actions import accounts, joining, people, seats
from competition.courses.forms import AliasForm, SeatForm, refusals_on
from competition.courses.models import Membership
from competition.courses.views.pages import not_repeated, search_context, show_once


@form_page
def alias(request: HttpRequest, slug: str) -> HttpResponse:
    membership = membership_in(user_of(request), slug)
    form = AliasForm(posted(request), initial={"alias": membership.alias})
    drawing = "draw" in request.POST
    if drawing or form.is_valid():
        with refusals_on(form, "alias"):
            wanted = None if drawing else form.cleaned_data["alias"]
            people.change_alias(actor=membership.user, person=membership, alias=wanted)
            page = "alias" if drawing else "course"
            return done(request, f"Classmates now see you as {membership.alias}.", page, slug)
    return render(request, "courses/alias.html", {"membership": membership, "form": form})


@require_safe
def everyone(request: HttpRequest, slug: str) -> HttpResponse:
    membership = membership_in(user_of(request), slug, organizer=True)
    course = membership.course
    context = search_context(request, membership, queries.people_of) | {
        "students": queries.students_of(course).count(),
        "unclaimed": queries.free_seats(course).count(),
        "link": public_url(reverse("join_with", args=[course.join_code]), request),
    }
    return render(request, "courses/people.html", context)


@form_page
def person(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    membership, person = person_in(user_of(request), slug, pk)
    course = membership.course
    if request.method == "POST":
        message = _change(request, membership, person)
        if person == membership and not person.is_organizer:
            return done(request, f"You no longer organize {course.name}.", "home")
        return done(request, message, "person", slug, pk)
    seat = getattr(person, "seat", None)
    context = {
        "membership": membership,
        "course": course,
        "person": person,
        "identity": seat and list(zip(course.roster_columns, seat.identity, strict=True)),
        "free_seats": queries.free_seats(course),
        "no_link": why_not_sign_in_as(membership.user, person.user),
    }
    return render(request, "courses/person.html", context)


def _change(request: HttpRequest, organizer: Membership, person: Membership) -> str:
    actor, seat = organizer.user, SeatForm(request.POST)
    match request.POST.get("change"):
        case "remove":
            people.remove(actor=actor, person=person)
            return f"{person.user} is removed, and their work is kept."
        case "restore":
            people.restore(actor=actor, person=person)
            return f"{person.user} is back in the course."
        case "organizer" | "student" as role:
            people.set_role(actor=actor, person=person, is_organizer=role == "organizer")
            return f"{person.user} is now {'an' if person.is_organizer else 'a'} {role}."
        case "alias":
            people.change_alias(actor=actor, person=person, alias=None)
            return f"{person.user} is now {person.alias}."
        case "give_seat" if seat.is_valid():
            seats.give_seat(actor=actor, student=person, seat_id=seat.cleaned_data["seat"])
            return f"{person.user} has the seat."
        case "free_seat":
            seats.free_seat(actor=actor, student=person)
            return "The seat is free again, under a new personal link."
    raise Refusal("Choose what to change.")


@require_POST
@not_repeated
def student_link(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    membership, student = person_in(user_of(request), slug, pk)
    path = accounts.issue_link_for_student(actor=membership.user, student=student)
    return show_once(
        request,
        membership=membership,
        title=f"A sign-in link for {student.user}",
        secret=public_url(path, request),
        advice=f"It works once, within {accounts.LINK_LIFE.days} days, and then signs out their "
        "other browsers and revokes their tokens. Give it to them alone.",
        scannable=True,
        back=reverse("person", args=[slug, pk]),
    )


@require_POST
@not_repeated
def invite_organizer(request: HttpRequest, slug: str) -> HttpResponse:
    membership = membership_in(user_of(request), slug, organizer=True)
    return show_once(
        request,
        membership=membership,
        title="An invitation for a co-organizer",
        secret=public_url(joining.invite_organizer(actor=membership), request),
        advice=f"It works once, within {joining.INVITATION_LIFE.days} days, and replaces your last "
        "invitation. Whoever uses it can see the hidden outcomes and the grades.",
        back=reverse("people", args=[slug]),
    )
