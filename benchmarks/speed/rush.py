"""The deadline: 1,000 students send 10,000 rows each, while 100 browsers poll the board."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from benchmarks.speed import inputs
from benchmarks.speed.baselines import bare_server, script
from benchmarks.speed.measure import Connection, multipart, report, timed
from benchmarks.speed.site import running_site

STUDENTS, BROWSERS, AT_ONCE = 1000, 100, 16


def main():
    with running_site() as site:
        rush(site, "rush", "The rush")


def rush(site, slug, label, database_url=""):
    test, solution = site.open(slug, 10_000)
    students = [site.connect(student.user) for student in site.enrol(STUDENTS)]
    files = [
        inputs.SAVED_BY["clean"](inputs.predictions(test, shuffled=n % 2)) for n in range(STUDENTS)
    ]
    forms = [multipart(file=data) for data in files]
    waits = []

    def send_all(send):
        with ThreadPoolExecutor(AT_ONCE) as pool:
            waits[:] = pool.map(lambda n: timed(lambda: send(n)), range(STUDENTS))

    def once(connection, path, n):
        connection.call(path, *forms[n])
        connection.http.close()

    def until_current():
        send_all(lambda n: once(students[n], f"/api/v1/competitions/{slug}/submissions", n))
        board = site.organizer.current_board(slug, "final", pause=0.05)
        assert board["total"] == STUDENTS + 4, board["total"]

    with bare_server(database_url) as port, script() as run_script:
        baseline = timed(lambda: send_all(lambda n: once(Connection(port), "/upload", n)))
        baseline += sum(run_script(solution, data)[0] for data in files)
    slowest_bare = max(waits)
    with polling(site, slug, students[:BROWSERS]):
        report(label, timed(until_current), baseline, "the bare uploads plus the script")
    report("Its slowest upload", max(waits), slowest_bare, "the slowest bare upload")


@contextmanager
def polling(site, slug, students):
    """As the leaderboard's page does."""
    done = threading.Event()

    def poll(n):
        browser, seen = Connection(site.server.port, students[n].headers), ""
        time.sleep(3 * n / len(students))
        while not done.is_set():
            browser.call(
                f"/c/{slug}/leaderboard/", headers={"HX-Request": "true", "If-None-Match": seen}
            )
            seen = browser.response.headers["ETag"]
            done.wait(3)

    with ThreadPoolExecutor(len(students)) as pool:
        polls = pool.map(poll, range(len(students)))
        try:
            yield
        finally:
            done.set()
        list(polls)  # raises any browser's error
