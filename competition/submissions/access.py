"""A submission is for its team and the organizers. To anyone else it doesn't exist."""

from contextlib import suppress

from django.db.models import F, QuerySet

from competition.core.errors import NotFound
from competition.core.prepared import prepared
from competition.courses.models import User
from competition.definition.access import CompetitionAccess, access_to
from competition.submissions.models import Submission, Team


@prepared
def _submission(pk: int) -> QuerySet[Submission]:
    return Submission.objects.filter(pk=pk).annotate(slug=F("competition__slug"))


@prepared
def _in_history(pk: int, membership: int) -> QuerySet[Team, int]:
    teams = Team.objects.filter(history=pk, members__membership=membership)
    return teams.values_list("pk", flat=True)


def submission_for(user: User, pk: int) -> tuple[CompetitionAccess, Submission]:
    for submission in _submission(pk) if pk < 2**63 else ():
        with suppress(NotFound):
            access = access_to(user, vars(submission)["slug"])
            if access.organizer or _in_history(pk, access.membership.pk):
                return access, submission
    raise NotFound(f"You have no submission {pk}.")


def submission_in(access: CompetitionAccess, pk: int) -> Submission:
    submission = submission_for(access.user, pk)[1]
    if submission.competition_id != access.competition.pk:
        raise NotFound(f"This competition has no submission {pk}.")
    return submission
