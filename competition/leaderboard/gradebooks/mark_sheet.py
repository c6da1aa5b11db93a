"""The class list beside the marks of one competition, or of a whole course."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from competition.core.errors import Conflict
from competition.courses.class_list import Enrolled, class_list
from competition.courses.models import Course, Membership
from competition.definition.access import CompetitionAccess
from competition.leaderboard.grades.book import read_gradebook
from competition.leaderboard.grades.files import grades_file_name
from scoring.grading.marks import round_points
from scoring.spec.grading import NO_SCORES_PER_TEAM


@dataclass(frozen=True)
class Item:
    """One column of marks."""

    slug: str
    title: str
    earned: Mapping[int, float]  # by membership; whoever is absent has 0
    possible: float
    provisional: list[str]  # why they may still change

    def points(self, student: Enrolled, out_of: float | None = None) -> float:
        """With `out_of`, scaled so that full marks are worth that."""
        points, possible = self.earned.get(student.membership, 0), self.possible
        return round_points(points * out_of / possible if out_of and possible else points)


@dataclass(frozen=True)
class MarkSheet:
    course: Course
    students: list[Enrolled]
    items: list[Item]
    total: Item  # for one competition, its only item
    left_out: list[tuple[str, str]] = field(default_factory=list)  # a title, and why

    def require_points(self) -> None:
        if not self.items:
            raise Conflict(
                "No competition has points yet. Add rules on a competition's Grades page."
            )

    def file_name(self, kind: str, extension: str = "csv") -> str:
        return grades_file_name(self.total.slug, kind, bool(self.total.provisional), extension)


def _item(access: CompetitionAccess, title: str) -> Item:
    """Raises Conflict, with the reason, for a competition that gives no points."""
    if not access.competition.spec.grading:
        limit = f" {NO_SCORES_PER_TEAM}" * access.competition.per_team
        raise Conflict(f"It has no grading rules yet. Add them on its Grades page.{limit}")
    book = read_gradebook(access)
    if book.problems:
        raise Conflict(f"There are no points until the rules are put right. {book.problems[0]}")
    earned = {grade.membership: grade.points or 0 for grade in book.grades if grade.membership}
    return Item(access.competition.slug, title, earned, book.possible, book.provisional)


def competition_sheet(access: CompetitionAccess) -> MarkSheet:
    course, item = access.competition.course, _item(access, access.competition.title)
    return MarkSheet(course, class_list(course), [item], item)


def course_sheet(organizer: Membership) -> MarkSheet:
    """The competitions that have opened and give points, oldest first."""
    course, items, left_out = organizer.course, [], []
    competitions = list(course.competitions.order_by("pk"))
    titles = [competition.title.casefold() for competition in competitions]
    for competition in competitions:
        title, whole = competition.title, competition.whole
        if whole and (whole.spec.grading or not competition.spec.grading):
            if competition.spec.grading:
                left_out.append((title, f"It counts in the points of “{whole.title}”."))
            continue
        if titles.count(title.casefold()) > 1:  # an importer would take both for one column
            title = f"{title}, {competition.slug}"
        if competition.state in ("draft", "scheduled"):
            left_out.append((title, "It has yet to open."))
            continue
        try:
            items.append(_item(CompetitionAccess(competition, organizer, organizer=True), title))
        except Conflict as why:
            left_out.append((title, str(why)))
    students = class_list(course)
    total = Item(
        course.slug,
        "Holdout total",
        {one.membership: sum(item.points(one) for item in items) for one in students},
        round_points(sum(item.possible for item in items)),
        [f"{item.title}: {why}" for item in items for why in item.provisional],
    )
    return MarkSheet(course, students, items, total, left_out)
