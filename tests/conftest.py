import os
from datetime import datetime

import pytest

from tests.support.browser import CHROMIUM, chromium
from tests.support.server import Server

NO_CHROMIUM = "Chromium was not found, so the browser tests are skipped. Set CHROMIUM to its path."


def pytest_terminal_summary(terminalreporter):
    if not CHROMIUM:
        terminalreporter.write_line(NO_CHROMIUM, yellow=True)


@pytest.fixture
def room(transactional_db):
    """A course with an organizer, in this process."""
    from tests.support.classroom import Classroom
    from tests.support.worker import drop_messages

    drop_messages()
    return Classroom()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running
    assert "Traceback" not in running.log.read_text()


@pytest.fixture
def browser():
    """For one test at a time: while Playwright's loop runs, Django refuses to use the database."""
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_CHROMIUM)
    with chromium() as launched:
        yield launched


@pytest.fixture
def clock(monkeypatch):
    """`clock("2030-03-01T12:00+00:00")` sets the site's time."""

    def set_to(moment):
        monkeypatch.setattr("django.utils.timezone.now", lambda: datetime.fromisoformat(moment))

    return set_to
