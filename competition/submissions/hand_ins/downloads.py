"""One hand-in, or the whole class's as a zip."""

from collections.abc import Iterator
from datetime import tzinfo
from itertools import count

from django.http import FileResponse

from competition.core.file_names import safe_name
from competition.core.storage import Damaged
from competition.core.streaming import chunks_of, zip_download
from competition.core.web import download, opaque
from competition.definition.access import CompetitionAccess
from competition.definition.models import Competition
from competition.submissions.hand_ins.queries import hand_in_for, open_hand_in, work_of_class
from competition.submissions.models import HandIn
from scoring.files.archives import ZipEntry


def hand_in_file(access: CompetitionAccess, pk: int) -> FileResponse:
    hand_in = hand_in_for(access, pk)
    return opaque(download(hand_in.file_name, open_hand_in(hand_in)))


def hand_ins_zip(competition: Competition) -> FileResponse:
    """As TEAM/KIND/FILE. A team's folder has its name on the board, then its students' names."""
    paths, taken = {}, set[str]()
    for work in work_of_class(competition):
        names = " ".join([work.name, *(member.user.name for member in work.members)])
        stem = safe_name(names.replace(".", " "), otherwise="team")
        numbered = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        folder = next(name for name in numbered if name.casefold() not in taken)
        taken.add(folder.casefold())
        for kind, one in work.newest.items():
            late = ".late" if one.days_late else ""
            paths[f"{folder}/{safe_name(kind)}{late}/{one.file_name}"] = one
    return zip_download("hand-ins.zip", _entries(paths, competition.course.zone))


def _entries(paths: dict[str, HandIn], zone: tzinfo) -> Iterator[ZipEntry]:
    for path, hand_in in paths.items():
        date = hand_in.received_at.astimezone(zone)
        try:
            yield ZipEntry(path, chunks_of(open_hand_in(hand_in)), date=date)
        except Damaged as error:
            why = f"{error} If the team has just replaced it, download the zip again.\n"
            yield ZipEntry(f"{path}.MISSING.txt", [why.encode()], date=date)
