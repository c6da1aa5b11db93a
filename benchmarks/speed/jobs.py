"""The slow things that people wait for, at two sizes, and whole commands."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.speed import inputs
from benchmarks.speed.baselines import SCRIPT
from benchmarks.speed.measure import duration, medians, multipart, report, timed
from benchmarks.speed.site import running_site

JSON = {"Content-Type": "application/json"}


def main():
    with running_site() as site:
        test, solution = site.open("small", 42)
        commands(site.server, test, solution)
        times = [for_a_class(site, teams) for teams in (25, 250)]
        for work in times[0]:
            report(f"{work}: 5,000 submissions", times[1][work], times[0][work], "500")
        creating(site, test)
        site.server.stop()
        bare_start = timed(partial(python, "import django.core.wsgi, celery, pandas"))
        report(
            "A warm start",
            timed(site.server.start),
            bare_start,
            "importing Django, Celery and pandas",
        )


def python(code):
    subprocess.run([sys.executable, "-c", code], check=True)


def holdout(server, *arguments):
    done = server.run(*arguments)
    assert done.returncode == 0, done.stderr


def commands(server, test, solution):
    ours, baseline = medians(partial(holdout, server, "--help"), partial(python, ""), rounds=5)
    report("holdout --help", ours, baseline, "starting Python")
    large = inputs.table(1_000_000)
    for rows, truth in ((test, solution), (large, inputs.SAVED_BY["clean"](large[["id", "y"]]))):
        paths = [server.folder / name for name in ("solution.csv", "predictions.csv")]
        paths[0].write_bytes(truth)
        paths[1].write_bytes(inputs.SAVED_BY["clean"](inputs.predictions(rows, shuffled=True)))
        whole_script = partial(
            python, f"solution, predictions = {[str(path) for path in paths]}{SCRIPT}"
        )
        ours, baseline = medians(partial(holdout, server, "score", *paths), whole_script, rounds=3)
        report(
            f"holdout score, {len(rows):,} rows",
            ours,
            baseline,
            "the script's process",
            faster=True,
        )


def creating(site, test):
    """With default references. Meanwhile a student keeps submitting elsewhere."""
    student, done, waits, times = site.connect(site.enrol(1)[0].user), threading.Event(), [], []

    def keep_submitting():
        while not done.wait(0.5):
            form = multipart(file=inputs.SAVED_BY["clean"](inputs.predictions(test)))
            waits.append(timed(partial(student.submit, "small", form, 0.01)))

    forms = [
        site.competition_form(f"rows-{rows}", rows * 3 // 10, training=rows * 7 // 10)
        for rows in (100_000, 1_000_000)
    ]
    with ThreadPoolExecutor(1) as pool:
        submitting = pool.submit(keep_submitting)
        try:
            times = [timed(partial(site.organizer.api, "/competitions", *form)) for form in forms]
        finally:
            done.set()
        submitting.result()
    report("Creating a competition: 1,000,000 rows", times[1], times[0], "100,000 rows")
    print(f"    the slowest of {len(waits)} scores meanwhile: {duration(max(waits))}", flush=True)


def for_a_class(site, teams):
    slug, organizer = f"teams-{teams}", site.organizer
    test, _ = site.open(slug, 1000)
    site.fill(slug, test, teams=teams, each=20, distinct=teams * 20)
    path = f"/competitions/{slug}"

    works = {
        "Rescoring": partial(organizer.api, f"{path}/rescore", json.dumps({"metric": "mae"}), JSON),
        "The gradebook": partial(organizer.call, f"/api/v1{path}/grades.csv"),
        "A course's export": partial(organizer.call, "/courses/stats/export/"),
        "A backup": partial(holdout, site.server, "backup", f"{slug}.backup"),
    }
    return {name: timed(work) for name, work in works.items()}
