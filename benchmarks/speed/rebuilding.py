"""The CPU time of the standings and of a rescore, with no server, on fixed inputs.

python -m benchmarks.speed.rebuilding FOLDER sets them against the checkout of Holdout in FOLDER.
"""

import gc
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import django
import numpy as np

from benchmarks.speed import inputs
from benchmarks.speed.measure import duration, report
from benchmarks.speed.site import Site

ROOT = Path(__file__).parents[2]
COMPARED = ("rank", "rank_low", "rank_high", "first_share", "score", "se")


class InProcess(Site):
    """The calls that set a class up, made without a server."""

    def __init__(self):
        from competition.site.upgrade import migrate

        migrate()
        super().__init__(None)

    def connect(self, user):
        from tests.support.classroom import Person

        return Person(user)

    def open(self, slug, hidden):
        from tests.support.tables import competition_files

        fields = inputs.definition(slug, hidden)
        fields["split"]["seed"] = 1
        fields["references"] = [{"name": name, "model": name} for name in ("constant", "linear")]
        files = competition_files(inputs.table(hidden + 1000), fields)
        made = self.organizer.post("/competitions", files)
        assert made.status_code == 201
        if leaks := made.json().get("leaks"):
            path = f"/competitions/{slug}/open"
            self.organizer.post(path, {"accept": leaks}, content_type="application/json")
        return self.organizer.download("test.csv", slug)

    def wait_for_boards(self, slug):
        from competition.leaderboard.tasks import bring_up_to_date, stale_competitions

        for competition in stale_competitions():
            bring_up_to_date(competition.pk)

    def rows(self, slug):
        boards = (self.organizer.board(board, slug)["rows"] for board in ("public", "final"))
        teams = (row for rows in boards for row in rows if not row["reference"])
        return [[row[name] for name in COMPARED] for row in teams]


def cpu(work):
    gc.collect()  # what the set-up left is not this work's to clear
    started = time.process_time()
    work()
    return time.process_time() - started


def standings(site, teams=3000):
    from competition.submissions.tasks import score

    test, times = site.open("boards", 200), {}
    site.fill("boards", test, teams=teams, each=5)
    for place, student in enumerate(site.enrol(6)):
        frame, better = inputs.predictions(test), place % 2
        frame["y"] = (
            2 * test["x"] + np.sin(3 * test["z"]) + frame["y"] / 50 if better else 0 * frame["y"]
        )
        score(site.connect(student.user).upload(frame, "boards").json()["id"])
        name = f"{teams:,} teams: both boards after {'a new best' if better else 'a worse score'}"
        times.setdefault(name, []).append(cpu(partial(site.wait_for_boards, "boards")))
    return {name: statistics.median(own) for name, own in times.items()}, site.rows("boards")


def rescore(site, teams=100, each=70):
    from competition.core.jobs import run_here
    from competition.core.models import Job
    from tests.support.server import eventually

    site.fill("term", site.open("term", 2000), teams=teams, each=each, distinct=500)
    call = partial(site.organizer.post, content_type="application/json")
    with ThreadPoolExecutor(1) as pool:  # the call waits for its job, which runs here
        pool.submit(call, "/competitions/term/rescore", {"metric": "mae"})
        job = eventually(Job.objects.filter(kind="rescore").first)
        seconds = cpu(lambda: (run_here(job.pk), site.wait_for_boards("term")))
    assert site.organizer.board("final", "term")["metric"] == "mae"
    return {f"Rescoring {teams * each:,} submissions of 2,000 rows": seconds}, site.rows("term")


def measure():
    os.environ["DJANGO_SETTINGS_MODULE"] = "competition.site.settings"
    django.setup()
    from django.conf import settings

    settings.ALLOWED_HOSTS.append("testserver")
    inputs.rng, site = np.random.default_rng(0), InProcess()
    gc.freeze()  # as a worker does
    (first, boards), (second, rescored) = standings(site), rescore(site)
    print(json.dumps([first | second, boards + rescored]))


def measured_in(checkout):
    """The product and the tests' helpers come from the checkout, and the benchmarks from here."""
    code = "from benchmarks.speed.rebuilding import measure; measure()"
    with tempfile.TemporaryDirectory() as folder:
        for source, package in (
            (checkout, "competition"),
            (checkout, "scoring"),
            (ROOT, "benchmarks"),
            (checkout, "tests"),
        ):
            Path(folder, package).symlink_to(Path(source, package).resolve())
        env = os.environ | {"HOLDOUT_DATA_DIR": "data", "OPENBLAS_NUM_THREADS": "1"}
        return json.loads(
            subprocess.check_output([sys.executable, "-c", code], cwd=folder, env=env)
        )


def main(other=None):
    if other is None:
        for work, seconds in measured_in(ROOT)[0].items():
            print(f"  {work:<58} {duration(seconds):>9} of CPU")
        return
    with ThreadPoolExecutor(2) as pool:  # side by side, so that a busy moment slows both
        (times, rows), (their_times, their_rows) = pool.map(measured_in, (ROOT, other))
    for work, seconds in times.items():
        report(work, seconds, their_times[work], other, faster=True)
    differing = (~np.isclose(rows, their_rows, rtol=1e-12, atol=0).all(axis=1)).sum()
    print(f"  {differing} of {len(rows):,} teams' rows differ in any of {', '.join(COMPARED)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
