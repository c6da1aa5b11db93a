"""Who may have which attachment."""

from dataclasses import dataclass
from typing import Literal

from django.http import FileResponse

from competition.core.errors import NotFound, Refusal
from competition.core.file_names import safe_name
from competition.core.jobs import latest_job
from competition.core.storage import load
from competition.core.streaming import stored_download
from competition.core.web import etag_of, opaque
from competition.definition.access import CompetitionAccess
from competition.definition.models import Attachment, Competition
from competition.definition.rounds.family import rounds_after, rounds_of
from scoring.leaks import Leak, attached
from scoring.leaks.attached_tables import is_quick_to_search
from scoring.tables.opening import SMALL

CHECK = "check_attachment"  # the kind of job


@dataclass(frozen=True)
class AttachmentStanding:
    """An attachment as organizers see it."""

    attachment: Attachment
    status: Literal["checking", "held", "ready"]
    leaks: list[Leak]

    @property
    def version(self) -> str:
        """By which a page that showed another file, or other leaks, is recognized."""
        return etag_of((self.attachment.pk, [leak.message for leak in self.leaks]))


def attachment_key(name: str) -> str:
    """Names that differ only in letter case are one file on Windows and macOS."""
    return safe_name(name).casefold()


def leaks_of(attachment: Attachment) -> list[Leak]:
    """Its own hidden outcomes are no secret once the solution is shared."""
    competition = attachment.competition
    only_later = competition.revealed or attachment.audience == "after_reveal"
    shared = only_later and competition.rules.share_solution
    return [leak for leak in attachment.leaks if not shared or leak.kind == attached.OTHERS]


def is_ready(attachment: Attachment) -> bool:
    return attachment.accepted or (attachment.checked and not leaks_of(attachment))


def standing_of(attachment: Attachment) -> AttachmentStanding:
    leaks = leaks_of(attachment)
    if not attachment.checked:
        job = latest_job(CHECK, attachment)
        if job is None or not job.problems:
            return AttachmentStanding(attachment, "checking", [])
        message = f"The file couldn't be checked for hidden outcomes. {' '.join(job.problems)}"
        leaks = [Leak(attached.UNCHECKED, message, [])]
    return AttachmentStanding(attachment, "ready" if is_ready(attachment) else "held", leaks)


def attachment_named(competition: Competition, name: str) -> Attachment:
    for attachment in competition.attachments.filter(key=attachment_key(name)):
        return attachment
    raise NotFound(f"This competition has no attachment called “{name[:60]}”.")


def attached_to_others(competition: Competition) -> list[Attachment]:
    """What the class has, or will get, from its course's other competitions. Each file once."""
    others = Attachment.objects.filter(
        competition__course=competition.course_id, competition__solution__isnull=False
    ).exclude(competition__in=[competition, *rounds_of(competition), *rounds_after(competition)])
    if competition.whole_id:  # like those of later rounds, these come only after its own reveal
        others = others.exclude(competition=competition.whole_id, audience="after_reveal")
    newest_first = others.select_related("competition").order_by("-pk")
    return list({one.file: one for one in newest_first if is_ready(one)}.values())


def are_quick_to_search(attachments: list[Attachment]) -> bool:
    """Whether a request can afford to look for hidden outcomes in them."""
    try:
        return sum(one.size for one in attachments) <= SMALL.upload_bytes and all(
            is_quick_to_search(load(one.file)) for one in attachments
        )
    except Refusal:  # damaged, which is for the job to deal with
        return False


def attachments_for(access: CompetitionAccess) -> list[Attachment]:
    """Those that this person may download. Of the others they learn nothing, not even a name."""
    if not access.started:
        return []
    competition = access.competition
    found = list(competition.attachments.all())
    if competition.whole:
        found += competition.whole.attachments.exclude(key__in=[one.key for one in found])
    return [
        one
        for one in found
        if access.organizer
        or (is_ready(one) and (one.audience == "class" or one.competition.revealed))
    ]


def attachment_file(access: CompetitionAccess, name: str) -> FileResponse:
    """For a name that is none of Holdout's own files."""
    attachments = attachments_for(access)
    for attachment in attachments:
        if attachment.key == attachment_key(name):
            return opaque(stored_download(attachment.name, attachment.file))
    names = [*access.files, *(attachment.name for attachment in attachments)]
    raise NotFound(f"This competition's files are {', '.join(names)}.")
