"""From the start of an upload to a visible score, over HTTP, on an idle server."""

import statistics
import time

from benchmarks.speed import inputs
from benchmarks.speed.baselines import bare_server, script
from benchmarks.speed.measure import Connection, multipart, report, timed
from benchmarks.speed.site import running_site


def main():
    with running_site() as site, bare_server() as port, script() as run_script:
        student, bare = site.connect(site.enrol(1)[0].user), Connection(port)

        def measure(slug, hidden, rounds, shuffled=False, **options):
            test, solution = site.open(slug, hidden, **options)
            times = []
            for _ in range(rounds + 1):
                data = inputs.SAVED_BY["clean"](inputs.predictions(test, shuffled=shuffled))
                form = multipart(file=data)
                ours = timed(
                    lambda form=form: student.submit(slug, form, 0.002 if hidden < 100 else 0.01)
                )
                student.current_board(slug)
                time.sleep(0.1)
                uploaded = timed(lambda form=form: bare.call("/upload", *form))
                times.append((ours, uploaded, run_script(solution, data)[0]))
            return [statistics.median(own) for own in zip(*times[1:], strict=True)]

        ours, uploaded, _ = measure("small", 42, 31, training=100)
        report("42 rows", ours, uploaded, "the bare upload")
        for ids, order in (("opaque", "in order"), ("opaque", "shuffled"), ("numeric", "shuffled")):
            slug = f"{ids}-{order[-5:]}"
            ours, uploaded, scripted = measure(
                slug, 1_000_000, 5, order == "shuffled", numeric_ids=ids == "numeric"
            )
            report(f"1,000,000 rows, {ids} ids, {order}", ours, scripted, "the script", faster=True)
            report(
                "  of which the upload alone, if bare",
                uploaded,
                scripted,
                "the script",
                faster=True,
            )
