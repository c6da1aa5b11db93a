from typing import Annotated

from django.http import HttpRequest
from ninja import Router, Schema
from pydantic import BaseModel, Field, JsonValue

from competition.core.shapes import Body
from competition.courses.access import user_of
from competition.definition.access import CompetitionAccess, access_to
from competition.leaderboard.grades import actions
from competition.leaderboard.grades.book import Adjusted, Gradebook, read_gradebook
from competition.leaderboard.grades.own import OwnGrading, own_grading
from competition.leaderboard.grades.rules import AppliedRule
from competition.leaderboard.models import MAX_REASON
from scoring.grading.marks import Share
from scoring.grading.redraws import Luck

router = Router(by_alias=True)


class NewRules(Body):
    grading: list[JsonValue]


class TriedRules(Body):
    grading: list[JsonValue] | None = None


class NewAdjustment(Body):
    alias: Annotated[str, Field(max_length=200)]
    points: float
    reason: Annotated[str, Field(max_length=MAX_REASON)]
    team: bool = False


class Releasing(Body):
    released: bool = True


class StudentMark(BaseModel, from_attributes=True):
    name: str
    alias: str
    team: str | None
    earned: list[float]
    days_late: int
    penalty: float
    adjustments: list[Adjusted]
    points: float | None


class ClassMarks(Schema):
    rules: list[AppliedRule]
    possible: float
    problems: list[str]
    provisional: list[str]
    released: bool
    spread: list[Share]
    rows: list[StudentMark] = Field(validation_alias="grades")


class TriedMarks(ClassMarks):
    redrawn: Luck | None


@router.get("/competitions/{slug}/grading", response=OwnGrading)
def grading(request: HttpRequest, slug: str) -> OwnGrading:
    """The rules, how you stand on the public board and, once they are released, your marks."""
    return own_grading(access_to(user_of(request), slug))


@router.get("/competitions/{slug}/grades", response=ClassMarks)
def class_marks(request: HttpRequest, slug: str) -> Gradebook:
    """For organizers: each student's points under each rule."""
    return read_gradebook(_organizing(request, slug))


@router.post("/competitions/{slug}/grades/rules", response=OwnGrading)
def set_rules(request: HttpRequest, slug: str, body: NewRules) -> OwnGrading:
    """For organizers: replace the rules. Each has the keys of a table `[[grading]]`."""
    access = _organizing(request, slug)
    actions.set_rules(actor=access.user, competition=access.competition, rules=body.grading)
    return grading(request, slug)


@router.post("/competitions/{slug}/grades/trial", response=TriedMarks)
def try_rules(request: HttpRequest, slug: str, body: TriedRules) -> Gradebook:
    """For organizers: the marks under these rules or the saved ones, and on redrawn hidden rows."""
    access, rules = _organizing(request, slug), None
    if body.grading is not None:
        rules = actions.with_rules(access.competition, body.grading).grading
    return read_gradebook(access, rules)


@router.post("/competitions/{slug}/grades/adjustments", response=ClassMarks)
def adjust(request: HttpRequest, slug: str, body: NewAdjustment) -> Gradebook:
    """For organizers. It replaces an adjustment with the same reason, and 0 points remove that."""
    access = _organizing(request, slug)
    access.require_started(or_whole=True)
    actions.adjust(actor=access.user, competition=access.competition, **body.model_dump())
    return read_gradebook(access)


@router.post("/competitions/{slug}/grades/release", response=OwnGrading)
def release(request: HttpRequest, slug: str, body: Releasing | None = None) -> OwnGrading:
    """For organizers, after the reveal: show each student their marks, or stop showing them."""
    access, released = _organizing(request, slug), body is None or body.released
    actions.set_released(actor=access.user, competition=access.competition, released=released)
    return own_grading(access)


def _organizing(request: HttpRequest, slug: str) -> CompetitionAccess:
    return access_to(user_of(request), slug, organizer=True)
