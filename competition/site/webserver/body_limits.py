"""How large a request's body may be, judged by its headers alone."""

from dataclasses import dataclass, replace

from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.middleware import SessionMiddleware
from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, resolve

from competition.core.errors import Forbidden, Refusal, TooLarge, Unauthenticated
from competition.courses.api import BearerToken
from competition.courses.models import Membership, User
from competition.definition.access import access_to
from competition.refits.actions import size_limit
from competition.site.api import NO_TOKEN, too_much_besides_files
from competition.submissions.actions import upload_too_large
from competition.submissions.hand_ins import actions as hand_ins
from scoring.files.limits import TABLE_LIMITS
from scoring.row_files.archive import MAX_ZIP_BYTES, ZIP_LIMIT

ANYONE = 2**16  # enough for every form that needs no sign-in
FORM = 2**16  # what a form adds to its file
WRONG_FILE = 20 * 10**6  # a notebook or a PDF up to this size is let in, to be told what it is

# Routes, by name. That of PUT on a competition is named after its GET.
TAKE_ROW_FILES = {"new_competition", "create_competition", "get_competition"}
_BEARER = BearerToken()


@dataclass(frozen=True)
class BodyLimit:
    size: int
    refusal: Refusal  # for a larger body
    sender: int | None = None


def body_limit(request: HttpRequest) -> BodyLimit:
    try:
        user = _sender(request)
        return replace(_limit_for(user, request), sender=user.pk)
    except Refusal as refusal:
        return BodyLimit(ANYONE, refusal)


def _sender(request: HttpRequest) -> User:
    refusal: Refusal
    if request.path.startswith("/api/"):
        user = _BEARER(request)
        refusal = Unauthenticated(NO_TOKEN)
    else:
        SessionMiddleware(lambda _: HttpResponse()).process_request(request)
        user = auth.get_user(request)
        refusal = Forbidden("You are signed out, so nothing was sent. Sign in and try again.")
    if not isinstance(user, User):
        raise refusal
    return user


def _limit_for(user: User, request: HttpRequest) -> BodyLimit:
    name, slug = _route(request.path_info)
    if name == "refits":
        most, too_large = size_limit(access_to(user, slug))
        return BodyLimit(max(most, WRONG_FILE) + FORM, too_large)
    if name == "hand_in" and access_to(user, slug).competition.rules.hand_in:
        return BodyLimit(hand_ins.MOST_BYTES + FORM, hand_ins.hand_in_too_large())
    if name == "submit":
        most = access_to(user, slug).solution.facts.upload_bytes
        return BodyLimit(max(most, WRONG_FILE) + FORM, upload_too_large(most))
    besides_files = settings.DATA_UPLOAD_MAX_MEMORY_SIZE or 0
    if request.content_type != "multipart/form-data":
        return BodyLimit(besides_files, too_much_besides_files())
    if not Membership.objects.filter(user=user, is_organizer=True, removed=False).exists():
        return BodyLimit(besides_files, Forbidden("Only a course's organizers can do that."))
    if name in TAKE_ROW_FILES:
        limits = f"A table can be {TABLE_LIMITS.upload_text} at most, or {ZIP_LIMIT} with its zip."
        return BodyLimit(MAX_ZIP_BYTES + besides_files, TooLarge(limits))
    too_large = TooLarge(f"An upload can be {TABLE_LIMITS.upload_text} at most.")
    return BodyLimit(TABLE_LIMITS.upload_bytes + besides_files, too_large)


def _route(path: str) -> tuple[str | None, str]:
    """The name of its page or API call, and the slug in it."""
    try:
        route = resolve(path)
    except Resolver404:
        return None, ""
    return route.url_name, route.kwargs.get("slug", "")
