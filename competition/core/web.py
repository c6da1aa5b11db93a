"""Small helpers for views."""

import csv
import hashlib
import io
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import IO, Any

from django.conf import settings
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.core.paginator import Page, Paginator
from django.http import FileResponse, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils import formats, timezone
from django.utils.cache import get_conditional_response
from django.views.decorators.http import require_http_methods

from competition.core.errors import Refusal

form_page = require_http_methods(["GET", "HEAD", "POST"])
PAGE_SIZE = 100
BLOCK = 1 << 18  # of a download
# Where a spreadsheet may start a cell. One that splits on semicolons or tabs, as Excel does in
# much of Europe, ignores quotes that don't open its own cells.
_BEFORE_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=(?:[^\S\t\r\n]|")*+[=+\-@])""")


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def page_of(request: HttpRequest, rows: Any, size: int = PAGE_SIZE) -> "Page[Any]":
    return Paginator(rows, size).get_page(request.GET.get("page"))


def done(request: HttpRequest, message: str, page: str, *arguments: object) -> HttpResponse:
    messages.success(request, message)
    return redirect(page, *arguments)


def chosen_file(request: HttpRequest, if_none: str) -> "UploadedFile[bytes]":
    """The file that a form sent. `if_none` is the refusal's message."""
    if "file" not in request.FILES:
        raise Refusal(if_none)
    return request.FILES.getlist("file")[0]


def when(moment: datetime) -> str:
    """As pages write a time, in the zone of the course that the request is about."""
    return formats.date_format(timezone.localtime(moment), "DATETIME_FORMAT")


def public_url(path: str, request: HttpRequest | None = None) -> str:
    """An address that works on other people's machines, for links, QR codes and starters."""
    if request and not settings.PUBLIC_URL:
        return f"{request.scheme}://{request.get_host()}{path}"
    served = settings.ADDRESS_FILE.read_text() if settings.ADDRESS_FILE.exists() else ""
    return f"{settings.PUBLIC_URL or served or 'http://127.0.0.1:8000'}{path}"


def download(name: str, content: bytes | IO[bytes]) -> FileResponse:
    file = io.BytesIO(content) if isinstance(content, bytes) else content
    response = FileResponse(file, as_attachment=True, filename=name)
    response.block_size = BLOCK
    return response


def opaque(response: FileResponse) -> FileResponse:
    """A user's file of any kind, which no browser may show or run as a part of this site."""
    response["Content-Type"], response["Cache-Control"] = "application/octet-stream", "no-store"
    return response


def private_download(name: str, content: bytes, charset: str = "utf-8") -> FileResponse:
    """Delimited text that no cache may keep."""
    response = download(name, content)
    response["Content-Type"], response["Cache-Control"] = f"text/csv; charset={charset}", "no-store"
    return response


def spreadsheet(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """A CSV for people to open, in which text that looks like a formula stays text."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(
        [inert(cell) if isinstance(cell, str) else cell for cell in row] for row in (header, *rows)
    )
    return text.getvalue().encode()


def inert(text: str) -> str:
    """With an apostrophe wherever a spreadsheet could start a formula."""
    return _BEFORE_FORMULA.sub(r"\1'", text)


def etag_of(state: object) -> str:
    return f'"{hashlib.sha256(repr(state).encode()).hexdigest()[:24]}"'


def unless_unchanged(
    request: HttpRequest, etag: str, answer: Callable[[], HttpResponse]
) -> HttpResponse:
    """304 for a poll that has seen `etag` already, with no work spent on the answer."""
    response = get_conditional_response(request, etag) or answer()
    response["ETag"], response["Cache-Control"] = etag, "private, no-cache"
    return response
