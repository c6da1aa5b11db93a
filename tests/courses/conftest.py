import pytest
from django.test import Client

from competition.courses.actions import create_course, create_user, join_course
from competition.courses.actions.accounts import register


@pytest.fixture
def teacher(db):
    return create_user(name="Grace Hopper", may_create_courses=True)


@pytest.fixture
def stats(teacher):
    return create_course(actor=teacher, slug="stats", name="Statistics 101")


@pytest.fixture
def ada(stats):
    """A student's place in the course."""
    return join_course(user=register(name="Ada Lovelace"), code=stats.join_code)


@pytest.fixture
def client_of():
    def signed_in(user):
        client = Client()
        client.force_login(user)
        return client

    return signed_in


@pytest.fixture
def desk(client_of, teacher, stats):
    """The organizer's browser."""
    return client_of(teacher)
