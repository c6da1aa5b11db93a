"""Turns a refusal raised under a page into an answer that a person can act on."""

from collections.abc import Callable

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme

from competition.core.errors import Forbidden, NotFound, Refusal
from scoring.errors import BadInput


class RefusalMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        timezone.deactivate()  # a course's zone must not outlast its request on this thread
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Refusal | BadInput):
            return None
        status = error.status if isinstance(error, Refusal) else 400
        if "HX-Request" in request.headers:
            return HttpResponse(str(error), status=status, content_type="text/plain; charset=utf-8")
        back = request.headers.get("Referer", "")
        came_from_form = request.method == "POST" and url_has_allowed_host_and_scheme(
            back, {request.get_host()}
        )
        if came_from_form and not isinstance(error, Forbidden | NotFound):
            messages.error(request, str(error))
            return redirect(back)
        return render(request, "core/refusal.html", {"reason": str(error)}, status=status)
