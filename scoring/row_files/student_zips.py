"""The students' zips. Of the organizer's own, only each file's bytes and extension carry over."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import IO

from scoring.errors import BadInput
from scoring.files.archives import ZipEntry, write_entries
from scoring.row_files.archive import Archive, Member
from scoring.splits import Split
from scoring.splits.layout import FILE, ID
from scoring.wording import quoted

_COMPRESSED = re.compile(
    r"\.(jpe?g|png|gif|webp|heic|mp[34]|m4a|ogg|flac|gz|zip|npz|pdf|[a-z]{3}x)$"
)
_FILE_NAME = re.compile(r'(?!\.)[^\x00-\x1f/\\:*?"<>|]{1,120}')  # on every system


def with_file_names(split: Split, members: Sequence[Member]) -> Split:
    """The split with each row's new file name: its id, and the extension of its member.

    Raises BadInput if a kept id can't be a file's name.
    """
    names = [
        name if name.lower().endswith(member.extension) else name + member.extension
        for name, member in zip(split.frame[ID].tolist(), members, strict=True)
    ]
    seen = set()
    for name in names:
        key = name.casefold()
        if key in seen or not _FILE_NAME.fullmatch(name):
            why = "would name two files" if key in seen else "can't name a file"
            raise BadInput(
                f"Files are named by their rows' ids, and {quoted(name)} {why}. "
                "Leave data.id out to get new ids."
            )
        seen.add(key)
    return replace(split, frame=split.frame.assign(**{FILE: names}))


def write_zip(
    sink: IO[bytes],
    archive: Archive,
    members: Mapping[str, Member],
    written: Callable[[Member], None] = lambda _: None,
) -> None:
    """Copy members under their new names, in the order of those. `written` is told of each."""

    def entries() -> Iterator[ZipEntry]:
        for name, member in sorted(members.items()):
            deflated = not _COMPRESSED.search(member.extension)
            yield ZipEntry(name, archive.chunks(member), member.size, deflated)
            written(member)

    for _ in write_entries(sink, entries()):
        pass
