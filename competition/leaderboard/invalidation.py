"""Saving a field that the boards show marks them as stale, whoever saves it."""

from collections.abc import Collection

from django.db.models import Model

from competition.courses.models import Course, Membership, User
from competition.submissions.models import Team
from competition.submissions.teams import mark_changed

ON_THE_BOARDS: dict[type[Model], set[str]] = {
    User: {"name"},
    Membership: {"alias", "is_organizer", "removed"},
    Team: {"name", "chosen"},
}


def mark_stale(
    sender: type[Model],
    instance: Model,
    created: bool,
    update_fields: Collection[str] | None,
    **_: object,
) -> None:
    if created or (update_fields and ON_THE_BOARDS[sender].isdisjoint(update_fields)):
        return
    if isinstance(instance, Team):
        mark_changed(instance.competition, Team.objects.filter(pk=instance.pk))
    elif isinstance(instance, Membership):
        instance.course.touch()
    else:
        for course in Course.objects.filter(memberships__user=instance.pk).order_by("pk"):
            course.touch()
