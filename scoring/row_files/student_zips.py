"""The students' zips. Of the organizer's own, only each file's bytes and extension carry over."""

import re
import stat
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import IO

from scoring.errors import BadInput
from scoring.row_files.archive import Archive, Member
from scoring.splits import Split
from scoring.splits.layout import FILE, ID
from scoring.tables.wording import quoted

_COMPRESSED = re.compile(
    r"\.(jpe?g|png|gif|webp|heic|mp[34]|m4a|ogg|flac|gz|zip|npz|pdf|[a-z]{3}x)$"
)
_FILE_NAME = re.compile(r'(?!\.)[^\x00-\x1f/\\:*?"<>|]{1,120}')  # on every system
_UNIX = 3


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


def write_zip(sink: IO[bytes], archive: Archive, members: Mapping[str, Member]) -> Iterator[Member]:
    """Copy members under their new names, in the order of those. Yields each once it is written."""
    with zipfile.ZipFile(sink, "w") as written:
        for name, member in sorted(members.items()):
            info = zipfile.ZipInfo(name)  # dated 1980
            info.create_system, info.external_attr = _UNIX, (stat.S_IFREG | 0o644) << 16
            info.file_size = member.size
            if not _COMPRESSED.search(member.extension):
                info.compress_type = zipfile.ZIP_DEFLATED
            with written.open(info, "w") as target:
                target.writelines(archive.chunks(member))
            yield member
