from datetime import datetime

from django.http import HttpRequest, HttpResponseBase
from ninja import File, Form, Router, Schema, Status, UploadedFile
from pydantic import Field

from competition.core.shapes import FILE_ANSWER
from competition.courses.access import user_of
from competition.definition.access import access_to
from competition.submissions.hand_ins import actions
from competition.submissions.hand_ins.downloads import hand_in_file, hand_ins_zip
from competition.submissions.hand_ins.queries import Work, own_work, work_of_class
from competition.submissions.models import HandIn

router = Router()


class ShownHandIn(Schema):
    id: int
    kind: str
    file_name: str
    size: int = Field(validation_alias="file_size")
    sha256: str = Field(validation_alias="file_digest")
    received_at: datetime
    days_late: int


class OwnHandIns(Schema):
    rows: list[ShownHandIn]
    missing: list[str]

    @staticmethod
    def resolve_rows(work: Work) -> list[HandIn]:
        return list(work.newest.values())


class TeamHandIns(OwnHandIns):
    team: str = Field(validation_alias="name")
    members: list[str]

    @staticmethod
    def resolve_members(work: Work) -> list[str]:
        return [member.user.name for member in work.members]


class ClassHandIns(Schema):
    teams: list[TeamHandIns]


@router.post("/competitions/{slug}/hand-in", response={201: ShownHandIn}, url_name="hand_in")
def hand_in(
    request: HttpRequest, slug: str, file: File[UploadedFile], kind: Form[str]
) -> Status[HandIn]:
    """Hand in one of `rules.hand_in`. It replaces your team's earlier one of that kind."""
    access = access_to(user_of(request), slug)
    return Status(201, actions.hand_in(access=access, upload=file, kind=kind))


@router.get("/competitions/{slug}/hand-in", response=OwnHandIns, url_name="hand_in")
def list_own_hand_ins(request: HttpRequest, slug: str) -> Work:
    """Your team's newest of each kind, and the kinds that it lacks."""
    return own_work(access_to(user_of(request), slug))


@router.get("/competitions/{slug}/hand-ins", response=ClassHandIns)
def list_hand_ins(request: HttpRequest, slug: str) -> dict[str, list[Work]]:
    """For organizers: the same for every team, and for each student who has none yet."""
    competition = access_to(user_of(request), slug, organizer=True).competition
    return {"teams": work_of_class(competition)}


@router.get("/competitions/{slug}/hand-ins.zip", openapi_extra=FILE_ANSWER)
def read_hand_ins(request: HttpRequest, slug: str) -> HttpResponseBase:
    """For organizers: a folder for each team."""
    return hand_ins_zip(access_to(user_of(request), slug, organizer=True).competition)


@router.get("/competitions/{slug}/hand-ins/{int:id}", openapi_extra=FILE_ANSWER)
def read_hand_in(request: HttpRequest, slug: str, id: int) -> HttpResponseBase:
    """The file, for its team and organizers."""
    return hand_in_file(access_to(user_of(request), slug), id)
