from dataclasses import dataclass

from django.http import HttpRequest, HttpResponseBase
from ninja import File, Form, Router, UploadedFile

from competition.core.shapes import FILE_ANSWER
from competition.courses.access import membership_in, user_of
from competition.courses.class_list import identity_columns
from competition.definition.access import access_to
from competition.leaderboard.gradebooks.files import FileForm, sheet_file
from competition.leaderboard.gradebooks.filling import Filling, FillOptions, FillReport
from competition.leaderboard.gradebooks.mark_sheet import MarkSheet, competition_sheet, course_sheet

router = Router()


@dataclass
class GradedCompetition:
    slug: str
    title: str
    possible: float


@dataclass
class StudentGrades:
    name: str
    alias: str
    identity: dict[str, str] | None
    points: dict[str, float]
    total: float


@dataclass
class CourseGrades:
    competitions: list[GradedCompetition]
    left_out: dict[str, str]
    possible: float
    provisional: list[str]
    rows: list[StudentGrades]


@router.post("/competitions/{slug}/gradebook/preview", response=FillReport)
def preview_gradebook(
    request: HttpRequest, slug: str, file: File[UploadedFile], options: Form[FillOptions]
) -> FillReport:
    """For organizers: whom the rows of a system's gradebook match, and what they would get."""
    return Filling(_competition(request, slug), file).fill(options)


@router.post("/competitions/{slug}/gradebook", openapi_extra=FILE_ANSWER)
def fill_gradebook(
    request: HttpRequest, slug: str, file: File[UploadedFile], options: Form[FillOptions]
) -> HttpResponseBase:
    """For organizers: that gradebook, with one column filled."""
    return Filling(_competition(request, slug), file).download(options)


@router.get("/courses/{slug}/grades", response=CourseGrades)
def course_grades(request: HttpRequest, slug: str) -> CourseGrades:
    """For organizers: each student's points by competition, and their total."""
    sheet = _course(request, slug)
    columns, total = identity_columns(sheet.course), sheet.total
    rows = [
        StudentGrades(
            name=student.name,
            alias=student.alias,
            identity=dict(zip(columns, student.identity, strict=True))
            if student.identity
            else None,
            points={item.slug: item.points(student) for item in sheet.items},
            total=total.points(student),
        )
        for student in sheet.students
    ]
    graded = [GradedCompetition(item.slug, item.title, item.possible) for item in sheet.items]
    return CourseGrades(graded, dict(sheet.left_out), total.possible, total.provisional, rows)


@router.get("/courses/{slug}/grades.csv", openapi_extra=FILE_ANSWER)
def course_grades_file(
    request: HttpRequest, slug: str, form: FileForm = "full", total: bool = False
) -> HttpResponseBase:
    """For organizers. A file to import has each competition or, with `total`, only their sum."""
    return sheet_file(_course(request, slug), form, total=total)


@router.post("/courses/{slug}/gradebook/preview", response=FillReport)
def preview_course_gradebook(
    request: HttpRequest, slug: str, file: File[UploadedFile], options: Form[FillOptions]
) -> FillReport:
    """As for a competition, with the course's total."""
    return Filling(_course(request, slug), file).fill(options)


@router.post("/courses/{slug}/gradebook", openapi_extra=FILE_ANSWER)
def fill_course_gradebook(
    request: HttpRequest, slug: str, file: File[UploadedFile], options: Form[FillOptions]
) -> HttpResponseBase:
    """As for a competition, with the course's total."""
    return Filling(_course(request, slug), file).download(options)


def _competition(request: HttpRequest, slug: str) -> MarkSheet:
    return competition_sheet(access_to(user_of(request), slug, organizer=True))


def _course(request: HttpRequest, slug: str) -> MarkSheet:
    return course_sheet(membership_in(user_of(request), slug, organizer=True))
