"""What a competition gives each student. It is all that `gradebooks` knows of grading."""

from collections.abc import Mapping
from dataclasses import dataclass

from competition.core.errors import Conflict
from competition.definition.access import CompetitionAccess
from competition.leaderboard.grades.book import read_gradebook
from competition.leaderboard.grades.points import NO_POINTS_PER_TEAM, plain, saved_points


@dataclass(frozen=True)
class Marks:
    points: Mapping[int, float]  # by membership; whoever is absent has 0
    possible: float
    unsettled: list[str]  # why they may still change


def marks_of(access: CompetitionAccess) -> Marks:
    """Raises Conflict, with the reason, for a competition that gives no points."""
    if access.competition.per_team:
        raise Conflict(NO_POINTS_PER_TEAM)
    book = read_gradebook(access)
    points = saved_points(book.competition, list(book.references))
    if not points:
        raise Conflict("No reference model has points yet. Set them on the Grades page.")
    earned = {grade.membership: grade.points(points) for grade in book.grades if grade.membership}
    return Marks(earned, plain(sum(points.values())), book.unsettled)
