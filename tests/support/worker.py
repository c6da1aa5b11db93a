"""The worker's own tasks, run in the test's thread from the messages that the site really sent."""

from unittest.mock import patch

from celery import current_app
from django.db import transaction

from competition.core.jobs import NICENESS
from competition.definition.models import Competition
from competition.leaderboard.standings import build_standings
from competition.leaderboard.tasks import stale_competitions
from competition.site.worker import QUEUES

JOBS_FIRST = sorted(QUEUES, key=lambda queue: queue not in NICENESS)


def messages():
    with current_app.connection_for_read() as broker:
        take = broker.default_channel.basic_get
        while message := next(filter(None, (take(name, no_ack=True) for name in JOBS_FIRST)), None):
            yield message.headers["task"], message.decode()[0]


def drop_messages():
    """Those of earlier tests, which could stand in for one that this test's code fails to send."""
    list(messages())


def work():
    """Run every message. There is no sweep, so work that nobody asked for stays undone."""
    ran = set()
    # A child process wouldn't see the tests' database.
    with patch("competition.core.jobs.run_in_child", lambda function, pk, **_: function(pk)):
        for task, arguments in messages():
            current_app.tasks[task](*arguments)
            ran.add(task)
    assert not stale_competitions().exists(), "No message asked for the standings' rebuild."
    if "score" not in ran:  # after each upload too, it would double the suite's rebuilds
        check_standings()


def check_standings():
    """Standings that pass for current must equal those built from nothing."""
    for competition in Competition.objects.exclude(solution=None):
        solution = competition.solution
        boards = solution.snapshots.values_list("kind", "content")
        stored = dict(boards.all())
        with transaction.atomic():
            solution.summaries.all().delete()
            build_standings(solution)
            rebuilt = dict(boards.all())
            transaction.set_rollback(True)
        assert stored == rebuilt, "A change to the standings lacks touch() or mark_changed()."
