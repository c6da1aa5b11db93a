"""Scoring what is queued. Teams take turns, so that one team's many files delay no other."""

from collections import deque
from collections.abc import Callable

from celery import shared_task
from django.db.models import prefetch_related_objects

from competition.core.queue import MAX_TRIES, claim, run_in_child
from competition.core.sql import fetch
from competition.submissions import scorer
from competition.submissions.models import Submission
from competition.submissions.unscored import give_up

CHILD_SECONDS = 600
RUSH = 10  # submissions in the queue
BATCH = 16  # a crash sends each of them to a child process
# A large file would keep its batch waiting, and one that was tried before could cost it a try.
_OLDEST = """
    SELECT team_id, MIN(sent.id), MAX(tries) > 0 OR MAX(file_size) > 1000000
    FROM submissions_submission sent LEFT JOIN submissions_team_history ON submission_id = sent.id
    WHERE status = 'queued' GROUP BY team_id"""
_QUEUED_PAST = """
    SELECT 1 FROM submissions_submission WHERE status = 'queued' AND competition_id = %s
    LIMIT 1 OFFSET %s"""


def in_a_rush(competition: int) -> bool:
    """Whether so many of its submissions wait that other work should yield to them."""
    return bool(fetch(_QUEUED_PAST, competition, RUSH))


class Turns:
    """Rounds through the queue, in each of which a team has its oldest upload scored."""

    def __init__(self, oldest: str, score_batch: Callable[..., bool]) -> None:
        """`oldest` is the SQL for each team, its oldest queued upload, and if that goes alone."""
        self.oldest, self.score_batch = oldest, score_batch
        self.left: deque[list[int]] = deque()
        self.teams: set[int] = set()

    def start_round(self) -> None:
        # Those that have come since the last round started go first.
        rows = sorted(fetch(self.oldest), key=lambda row: (row[0] in self.teams, row[1]))
        self.teams, room = {row[0] for row in rows}, 0
        for _, pk, alone in rows:
            if alone or not room:
                self.left.append([])
                room = 1 if alone or len(rows) <= RUSH else BATCH
            self.left[-1].append(pk)
            room -= 1

    def finish_round(self) -> bool:
        """Whether it scored any. After an error, the next call goes on with the next batch."""
        scored = False
        while self.left:
            scored |= self.score_batch(*self.left.popleft())
        return scored

    def score_all(self) -> None:
        self.finish_round()
        self.start_round()
        while self.finish_round():
            self.start_round()


@shared_task(name="score")
def score(pk: int) -> None:
    """A message says that `pk` is waiting. It is scored in its turn, with all that is queued."""
    _turns.score_all()


def score_batch(*pks: int) -> bool:
    """With one commit for their claims and one for their results. False if it won none."""
    results, errors = [], []
    with claim(Submission, *pks) as won:
        prefetch_related_objects(won, "competition")
        for submission in won:
            try:
                if submission.tries > MAX_TRIES:
                    give_up(submission)
                elif submission.tries > 1:
                    # The last try never finished. If this file is the cause, it kills only a child.
                    run_in_child(scorer.score_alone, submission.pk, seconds=CHILD_SECONDS)
                elif result := scorer.evaluate(submission):
                    results.append(result)
            except Exception as error:  # one file's trouble stops no other
                errors.append(error)
        scorer.settle(results)
        if errors:
            raise errors[0]
    return bool(won)


_turns = Turns(_OLDEST, score_batch)
