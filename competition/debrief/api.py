from typing import Any

from django.http import HttpRequest
from ninja import Router

from competition.courses.access import user_of
from competition.debrief.queries import Debrief
from competition.definition.access import access_to

router = Router()
RESPLIT_FIELDS = ("model", "mean", "sd", "win_share", "kind_win_share")


@router.get("/competitions/{slug}/debrief")
def debrief(request: HttpRequest, slug: str) -> dict[str, Any]:
    """Ask again until `pending` is 0. A part that couldn't be computed is named in `problems`."""
    found = Debrief(access_to(user_of(request), slug))
    pending, models = found.pending, found.of_references.content.get("models", [])
    return {
        "pending": pending,
        "problems": [problem for job in found.jobs for problem in job.problems],
        "resplits": [{field: model[field] for field in RESPLIT_FIELDS} for model in models],
        "groups": [row for column in found.groups for row in found.group_rows(column)],
    }
