"""The class list beside the marks of one competition, or of a whole course."""

from dataclasses import dataclass, field

from competition.core.errors import Conflict
from competition.courses.class_list import Enrolled, class_list
from competition.courses.models import Course, Membership
from competition.definition.access import CompetitionAccess
from competition.leaderboard.grades.marks import Marks, marks_of
from scoring.grading.marks import plain


@dataclass(frozen=True)
class Item:
    """One column of marks."""

    slug: str
    title: str
    marks: Marks

    def points(self, student: Enrolled, out_of: float | None = None) -> float:
        """With `out_of`, scaled so that full marks are worth that."""
        points, possible = self.marks.points.get(student.membership, 0), self.marks.possible
        return plain(points * out_of / possible if out_of and possible else points)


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
        provisional = "-provisional" * bool(self.total.marks.unsettled)
        return f"{self.total.slug}-{kind}{provisional}.{extension}"


def competition_sheet(access: CompetitionAccess) -> MarkSheet:
    competition = access.competition
    item = Item(competition.slug, competition.title, marks_of(access))
    return MarkSheet(competition.course, class_list(competition.course), [item], item)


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
            marks = marks_of(CompetitionAccess(competition, organizer, organizer=True))
        except Conflict as why:
            left_out.append((title, str(why)))
        else:
            items.append(Item(competition.slug, title, marks))
    students = class_list(course)
    total = Marks(
        {one.membership: sum(item.points(one) for item in items) for one in students},
        plain(sum(item.marks.possible for item in items)),
        [f"{item.title}: {why}" for item in items for why in item.marks.unsettled],
    )
    return MarkSheet(course, students, items, Item(course.slug, "Holdout total", total), left_out)
