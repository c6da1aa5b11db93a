"""Pages that admit someone who may have no account yet. Opening one uses nothing up."""

from collections.abc import Callable

from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from competition.core.web import done, form_page, posted
from competition.courses.actions import joining, seats
from competition.courses.actions.accounts import register
from competition.courses.forms import CodeForm, NewcomerForm, refusals_on
from competition.courses.models import Course, Membership, Seat, User
from competition.courses.queries import students_of
from competition.courses.rate_limits import guess_course


@login_not_required
@form_page
def join(request: HttpRequest) -> HttpResponse:
    form = CodeForm(posted(request))
    if form.is_valid():
        with refusals_on(form, "code"):
            return redirect("join_with", guess_course(request, form.cleaned_data["code"]).join_code)
    return render(request, "courses/join.html", {"form": form})


@login_not_required
@form_page
@never_cache
def join_with(request: HttpRequest, code: str) -> HttpResponse:
    course = guess_course(request, code)
    if course.memberships.filter(user=request.user.pk, removed=False).exists():
        return redirect("course", course.slug)
    joining.require_code_admits(course)
    return _admit(request, course, lambda user: joining.join_course(user=user, code=code))


@login_not_required
@form_page
@never_cache
def join_by_seat(request: HttpRequest, key: str) -> HttpResponse:
    seat = seats.seat_with_key(key)
    if seat.membership and seat.membership.user_id == request.user.pk:
        return redirect("course", seat.course.slug)
    seats.require_claimable(seat)
    return _admit(request, seat.course, lambda user: seats.claim_seat(user=user, key=key), seat)


@login_not_required
@form_page
@never_cache
def join_as_organizer(request: HttpRequest, key: str) -> HttpResponse:
    issuer = joining.live_invitation(key).issuer
    return _admit(
        request,
        issuer.course,
        lambda user: joining.accept_invitation(user=user, key=key),
        inviter=issuer.user,
    )


def _admit(
    request: HttpRequest,
    course: Course,
    enter: Callable[[User], Membership],
    seat: Seat | None = None,
    inviter: User | None = None,
) -> HttpResponse:
    newcomer = not course.memberships.filter(user=request.user.pk).exists()
    enrolled = newcomer and seat is not None and seats.owner_seems_enrolled(seat)
    form = NewcomerForm(None if enrolled else posted(request))
    asked = {
        "name": request.user.is_anonymous and not seat,
        "password": request.user.is_anonymous,
        "first_time": newcomer and seat and students_of(course).filter(seat=None).exists(),
    }
    form.fields = {name: field for name, field in form.fields.items() if asked[name]}
    if form.is_valid() and isinstance(request.user, User):
        sign_outs = request.user.sign_outs
        membership = enter(request.user)
        if request.user.sign_outs != sign_outs:  # of the other browsers
            update_session_auth_hash(request, request.user)
        return done(request, _welcome(membership), "course", course.slug)
    if form.is_valid():
        name = seat.name if seat else form.cleaned_data["name"]
        with refusals_on(form):
            with transaction.atomic():  # no account is left behind by a refusal
                user = register(name=name, password_hash=form.cleaned_data["password"])
                membership = enter(user)
            login(request, user)
            way_back = (
                f"On another device, sign in with the user name {user.username}."
                if user.has_usable_password()
                else "To use another device too, set a password under your name at the top."
            )
            return done(request, f"{_welcome(membership)} {way_back}", "course", course.slug)
    context: dict[str, object] = {"course": course, "form": form, "seat": seat, "inviter": inviter}
    context |= {"newcomer": newcomer, "enrolled": enrolled}
    return render(request, "courses/admit.html", context)


def _welcome(membership: Membership) -> str:
    if membership.is_organizer:
        return "You are an organizer of this course."
    return f"You're in. Classmates see you as {membership.alias}."
