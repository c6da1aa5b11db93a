"""The HTTP API: each app's router, under one way of signing in and of refusing."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, ValidationError

from competition.core.errors import Refusal
from competition.courses.api import BearerToken
from scoring.errors import BadInput

api = NinjaAPI(title="Holdout", version="1", auth=BearerToken(), urls_namespace="api")
for app in ("courses", "definition", "submissions", "leaderboard", "debrief", "organize"):
    api.add_router("", f"competition.{app}.api.router", tags=[app])


def _refuse(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    return api.create_response(request, {"detail": detail}, status=status)


@api.exception_handler(Refusal)
def refused(request: HttpRequest, error: Any) -> HttpResponse:
    return _refuse(request, error.status, str(error))


@api.exception_handler(BadInput)
def bad_input(request: HttpRequest, error: Any) -> HttpResponse:
    return _refuse(request, 400, str(error))


@api.exception_handler(AuthenticationError)
def unknown_token(request: HttpRequest, error: Any) -> HttpResponse:
    return _refuse(request, 401, "Send a valid API token as “Authorization: Bearer TOKEN”.")


@api.exception_handler(ValidationError)
def malformed(request: HttpRequest, error: Any) -> HttpResponse:
    problems = (f"“{problem['loc'][-1]}”: {problem['msg']}." for problem in error.errors)
    return _refuse(request, 422, " ".join(problems))
