"""Faults under a stream of uploads, and the check that no acknowledged upload was lost."""

import itertools
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import pytest
import requests

from tests.support.refits import line, refitted
from tests.support.server import Server, eventually
from tests.support.services import Postgres, Redis, Worker
from tests.support.tables import as_csv, line_predictions, line_table

STUDENTS = 4
RULES = {"daily_limit": 0, "refits": 2}
REFIT_EVERY = 5  # uploads


class Stream:
    """Students who keep uploading, and who note each acknowledgement with the score it must get."""

    def __init__(self, server, pause=0.1):
        [self.organizer] = server.add("teacher", organizer=True)
        self.students = server.add(*(f"student{n}" for n in range(STUDENTS)))
        self.organizer.create_course(self.students)
        self.organizer.open(line_table(3000), split={"hidden": 2000}, rules=RULES)
        self.test = self.students[0].download("test.csv")
        self.truth = self.organizer.download("solution.csv").query("Usage == 'Public'")
        self.acknowledged, self.refused, self.seeds = {}, [], itertools.count()
        self.train, self.refits = self.organizer.download("train.csv"), {}
        self.refitted = refitted(self.organizer.download, line)
        self.pause, self.done = pause, threading.Event()

    def upload(self, student):
        predictions = line_predictions(self.test, noise=1, seed=(seed := next(self.seeds)))
        if seed % REFIT_EVERY == 0:
            self.send_refit(student, self.refitted.assign(y=self.refitted.y + seed / 1000))
        try:
            response = student.upload(predictions)
        except requests.RequestException:
            self.refused.append("no answer")
            return
        if response.status_code != 202:
            self.refused.append(response.status_code)
            return
        both = self.truth.merge(predictions, on="id")
        assert response.json()["id"] not in self.acknowledged
        self.acknowledged[response.json()["id"]] = ((both.y_x - both.y_y) ** 2).mean()

    def send_refit(self, student, table):
        with suppress(requests.RequestException):
            response = student.post("/competitions/line/refits", files={"file": as_csv(table)})
            if response.status_code != 202:
                self.refused.append(response.status_code)
                return
            checked = table.merge(self.train, on="id")
            self.refits[response.json()["id"]] = ((checked.y_x - checked.y_y) ** 2).mean()

    @contextmanager
    def flowing(self):
        def keep_uploading(student):
            while not self.done.wait(self.pause):
                self.upload(student)

        with ThreadPoolExecutor(STUDENTS) as pool:
            running = pool.map(keep_uploading, self.students)
            try:
                yield
            finally:
                self.done.set()
            list(running)

    def wait_for_more(self, count):
        target = len(self.acknowledged) + count
        eventually(lambda: len(self.acknowledged) >= target)

    def verify(self):
        """Returns how many were stored although their answer was lost on the way."""
        board = self.organizer.board("final")
        for pk, expected in self.acknowledged.items():
            submission = self.organizer.get(f"/submissions/{pk}").json()
            assert submission["status"] == "scored", submission
            assert submission["public"]["score"] == pytest.approx(expected)
        across = self.organizer.board("splits")
        assert sum(row["submissions"] for row in across["rows"]) >= len(self.refits) > 0
        for pk, expected in self.refits.items():
            refit = self.organizer.get(f"/refits/{pk}").json()
            assert refit["cv"]["score"] == pytest.approx(expected), refit
        stored = sum(
            len(one.get("/competitions/line/submissions").json()["rows"]) for one in self.students
        )
        assert sum(row["submissions"] for row in board["rows"]) == stored
        assert set(self.refused) <= {"no answer", 503}, set(self.refused)
        return stored - len(self.acknowledged)


def kill_and_restart(victim):
    victim.stop(signal.SIGKILL)
    victim.start()


class CannotMount(Exception):
    pass


class OneCommand:
    """`holdout serve` alone, with its data on a small disk of its own. Mounting that takes root."""

    def __init__(self, stack, folder):
        self.disk = folder / "disk"
        self.disk.mkdir()
        if subprocess.call(["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", self.disk]):
            raise CannotMount
        stack.callback(subprocess.run, ["umount", "--lazy", self.disk], check=True)
        self.server = stack.enter_context(Server(folder, DATA_DIR=self.disk / "data"))
        self.faults = [self.kill_the_process, self.fill_the_disk]

    def kill_the_process(self, stream):
        kill_and_restart(self.server)

    def fill_the_disk(self, stream):
        filler, refused = self.disk / "filler", stream.refused.count(503)
        with suppress(OSError), filler.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(2**20))
        eventually(lambda: stream.refused.count(503) >= refused + 10)
        filler.unlink()


class Department:
    """A web server, two workers, PostgreSQL and Redis."""

    def __init__(self, stack, folder):
        self.postgres, self.redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
        settings = {"DATABASE_URL": self.postgres.url, "BROKER_URL": self.redis.url}
        self.server = stack.enter_context(Server(folder, **settings))
        self.workers = [stack.enter_context(Worker(self.server)) for _ in range(2)]
        self.faults = [
            self.kill_a_worker,
            self.kill_the_web_server,
            self.empty_redis,
            self.crash_postgres,
            self.deliver_twice,
        ]

    def kill_a_worker(self, stream):
        self.workers.reverse()
        kill_and_restart(self.workers[0])

    def kill_the_web_server(self, stream):
        kill_and_restart(self.server)

    def empty_redis(self, stream):
        self.redis.stop(signal.SIGKILL)
        refused = len(stream.refused)
        stream.wait_for_more(15)
        assert len(stream.refused) == refused, "uploads must be taken while the broker is down"
        self.redis.start()

    def crash_postgres(self, stream):
        self.postgres.stop(signal.SIGQUIT)
        time.sleep(1)
        self.postgres.start()

    def deliver_twice(self, stream):
        """Each of the latest submissions, and each of the next, which will still be queued."""
        from celery import Celery

        with Celery(broker=self.redis.url, set_as_current=False, fixups=[]) as app:
            for _ in range(20):
                latest = max(stream.acknowledged.copy())
                for pk in range(latest - 2, latest + 5):
                    app.send_task("score", (pk,), queue="scores")
                time.sleep(0.05)


def drill(kind, folder, *, faults=None, uploads=0):
    """Take the set-up's faults in turn. Counts the acknowledged, refused and unanswered."""
    with ExitStack() as stack:
        site = kind(stack, folder)
        stream, faults = Stream(site.server), faults or len(site.faults)
        with stream.flowing():
            for fault in itertools.islice(itertools.cycle(site.faults), faults):
                stream.wait_for_more(max(10, uploads // (faults + 1)))
                fault(stream)
            stream.wait_for_more(max(10, uploads - len(stream.acknowledged)))
        return len(stream.acknowledged), len(stream.refused), stream.verify()
