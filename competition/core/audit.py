"""Who changed what, when, and from which value to which."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime

from django.contrib.auth.base_user import AbstractBaseUser
from django.db.models import Model, QuerySet

from competition.core.models import AuditEntry, ChangedValue, subject_of
from competition.core.web import when


def record(
    *,
    actor: AbstractBaseUser | None,
    subject: Model,
    text: str,
    changes: Mapping[str, tuple[object, object]] | None = None,
) -> None:
    """Add an entry. An actor of None is the schedule.

    `changes` gives the old and the new value of each thing, by the name that pages use for it.
    Those that are equal are left out.
    """
    AuditEntry.objects.create(
        actor_id=actor.pk if actor else None,
        subject=subject_of(subject),
        text=text,
        changes=[
            ChangedValue(what=what, old=_in_words(old), new=_in_words(new))
            for what, (old, new) in (changes or {}).items()
            if old != new
        ],
    )


def trail(subject: Model) -> QuerySet[AuditEntry]:
    entries = AuditEntry.objects.filter(subject=subject_of(subject))
    return entries.select_related("actor").order_by("-pk")


def redact(entries: Iterable[AuditEntry], clean: Callable[[str], str]) -> None:
    """Pass every text of these entries through `clean`, their old and new values included."""
    for entry in entries:
        text = clean(entry.text)
        changes = [
            ChangedValue(what=clean(one["what"]), old=clean(one["old"]), new=clean(one["new"]))
            for one in entry.changes
        ]
        if (text, changes) != (entry.text, entry.changes):
            entry.text, entry.changes = text, changes
            entry.save(update_fields=["text", "changes"])


def _in_words(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case datetime():
            return when(value)
        case list() | tuple():
            return ", ".join(map(_in_words, value))
        case dict():
            pairs = (f"{key} = {_in_words(one)}" for key, one in value.items() if one is not None)
            return f"({'; '.join(pairs)})" if value else ""
    return str(value)
