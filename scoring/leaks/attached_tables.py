"""Every table in a file of any kind: on each sheet, and in each member of an archive."""

import io
import lzma
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO

import pandas as pd

from scoring.errors import BadInput, too_large
from scoring.files.archives import (
    DAMAGE,
    MAX_FILES,
    PackedFile,
    files_in,
    is_archive,
    too_many_files,
)
from scoring.files.kinds import HEAD_BYTES, Unopened, refuse_other_kinds
from scoring.files.limits import TABLE_LIMITS, Limits
from scoring.spec import Reading
from scoring.tables.dates import DateOrder
from scoring.tables.grid import Options
from scoring.tables.opening import is_small, read_grids
from scoring.tables.reading import table_of

MAX_DEPTH, MAX_READ = 4, 2_000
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

    def add(self, file: PackedFile, place: tuple[str, ...]) -> None:
        """Record a file if it has one of the sizes."""
        if file.size and file.size in self.sizes:
            crc = zlib.crc32(file.open().read()) if file.crc is None else file.crc  # a tar has none
            self.files.append(Packed(place, file.size, crc))


def is_quick_to_search(data: bytes) -> bool:
    """Whether a request can afford `contents_of` for a small file."""
    return not is_archive(data) and is_small(data)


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
        if not (head := file.read(HEAD_BYTES)):
            return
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
            members = files_in(file)
            for member in members or ():
                self.members += 1
                if self.members > MAX_FILES:
                    raise too_many_files()
                inside = (*place, member.name) if member.name else place
                self.listing.add(member, inside)
                with member.open() as opened:
                    yield from self.within(opened, inside, depth + 1)
        except _DAMAGE as error:
            if isinstance(error, BadInput) and "too large" in error.causes:
                raise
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


def _unless_no_table(place: tuple[str, ...], error: BadInput) -> Iterator[Content]:
    if isinstance(error, Unopened) or "too large" in error.causes:
        yield Content(place, problem=_reason(error))


def _reason(error: BadInput) -> str:
    """The reader's first sentence. Its advice is for uploads that have to be a table."""
    return (
        error.problems[0].partition(". ")[0].removesuffix(".").removesuffix(", not a table") + "."
    )
