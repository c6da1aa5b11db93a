"""The lists of every submission and every refit, where organizers exclude and restore them."""

from collections.abc import Callable, Sequence
from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from competition.core.errors import Refusal
from competition.core.web import page_of
from competition.definition.access import CompetitionAccess, for_organizers
from competition.refits import actions as refits
from competition.refits.models import Refit
from competition.refits.queries import visible_refits
from competition.submissions import actions as submissions
from competition.submissions.access import upload_in
from competition.submissions.models import Submission
from competition.submissions.queries import visible_scores

STATUSES = ("scored", "queued", "rejected", "failed", "excluded")


@require_safe
@for_organizers
def all_submissions(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    context = _listed(request, access, access.competition.submissions.all(), visible_scores)
    return render(request, "organize/submissions.html", context)


@require_safe
@for_organizers
def all_refits(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    context = _listed(request, access, access.competition.sent_refits.all(), visible_refits)
    return render(request, "organize/refits.html", context)


def _listed(
    request: HttpRequest,
    access: CompetitionAccess,
    uploads: QuerySet[Any],
    visible: Callable[[CompetitionAccess, list[Any]], Sequence[object]],
) -> dict[str, object]:
    status, who = request.GET.get("status", ""), request.GET.get("who", "").strip()
    found = uploads.select_related("author__user").order_by("-pk")
    if status == "excluded":
        found = found.exclude(excluded_because="")
    elif status.isalpha():
        found = found.filter(status=status)
    if who:
        found = found.filter(Q(author__user__name__icontains=who) | Q(author__alias__icontains=who))
    page = page_of(request, found, 50)
    rows = zip(page, visible(access, list(page)), strict=True) if page else ()
    return {"access": access, "page": page, "rows": rows, "statuses": STATUSES}


@require_POST
@for_organizers
def review_submission(request: HttpRequest, access: CompetitionAccess, pk: int) -> HttpResponse:
    submission = upload_in(access, Submission, pk)
    if "again" in request.POST:
        submissions.score_again(actor=access.user, submission=submission)
    else:
        submissions.exclude(actor=access.user, submission=submission, reason=_reason(request))
    return _back_to("all_submissions", request, access)


@require_POST
@for_organizers
def review_refit(request: HttpRequest, access: CompetitionAccess, pk: int) -> HttpResponse:
    refit = upload_in(access, Refit, pk)
    if "again" in request.POST:
        refits.score_again(actor=access.user, refit=refit)
    else:
        refits.exclude(actor=access.user, refit=refit, reason=_reason(request))
    return _back_to("all_refits", request, access)


def _reason(request: HttpRequest) -> str:
    """Empty for restoring an upload."""
    reason = request.POST.get("reason", "").replace("\0", "")
    if not reason.strip() and "restore" not in request.POST:
        raise Refusal("Give the reason for excluding it. The team will see that.")
    return reason


def _back_to(listing: str, request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    return redirect(reverse(listing, args=[access.competition.slug], query=request.GET))
