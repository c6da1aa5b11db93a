"""A course as a zip that people can read without Holdout."""

import shutil
import tempfile
import zipfile
from collections.abc import Callable
from functools import partial
from typing import IO

from django.conf import settings

from competition.core.errors import Refusal
from competition.core.storage import open_stored
from competition.core.web import spreadsheet
from competition.courses.models import Membership
from competition.definition.access import CompetitionAccess
from competition.definition.folds import FOLDS_FILE, folds_of
from competition.definition.row_files import files_of
from competition.leaderboard.grades.files import grades_file
from competition.organize.records import export_tables as tables
from competition.submissions.files import open_upload
from competition.submissions.hand_ins.queries import open_hand_in
from scoring.spec import write_spec


def export_course(organizer: Membership) -> IO[bytes]:
    course = organizer.course
    # The system's temporary folder may be held in memory.
    file = tempfile.TemporaryFile(dir=settings.DATA_DIR)  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(file, "w") as archive:  # uncompressed: that takes far less time
        for name, content in tables.course_tables(course).items():
            archive.writestr(name, content)
        for competition in course.competitions.all():
            _add_competition(archive, CompetitionAccess(competition, organizer, organizer=True))
    file.seek(0)
    return file


def _add_competition(archive: zipfile.ZipFile, access: CompetitionAccess) -> None:
    competition, absent = access.competition, []

    def copy(name: str, opener: Callable[[], IO[bytes]]) -> None:
        try:
            source = opener()
        except Refusal as error:  # damaged, or a rejected file that is no longer kept
            absent.append([name, str(error)])
            return
        with source, archive.open(f"{competition.slug}/{name}", "w", force_zip64=True) as target:
            shutil.copyfileobj(source, target, 2**20)

    table = competition.table
    copy(f"table{tables.extension_of(table.name)}", partial(open_stored, table.file))
    if files := files_of(table):
        copy("table_files.zip", partial(open_stored, files.file))
    written = tables.competition_tables(competition)
    written["competition.toml"] = write_spec(competition.spec).encode()
    benchmarks = {
        f"benchmarks/{one.pk}{tables.extension_of(one.file_name)}": one
        for one in competition.benchmarks.all()
    }
    for name, benchmark in benchmarks.items():
        copy(name, partial(open_stored, benchmark.file, benchmark.file_digest))
    if benchmarks:
        named = ([name, one.name] for name, one in benchmarks.items())
        written["benchmarks.csv"] = spreadsheet(["file", "name"], named)
    for attachment in competition.attachments.all():
        copy(f"attachments/{attachment.name}", partial(open_stored, attachment.file))
    for hand_in in competition.hand_ins.exclude(file=""):
        copy(tables.path_of_hand_in(hand_in), partial(open_hand_in, hand_in))
    written |= tables.assignment_tables(competition)
    if competition.solution_id:
        for name, stored in access.solution.files.items():
            copy(name, partial(open_stored, stored))
        submissions = list(competition.submissions.select_related("author__user").order_by("pk"))
        for submission in submissions:
            copy(tables.path_of(submission), partial(open_upload, submission))
        if refits := list(competition.sent_refits.prefetch_related("teams").order_by("pk")):
            for refit in refits:
                copy(tables.path_of(refit), partial(open_upload, refit))
            written["refits.csv"] = tables.refits_table(access, refits)
            for splits in [refit.splits for refit in refits if refit.status == "scored"][-1:]:
                written[FOLDS_FILE] = folds_of(access.solution, splits).to_csv()
        if access.solution.facts.uploads:
            written["outcome_uploads.csv"] = tables.outcome_uploads_table(access.solution)
        written |= tables.team_tables(access)
        written["submissions.csv"] = tables.submissions_table(access, submissions)
        written["grades.csv"] = grades_file(access).getvalue()
    if absent:
        written["missing_files.csv"] = spreadsheet(["file", "why"], absent)
    for name, content in written.items():
        archive.writestr(f"{competition.slug}/{name}", content)
