from datetime import datetime

from django.http import HttpRequest, HttpResponseBase
from ninja import File, Form, Router, Status, UploadedFile
from pydantic import BaseModel

from competition.courses.access import user_of
from competition.definition.access import access_to
from competition.submissions.hand_ins import actions
from competition.submissions.hand_ins.downloads import hand_in_file, hand_ins_zip
from competition.submissions.hand_ins.queries import Work, own_work, work_of_class
from competition.submissions.models import HandIn

router = Router()


class ShownHandIn(BaseModel):
    id: int
    kind: str
    file_name: str
    size: int
    sha256: str
    received_at: datetime
    days_late: int


class OwnHandIns(BaseModel):
    rows: list[ShownHandIn]
    missing: list[str]


class TeamHandIns(OwnHandIns):
    team: str
    members: list[str]


class ClassHandIns(BaseModel):
    teams: list[TeamHandIns]


def _one(hand_in: HandIn) -> ShownHandIn:
    return ShownHandIn(
        id=hand_in.pk,
        kind=hand_in.kind,
        file_name=hand_in.file_name,
        size=hand_in.file_size,
        sha256=hand_in.file_digest,
        received_at=hand_in.received_at,
        days_late=hand_in.days_late,
    )


def _all(work: Work) -> OwnHandIns:
    return OwnHandIns(rows=[_one(one) for one in work.newest.values()], missing=work.missing)


@router.post("/competitions/{slug}/hand-in", response={201: ShownHandIn}, url_name="hand_in")
def hand_in(
    request: HttpRequest, slug: str, file: File[UploadedFile], kind: Form[str]
) -> Status[ShownHandIn]:
    """Hand in one of `rules.hand_in`. It replaces your team's earlier one of that kind."""
    access = access_to(user_of(request), slug)
    return Status(201, _one(actions.hand_in(access=access, upload=file, kind=kind)))


@router.get("/competitions/{slug}/hand-in", response=OwnHandIns, url_name="hand_in")
def list_own_hand_ins(request: HttpRequest, slug: str) -> OwnHandIns:
    """Your team's newest of each kind, and the kinds that it lacks."""
    return _all(own_work(access_to(user_of(request), slug)))


@router.get("/competitions/{slug}/hand-ins", response=ClassHandIns)
def list_hand_ins(request: HttpRequest, slug: str) -> ClassHandIns:
    """For organizers: the same for every team, and for each student who has none yet."""
    competition = access_to(user_of(request), slug, organizer=True).competition
    teams = [
        TeamHandIns(**vars(_all(work)), team=work.name, members=[m.user.name for m in work.members])
        for work in work_of_class(competition)
    ]
    return ClassHandIns(teams=teams)


@router.get("/competitions/{slug}/hand-ins.zip")
def read_hand_ins(request: HttpRequest, slug: str) -> HttpResponseBase:
    """For organizers: a folder for each team."""
    return hand_ins_zip(access_to(user_of(request), slug, organizer=True).competition)


@router.get("/competitions/{slug}/hand-ins/{int:id}")
def read_hand_in(request: HttpRequest, slug: str, id: int) -> HttpResponseBase:
    """The file, for its team and organizers."""
    return hand_in_file(access_to(user_of(request), slug), id)
