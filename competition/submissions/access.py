"""A submission is for its team and the organizers. To anyone else it doesn't exist."""

from contextlib import suppress

from django.db.models import F

from competition.core.errors import NotFound
from competition.courses.models import User
from competition.definition.access import CompetitionAccess, access_to
from competition.submissions.models import Submission, Team


def submission_for(user: User, pk: int) -> tuple[CompetitionAccess, Submission]:
    for submission in Submission.objects.filter(pk=pk).annotate(slug=F("competition__slug")):
        with suppress(NotFound):
            access = access_to(user, vars(submission)["slug"])
            own = Team.objects.filter(history=pk, members__membership=access.membership)
            if access.organizer or own.exists():
                return access, submission
    raise NotFound(f"You have no submission {pk}.")


def submission_in(access: CompetitionAccess, pk: int) -> Submission:
    submission = submission_for(access.user, pk)[1]
    if submission.competition_id != access.competition.pk:
        raise NotFound(f"This competition has no submission {pk}.")
    return submission
