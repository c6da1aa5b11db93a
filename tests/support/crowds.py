"""Heavy and careless use of a server of the test's own, in each set-up. Each drill checks a
promise, and returns a sentence with what it measured."""

import http.client
import io
import json
import signal
import ssl
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import psutil
from urllib3 import encode_multipart_formdata

from tests.support.server import Server, eventually
from tests.support.services import Nginx, Postgres, Redis, Worker
from tests.support.tables import (
    as_csv,
    competition_files,
    definition,
    line_predictions,
    line_table,
    named,
)

SPOOL_MB = 40


class Site:
    """A course with four students."""

    def __init__(self, server, certificate=None):
        self.server, self.certificate = server, certificate
        self.tls = certificate and ssl.create_default_context(cafile=certificate)
        [self.organizer] = server.add("teacher", organizer=True)
        self.students = server.add("ada", "bo", "cy", "di")
        for person in (self.organizer, *self.students):
            person.session.verify = certificate or True
        self.organizer.create_course(self.students)

    def open(self, slug, table=None, **sections):
        self.organizer.open(table, slug, **sections)
        return self.students[0].download("test.csv", slug)

    def create(self, files):
        url = f"{self.server.url}/api/v1/competitions"
        return self.organizer.session.post(url, files=files, timeout=1200)

    def close_and_reveal_in(self, slug, seconds):
        """Gives that moment, as a timestamp."""
        moment = datetime.fromtimestamp(int(time.time()) + seconds, UTC)
        fields = definition(slug, rules={"daily_limit": 0, "closes": moment, "reveals": moment})
        fields["score"] = self.organizer.get(f"/competitions/{slug}").json()["score"]
        url, files = f"{self.server.url}/api/v1/competitions/{slug}", competition_files(b"", fields)
        changed = self.organizer.session.put(url, files={"spec": files["spec"]}, timeout=120)
        assert changed.ok, changed.text
        return moment.timestamp()

    def connect(self):
        address = urlsplit(self.server.url).netloc
        if self.tls:
            connection = http.client.HTTPSConnection(address, timeout=120, context=self.tls)
            connection.connect()  # the handshake isn't part of sending
            return connection
        return http.client.HTTPConnection(address, timeout=120)

    def start_sending(self, connection, path, length, token=None, kind="multipart/form-data"):
        connection.putrequest("POST", path)
        connection.putheader("Content-Type", kind)
        connection.putheader("Content-Length", length)
        if token:
            connection.putheader("Authorization", f"Bearer {token}")
        connection.endheaders()
        return connection

    def shell(self, code):
        done = self.server.run("shell", "--verbosity", "0", "--command", code)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def web_processes(self):
        main = psutil.Process(self.server.process.pid)
        return [main, *main.children()] if self.certificate else [main]


@contextmanager
def one_command(folder):
    with Server(folder, SPOOL_MB=SPOOL_MB) as server:
        yield Site(server)
    assert "Traceback" not in server.log.read_text()


@contextmanager
def department(folder):
    """nginx, two processes under gunicorn, a worker, PostgreSQL and Redis."""
    with ExitStack() as stack:
        postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
        nginx = Nginx()
        url = f"https://127.0.0.1:{nginx.port}"
        settings = {"DATABASE_URL": postgres.url, "BROKER_URL": redis.url, "URL": url}
        server = Server(folder, "--processes", "2", SPOOL_MB=SPOOL_MB, **settings)
        stack.enter_context(server)
        worker = stack.enter_context(Worker(server))
        nginx.upstream, server.url = server.port, url
        stack.enter_context(nginx)
        yield Site(server, str(nginx.folder / "fullchain.pem"))
        assert server.stop(signal.SIGTERM) == 0
        assert "Traceback" not in server.log.read_text() + worker.log.read_text()


def answer_of(connection):
    response = connection.getresponse()
    answer = response.status, json.loads(response.read())
    connection.close()
    return answer


def rush_at_the_deadline(site, uploads=500):
    """The reveal is scheduled for the deadline itself. One more upload ends just after it."""
    test = site.open("rush")
    forms = [
        encode_multipart_formdata({"file": ("p.csv", as_csv(line_predictions(test, 2, 1, seed)))})
        for seed in range(uploads + 1)
    ]
    connections, path = [site.connect() for _ in forms], "/api/v1/competitions/rush/submissions"
    deadline = site.close_and_reveal_in("rush", 6)
    time.sleep(max(0, deadline - 2 - time.time()))
    for number, (connection, (body, kind)) in enumerate(zip(connections, forms, strict=True)):
        site.start_sending(connection, path, len(body), site.students[number % 4].token, kind)
        connection.send(body if number < uploads else body[:-1])
    margin = deadline - time.time()
    assert margin > 0.2, "this machine is too busy to send them in time"
    time.sleep(margin + 0.1)
    connections[-1].send(body[-1:])
    *answers, (late_status, late) = map(answer_of, connections)
    assert [status for status, _ in answers] == [202] * uploads
    assert not any(answer["practice"] for _, answer in answers)
    assert late_status == 409 or late["practice"]
    eventually(lambda: site.organizer.get("/competitions/rush").json()["state"] == "revealed")
    board = site.organizer.board("final", "rush")
    assert sum(row["submissions"] for row in board["rows"]) == uploads
    revealed, stored = json.loads(site.shell(REVEALED_AND_LAST_STORED))
    assert stored <= revealed
    return (
        f"{uploads} uploads sent by {margin:.1f} s before the deadline all counted. The last "
        f"was stored {stored - deadline:+.1f} s from it, the reveal {revealed - deadline:+.1f} s"
    )


REVEALED_AND_LAST_STORED = """
from django.core.files.storage import default_storage
rush = Competition.objects.get(slug="rush")
files = rush.submissions.filter(practice=False).values_list("file", flat=True)
stored = max(map(default_storage.get_modified_time, files))
print([rush.revealed_at.timestamp(), stored.timestamp()])
"""


def bodies_that_never_end(site):
    """Each answer is read while the body is still unsent."""
    site.open("small")
    ada, teacher = site.students[0].token, site.organizer.token
    submit, create = "/api/v1/competitions/small/submissions", "/api/v1/competitions"
    for path, token, status in (
        (submit, None, 401),
        (submit, "made-up", 401),
        (submit, ada, 413),
        (create, ada, 403),
    ):
        connection = site.start_sending(site.connect(), path, 10**9, token)
        connection.send(b"-")  # nginx passes nothing on until a body begins
        assert answer_of(connection)[0] == status
    connection = site.start_sending(site.connect(), create, 10**9, teacher)
    for _ in range(2 * SPOOL_MB):
        connection.send(bytes(2**20))
    assert answer_of(connection)[0] == 503
    # One student's many unfinished bodies give way, though an organizer's one is larger.
    files = competition_files(bytes(8 * 10**6), definition("junk"))
    table, kind = encode_multipart_formdata(
        {key: (key, file.read()) for key, file in files.items()}
    )
    patient = site.start_sending(site.connect(), create, len(table), teacher, kind)
    patient.send(table[:-1])
    many = [site.start_sending(site.connect(), submit, 5 * 10**6, ada) for _ in range(SPOOL_MB)]
    for connection in many:
        connection.send(bytes(4 * 10**6))
    patient.send(table[-1:])
    assert answer_of(patient)[0] == 400
    for connection in many:
        connection.close()
    predictions = line_predictions(site.students[0].download("test.csv", "small"))
    assert site.students[0].submit(predictions, "small")["status"] == "scored"
    return "1 GB bodies got 401, 403 and 413 by their headers, and 503 past the cap on spooling"


def times_of(call, running):
    """Of one call after another, for as long as any of the futures is running."""
    times = []
    while not all(future.done() for future in running):
        started = time.monotonic()
        call()
        times.append(time.monotonic() - started)
        time.sleep(0.1)
    return times


def creations_at_once(site, count=17):
    """More than there are web threads. Each is too large to be prepared in its request."""
    table = line_table(12_000)

    def create(number):
        files = competition_files(table, definition(f"made-{number}", references=[]))
        return site.create(files)

    def made(number):
        return site.organizer.get(f"/competitions/made-{number}").ok

    with ThreadPoolExecutor(count) as pool:
        running = [pool.submit(create, number) for number in range(count)]
        eventually(lambda: all(map(made, range(count))))
        waiting = sum(not future.done() for future in running)
        times = times_of(lambda: site.students[0].get("/me").raise_for_status(), running)
    assert [future.result().status_code for future in running] == [201] * count
    assert waiting >= 8, "another call must be answered while as many wait as there are threads"
    return (
        f"{count} creations at once each got 201, and other calls took at most {max(times):.2f} s"
    )


def a_table_small_only_when_packed(site, rows=1_000_000):
    x, packed = np.arange(rows) // 1000, io.BytesIO()
    pd.DataFrame({"x": x, "kind": "a", "y": x % 7}).to_parquet(packed, compression="zstd")
    files = competition_files(b"", definition("packed", references=[]))
    files["data"] = named("table.parquet", packed.getvalue())
    assert packed.tell() < 400_000

    def memory():
        return sum(process.memory_info().rss for process in site.web_processes()) / 1e6

    before, seen = memory(), []
    with ThreadPoolExecutor(1) as pool:
        made = pool.submit(site.create, files)
        times_of(lambda: seen.append(memory()), [made])
    assert made.result().status_code == 201, made.result().text
    assert max(seen) - before < 100
    return (
        f"{rows:,} rows in {packed.tell() // 1000} kB of Parquet grew the web server by "
        f"{max(seen) - before:.0f} MB"
    )


def slow_rejected_workbooks(site, count=10):
    test, workbook = site.open("slow", line_table(6000), split={"hidden": 4000}), io.BytesIO()
    pd.DataFrame({"id": range(40_000), "y": "none"}).to_excel(workbook, index=False)
    careless, other = site.students[:2]
    slow = [careless.upload(workbook.getvalue(), "slow").json()["id"] for _ in range(count)]
    started = time.monotonic()
    assert other.submit(line_predictions(test), "slow")["status"] == "scored"
    waited = time.monotonic() - started
    assert careless.get(f"/submissions/{slow[-1]}").json()["status"] == "queued"
    assert careless.settled(slow[-1])["status"] == "rejected"
    return (
        f"Behind {count} slow workbooks another team's score took {waited:.1f} s, and the last "
        f"workbook {time.monotonic() - started:.1f} s"
    )


COPY_THE_SUBMISSION = """
from competition.core.storage import store
first = Submission.objects.get(competition__slug="old")
team, result = first.teams.get(), first.results.get()
def copy(row, **changes):
    return type(row)(**{{f.attname: getattr(row, f.attname) for f in row._meta.fields}} | changes)
for _ in range({count} // 500):
    rows = [copy(first, id=None, counts=False, file=store("submissions", b"")) for _ in range(500)]
    team.history.add(*Submission.objects.bulk_create(rows))
    Result.objects.bulk_create(copy(result, id=None, submission_id=row.pk) for row in rows)
"""


def a_large_deletion(site, submissions=21_000):
    ada, tests = site.students[0], [site.open(slug) for slug in ("old", "new")]
    ada.submit(line_predictions(tests[0]), "old")
    site.shell(COPY_THE_SUBMISSION.format(count=submissions))
    url, started = f"{site.server.url}/api/v1/competitions/old?confirm=old", time.monotonic()
    with ThreadPoolExecutor(1) as pool:
        deleted = pool.submit(site.organizer.session.delete, url, timeout=600)
        predictions = line_predictions(tests[1])
        times = times_of(lambda: ada.upload(predictions, "new").raise_for_status(), [deleted])
    took = time.monotonic() - started
    assert deleted.result().status_code == 204
    assert site.organizer.get("/competitions/old").status_code == 404
    assert len(times) > 5, "uploads must go on meanwhile"
    return (
        f"Deleting {submissions:,} submissions took {took:.0f} s. Uploads elsewhere took "
        f"{statistics.median(times):.2f} s, and at most {max(times):.2f} s"
    )
