"""What several pages do alike."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.cache import add_never_cache_headers

PAGE_SIZE = 100


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def done(request: HttpRequest, message: str, page: str, *arguments: object) -> HttpResponse:
    messages.success(request, message)
    return redirect(page, *arguments)


def show_once(request: HttpRequest, **context: Any) -> HttpResponse:
    """A `secret` that is stored only as a hash, with a `title`, `advice` and the way `back`."""
    response = render(request, "courses/secret.html", context)
    add_never_cache_headers(response)
    return response
