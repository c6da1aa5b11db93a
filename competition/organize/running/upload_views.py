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
from competition.refits.models import Refit
from competition.refits.queries import visible_refits
from competition.refits.tasks import score_refits
from competition.submissions.access import upload_in
from competition.submissions.actions import exclude, score_again
from competition.submissions.models import Submission, Upload
from competition.submissions.queries import visible_scores
from competition.submissions.tasks import score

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
    return _review(request, access, upload_in(access, Submission, pk), score)


@require_POST
@for_organizers
def review_refit(request: HttpRequest, access: CompetitionAccess, pk: int) -> HttpResponse:
    return _review(request, access, upload_in(access, Refit, pk), score_refits)


def _review(
    request: HttpRequest, access: CompetitionAccess, upload: Upload, task: object
) -> HttpResponse:
    reason = request.POST.get("reason", "").replace("\0", "")
    if "again" in request.POST:
        score_again(actor=access.user, upload=upload, task=task)
    elif reason.strip() or "restore" in request.POST:
        exclude(actor=access.user, upload=upload, reason=reason)
    else:
        raise Refusal("Give the reason for excluding it. The team will see that.")
    listing = "all_refits" if isinstance(upload, Refit) else "all_submissions"
    return redirect(reverse(listing, args=[access.competition.slug], query=request.GET))
