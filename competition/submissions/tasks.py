from celery import shared_task
from django.db.models import QuerySet

from competition.core.prepared import prepared
from competition.core.queue import MAX_TRIES, claim, run_apart
from competition.submissions import scorer
from competition.submissions.models import Submission

SECONDS_APART = 600


@prepared
def _with_competition(pk: int) -> QuerySet[Submission]:
    return Submission.objects.select_related("competition").filter(pk=pk)


@shared_task(name="score")
def score(pk: int) -> None:
    with claim(Submission, pk) as won:
        if not won:
            return
        [submission] = _with_competition(pk)
        if submission.tries > MAX_TRIES:
            scorer.give_up(submission)
        elif submission.tries > 1:
            # The last try never finished. If this file was the cause, it now kills only a child.
            run_apart(score_apart, pk, seconds=SECONDS_APART)
        else:
            scorer.score_submission(submission)


def score_apart(pk: int) -> None:
    scorer.score_submission(Submission.objects.get(pk=pk))
