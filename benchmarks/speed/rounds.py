"""The overall board of ten rounds of 300 teams, beside the final board of one of them."""

import io
from functools import partial

import pandas as pd
import tomli_w

from benchmarks.speed import inputs
from benchmarks.speed.measure import medians, multipart, report
from benchmarks.speed.site import running_site
from tests.support.server import eventually

ROUNDS, TEAMS, TIMES, ROWS_A_TIME = 10, 300, 50, 20


def main():
    with running_site() as site:
        from competition.definition.hidden import solution_of
        from competition.definition.models import Competition
        from competition.leaderboard.standings import build_standings

        table = inputs.table((ROUNDS + 1) * TIMES * ROWS_A_TIME)
        table["time"] = 1 + table.index // ROWS_A_TIME
        fields = inputs.definition("whole", 1) | {
            "split": {"kind": "time", "column": "time"},
            "rounds": [
                {"name": f"r{n}", "after": n * TIMES, "until": (n + 1) * TIMES}
                for n in range(1, ROUNDS + 1)
            ],
        }
        form = multipart(spec=tomli_w.dumps(fields).encode(), data=inputs.SAVED_BY["clean"](table))
        site.organizer.api("/competitions", *form)
        for n in range(1, ROUNDS + 1):
            eventually(Competition.objects.filter(slug=f"whole-r{n}", published=True).exists)
            test = site.organizer.call(f"/api/v1/competitions/whole-r{n}/files/test.csv")
            site.fill(f"whole-r{n}", pd.read_csv(io.BytesIO(test)), teams=TEAMS, each=1)
            site.organizer.api(f"/competitions/whole-r{n}/reveal", *multipart())
        site.organizer.current_board("whole", "final", 0.1)
        student = site.connect(site.enrol(TEAMS)[-1].user)
        for name, path in (
            ("API", "/api/v1/competitions/{}/leaderboard?board=final"),
            ("page", "/c/{}/leaderboard/"),
        ):
            calls = (partial(student.call, path.format(slug)) for slug in ("whole", "whole-r1"))
            report(f"the overall board: {name}", *medians(*calls, rounds=100), "one round's")
        builds = (
            partial(build_standings, solution_of(Competition.objects.get(slug=slug)))
            for slug in ("whole", "whole-r1")
        )
        report("building it, once after a reveal", *medians(*builds, rounds=3), "one round's")
