"""The same rush on PostgreSQL and Redis, with two web processes and one worker, then two."""

import signal

from benchmarks.speed import inputs
from benchmarks.speed.measure import multipart, timed
from benchmarks.speed.rush import STUDENTS, rush
from benchmarks.speed.site import running_site
from tests.support.services import Postgres, Redis, Worker


def main():
    with Postgres() as postgres, Redis() as redis:
        settings = {"DATABASE_URL": postgres.url, "BROKER_URL": redis.url}
        with running_site("--processes", "2", **settings) as site:
            workers = [Worker(site.server) for _ in range(2)]
            with workers[0]:
                backlog(site, workers[:1])
                with workers[1]:
                    backlog(site, workers)
                    rush(site, "rush", "The rush, with two workers", postgres.url)


def backlog(site, workers):
    """The workers' own pace: they are paused while the queue fills."""
    slug = f"backlog-{len(workers)}"
    test, _ = site.open(slug, 10_000)
    for worker in workers:
        worker.process.send_signal(signal.SIGSTOP)
    try:
        for student in site.enrol(STUDENTS):
            form = multipart(file=inputs.SAVED_BY["clean"](inputs.predictions(test)))
            site.connect(student.user).api(f"/competitions/{slug}/submissions", *form)
    finally:
        for worker in workers:
            worker.process.send_signal(signal.SIGCONT)
    seconds = timed(lambda: site.organizer.current_board(slug, "final", pause=0.1))
    print(
        f"  A backlog, {len(workers)} at work: {STUDENTS / seconds:.0f} files a second",
        flush=True,
    )
