from django.http import HttpRequest, HttpResponseBase
from ninja import File, Form, Router, Status, UploadedFile
from pydantic import BaseModel

from competition.core.shapes import FILE_ANSWER
from competition.courses.access import user_of
from competition.definition.access import CompetitionAccess, access_to
from competition.definition.api import Described, read_competition
from competition.submissions import actions, deadlines, final_entries
from competition.submissions.access import upload_for
from competition.submissions.downloads import competition_file
from competition.submissions.hand_ins import api as hand_ins
from competition.submissions.models import Submission
from competition.submissions.queries import VisibleSubmission, own_submissions, visible_scores
from competition.submissions.reviews import review_team
from competition.submissions.starters.columns import HandedOutColumns, handed_out_columns
from competition.submissions.teams import team_of

router = Router()
router.add_router("", hand_ins.router)


class Submissions(BaseModel):
    rows: list[VisibleSubmission]
    selected: int | None  # the first of `chosen`
    chosen: list[int]
    final_entries: list[int]  # those, and the defaults that fill the other places


def _one(access: CompetitionAccess, submission: Submission) -> VisibleSubmission:
    return visible_scores(access, [submission])[0]


@router.get("/competitions/{slug}/files/{name}", openapi_extra=FILE_ANSWER)
def read_file(request: HttpRequest, slug: str, name: str, team: str = "") -> HttpResponseBase:
    """train.csv, test.csv, sample_submission.csv; for organizers, solution.csv."""
    return competition_file(access_to(user_of(request), slug), name, team)


@router.get("/competitions/{slug}/columns", response=HandedOutColumns)
def read_columns(request: HttpRequest, slug: str) -> HandedOutColumns:
    """What the columns of train.csv hold, and which columns a file of predictions needs."""
    return handed_out_columns(access_to(user_of(request), slug).solution)


@router.post("/competitions/{slug}/submissions", response={202: VisibleSubmission})
def submit(
    request: HttpRequest,
    slug: str,
    file: File[UploadedFile],
    note: Form[str] = "",
    test: Form[str] = "",
    settings: Form[str] = "",
) -> Status[VisibleSubmission]:
    """Upload predictions. Read the submission again until its status is no longer `queued`."""
    access = access_to(user_of(request), slug)
    submission = actions.submit(access=access, upload=file, note=note, test=test, settings=settings)
    return Status(202, _one(access, submission))


@router.get("/competitions/{slug}/submissions", response=Submissions)
def list_submissions(request: HttpRequest, slug: str) -> Submissions:
    """Your team's submissions, oldest first, and its final entries."""
    access = access_to(user_of(request), slug)
    access.require_started()
    rows = visible_scores(access, own_submissions(access))
    days = review_team(access.solution, team_of(access))
    chosen = [pk for day in days for pk in day.chosen]
    entries = [pk for day in days for pk in day.final_entries]
    selected = next(iter(chosen), None)
    return Submissions(rows=rows, selected=selected, chosen=chosen, final_entries=entries)


@router.get("/submissions/{int:id}", response=VisibleSubmission)
def read_submission(request: HttpRequest, id: int) -> VisibleSubmission:
    """Its status, and the scores that you may see."""
    return _one(*upload_for(user_of(request), Submission, id))


@router.post("/submissions/{int:id}/select", response=VisibleSubmission)
def select(request: HttpRequest, id: int) -> VisibleSubmission:
    """Make it one of your team's final entries."""
    access, submission = upload_for(user_of(request), Submission, id)
    final_entries.select(access=access, submission=submission)
    return _one(access, submission)


@router.post("/submissions/{int:id}/unselect", response=VisibleSubmission)
def unselect(request: HttpRequest, id: int) -> VisibleSubmission:
    """Leave its place among your team's final entries to the default."""
    access, submission = upload_for(user_of(request), Submission, id)
    final_entries.unselect(access=access, submission=submission)
    return _one(access, submission)


@router.post("/competitions/{slug}/reveal", response=Described)
def reveal(request: HttpRequest, slug: str, end_extensions: bool = False) -> Described:
    """Show the class the private scores. This is final."""
    access = access_to(user_of(request), slug, organizer=True)
    deadlines.reveal(
        actor=access.user, competition=access.competition, end_extensions=end_extensions
    )
    return read_competition(request, slug)
