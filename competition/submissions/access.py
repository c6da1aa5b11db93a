"""A submission or a refit is for its team and the organizers. To anyone else it doesn't exist."""

from contextlib import suppress
from typing import cast

from django.db.models import F

from competition.core.errors import NotFound
from competition.courses.models import User
from competition.definition.access import CompetitionAccess, access_to
from competition.submissions.models import AnyUpload


def upload_for(user: User, kind: type[AnyUpload], pk: int) -> tuple[CompetitionAccess, AnyUpload]:
    for upload in kind._default_manager.filter(pk=pk).annotate(slug=F("competition__slug")):
        with suppress(NotFound):
            access = access_to(user, vars(upload)["slug"])
            own = upload.teams.filter(members__membership=access.membership)
            if access.organizer or own.exists():
                return access, cast(AnyUpload, upload)
    raise NotFound(f"You have no {kind(pk=pk).label}.")


def upload_in(access: CompetitionAccess, kind: type[AnyUpload], pk: int) -> AnyUpload:
    upload = upload_for(access.user, kind, pk)[1]
    if upload.competition_id != access.competition.pk:
        raise NotFound(f"This competition has no {upload.label}.")
    return upload
