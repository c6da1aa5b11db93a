"""The most memory that the server's process ever held. It reads Linux's /proc."""

import re
import tempfile
from pathlib import Path

from benchmarks.speed import inputs
from benchmarks.speed.measure import Connection, multipart
from benchmarks.speed.site import running_site
from tests.support.server import Server

TEAMS = 300


def report_peak(work, server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    print(
        f"  {work:<58} {int(re.search(r'VmHWM:.*?([0-9]+)', status)[1]) / 1024:6.0f} MB", flush=True
    )


def main():
    with tempfile.TemporaryDirectory() as folder, Server(folder, "--demo") as server:
        [organizer] = server.add("Demo organizer")
        browser = Connection(server.port, {"Authorization": f"Bearer {organizer.token}"})
        browser.call("/vega.js")
        browser.current_board("demo-life-expectancy-2007")
        browser.until(
            "/competitions/demo-life-expectancy-2002/debrief",
            lambda found: not found["pending"],
            0.2,
        )
        report_peak("Making and serving the demo", server)
    with running_site() as site:
        test, _ = site.open("large", 1_000_000)
        data = inputs.SAVED_BY["clean"](inputs.predictions(test, shuffled=True))
        for n, student in enumerate(site.enrol(TEAMS)):
            # Another last prediction for each team: the same work as a new file, made faster.
            own = data[: data.rindex(b",") + 1] + f"{n}\n".encode()
            site.connect(student.user).api("/competitions/large/submissions", *multipart(file=own))
        assert site.organizer.current_board("large", "final", pause=0.5)["total"] == TEAMS + 4
        report_peak(f"Scoring 1,000,000-row files for {TEAMS} teams", site.server)
