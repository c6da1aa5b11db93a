"""The lists of every submission and every refit, where organizers exclude and restore them."""

from typing import Any

from django.db.models import Q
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
VISIBLE: dict[type[Upload], Any] = {Submission: visible_scores, Refit: visible_refits}
SCORED_BY = {Submission: score, Refit: score_refits}


@require_safe
@for_organizers
def all_uploads(
    request: HttpRequest, access: CompetitionAccess, kind: type[Submission | Refit]
) -> HttpResponse:
    status, who = request.GET.get("status", ""), request.GET.get("who", "").strip()
    uploads = kind.objects.filter(competition=access.competition)
    found = uploads.select_related("author__user").order_by("-pk")
    if status == "excluded":
        found = found.exclude(excluded_because="")
    elif status.isalpha():
        found = found.filter(status=status)
    if who:
        found = found.filter(Q(author__user__name__icontains=who) | Q(author__alias__icontains=who))
    page = page_of(request, found, 50)
    rows = zip(page, VISIBLE[kind](access, list(page)), strict=True) if page else ()
    context = {"access": access, "page": page, "rows": rows, "statuses": STATUSES}
    return render(request, f"organize/{kind._meta.model_name}s.html", context)


@require_POST
@for_organizers
def review(
    request: HttpRequest, access: CompetitionAccess, kind: type[Upload], pk: int
) -> HttpResponse:
    upload = upload_in(access, kind, pk)
    reason = request.POST.get("reason", "").replace("\0", "")
    if "again" in request.POST:
        score_again(actor=access.user, upload=upload, task=SCORED_BY[kind])
    elif reason.strip() or "restore" in request.POST:
        exclude(actor=access.user, upload=upload, reason=reason)
    else:
        raise Refusal("Give the reason for excluding it. The team will see that.")
    listing = "all_refits" if kind is Refit else "all_submissions"
    return redirect(reverse(listing, args=[access.competition.slug], query=request.GET))
