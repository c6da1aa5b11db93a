"""Scoring what is queued. Teams take turns, so that one team's many files delay no other."""

from collections import deque
from collections.abc import Callable, Iterator

from celery import shared_task

from competition.core.queue import MAX_TRIES, claim, run_in_child
from competition.core.sql import fetch
from competition.definition.models import Competition
from competition.submissions import scorer
from competition.submissions.models import Submission

CHILD_SECONDS = 600
_OLDEST = """
    SELECT team_id, MIN(sent.id) FROM submissions_submission sent
    LEFT JOIN submissions_team_history ON submission_id = sent.id
    WHERE status = 'queued' GROUP BY team_id"""


def _with_competition(pk: int) -> Iterator[Submission]:
    row = "SELECT * FROM {} WHERE id = %s".format
    for submission in Submission.objects.raw(row("submissions_submission"), [pk]):
        own = Competition.objects.raw(row("definition_competition"), [submission.competition_id])
        for submission.competition in own:
            yield submission


class Turns:
    """Rounds through the queue, in each of which a team has its oldest upload scored."""

    def __init__(self, oldest: str, score_one: Callable[[int], bool]) -> None:
        """`oldest` is the SQL for each team's oldest queued upload."""
        self.oldest, self.score_one = oldest, score_one
        self.left: deque[int] = deque()
        self.teams: set[int] = set()

    def start_round(self) -> None:
        oldest: dict[int, int] = dict(fetch(self.oldest))
        # Those that have come since the last round started go first.
        order = sorted(oldest, key=lambda team: (team in self.teams, oldest[team]))
        self.left, self.teams = deque(oldest[team] for team in order), set(oldest)

    def finish_round(self) -> bool:
        """Whether it scored any. After an error, the next call goes on with the next team."""
        scored = False
        while self.left:
            scored |= self.score_one(self.left.popleft())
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


def score_one(pk: int) -> bool:
    """False if it is settled already, or another worker has it."""
    with claim(Submission, pk) as won:
        for submission in _with_competition(pk) if won else ():
            if submission.tries > MAX_TRIES:
                scorer.give_up(submission)
            elif submission.tries > 1:
                # The last try never finished. If this file is the cause, it kills only a child.
                run_in_child(score_in_child, pk, seconds=CHILD_SECONDS)
            else:
                scorer.score_submission(submission)
    return won


_turns = Turns(_OLDEST, score_one)


def score_in_child(pk: int) -> None:
    for submission in _with_competition(pk):  # unless it was deleted while this child started
        scorer.score_submission(submission)
