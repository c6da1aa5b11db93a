"""Stored files. Each is written once, under a name of ours, and never changed."""

import os
import uuid
from pathlib import Path
from typing import IO, Any

from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage


class DurableStorage(FileSystemStorage):
    """A saved file is on the disk, not only in its cache, before anyone is told that it is."""

    def save(self, name: str | None, content: IO[Any], max_length: int | None = None) -> str:
        saved = super().save(name, content, max_length)
        path = Path(self.path(saved))
        _flush(path, os.O_RDWR)
        if os.name == "posix":  # Windows can't open a folder, and journals its entries anyway
            _flush(path.parent, os.O_RDONLY)
        return saved


def _flush(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def store(folder: str, content: bytes | IO[bytes]) -> str:
    file = ContentFile(content) if isinstance(content, bytes) else content
    return default_storage.save(f"{folder}/{uuid.uuid4().hex}", file)


def load(name: str) -> bytes:
    with default_storage.open(name) as file:
        data: bytes = file.read()
    return data
