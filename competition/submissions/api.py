from dataclasses import asdict
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from ninja import File, Form, Router, Status, UploadedFile

from competition.courses.access import user_of
from competition.definition.access import Visit, visit_to
from competition.definition.api import read_competition
from competition.submissions import actions, deadlines
from competition.submissions.access import submission_for
from competition.submissions.downloads import competition_file
from competition.submissions.models import Submission
from competition.submissions.queries import own_submissions, show
from competition.submissions.teams import team_of

router = Router()


def _one(visit: Visit, submission: Submission) -> dict[str, Any]:
    return asdict(show(visit, [submission])[0])


@router.get("/competitions/{slug}/files/{name}")
def read_file(request: HttpRequest, slug: str, name: str, team: str = "") -> HttpResponseBase:
    """train.csv, test.csv, sample_submission.csv; for organizers, solution.csv."""
    return competition_file(visit_to(user_of(request), slug), name, team)


@router.post("/competitions/{slug}/submissions", response={202: dict[str, Any]})
def submit(
    request: HttpRequest,
    slug: str,
    file: File[UploadedFile],
    note: Form[str] = "",
    test: Form[str] = "",
) -> Any:
    """Upload predictions. Read the submission again until its status is no longer `queued`."""
    visit = visit_to(user_of(request), slug)
    return Status(202, _one(visit, actions.submit(visit=visit, upload=file, note=note, test=test)))


@router.get("/competitions/{slug}/submissions")
def list_submissions(request: HttpRequest, slug: str) -> dict[str, Any]:
    """Your team's submissions, oldest first, and the one that it has selected."""
    visit = visit_to(user_of(request), slug)
    visit.require_started()
    team = team_of(visit)
    rows = [asdict(shown) for shown in show(visit, own_submissions(visit))]
    return {"rows": rows, "selected": team and team.selected_id}


@router.get("/submissions/{int:id}")
def read_submission(request: HttpRequest, id: int) -> dict[str, Any]:
    return _one(*submission_for(user_of(request), id))


@router.post("/submissions/{int:id}/select")
def select(request: HttpRequest, id: int) -> dict[str, Any]:
    """Make it your team's final entry."""
    visit, submission = submission_for(user_of(request), id)
    actions.select(visit=visit, submission=submission)
    return _one(visit, submission)


@router.post("/competitions/{slug}/reveal")
def reveal(request: HttpRequest, slug: str, end_extensions: bool = False) -> dict[str, Any]:
    """Show the class the private scores. This is final."""
    visit = visit_to(user_of(request), slug, organizer=True)
    deadlines.reveal(actor=visit.user, competition=visit.competition, end_extensions=end_extensions)
    return read_competition(request, slug)
