"""Uploading outcomes that arrive later, on a page and by the API."""

from datetime import UTC, datetime
from typing import IO

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from ninja import File, Router, UploadedFile

from competition.core.arrival import arrived_at
from competition.core.errors import Conflict, Refusal
from competition.core.jobs import latest_job, wait_for
from competition.core.models import Job
from competition.core.storage import store
from competition.core.web import chosen_file, form_page
from competition.courses.access import user_of
from competition.definition.access import CompetitionAccess, access_to, for_organizers
from competition.definition.api import Described, describe
from competition.definition.rounds.family import require_no_rounds
from competition.organize.running.rescoring import RescoreArguments, queue_rescore, ready_to_rescore
from scoring.tables.opening import is_small

router = Router()


def upload_outcomes(*, access: CompetitionAccess, upload: IO[bytes]) -> Job:
    """Start the rescore that reads a file of outcomes, and scores everything on them."""
    require_no_rounds(access.competition)
    if not access.competition.spec.split.outcomes_later:
        raise Conflict(
            "This competition waits for no outcomes, as split.outcomes_later is off. "
            "To change an outcome, rescore it."
        )
    data = upload.read()
    file = store("tables", data)
    small = is_small(data)
    with transaction.atomic():
        competition = ready_to_rescore(access.competition)
        # What the class can't see yet has none of its predictions to make late.
        at = arrived_at().timestamp() if competition.published else None
        return queue_rescore(access.user, competition, small=small, upload=file, uploaded_at=at)


@router.post("/competitions/{slug}/outcomes", response=Described)
def post_outcomes(request: HttpRequest, slug: str, file: File[UploadedFile]) -> Described:
    """The id and the outcome, for some or all hidden rows. It answers once all is scored."""
    access = access_to(user_of(request), slug, organizer=True)
    job = wait_for(upload_outcomes(access=access, upload=file))
    if job.status != "done":
        raise Refusal(" ".join(job.problems) or "The outcomes are still waiting for a worker.")
    return describe(access_to(access.user, slug))


@form_page
@for_organizers
def page(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    competition = access.competition
    if request.method == "POST":
        upload = chosen_file(request, "Choose a file of outcomes first.")
        upload_outcomes(access=access, upload=upload)
        return redirect("outcomes", competition.slug)
    if not competition.spec.split.outcomes_later:
        return redirect("rescore", competition.slug)
    facts, job = access.solution.facts, latest_job("rescore", competition)
    context = {
        "access": access,
        "job": job if job and (job.queued or RescoreArguments.of(job).upload) else None,
        "sides": [
            (side, getattr(facts.scored_sizes, side).rows, rows)
            for side in ("public", "private")
            if (rows := getattr(facts.sizes, side).rows)
        ],
        "uploads": [(datetime.fromtimestamp(at, UTC), rows) for at, rows in facts.uploads[::-1]],
    }
    return render(request, "organize/outcomes.html", context)
