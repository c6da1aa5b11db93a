"""What happens around every request, in one class for each job."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.cache import patch_vary_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme

from competition.core.errors import Forbidden, NotFound, Refusal
from scoring.errors import BadInput

API_ERRORS = {
    400: "The request can't be read. Check its host name and its body.",
    404: "The API has no such path. See /api/v1/docs.",
    405: "This path doesn't take that method. See /api/v1/docs.",
    500: "Something went wrong on our side. The server's log has the cause.",
}


def refuse(request: HttpRequest, status: int, reason: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse(
            {"detail": reason}, status=status, json_dumps_params={"ensure_ascii": False}
        )
    if "HX-Request" in request.headers:
        return HttpResponse(reason, status=status, content_type="text/plain; charset=utf-8")
    # Without the request, and so without its session, where the database may be the trouble.
    known = request if status < 500 and hasattr(request, "user") else None
    return render(known, "core/refusal.html", {"reason": reason}, status=status)


class TimeZoneMiddleware(MiddlewareMixin):
    """A course's zone must not outlast its request on this thread."""

    def process_request(self, request: HttpRequest) -> None:
        timezone.deactivate()


class ForwardedAddressMiddleware(MiddlewareMixin):
    """Behind a proxy, the client is the last forwarded address. The client wrote any others."""

    def process_request(self, request: HttpRequest) -> None:
        forwarded = request.META.get("HTTP_X_FORWARDED_FOR")
        if settings.SECURE_PROXY_SSL_HEADER and forwarded is not None:
            request.META["REMOTE_ADDR"] = forwarded.split(",")[-1].strip()


class HtmxCacheMiddleware(MiddlewareMixin):
    """htmx gets part of a page at the page's own address, and Back must never show that part."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        patch_vary_headers(response, ["HX-Request"])
        if "HX-Request" in request.headers:
            response.setdefault("Cache-Control", "no-store")
        return response


class ApiErrorMiddleware(MiddlewareMixin):
    """Under /api/, Django's own error pages become JSON."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        status = response.status_code
        from_api = status in API_ERRORS and request.path.startswith("/api/")
        if from_api and not response.get("Content-Type", "").startswith("application/json"):
            plain = refuse(request, status, API_ERRORS[status])
            response.content, response["Content-Type"] = plain.content, plain["Content-Type"]
            response["Content-Length"] = len(plain.content)
        return response


class RefusalMiddleware(MiddlewareMixin):
    """Turns what a request can't have into an answer that a person, or a program, can act on."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return refuse(request, 400, "An address can't hold a NUL character.")
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Refusal | BadInput):
            return None
        back = request.headers.get("Referer", "")
        from_a_page = "HX-Request" not in request.headers and not request.path.startswith("/api/")
        from_a_form = request.method == "POST" and from_a_page
        can_mend = from_a_form and not isinstance(error, Forbidden | NotFound)
        if can_mend and url_has_allowed_host_and_scheme(back, {request.get_host()}):
            messages.error(request, str(error))
            return redirect(back)
        return refuse(request, error.status if isinstance(error, Refusal) else 400, str(error))
