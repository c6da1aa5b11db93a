"""Creating a course, its settings, and the projector's page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.text import slugify
from django.views.decorators.http import require_POST, require_safe

from competition.core.audit import trail
from competition.core.web import done, form_page, posted, public_url
from competition.courses.access import membership_in, user_of
from competition.courses.actions import courses
from competition.courses.forms import CourseSettingsForm, NewCourseForm, refusals_on
from competition.courses.queries import students_of
from competition.courses.rate_limits import Guess


@form_page
def new_course(request: HttpRequest) -> HttpResponse:
    user, form = user_of(request), NewCourseForm(posted(request))
    courses.require_may_create(user)
    if form.is_valid():
        fields = form.cleaned_data
        slug = fields["slug"] or slugify(fields["name"])[:60]
        with refusals_on(form, "slug"):
            course = courses.create_course(actor=user, **{**fields, "slug": slug})
            advice = "The course is ready. Invite students from its People page."
            return done(request, advice, "course", course.slug)
    return render(request, "courses/new_course.html", {"form": form})


@form_page
def course_settings(request: HttpRequest, slug: str) -> HttpResponse:
    membership = membership_in(user_of(request), slug, organizer=True)
    course = membership.course
    form = CourseSettingsForm(posted(request), course)
    if form.is_valid():
        with refusals_on(form, "name"):
            courses.edit_course(actor=membership.user, course=course, **form.to_save())
            return done(request, "The settings are saved.", "course_settings", slug)
    context = {"membership": membership, "course": course, "form": form}
    return render(request, "courses/settings.html", {**context, "history": trail(course)[:50]})


@require_POST
def set_joining(request: HttpRequest, slug: str) -> HttpResponse:
    membership = membership_in(user_of(request), slug, organizer=True)
    is_open = request.POST.get("joining") == "open"
    courses.set_joining(actor=membership.user, course=membership.course, is_open=is_open)
    return done(request, f"Joining is {'open' if is_open else 'closed'}.", "people", slug)


@require_POST
def renew_code(request: HttpRequest, slug: str) -> HttpResponse:
    membership = membership_in(user_of(request), slug, organizer=True)
    courses.renew_code(actor=membership.user, course=membership.course)
    return done(request, "The old code and its link no longer work.", "people", slug)


@require_safe
def invite(request: HttpRequest, slug: str) -> HttpResponse:
    course = membership_in(user_of(request), slug, organizer=True).course
    Guess(request, "code", course.join_code).was_right()  # the projector is in the hall
    context = {
        "course": course,
        "link": public_url(reverse("join_with", args=[course.join_code]), request),
        "typed_address": public_url(reverse("join"), request).removeprefix("https://").rstrip("/"),
        "students": students_of(course).count(),
    }
    return render(request, "courses/invite.html", context)
