"""Stored files. Each is written once, under a name of ours, and never changed."""

import errno
import hashlib
import io
import os
import re
import shutil
import sys
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, Any, cast
from zipfile import ZipFile

import pyarrow as pa
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

from competition.core.errors import Conflict, Refusal, is_outage

STORED_NAME = re.compile(r"[a-z]+/[0-9a-f]{32}")
# The files in this folder, and no others, are kept as Zstandard frames.
COMPRESSED = "uploads"
Opener = Callable[[], IO[bytes]]


class Damaged(Conflict):
    """A stored file is missing, or is not what was stored."""


class DurableStorage(FileSystemStorage):
    """A saved file is on the disk, not only in its cache, before anyone is told that it is."""

    def save(self, name: str | None, content: IO[Any], max_length: int | None = None) -> str:
        saved = super().save(name, content, max_length)
        flush(Path(self.path(saved)))
        return saved


def flush(path: Path) -> None:
    """Make a file, and its entry in its folder, outlast a power cut."""
    _flush(path, os.O_RDWR)
    if os.name == "posix":  # Windows can't open a folder, and journals its entries anyway
        _flush(path.parent, os.O_RDONLY)


def _flush(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":  # where fsync leaves the data in the drive's own cache
            _flush_drive(descriptor)
    finally:
        os.close(descriptor)


def _flush_drive(descriptor: int) -> None:
    import fcntl

    try:
        fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)  # type: ignore[attr-defined,unused-ignore]
    except OSError as error:
        if error.errno not in (errno.ENOTSUP, errno.EINVAL, errno.ENOTTY):  # as on network drives
            raise


def store(folder: str, content: bytes | IO[bytes]) -> str:
    """Returns the new file's name."""
    file = ContentFile(content) if isinstance(content, bytes) else content
    return store_as(f"{folder}/{uuid.uuid4().hex}", file)


def store_as(name: str, file: IO[bytes]) -> str:
    if name.startswith(f"{COMPRESSED}/"):
        file.seek(0)
        file = ContentFile(pa.compress(file.read(), "zstd", asbytes=True))
    return default_storage.save(name, file)


def open_stored(name: str, digest: str = "") -> IO[bytes]:
    """The bytes that were given to `store`, checked against their SHA-256 if that is given."""
    try:
        file: Any = default_storage.open(name)
        if name.startswith(f"{COMPRESSED}/"):
            with file as frame:
                file = io.BytesIO(_decompressed(frame.read()))
        if digest:
            if hashlib.file_digest(file, "sha256").hexdigest() != digest:
                file.close()
                raise ValueError
            file.seek(0)
    except FileNotFoundError:
        raise Damaged(f"The stored file {name} is missing.") from None
    except ValueError:
        raise Damaged(f"The stored file {name} has been altered.") from None
    except OSError as error:
        if is_outage(error):
            raise
        raise Damaged(f"The stored file {name} can't be read ({error.strerror}).") from None
    return cast(IO[bytes], file)


def _decompressed(frame: bytes) -> bytes:
    try:
        data: bytes = pa.CompressedInputStream(pa.BufferReader(frame), "zstd").read()
    except OSError as error:  # of bytes in memory, and so no fault of the disk's
        raise ValueError from error
    return data


def load(name: str) -> bytes:
    with open_stored(name) as file:
        return file.read()


def copy_into(archive: ZipFile, folder: str, files: Mapping[str, Opener]) -> dict[str, str]:
    """Returns why each file was left out that is damaged, or no longer kept."""
    absent = {}
    for name, opener in files.items():
        try:
            source = opener()
        except Refusal as error:
            absent[name] = str(error)
            continue
        with source, archive.open(f"{folder}/{name}", "w", force_zip64=True) as member:
            shutil.copyfileobj(source, member, 2**20)
    return absent
