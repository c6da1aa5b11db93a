"""Reading a user's zip, and writing one of ours, in bounded memory."""

import stat
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import IO, cast

from scoring.errors import BadInput

MAX_FILES = 100_000
MAX_DIRECTORY_BYTES = 4 * 10**7  # room for MAX_FILES, and for the twin that macOS adds to each
BOUNDED = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # other methods unpack to any size at once
# What zipfile raises for a damaged or encrypted archive.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError)
_UNIX = 3


def open_zip(file: IO[bytes], too_many: BadInput) -> zipfile.ZipFile:
    """Raises `too_many` for a directory that is too large to hold, or else one of DAMAGE."""
    reads = _SmallReads(file, too_many)
    opened = zipfile.ZipFile(cast(IO[bytes], reads))
    reads.too_many = None  # a member may be read whole
    return opened


class _SmallReads:
    """zipfile reads a directory in one piece, however large, before it can be counted."""

    def __init__(self, file: IO[bytes], too_many: BadInput | None) -> None:
        self._file, self.seek, self.tell, self.seekable = file, file.seek, file.tell, file.seekable
        self.too_many = too_many

    def read(self, size: int = -1) -> bytes:
        if self.too_many and size > MAX_DIRECTORY_BYTES:
            raise self.too_many
        return self._file.read(size)


@dataclass(frozen=True)
class Entry:
    """A file for a new zip. It has nothing of an original but its bytes."""

    path: str
    chunks: Iterable[bytes]
    size: int = 0  # needed from 2 GB on
    deflated: bool = True
    date: datetime | None = None  # or else 1980


def write_entries(sink: IO[bytes], entries: Iterable[Entry]) -> Iterator[None]:
    """Write a zip. It pauses after each chunk, so that what `sink` has got can be sent on."""
    with zipfile.ZipFile(sink, "w") as archive:
        for entry in entries:
            info = zipfile.ZipInfo(entry.path)
            info.date_time = entry.date.timetuple()[:6] if entry.date else info.date_time
            info.create_system, info.external_attr = _UNIX, (stat.S_IFREG | 0o644) << 16
            info.file_size = entry.size
            info.compress_type = zipfile.ZIP_DEFLATED if entry.deflated else zipfile.ZIP_STORED
            with archive.open(info, "w") as target:
                for chunk in entry.chunks:
                    target.write(chunk)
                    yield
