"""From a file's bytes to its grid. The content says what kind of file it is, not the name."""

import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Collection
from pathlib import PurePosixPath

import pyarrow as pa

from scoring.errors import BadInput
from scoring.tables.delimited import read_delimited
from scoring.tables.grid import Grid
from scoring.tables.limits import Limits, too_large
from scoring.tables.wording import listed, quoted, unreadable

MAX_MEMBERS = 2_000
_GZIP, _ZIP = b"\x1f\x8b", (b"PK\x03\x04", b"PK\x05\x06")
_OTHER_KINDS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook",
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text",
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b'{\n "cells"': "a notebook",
    b'{\r\n "cells"': "a notebook",
    b"X\n\0\0\0": "an R data file",
    b"RDX3\n": "an R data file",
    b"\x93NUMPY": "a numpy array",
}
# What the libraries raise for damaged bytes.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, pa.ArrowException),
    *(OSError, EOFError, RuntimeError, ValueError, LookupError, OverflowError, SyntaxError),
)


def read_grid(data: bytes, limits: Limits, names: Collection[str] = ()) -> Grid:
    """`names` are keys of column names, by which the header is known if it holds one."""
    limits.check_upload(len(data))
    try:
        return _read(data, limits, names, may_unpack=True)
    except BadInput:
        raise
    except _DAMAGE as error:
        raise unreadable(
            "The file is damaged, incomplete or protected by a password. Save it again as CSV."
        ) from error


def _read(data: bytes, limits: Limits, names: Collection[str], *, may_unpack: bool) -> Grid:
    limits.check_unpacked(len(data))
    if data.startswith(_ZIP):
        archive = _open_zip(data, limits)
        if "xl/workbook.xml" in archive.namelist():
            from scoring.tables.workbooks import read_workbook

            return read_workbook(archive, limits, names)
        if may_unpack:
            return _read(_only_member(archive), limits, names, may_unpack=False)
    elif data.startswith(_GZIP):
        if may_unpack:
            return _read(_gunzip(data, limits), limits, names, may_unpack=False)
    elif data.startswith(b"PAR1") and b"\0" in data:
        from scoring.tables.parquet import read_parquet

        return read_parquet(data, limits)
    else:
        for start, kind in _OTHER_KINDS.items():
            if data.startswith(start):
                raise unreadable(f"The file is {kind}. Save the table as CSV or xlsx.")
        return read_delimited(data, limits, names)
    raise unreadable("The file is an archive inside an archive. Upload the table itself.")


def _gunzip(data: bytes, limits: Limits) -> bytes:
    unpacked = io.BytesIO()
    with gzip.open(io.BytesIO(data)) as stream:
        while piece := stream.read(2**20):
            limits.check_unpacked(unpacked.tell() + len(piece))
            unpacked.write(piece)
    return unpacked.getvalue()


def _open_zip(data: bytes, limits: Limits) -> zipfile.ZipFile:
    if data.count(b"PK\x01\x02") > MAX_MEMBERS:
        raise too_large(f"The archive holds more files than the limit of {MAX_MEMBERS:,}.")
    archive = zipfile.ZipFile(io.BytesIO(data))
    members = archive.infolist()
    limits.check_unpacked(sum(member.file_size for member in members))
    # Only these two methods are unpacked in bounded pieces.
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise unreadable("The archive has an unusual compression. Upload the table itself.")
    return archive


def _only_member(archive: zipfile.ZipFile) -> bytes:
    files = [
        member
        for member in archive.infolist()
        if not member.filename.endswith("/")
        and not PurePosixPath(member.filename).name.startswith(".")
    ]
    if "mimetype" in archive.namelist():
        raise unreadable("The file is an OpenDocument file. Save the table as CSV or xlsx.")
    if len(files) != 1:
        held = listed([quoted(member.filename) for member in files]) or "none"
        raise unreadable(f"A zip must hold exactly one file, and this one holds {held}.")
    with archive.open(files[0]) as stream:
        return stream.read(files[0].file_size + 1)  # never more than it declares
