"""A submission is for its team and the organizers. To anyone else it doesn't exist."""

from competition.core.errors import NotFound
from competition.courses.models import User
from competition.definition.access import Visit, visit_to
from competition.submissions.models import Submission


def submission_for(user: User, pk: int) -> tuple[Visit, Submission]:
    missing = NotFound(f"You have no submission {pk}.")
    slug = Submission.objects.filter(pk=pk).values_list("competition__slug", flat=True).first()
    try:
        visit = visit_to(user, slug or "")
    except NotFound:
        raise missing from None
    return visit, submission_in(visit, pk)


def submission_in(visit: Visit, pk: int) -> Submission:
    submissions = visit.competition.submissions.all()
    if not visit.organizer:
        submissions = submissions.filter(teams__members__membership=visit.membership)
    submission = submissions.filter(pk=pk).first()
    if submission is None:
        raise NotFound(f"You have no submission {pk}.")
    return submission
