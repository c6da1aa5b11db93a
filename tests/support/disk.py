"""Drills for the disk, on a site from `crowds`. Each returns a sentence with what it measured."""

import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.crowds import times_of
from tests.support.server import eventually
from tests.support.tables import as_csv, line_predictions, line_table

ROWS = 2000
PAUSE = 0.2
SWEEP_AT_ONCE = """
from competition.organize.housekeeping import tidying
tidying.ORPHAN_AGE *= 0
tidying.sweep_orphans()
"""


def used_bytes(server):
    """In whole blocks, with SQLite's log. PostgreSQL's has a size of its own, and is left out."""
    import psycopg  # of the department extra

    def blocks(path):
        try:
            return 512 * path.stat().st_blocks
        except FileNotFoundError:
            return 0

    used = sum(map(blocks, (server.folder / "data").rglob("*")))
    if url := server.env.get("HOLDOUT_DATABASE_URL"):
        with psycopg.connect(url) as database:
            used += database.execute("SELECT pg_database_size('holdout')").fetchone()[0]
    return used


def at_rest(site):
    """The bytes used once the jobs have ended, and tidying has had three turns to change them."""
    eventually(lambda: site.shell("print(Job.objects.filter(status='queued').count())") == "0", 600)
    sizes = []
    while len(sizes) < 16 or max(sizes[-16:]) - min(sizes[-16:]) > 200_000:
        sizes.append(used_bytes(site.server))
        time.sleep(1)
    return sizes[-1]


def disk_follows_the_data(site, submissions=2000, decimals=17):
    slug, server, organizer = f"disk-{decimals}", site.server, site.organizer
    test = site.open(slug, line_table(ROWS + 100), split={"hidden": ROWS})
    aside = line_predictions(site.open(f"beside-{decimals}"))
    empty, uploaded = at_rest(site), 0
    for seed in range(submissions):
        file = as_csv(line_predictions(test, noise=1, seed=seed).round(decimals))
        site.students[seed % 4].upload(file, slug).raise_for_status()
        uploaded += len(file)
    organizer.board("final", slug)
    scored = (at_rest(site) - empty) / uploaded
    organizer.post(f"/competitions/{slug}/rescore", json={"metric": "mae"}).raise_for_status()
    with ThreadPoolExecutor(1) as pool:
        resting = pool.submit(time.sleep, 20)
        # A rejected file takes the same lock as any other, and leaves little behind.
        waits = times_of(lambda: _slowly(site, aside[:1], f"beside-{decimals}"), [resting])
    rescored = (at_rest(site) - empty) / uploaded
    url = f"{server.url}/api/v1/competitions/{slug}?confirm={slug}"
    organizer.session.delete(url, timeout=600).raise_for_status()
    left = (at_rest(site) - empty) / uploaded
    sentence = (
        f"{submissions:,} files of {uploaded / submissions / 1000:.0f} kB took {scored:.2f} times "
        f"their bytes, {rescored:.2f} after a rescore and {left:.2f} after the deletion. While "
        f"space was given back, an upload took at most {max(waits) - PAUSE:.2f} s"
    )
    assert decimals < 17 or (max(scored, rescored) <= 1 and left < 0.1), sentence
    return sentence


def disk_with_four_decimals(site):
    return disk_follows_the_data(site, decimals=4)


def _slowly(site, predictions, slug):
    site.students[0].upload(predictions, slug).raise_for_status()
    time.sleep(PAUSE)


def damaged_files(site):
    """One upload is deleted and one is overwritten with another, behind the server's back."""
    server, organizer, test = site.server, site.organizer, site.open("damaged")
    sent = [
        student.submit(line_predictions(test, slope), "damaged")["id"]
        for slope, student in enumerate(site.students)
    ]
    code = f"for pk in {sent}: print(Submission.objects.get(pk=pk).file)"
    names = site.shell(code).split()
    missing, altered, whole, _ = (server.folder / "data/files" / name for name in names)
    missing.unlink()
    altered.write_bytes(whole.read_bytes())
    backup = server.run("backup", "damaged.zip")
    assert backup.returncode == 0 and all(f"Submission {pk} is" in backup.stderr for pk in sent[:2])
    kept = zipfile.ZipFile(server.folder / "damaged.zip").read(f"files/{names[2]}")
    assert kept == as_csv(line_predictions(test, 2))
    organizer.post("/competitions/damaged/rescore", json={"metric": "mae"}).raise_for_status()
    found = [organizer.get(f"/submissions/{pk}").json() for pk in sent]
    assert [own["status"] for own in found] == ["failed", "failed", "scored", "scored"]
    rows = organizer.download("solution.csv", "damaged").query("Usage == 'Public'").merge(test)
    assert found[2]["public"]["score"] == pytest.approx((rows.y - 2 * rows.x).abs().mean())
    return "A backup and a rescore named a missing and an altered upload, and went on"


def rejected_files_and_orphans(site, count=20):
    ada, folder = site.students[0], site.server.folder / "data/files"
    site.open("rejected")
    before = set(folder.glob("submissions/*"))
    for _ in range(count):
        assert ada.submit(b"%PDF-" + bytes(4_500_000), "rejected")["status"] == "rejected"
    eventually(lambda: len(set(folder.glob("submissions/*")) - before) == 3)
    named, orphan = set(folder.glob("submissions/*")), folder / "submissions" / ("0" * 32)
    orphan.touch()
    site.shell(SWEEP_AT_ONCE)
    assert set(folder.glob("submissions/*")) == named
    return f"Of {count} rejected files of 4.5 MB, 3 were kept. An orphaned file was swept"
