"""The HTTP API: each app's router, under one way of signing in and of refusing."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, ValidationError

from competition.core.middleware import refuse
from competition.courses.api import BearerToken

api = NinjaAPI(title="Holdout", version="1", auth=BearerToken(), urls_namespace="api")
for app in ("courses", "definition", "submissions", "leaderboard", "debrief", "organize"):
    api.add_router("", f"competition.{app}.api.router", tags=[app])


# Refusals pass through to core.middleware, which answers them for pages and the API alike.


@api.exception_handler(AuthenticationError)
def unknown_token(request: HttpRequest, error: Any) -> HttpResponse:
    return refuse(request, 401, "Send a valid API token as “Authorization: Bearer TOKEN”.")


@api.exception_handler(ValidationError)
def malformed(request: HttpRequest, error: Any) -> HttpResponse:
    problems = (f"“{problem['loc'][-1]}”: {problem['msg']}." for problem in error.errors)
    return refuse(request, 422, " ".join(problems))
