from typing import Any

from django.http import HttpRequest
from ninja import Router, Status
from pydantic import create_model

from competition.core.errors import Refusal
from competition.core.jobs import wait_for
from competition.core.shapes import Body
from competition.courses.access import user_of
from competition.definition.access import access_to
from competition.definition.api import (
    Defined,
    Described,
    change_competition,
    describe,
    get_competition,
    warnings_of,
)
from competition.organize.running import actions, attachment_views, benchmark_views, outcome_views
from competition.organize.running.rescoring import start_rescore
from scoring.metrics import METRICS

router = Router()
router.add_router("", attachment_views.router)
router.add_router("", benchmark_views.router)
router.add_router("", outcome_views.router)
# A path's methods must all be on one router, and only this app can delete.
router.get("/competitions/{slug}", response=Described)(get_competition)
router.put("/competitions/{slug}", response=Defined)(change_competition)


@router.delete("/competitions/{slug}", response={204: None})
def delete_competition(request: HttpRequest, slug: str, confirm: str = "") -> Status[None]:
    """Delete it for good, with its submissions and grades. `confirm` must repeat the slug."""
    access = access_to(user_of(request), slug, organizer=True)
    if confirm != slug:
        raise Refusal(f"Nothing was deleted. To confirm, add ?confirm={slug}.")
    competition = access.competition
    actions.delete(actor=access.user, competition=competition, typed_name=competition.title)
    return Status(204, None)


_PARAMETERS: dict[str, Any] = {
    key: (Any, None) for metric in METRICS.values() for key in metric.takes.model_fields
}


class Rescore(create_model("Parameters", __base__=Body, **_PARAMETERS)):  # type: ignore[misc]
    """Beside `outcomes`, the keys are those of `[score]`."""

    metric: str | dict[str, str] | None = None
    also: list[str] | None = None
    outcomes: dict[str, str | float] = {}


class Rescored(Described):
    warnings: list[str]


@router.post("/competitions/{slug}/rescore", response=Rescored)
def rescore(request: HttpRequest, slug: str, body: Rescore) -> Rescored:
    """Change the metric, or correct outcomes by id. It answers once the boards have switched."""
    access = access_to(user_of(request), slug, organizer=True)
    job = start_rescore(
        actor=access.user,
        competition=access.competition,
        score=body.model_dump(exclude={"outcomes"}, exclude_unset=True),
        outcomes=body.outcomes,
    )
    if wait_for(job).status != "done":
        raise Refusal(" ".join(job.problems) or "The rescore is still waiting for a worker.")
    access = access_to(access.user, slug)
    return Rescored(**vars(describe(access)), warnings=warnings_of(access.solution))
