"""Attaching a file, accepting its leaks, removing it, and what a new split or a clone does."""

import re

from django.core.files.base import File
from django.db import transaction

from competition.core import audit
from competition.core.discarding import deleted_if_refused
from competition.core.errors import Conflict, Refusal, TooLarge
from competition.core.file_names import safe_name
from competition.core.jobs import Arguments, start_job
from competition.core.models import Job, subject_of
from competition.core.storage import store
from competition.courses.models import User
from competition.definition.actions import is_quick_to_prepare, locked
from competition.definition.attachments.queries import (
    CHECK,
    are_quick_to_search,
    attachment_key,
    attachment_named,
    standing_of,
)
from competition.definition.models import AUDIENCES, Attachment, Competition
from competition.definition.rounds.family import rounds_before
from scoring.wording import joined

MOST_ATTACHMENTS, MOST_BYTES, MOST_BYTES_IN_ALL = 100, 10**9, 5 * 10**9
LIMITS = f"Up to {MOST_ATTACHMENTS} files of 1 GB each, and 5 GB in all."
_OWN = re.compile(r"(train|test|sample_submission|solution|folds)\.csv|.*_files\.zip")


def attach(
    *, actor: User, competition: Competition, upload: "File[bytes]", audience: str = "class"
) -> tuple[Attachment, Job | None]:
    """Store a file in place of any of the same name. Returns it, and the job that checks it."""
    name = safe_name(upload.name or "")
    if audience not in AUDIENCES:
        raise Refusal(f"The audience is {joined(list(AUDIENCES), 'or')}, not “{audience[:30]}”.")
    if _is_reserved(competition, name):
        raise Conflict(f"“{name}” is a name for one of Holdout's own files. Rename yours.")
    if not upload.size:
        raise Refusal(f"“{name}” is empty.")
    if upload.size > MOST_BYTES:
        raise TooLarge(f"“{name}” is too large. {LIMITS}")
    attachment = Attachment(
        name=name, key=attachment_key(name), size=upload.size, audience=audience
    )
    attachment.file = store("attachments", upload)
    with deleted_if_refused(attachment.file):
        return attachment, _add(actor, competition, attachment)


@transaction.atomic
def _add(actor: User, competition: Competition, attachment: Attachment) -> Job | None:
    attachment.competition = competition = locked(competition)
    sizes = list(competition.attachments.exclude(key=attachment.key).values_list("size", flat=True))
    if len(sizes) >= MOST_ATTACHMENTS or sum(sizes) + attachment.size > MOST_BYTES_IN_ALL:
        raise TooLarge(f"There is no room for “{attachment.name}”. {LIMITS}")
    changes = {}
    if replaced := competition.attachments.filter(key=attachment.key).first():
        changes["Audience"] = (AUDIENCES[replaced.audience], AUDIENCES[attachment.audience])
        replaced.delete()
    attachment.save()
    did, audience = "Replaced" if replaced else "Attached", AUDIENCES[attachment.audience].lower()
    text = f"{did} “{attachment.name}”: {audience}."
    audit.record(actor=actor, subject=competition, text=text, changes=changes)
    return _start_check(attachment)


@transaction.atomic
def accept(*, actor: User, competition: Competition, name: str, seen: str | None = None) -> None:
    """Let the class have a file despite its leaks. `seen` is the version that a page showed."""
    competition = locked(competition)
    standing = standing_of(attachment := attachment_named(competition, name))
    if standing.status == "checking":
        raise Conflict(f"“{attachment.name}” is still being checked.")
    if seen not in (None, standing.version):
        raise Conflict(f"“{attachment.name}” has changed since that page was shown. Look again.")
    if standing.status == "held":
        Attachment.objects.filter(pk=attachment.pk).update(accepted=True)
        for leak in standing.leaks:
            text = f"Accepted a leak in “{attachment.name}”: {leak.message}"
            audit.record(actor=actor, subject=competition, text=text)


@transaction.atomic
def remove(*, actor: User, competition: Competition, name: str) -> None:
    """Delete an attachment."""
    competition = locked(competition)
    (attachment := attachment_named(competition, name)).delete()
    audit.record(actor=actor, subject=competition, text=f"Removed “{attachment.name}”.")


def copy_attachments(original: Competition, copy: Competition) -> None:
    """Share the stored files with a competition whose split, once made, has them checked."""
    for one in original.attachments.all():
        fields = {name: getattr(one, name) for name in ("name", "key", "file", "size", "audience")}
        copy.attachments.create(**fields)


def check_again(competition: Competition) -> None:
    """Hold every attachment back until it is checked against new hidden outcomes.

    Call it with the competition locked.
    """
    attachments = list(competition.attachments.all())
    for one in attachments:
        # A new extra test may have taken its name.
        while _is_reserved(competition, one.name) or sum(a.key == one.key for a in attachments) > 1:
            one.name = safe_name(f"attached_{one.name}")
            one.key = attachment_key(one.name)
        one.checked, one.leaks, one.accepted = False, [], False
        one.save()
        _start_check(one)


def check_corrected(competition: Competition) -> None:
    """Check the attachments against corrected outcomes. The class keeps them meanwhile.

    Call it with the competition locked.
    """
    owners = [competition, *rounds_before(competition), *filter(None, [competition.whole])]
    for one in Attachment.objects.filter(competition__in=owners):
        _start_check(one)


def _is_reserved(competition: Competition, name: str) -> bool:
    tests = competition.spec.extra_tests
    own = {
        attachment_key(f"{part}_{test.name}.csv") for part in ("test", "solution") for test in tests
    }
    return attachment_key(name) in own or bool(_OWN.fullmatch(attachment_key(name)))


def _start_check(attachment: Attachment) -> Job | None:
    competition = attachment.competition
    if competition.solution_id is None:
        return None
    Job.objects.filter(subject=subject_of(attachment)).delete()
    quick = are_quick_to_search([attachment]) and is_quick_to_prepare(competition, competition.spec)
    return start_job(CHECK, attachment, Arguments(), quick=quick)
