from django.http import HttpRequest
from ninja import File, Form, Router, Status, UploadedFile
from pydantic import BaseModel

from competition.courses.access import user_of
from competition.definition.access import access_to
from competition.refits import actions
from competition.refits.models import Refit
from competition.refits.queries import VisibleRefit, own_refits, visible_refits
from competition.submissions.access import upload_for

router = Router()


class Refits(BaseModel):
    rows: list[VisibleRefit]


@router.post("/competitions/{slug}/refits", response={202: VisibleRefit}, url_name="refits")
def send_refit(
    request: HttpRequest,
    slug: str,
    file: File[UploadedFile],
    note: Form[str] = "",
    settings: Form[str] = "",
    submission: Form[int | None] = None,
) -> Status[VisibleRefit]:
    """Upload a method's predictions on every split of folds.csv. It uses no attempt.

    `submission` is the id of the same method's submission. Read the refit again until its status
    is no longer `queued`.
    """
    access = access_to(user_of(request), slug)
    refit = actions.send_refit(
        access=access, upload=file, note=note, settings=settings, submission=submission
    )
    return Status(202, visible_refits(access, [refit])[0])


@router.get("/competitions/{slug}/refits", response=Refits, url_name="refits")
def list_refits(request: HttpRequest, slug: str) -> Refits:
    """Your team's refits, oldest first."""
    access = access_to(user_of(request), slug)
    access.require_started()
    return Refits(rows=visible_refits(access, own_refits(access)))


@router.get("/refits/{int:id}", response=VisibleRefit)
def read_refit(request: HttpRequest, id: int) -> VisibleRefit:
    """Its status, and the scores that you may see."""
    access, refit = upload_for(user_of(request), Refit, id)
    return visible_refits(access, [refit])[0]
