"""A course as a zip that people can read without Holdout."""

import shutil
import tempfile
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from typing import IO

from django.utils.text import slugify

from competition.core import audit
from competition.core.errors import Refusal
from competition.core.storage import open_stored
from competition.core.web import spreadsheet
from competition.courses.models import Membership
from competition.definition.access import Visit
from competition.leaderboard.grades.files import grades_file
from competition.submissions.files import open_upload
from competition.submissions.queries import show
from scoring.spec import write_spec
from scoring.tally import Score

SCORES = [f"{part}_{number}" for part in ("public", "private") for number in ("score", "se")]


def export_course(organizer: Membership) -> IO[bytes]:
    course, file = organizer.course, tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(file, "w") as archive:  # uncompressed: that takes far less time
        people = course.memberships.order_by("pk").values_list(
            "user__name", "alias", "is_organizer", "removed"
        )
        archive.writestr(
            "people.csv", spreadsheet(["name", "alias", "organizer", "removed"], people)
        )
        for competition in course.competitions.exclude(solution=None):
            _add_competition(archive, Visit(competition, organizer, organizer=True))
    file.seek(0)
    return file


def _add_competition(archive: zipfile.ZipFile, visit: Visit) -> None:
    competition = visit.competition

    def write(name: str, content: str | bytes) -> None:
        archive.writestr(f"{competition.slug}/{name}", content)

    absent = []

    def copy(name: str, opener: Callable[[], IO[bytes]]) -> None:
        try:
            source = opener()
        except Refusal as error:  # damaged, or a rejected file that is no longer kept
            absent.append([name, str(error)])
            return
        with source, archive.open(f"{competition.slug}/{name}", "w", force_zip64=True) as target:
            shutil.copyfileobj(source, target, 2**20)

    write("competition.toml", write_spec(competition.spec))
    write("grades.csv", grades_file(visit, "full").getvalue())
    copy(f"table{_extension(competition.table.name)}", partial(open_stored, competition.table.file))
    for name, stored in visit.solution.files.items():
        copy(name, partial(open_stored, stored))
    trail = ([entry.at, str(entry.actor or ""), entry.text] for entry in audit.trail(competition))
    write("audit_trail.csv", spreadsheet(["time", "who", "what"], trail))
    posts = competition.posts.order_by("pk").values_list(
        "posted_at", "author__alias", "text", "hidden"
    )
    write("posts.csv", spreadsheet(["time", "alias", "text", "hidden"], posts))
    submissions = list(competition.submissions.select_related("author__user").order_by("pk"))
    rows = []
    for submission, shown in zip(submissions, show(visit, submissions), strict=True):
        name = f"submissions/{submission.pk}{_extension(submission.file_name)}"
        copy(name, partial(open_upload, submission))
        author = submission.author.user.name if submission.author else ""
        facts = [
            name,
            author,
            shown.received_at,
            shown.status,
            shown.note,
            shown.test,
            shown.practice,
        ]
        rows.append(
            [*facts, shown.excluded_because, *_numbers(shown.public), *_numbers(shown.private)]
        )
    header = [
        "file",
        "author",
        "received",
        "status",
        "note",
        "test",
        "practice",
        "excluded_because",
    ]
    write("submissions.csv", spreadsheet(header + SCORES, rows))
    if absent:
        write("missing_files.csv", spreadsheet(["file", "why"], absent))


def _extension(name: str) -> str:
    ending = slugify(PurePosixPath(name).suffix)[:10]
    return f".{ending}" if ending else ""


def _numbers(score: Score | None) -> list[float | None]:
    return [score.score, score.se] if score else [None, None]
