"""Every table in a file of any kind: on each sheet, and in each member of an archive."""

import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO

import pandas as pd

from scoring.errors import BadInput, too_large
from scoring.spec import Reading
from scoring.tables.dates import DateOrder
from scoring.tables.files import (
    HEAD_BYTES,
    Unopened,
    is_small,
    read_grids,
    refuse_other_kinds,
    unpacker_of,
)
from scoring.tables.grid import Options
from scoring.tables.limits import TABLE_LIMITS, Limits
from scoring.tables.reading import table_of
from scoring.zips import BOUNDED, DAMAGE, MAX_FILES, open_zip

MAX_DEPTH, MAX_READ = 4, 2_000
_ZIP = b"PK\x03\x04"
_OF_A_DOCUMENT = {"[Content_Types].xml", "xl/workbook.xml", "mimetype", "Index/Document.iwa"}
_DAMAGE = (*DAMAGE, tarfile.TarError, lzma.LZMAError, OSError)


@dataclass(frozen=True)
class Content:
    """A table, or else why something that may hold one wasn't opened."""

    place: tuple[str, ...]  # the members and the sheet, from the outside in
    table: pd.DataFrame | None = None
    problem: str = ""


@dataclass(frozen=True, slots=True)
class Packed:
    """A file in an archive."""

    place: tuple[str, ...]
    size: int
    crc: int


@dataclass
class Listing:
    """Collects the files in archives that have one of these sizes."""

    sizes: set[int] = field(default_factory=set)
    files: list[Packed] = field(default_factory=list)


def is_quick_to_search(data: bytes) -> bool:
    """Whether a request can afford `contents_of` for a small file."""
    return not (data.startswith(_ZIP) or unpacker_of(data) or _is_tar(data)) and is_small(data)


def contents_of(
    file: IO[bytes],
    date_order: DateOrder | None = None,
    limits: Limits = TABLE_LIMITS,
    listing: Listing | None = None,
) -> Iterator[Content]:
    """The tables in a file, one at a time. Documents, scripts and pictures are passed over."""
    try:
        yield from _Search(limits, date_order, listing or Listing()).within(file, ())
    except BadInput as error:  # past a limit of the whole file
        yield Content((), problem=_reason(error))


@dataclass
class _Search:
    limits: Limits
    date_order: DateOrder | None
    listing: Listing
    unpacked: int = 0
    members: int = 0
    read: int = 0

    def within(self, file: IO[bytes], place: tuple[str, ...], depth: int = 0) -> Iterator[Content]:
        head = file.read(HEAD_BYTES)
        try:
            refuse_other_kinds(head)
        except BadInput as error:
            yield from _unless_no_table(place, error)
            return
        if depth > MAX_DEPTH:
            raise too_large(f"Its archives are nested more than {MAX_DEPTH} deep.")
        if depth:  # a member can only be read onwards
            data = head + file.read(self.limits.unpacked_bytes + 1 - self.unpacked)
            self.unpacked += len(data)
            self.limits.check_unpacked(self.unpacked)
            file = io.BytesIO(data)
        file.seek(0)
        try:
            members = self._members_of(file, head, place)
            for name, member in members or ():
                self.members += 1
                if self.members > MAX_FILES:
                    raise _too_many()
                with member:
                    yield from self.within(member, (*place, name) if name else place, depth + 1)
        except BadInput:
            raise
        except _DAMAGE:
            problem = "The archive is damaged, oddly compressed or protected by a password."
            yield Content(place, problem=problem)
            return
        if members is None:
            file.seek(0)
            yield from self._tables(file.read(), place)

    def _tables(self, data: bytes, place: tuple[str, ...]) -> Iterator[Content]:
        self.read += 1
        if self.read > MAX_READ:
            raise too_large(f"It holds more than {MAX_READ:,} files that could be tables.")
        try:
            grids = read_grids(data, Options(self.limits))
        except BadInput as error:
            yield from _unless_no_table(place, error)
            return
        for grid in grids:
            with suppress(BadInput):  # it has no rows
                table = table_of(grid, Reading(), date_order=self.date_order).frame
                yield Content((*place, *filter(None, grid.sheets[:1])), table)

    def _members_of(
        self, file: IO[bytes], head: bytes, place: tuple[str, ...]
    ) -> Iterator[tuple[str, IO[bytes]]] | None:
        """None unless it is an archive. A workbook is none."""
        if unpack := unpacker_of(head):
            return iter([("", unpack(file))])
        if _is_tar(head):
            return self._in_tar(tarfile.TarFile(fileobj=file), place)
        if not head.startswith(_ZIP):
            return None
        archive = open_zip(file, _too_many())
        if _OF_A_DOCUMENT.intersection(archive.namelist()):
            return None
        members = [member for member in archive.infolist() if member.file_size]
        self.listing.files += [
            Packed((*place, member.filename), member.file_size, member.CRC)
            for member in members[:MAX_FILES]
            if member.file_size in self.listing.sizes
        ]
        if any(member.compress_type not in BOUNDED for member in members):
            raise zipfile.BadZipFile
        return ((member.filename, archive.open(member)) for member in members)

    def _in_tar(
        self, tar: tarfile.TarFile, place: tuple[str, ...]
    ) -> Iterator[tuple[str, IO[bytes]]]:
        for member in tar:
            if member.isfile() and (own := tar.extractfile(member)):
                # A tar has no checksums. A sparse member may be far larger than the tar.
                if member.size and member.size in self.listing.sizes and not member.issparse():
                    crc = zlib.crc32(own.read())
                    self.listing.files.append(Packed((*place, member.name), member.size, crc))
                    own.seek(0)
                yield member.name, own


def _too_many() -> BadInput:
    return too_large(f"It holds more than {MAX_FILES:,} files.")


def _is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257]


def _unless_no_table(place: tuple[str, ...], error: BadInput) -> Iterator[Content]:
    if isinstance(error, Unopened) or "too large" in error.causes:
        yield Content(place, problem=_reason(error))


def _reason(error: BadInput) -> str:
    """The reader's first sentence. Its advice is for uploads that have to be a table."""
    return (
        error.problems[0].partition(". ")[0].removesuffix(".").removesuffix(", not a table") + "."
    )
