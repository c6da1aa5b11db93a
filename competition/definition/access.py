"""Fetching a competition and authorizing it are one call. An outsider gets 404."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, Concatenate

from django.http import HttpRequest, HttpResponseBase

from competition.core.errors import Forbidden, NotFound
from competition.core.sql import Columns, fetch
from competition.courses.access import acting_as, user_of
from competition.courses.models import Course, Membership, User
from competition.definition.folds import FOLDS_FILE, refit_splits
from competition.definition.hidden import solution_of
from competition.definition.models import Competition, Solution
from competition.definition.rounds.family import require_no_rounds

PREVIEW = "preview_as_student"  # the session's key for the competition that is being previewed
_COMPETITION, _COURSE = Columns(Competition, "competition"), Columns(Course, "course")
_MEMBER = Columns(Membership, "member")
_WITH_MEMBER = f"""
    SELECT {_COMPETITION.sql}, {_COURSE.sql}, {_MEMBER.sql}
    FROM definition_competition competition
    JOIN courses_course course ON course.id = competition.course_id
    JOIN courses_membership member ON member.course_id = course.id
    WHERE competition.slug = %s AND member.user_id = %s"""


@dataclass(frozen=True)
class CompetitionAccess:
    """One person at one competition."""

    competition: Competition
    membership: Membership
    organizer: bool  # False for an organizer who is looking as a student would

    @property
    def user(self) -> User:
        return self.membership.user

    @property
    def previewing(self) -> bool:
        return self.membership.is_organizer and not self.organizer

    @property
    def sees_private(self) -> bool:
        return self.organizer or self.competition.revealed

    @property
    def practice_is_public(self) -> bool:
        """Whether uploads after the reveal show this person only their public scores."""
        competition = self.competition
        return competition.revealed and not (self.organizer or competition.rules.share_solution)

    def as_student(self) -> "CompetitionAccess":
        return replace(self, organizer=False)

    def require_private(self, what: str) -> None:
        if not self.sees_private:
            raise Forbidden(f"{what} is shown to the class after the reveal.")

    @property
    def started(self) -> bool:
        """Whether its files, boards and the like are there for this person."""
        in_time = self.membership.is_organizer or self.competition.state != "scheduled"
        return (
            self.competition.solution_id is not None and in_time and not self.competition.has_rounds
        )

    def require_started(self, *, or_whole: bool = False) -> None:
        """A competition in rounds passes only with `or_whole`, for its board and grades."""
        if self.competition.solution_id is None:
            raise NotFound("This competition's split isn't prepared yet.")
        if or_whole and self.competition.has_rounds:
            return
        require_no_rounds(self.competition)
        if not self.started:
            raise Forbidden("This competition hasn't opened yet.")

    @property
    def solution(self) -> Solution:
        if not (self.organizer and self.competition.solution_id):  # they may see a whole's too
            self.require_started()
        return solution_of(self.competition)

    @property
    def files(self) -> list[str]:
        """The names of the files that this person may download."""
        competition, names = self.competition, list(self.solution.facts.student_files)
        names += [FOLDS_FILE] if refit_splits(competition) else []
        if self.organizer or (competition.revealed and competition.rules.share_solution):
            names += sorted(name for name in self.solution.files if name not in names)
        return names


def access_to(user: User, slug: str, *, organizer: bool = False) -> CompetitionAccess:
    for row in map(iter, fetch(_WITH_MEMBER, slug, user.pk) if slug.isprintable() else ()):
        competition, course = _COMPETITION.read(row), _COURSE.read(row)
        membership = _MEMBER.read(row)
        membership.course = competition.course = course
        if not membership.removed and (membership.is_organizer or competition.state != "draft"):
            acting_as(user, membership, organizer=organizer)
            return CompetitionAccess(competition, membership, membership.is_organizer)
    raise NotFound(f"None of your courses has a competition called “{slug}”.")


View = Callable[..., HttpResponseBase]
AccessView = Callable[Concatenate[HttpRequest, CompetitionAccess, ...], HttpResponseBase]


def for_class(view: AccessView) -> View:
    """Makes `view(request, access)` the page at a competition's slug, for its whole course."""

    @wraps(view)
    def page(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
        access = access_to(user_of(request), slug)
        if request.session.get(PREVIEW) == access.competition.pk:
            access = access.as_student()
        return view(request, access, **arguments)

    return page


def for_organizers(view: AccessView) -> View:
    @wraps(view)
    def page(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
        return view(request, access_to(user_of(request), slug, organizer=True), **arguments)

    return page
