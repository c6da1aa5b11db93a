"""From the reveal to a page with every slide."""

import time
from functools import partial

from benchmarks.speed import inputs
from benchmarks.speed.measure import multipart, report, timed
from benchmarks.speed.site import running_site
from tests.support.server import eventually

TEAMS = 300


def main():
    with running_site() as site:
        for slug, last_upload in (("quiet", False), ("busy", True)):
            refits, waited = reveal(site, slug, last_upload)
            when = "right after a new entry" if last_upload else "of a closed competition"
            report(f"A reveal {when}, {TEAMS} teams", waited, refits, "the refits", faster=True)


def reveal(site, slug, last_upload):
    from competition.debrief import parts
    from competition.definition.models import Competition

    organizer, path = site.organizer, f"/competitions/{slug}"
    test, _ = site.open(slug, 1000)
    site.fill(slug, test, teams=TEAMS, each=5, distinct=1000)
    stored = Competition.objects.get(slug=slug).solution.debrief_parts
    refits = timed(partial(eventually, stored.filter(kind=parts.REFERENCES).exists, 900))
    if last_upload:
        form = multipart(file=inputs.SAVED_BY["clean"](inputs.predictions(test)))
        site.connect(site.enrol(TEAMS + 1)[-1].user).submit(slug, form)
    else:
        organizer.api(f"{path}/close", b"")
        time.sleep(10)

    def every_slide():
        organizer.api(f"{path}/reveal", b"")
        organizer.until(f"{path}/debrief", lambda found: not found["pending"], 0.05)
        assert b"<progress" not in organizer.call(f"/c/{slug}/debrief/")

    return refits, timed(every_slide)
