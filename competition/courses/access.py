"""Fetching a course and authorizing it are one call. An outsider is told that it doesn't exist."""

from django.conf import settings
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from competition.core.errors import Forbidden, NotFound
from competition.courses.models import Membership, User


def user_of(request: HttpRequest) -> User:
    """Whoever is signed in, by session or by API token."""
    user = request.user
    if not isinstance(user, User):
        raise Forbidden("Sign in first.")
    return user


def membership_in(user: User, slug: str, *, organizer: bool = False) -> Membership:
    memberships = Membership.objects.filter(user=user, course__slug=slug, removed=False)
    membership = memberships.select_related("course").first()
    if membership is None:
        raise NotFound(f"You are in no course called “{slug}”.")
    return acting_as(user, membership, organizer=organizer)


def acting_as(user: User, membership: Membership, *, organizer: bool) -> Membership:
    """Authorize the user's own membership, and show this request's times in its course's zone."""
    if organizer and not membership.is_organizer:
        raise Forbidden("Only the course's organizers can do that.")
    membership.user = user
    timezone.activate(membership.course.zone)
    return membership


def person_in(user: User, slug: str, pk: int) -> tuple[Membership, Membership]:
    """An organizer's own place in a course, and that of one of its people, even a removed one."""
    membership = membership_in(user, slug, organizer=True)
    person = membership.course.memberships.select_related("user", "seat").filter(pk=pk).first()
    if person is None:
        raise NotFound("This course has no such person.")
    return membership, person


def campus_connections(user: User) -> QuerySet[Model] | None:
    connections = getattr(user, "socialaccount_set", None)  # there only where OIDC is set up
    return None if connections is None else connections.all()


def why_not_sign_in_as(organizer: User, student: User) -> str | None:
    """An organizer can use any link that she makes, so it must open nothing beyond her courses."""
    places = student.memberships.all()
    if student.may_create_courses or places.filter(is_organizer=True).exists():
        return f"{student} is an organizer, so a link would open more than a student's place."
    hers = organizer.memberships.filter(is_organizer=True, removed=False).values("course")
    if places.exclude(course__in=hers).exists():
        return f"{student} is also in a course that you don't organize."
    if campus_connections(student):
        return f"{student} signs in with {settings.OIDC_NAME}."
    return None
