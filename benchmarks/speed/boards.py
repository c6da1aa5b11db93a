"""Reading the leaderboard, and rebuilding it after one new score."""

import statistics
from functools import partial

from benchmarks.speed import inputs
from benchmarks.speed.baselines import bare_server
from benchmarks.speed.measure import Connection, medians, multipart, report, timed
from benchmarks.speed.site import running_site

SIZES = ((30, 1000), (300, 1000), (3000, 200))  # teams, and hidden rows


def main():
    with running_site() as site, bare_server() as port:
        empty = partial(Connection(port).call, "/empty")
        for teams, hidden in SIZES:
            slug = f"teams-{teams}"
            test, _ = site.open(slug, hidden)
            site.fill(slug, test, teams=teams, each=20)
            site.fill_refits(slug)
            student = site.connect(site.enrol(teams)[-1].user)
            board = f"/api/v1/competitions/{slug}/leaderboard"
            paths = {
                "API": board,
                "page": f"/c/{slug}/leaderboard/",
                "API, every row": f"{board}?limit=5000",
                "across splits, API": f"{board}?board=splits",
                "across splits, page": f"/c/{slug}/leaderboard/?board=splits",
            }
            calls = [partial(student.call, path) for path in paths.values()]
            for name, call in zip(paths, calls, strict=True):
                ours, baseline = medians(call, empty, rounds=300)
                report(f"{teams:,} teams: {name}", ours, baseline, "the empty call")
            times = []
            for _ in range(7):
                form = multipart(file=inputs.SAVED_BY["clean"](inputs.predictions(test)))
                student.submit(slug, form)
                times.append(timed(partial(site.organizer.current_board, slug, "final", 0.01)))
            report(
                f"{teams:,} teams: all boards after one new score",
                statistics.median(times),
                baseline,
                "the empty call",
            )
