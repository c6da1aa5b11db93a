from typing import Any

from django.http import HttpRequest
from ninja import Router

from competition.core.bodies import Body
from competition.core.errors import Refusal
from competition.core.jobs import wait_for
from competition.courses.access import user_of
from competition.definition.access import visit_to
from competition.definition.api import read_competition
from competition.organize.rescoring import start_rescore

router = Router()


class Rescore(Body):
    metric: str | None = None
    outcomes: dict[str, str | float] = {}


@router.post("/competitions/{slug}/rescore")
def rescore(request: HttpRequest, slug: str, body: Rescore) -> dict[str, Any]:
    """Change the metric, or correct outcomes by id. It answers once the boards have switched."""
    visit = visit_to(user_of(request), slug, organizer=True)
    job = start_rescore(
        actor=visit.user, competition=visit.competition, metric=body.metric, outcomes=body.outcomes
    )
    if wait_for(job).status != "done":
        raise Refusal(" ".join(job.problems) or "The rescore is still waiting for a worker.")
    return read_competition(request, slug)
