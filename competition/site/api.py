"""The HTTP API: each app's router, under one way of signing in and of refusing."""

from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError

from competition.core.errors import TooLarge
from competition.core.middleware import refuse
from competition.courses.api import BearerToken

NO_TOKEN = "Send a valid API token as “Authorization: Bearer TOKEN”."

api = NinjaAPI(title="Holdout", version="1", auth=BearerToken(), urls_namespace="api")
for app in ("courses", "definition", "submissions", "refits", "leaderboard", "debrief", "organize"):
    api.add_router("", f"competition.{app}.api.router", tags=[app])


# Refusals pass through to core.middleware, which answers them for pages and the API alike.


@api.exception_handler(AuthenticationError)
def answer_unknown_token(request: HttpRequest, error: Any) -> HttpResponse:
    return refuse(request, 401, NO_TOKEN)


@api.exception_handler(HttpError)
def answer_unreadable(request: HttpRequest, error: Any) -> HttpResponse:
    reason = f"The body must be JSON: {error.__cause__}." if error.__cause__ else str(error)
    return refuse(request, error.status_code, reason)


@api.exception_handler(RequestDataTooBig)
def answer_too_large(request: HttpRequest, error: Any) -> HttpResponse:
    return refuse(request, 413, str(too_much_besides_files()))


def too_much_besides_files() -> TooLarge:
    megabytes = (settings.DATA_UPLOAD_MAX_MEMORY_SIZE or 0) / 2**20
    return TooLarge(f"Apart from its files, a request can be {megabytes:g} MB at most.")


@api.exception_handler(ValidationError)
def answer_malformed(request: HttpRequest, error: Any) -> HttpResponse:
    return refuse(request, 422, " ".join(map(_sentence, error.errors[:30])))


def _sentence(problem: dict[str, Any]) -> str:
    # A place in JSON starts with "body" and the view's argument, and may end with a type's name.
    source, *path = problem["loc"]
    key = ".".join(map(str, path[1:3])) if source == "body" and path[1:] else problem["loc"][-1]
    return f"“{key}”: {problem['msg']}."
