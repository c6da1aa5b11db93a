"""What a competition gives each student. It is all that `gradebooks` knows of grading."""

from collections.abc import Mapping
from dataclasses import dataclass

from competition.core.errors import Conflict
from competition.definition.access import CompetitionAccess
from competition.leaderboard.grades.book import read_gradebook
from scoring.spec.grading import NO_SCORES_PER_TEAM


@dataclass(frozen=True)
class Marks:
    points: Mapping[int, float]  # by membership; whoever is absent has 0
    possible: float
    unsettled: list[str]  # why they may still change


def marks_of(access: CompetitionAccess) -> Marks:
    """Raises Conflict, with the reason, for a competition that gives no points."""
    if not access.competition.spec.grading:
        limit = f" {NO_SCORES_PER_TEAM}" * access.competition.per_team
        raise Conflict(f"It has no grading rules yet. Add them on its Grades page.{limit}")
    book = read_gradebook(access)
    if book.problems:
        raise Conflict(f"There are no points until the rules are put right. {book.problems[0]}")
    earned = {grade.membership: grade.points or 0 for grade in book.grades if grade.membership}
    return Marks(earned, book.possible, book.unsettled)
