"""Scoring queued refits. They have a queue of their own, so no submission waits for one."""

from celery import shared_task

from competition.core.queue import MAX_TRIES, claim, run_in_child
from competition.refits import scorer
from competition.refits.models import Refit
from competition.submissions.tasks import CHILD_SECONDS, Turns
from competition.submissions.unscored import give_up

# A larger file is read in a child, which yields the processor and gives its memory back.
LARGE_BYTES = 16 * 2**20
_OLDEST = """
    SELECT team_id, MIN(sent.id), TRUE FROM refits_refit sent
    LEFT JOIN refits_refit_teams ON refit_id = sent.id
    WHERE status = 'queued' GROUP BY team_id"""


def score_one(pk: int) -> bool:
    """False if it is settled already, or another worker has it."""
    with claim(Refit, pk) as won:
        for refit in won:
            if refit.tries > MAX_TRIES:
                give_up(refit)
            elif refit.tries > 1 or refit.file_size > LARGE_BYTES:
                run_in_child(scorer.score_refit, pk, seconds=CHILD_SECONDS)
            else:
                scorer.score_refit(pk)
    return bool(won)


_turns = Turns(_OLDEST, score_one)


@shared_task(name="score_refits")
def score_refits(pk: int) -> None:
    """A message says that `pk` is waiting. It is scored in its turn, with all that is queued."""
    _turns.score_all()
