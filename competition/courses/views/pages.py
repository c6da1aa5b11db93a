"""What several pages do alike."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers

from competition.core.errors import Conflict
from competition.core.web import page_of
from competition.courses.forms import SearchForm
from competition.courses.models import Membership


def search_context(
    request: HttpRequest, membership: Membership, find: Callable[..., Any]
) -> dict[str, Any]:
    """The context of a course's page that lists what `find(course, search)` gives."""
    course, search = membership.course, SearchForm(request.GET).words()
    listed = page_of(request, find(course, search))
    return {"membership": membership, "course": course, "search": search, "listed": listed}


def show_once(request: HttpRequest, **context: Any) -> HttpResponse:
    """A `secret` that is stored only as a hash, with a `title`, `advice` and the way `back`."""
    response = render(request, "courses/secret.html", context)
    add_never_cache_headers(response)
    return response


def not_repeated(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """For a form with `{% form_id %}`. Reloading its answer would replace the secret just shown."""

    @wraps(view)
    def once(request: HttpRequest, **arguments: Any) -> HttpResponse:
        form_id = request.POST.get("form_id", "")[:32]
        answered = request.session.get("answered", [])
        if form_id and form_id in answered:
            raise Conflict(
                "That is shown only once, and reloading changed nothing. "
                "If you didn't copy it, make another."
            )
        response = view(request, **arguments)
        request.session["answered"] = [*answered[-200:], form_id]
        return response

    return once
