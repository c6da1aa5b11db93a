"""The page and the API's calls for attachments."""

from contextlib import suppress
from datetime import datetime

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from ninja import File, Form, Router, Status, UploadedFile
from pydantic import BaseModel

from competition.core.errors import NotFound, Refusal
from competition.core.jobs import wait_for
from competition.core.web import form_page
from competition.courses.access import user_of
from competition.definition.access import CompetitionAccess, access_to, for_organizers
from competition.definition.attachments import actions
from competition.definition.attachments.queries import attachment_named, standing_of
from competition.definition.models import AUDIENCES, Attachment

router = Router()


class ShownAttachment(BaseModel):
    """`status` is `checking`, `held` (for a leak that isn't accepted) or `ready`."""

    name: str
    size: int
    audience: str
    uploaded_at: datetime
    status: str
    leaks: list[str]
    warnings: list[str]


class Attachments(BaseModel):
    rows: list[ShownAttachment]


def shown_attachment(attachment: Attachment) -> ShownAttachment:
    standing = standing_of(attachment)
    return ShownAttachment(
        **{key: getattr(attachment, key) for key in ("name", "size", "audience", "uploaded_at")},
        status=standing.status,
        leaks=list(dict.fromkeys(leak.kind for leak in standing.leaks)),
        warnings=[leak.message for leak in standing.leaks],
    )


@router.post("/competitions/{slug}/attachments", response={201: ShownAttachment})
def attach(
    request: HttpRequest, slug: str, file: File[UploadedFile], audience: Form[str] = "class"
) -> Status[ShownAttachment]:
    """Attach a file, in place of any of that name. It answers once the file is checked."""
    access = access_to(user_of(request), slug, organizer=True)
    attachment, job = actions.attach(
        actor=access.user, competition=access.competition, upload=file, audience=audience
    )
    if job:
        with suppress(NotFound):  # a newer check has replaced this one
            wait_for(job)
    return Status(201, read_attachment(request, slug, attachment.name))


@router.get("/competitions/{slug}/attachments", response=Attachments)
def list_attachments(request: HttpRequest, slug: str) -> Attachments:
    """For organizers: every attachment, with its status and its leaks."""
    competition = access_to(user_of(request), slug, organizer=True).competition
    return Attachments(rows=[shown_attachment(one) for one in competition.attachments.all()])


@router.get("/competitions/{slug}/attachments/{name}", response=ShownAttachment)
def read_attachment(request: HttpRequest, slug: str, name: str) -> ShownAttachment:
    """For organizers: one attachment's status and leaks."""
    competition = access_to(user_of(request), slug, organizer=True).competition
    return shown_attachment(attachment_named(competition, name))


@router.delete("/competitions/{slug}/attachments/{name}", response={204: None})
def remove_attachment(request: HttpRequest, slug: str, name: str) -> Status[None]:
    """Delete it."""
    access = access_to(user_of(request), slug, organizer=True)
    actions.remove(actor=access.user, competition=access.competition, name=name)
    return Status(204, None)


@router.post("/competitions/{slug}/attachments/{name}/accept", response=ShownAttachment)
def accept_attachment(request: HttpRequest, slug: str, name: str) -> ShownAttachment:
    """Let the class have a file that is held back, despite its leaks."""
    access = access_to(user_of(request), slug, organizer=True)
    actions.accept(actor=access.user, competition=access.competition, name=name)
    return read_attachment(request, slug, name)


@form_page
@for_organizers
def page(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    competition = access.competition
    if request.method == "POST":
        _change(request, access)
        return redirect("attachments", competition.slug)
    standings = [standing_of(one) for one in competition.attachments.all()]
    context = {
        "access": access,
        "standings": standings,
        "checking": any(one.status == "checking" for one in standings),
        "audiences": AUDIENCES,
        "limits": actions.LIMITS,
    }
    return render(request, "organize/attachments.html", context)


def _change(request: HttpRequest, access: CompetitionAccess) -> None:
    actor, competition, sent = access.user, access.competition, request.POST
    if "remove" in sent:
        actions.remove(actor=actor, competition=competition, name=sent["remove"])
    elif "accept" in sent:
        seen = sent.get("version", "")
        actions.accept(actor=actor, competition=competition, name=sent["accept"], seen=seen)
    elif "file" not in request.FILES:
        raise Refusal("Choose a file first.")
    for upload in request.FILES.getlist("file"):
        try:
            audience = sent.get("audience", "class")
            actions.attach(actor=actor, competition=competition, upload=upload, audience=audience)
        except Refusal as refusal:  # the other files go on
            messages.error(request, str(refusal))
