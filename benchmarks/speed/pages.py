"""Every page and API call that reads, for a class of the usual size and one ten times that."""

import re
from functools import partial

from benchmarks.speed.baselines import bare_server
from benchmarks.speed.measure import Connection, duration, medians
from benchmarks.speed.site import running_site

SIZES = ((30, 1000), (300, 10_000))  # teams of 20 submissions each, and hidden rows


def main():
    with running_site() as site, bare_server() as port:
        from competition.submissions.models import Submission
        from tests.support.routes import address, routes

        empty, times = partial(Connection(port).call, "/empty"), {}
        for teams, hidden in SIZES:
            slug = f"teams-{teams}"
            test, _ = site.open(slug, hidden)
            site.fill(slug, test, teams=teams, each=20, distinct=600)
            site.organizer.api(f"/competitions/{slug}/reveal", b"")
            site.organizer.until(
                f"/competitions/{slug}/debrief", lambda found: not found["pending"], 0.5
            )
            student = site.enrol(1)[0]
            pk = Submission.objects.filter(author=student).latest("pk").pk
            viewers = (site.connect(student.user), site.organizer)
            for route in sorted(routes() - {"/courses/<slug>/export/"}):
                if set(re.findall(r"<(\w+)>", route)) <= {"slug", "id", "name"}:
                    own = "stats" if route.startswith("/courses") else slug
                    path = address(route, slug=own, id=pk, name="test.csv")
                    if viewer := next(
                        (viewer for viewer in viewers if viewer.can_read(path)), None
                    ):
                        times.setdefault(route, []).append(
                            medians(partial(viewer.call, path), empty, rounds=7)
                        )
        print(
            f"  {'':<52}" + "".join(f"{f'{teams} teams':>22}" for teams, _ in SIZES),
            "(× the empty call)",
        )
        for route, pairs in sorted(times.items(), key=lambda item: -item[1][-1][0]):
            cells = (f"{duration(ours)} ({ours / baseline:.0f}×)" for ours, baseline in pairs)
            print(f"  {route:<52}" + "".join(f"{cell:>22}" for cell in cells))
