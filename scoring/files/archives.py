"""Reading a user's archive, and writing a zip of ours, in bounded memory."""

import bz2
import gzip
import io
import lzma
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import PurePosixPath
from typing import IO, Any, NamedTuple, cast

from scoring.errors import BadInput, too_large, unreadable
from scoring.files.kinds import DOCUMENT_MEMBERS, HEAD_BYTES, Unopened, first_match
from scoring.files.limits import Limits
from scoring.wording import listed, quoted

MAX_FILES = 100_000
MAX_DIRECTORY_BYTES = 4 * 10**7  # room for MAX_FILES, and for the twin that macOS adds to each
BOUNDED = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # other methods unpack to any size at once
# What the libraries raise for a damaged or encrypted archive.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError)
ZIP = rb"PK(\x03\x04|\x05\x06)"
_COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
TAR = rb"(?s)(?=.{0,256}\0).{257}ustar[\0 ]"
_UNIX = 3


class PackedFile(NamedTuple):
    open: Callable[[], Any]
    name: str = ""  # none if it is merely compressed
    size: int = 0  # 0 if that isn't known
    crc: int | None = None


def is_archive(head: bytes) -> bool:
    """Whether a file starts as a zip, tar, gzip, bzip2 or xz file does."""
    return any(re.match(start, head) for start in (ZIP, TAR, *_COMPRESSIONS))


def files_in(file: IO[bytes]) -> Iterable[PackedFile] | None:
    """What a zip, tar, gzip, bzip2 or xz file holds. None for any other, such as a workbook."""
    head = file.read(HEAD_BYTES)
    file.seek(0)
    if decompress := first_match(_COMPRESSIONS, head):
        return [PackedFile(partial(decompress, file))]
    if re.match(TAR, head):
        tar = tarfile.TarFile(fileobj=file)
        return (
            # A sparse file may be far larger than its tar, so its size is not to be trusted.
            PackedFile(partial(tar.extractfile, one), one.name, 0 if one.issparse() else one.size)
            for one in tar
            if one.isfile()
        )
    if not re.match(ZIP, head):
        return None
    archive = open_zip(file)
    files = [one for one in archive.infolist() if not one.is_dir()]
    if any(one.file_size and one.compress_type not in BOUNDED for one in files):
        problem = "The archive has an unusual compression. Upload the table itself."
        raise Unopened(problem, causes=("unreadable file",))
    if DOCUMENT_MEMBERS.intersection(archive.namelist()):
        return None
    return (PackedFile(partial(archive.open, f), f.filename, f.file_size, f.CRC) for f in files)


def only_file(data: bytes, limits: Limits) -> bytes | None:
    """An archive's one file, up to a byte past the limit. None if `data` is no archive."""
    if (packed := files_in(io.BytesIO(data))) is None:
        return None
    files = [f for f in islice(packed, MAX_FILES) if PurePosixPath(f.name).name[:1] != "."]
    if len(files) != 1:
        held = listed([quoted(file.name) for file in files]) or "none"
        raise unreadable(f"An archive must hold exactly one file, and this one holds {held}.")
    limits.check_unpacked(files[0].size)
    return cast(bytes, files[0].open().read(limits.unpacked_bytes + 1))


def too_many_files() -> BadInput:
    """The error for an archive past `MAX_FILES`."""
    return too_large(f"The archive holds more files than the limit of {MAX_FILES:,}.")


def open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    """Raises BadInput for a directory that is too large to hold, or else one of DAMAGE."""
    reads = _SmallReads(file)
    opened = zipfile.ZipFile(cast(IO[bytes], reads))
    reads.bounded = False  # a member may be read whole
    return opened


class _SmallReads:
    """zipfile reads a directory in one piece, however large, before it can be counted."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.seek, self.tell, self.seekable = file, file.seek, file.tell, file.seekable
        self.bounded = True

    def read(self, size: int = -1) -> bytes:
        if self.bounded and size > MAX_DIRECTORY_BYTES:
            raise too_many_files()
        return self._file.read(size)


@dataclass(frozen=True)
class ZipEntry:
    """A file for a new zip. It has nothing of an original but its bytes."""

    path: str
    chunks: Iterable[bytes]
    size: int = 0  # needed from 2 GB on
    deflated: bool = True
    date: datetime | None = None  # or else 1980


def write_entries(sink: IO[bytes], entries: Iterable[ZipEntry]) -> Iterator[None]:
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
