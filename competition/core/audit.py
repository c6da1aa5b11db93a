"""Who changed what, and when."""

from django.contrib.auth.base_user import AbstractBaseUser
from django.db.models import Model, QuerySet

from competition.core.models import AuditEntry, subject_of


def record(*, actor: AbstractBaseUser | None, subject: Model, text: str) -> None:
    """An actor of None is the schedule."""
    AuditEntry.objects.create(
        actor_id=actor.pk if actor else None, subject=subject_of(subject), text=text
    )


def trail(subject: Model) -> QuerySet[AuditEntry]:
    entries = AuditEntry.objects.filter(subject=subject_of(subject))
    return entries.select_related("actor").order_by("-pk")
