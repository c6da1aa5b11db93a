"""Large downloads, which are sent as they are read or made, and are never whole in memory."""

import io
from collections.abc import Iterable, Iterator
from typing import IO, cast

from django.db import connection
from django.http import FileResponse

from competition.core.jobs import freeing_thread
from competition.core.storage import open_stored
from competition.core.web import BLOCK, download
from scoring.files.archives import ZipEntry, write_entries


def stored_download(name: str, stored: str) -> FileResponse:
    """A file on the disk is left to the web server's loop, and one in S3 is passed on."""
    file = open_stored(stored)
    if (in_s3 := getattr(file, "obj", None)) is None:
        return download(name, file)
    answer = in_s3.get()  # to read `file` would first copy all of it to this machine
    response = _sent_in_chunks(name, chunks_of(answer["Body"]))
    response["Content-Length"] = answer["ContentLength"]
    return response


def zip_download(name: str, entries: Iterable[ZipEntry]) -> FileResponse:
    """Deflate them: some readers can't find the end of a plain member whose size comes after it."""

    def chunks() -> Iterator[bytes]:
        for _ in write_entries(cast(IO[bytes], pipe := _Pipe()), entries):
            yield pipe.take()
        yield pipe.take()

    return _sent_in_chunks(name, chunks())


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    """It closes the file."""
    try:
        while chunk := file.read(BLOCK):
            yield chunk
    finally:
        file.close()


def _sent_in_chunks(name: str, chunks: Iterable[bytes]) -> FileResponse:
    """That lasts as long as the reader takes, so it holds no pooled thread and no connection."""

    def aside() -> Iterator[bytes]:
        connection.close()
        with freeing_thread.get()():
            yield from chunks

    response = download(name, b"")
    response.streaming_content = aside()
    del response["Content-Length"]
    return response


class _Pipe(io.RawIOBase):
    def __init__(self) -> None:
        self.written = bytearray()

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.written += data
        return len(data)

    def take(self) -> bytes:
        taken, self.written = bytes(self.written), bytearray()
        return taken
