"""A zip that is sent while it is made, so that it is never whole in memory or on the disk."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import IO

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

Member = tuple[str, datetime, IO[bytes]]


class _Pipe(io.RawIOBase):
    def __init__(self) -> None:
        self.written = bytearray()

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.written += data
        return len(data)

    def take(self) -> bytes:
        taken, self.written = bytes(self.written), bytearray()
        return taken


def zip_download(name: str, members: Iterable[Member]) -> StreamingHttpResponse:
    """Each member is its path, its date and an open file of under 2 GB, which is closed here."""
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(_chunks(members), content_type="application/zip", headers=headers)


def _chunks(members: Iterable[Member]) -> Iterator[bytes]:
    with zipfile.ZipFile(pipe := _Pipe(), "w") as archive:
        for path, moment, source in members:
            about = zipfile.ZipInfo(path, moment.timetuple()[:6])
            # Some readers can't find the end of an uncompressed member whose size comes after it.
            about.compress_type, about.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
            with source, archive.open(about, "w") as target:
                while block := source.read(2**18):
                    target.write(block)
                    yield pipe.take()
    yield pipe.take()
