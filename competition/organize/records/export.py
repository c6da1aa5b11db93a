"""A course as a zip that people can read without Holdout."""

import tempfile
import zipfile
from functools import partial
from typing import IO

from django.conf import settings

from competition.core.storage import Opener, copy_into, open_stored
from competition.core.web import spreadsheet
from competition.courses.models import Membership
from competition.definition.access import CompetitionAccess
from competition.definition.folds import FOLDS_FILE, folds_of
from competition.definition.models import Competition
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
    competition = access.competition
    files, written = _files_beside_the_split(competition), tables.competition_tables(competition)
    written["competition.toml"] = write_spec(competition.spec).encode()
    if competition.solution_id:
        solution = access.solution
        submissions = list(competition.submissions.select_related("author__user").order_by("pk"))
        refits = list(competition.sent_refits.prefetch_related("teams").order_by("pk"))
        files |= {name: partial(open_stored, stored) for name, stored in solution.files.items()}
        files |= {tables.path_of(one): partial(open_upload, one) for one in (*submissions, *refits)}
        if refits:
            written["refits.csv"] = tables.refits_table(access, refits)
        if scored := [refit for refit in refits if refit.status == "scored"]:
            written[FOLDS_FILE] = folds_of(solution, scored[-1].splits).to_csv()
        if solution.facts.uploads:
            written["outcome_uploads.csv"] = tables.outcome_uploads_table(solution)
        written |= tables.team_tables(access)
        written["submissions.csv"] = tables.submissions_table(access, submissions)
        written["grades.csv"] = grades_file(access).getvalue()
    if absent := copy_into(archive, competition.slug, files):
        written["missing_files.csv"] = spreadsheet(["file", "why"], absent.items())
    for name, content in written.items():
        archive.writestr(f"{competition.slug}/{name}", content)


def _files_beside_the_split(competition: Competition) -> dict[str, Opener]:
    table, files = competition.table, dict[str, Opener]()
    files[f"table{tables.extension_of(table.name)}"] = partial(open_stored, table.file)
    if zipped := files_of(table):
        files["table_files.zip"] = partial(open_stored, zipped.file)
    for one in competition.benchmarks.all():
        files[tables.path_of(one)] = partial(open_stored, one.file, one.file_digest)
    for attachment in competition.attachments.all():
        files[f"attachments/{attachment.name}"] = partial(open_stored, attachment.file)
    for hand_in in competition.hand_ins.exclude(file=""):
        files[tables.path_of(hand_in)] = partial(open_hand_in, hand_in)
    return files
