from django.http import HttpRequest
from ninja import Router, Schema, Status
from ninja.security import HttpBearer

from competition.core.shapes import Body
from competition.core.sql import Columns
from competition.courses import actions
from competition.courses.access import user_of
from competition.courses.keys import hash_secret
from competition.courses.models import Course, User
from competition.courses.rate_limits import guess_course

router = Router()
_USER = Columns(User, "holder", "id", "name", "may_create_courses", "opened_by_organizer")
_HOLDER = "FROM courses_user holder JOIN courses_apitoken ON user_id = holder.id WHERE digest = %s"


class BearerToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        digest = hash_secret(token.strip())
        for user in _USER.fetch(_HOLDER, digest):
            request.user, user.acting_token = user, digest
            return user
        return None


class Me(Schema):
    name: str


class NewCourse(Body):
    slug: str
    name: str
    time_zone: str = "UTC"


class CreatedCourse(Schema):
    slug: str
    join_code: str


class JoinCode(Body):
    code: str


class Joined(Schema):
    slug: str
    name: str
    alias: str


@router.get("/me", response=Me)
def me(request: HttpRequest) -> User:
    """Whose token this is."""
    return user_of(request)


@router.post("/courses", response={201: CreatedCourse})
def create_course(request: HttpRequest, body: NewCourse) -> Status[Course]:
    """Create a course, with the caller as its organizer."""
    return Status(201, actions.create_course(actor=user_of(request), **body.model_dump()))


@router.post("/courses/join", response=Joined)
def join_course(request: HttpRequest, body: JoinCode) -> Joined:
    """Join a course as a student. Joining again changes nothing."""
    course = guess_course(request, body.code)
    membership = actions.join_course(user=user_of(request), code=course.join_code)
    return Joined(slug=course.slug, name=course.name, alias=membership.alias)
