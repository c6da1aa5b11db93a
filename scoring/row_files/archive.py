"""An organizer's zip of files. It is judged by its directory, and never unpacked to the disk."""

import io
import re
import stat
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO
from unicodedata import normalize

from scoring.errors import BadInput, too_large
from scoring.files.archives import BOUNDED, DAMAGE, MAX_FILES, open_zip, too_many_files
from scoring.wording import quoted

MAX_ZIP_BYTES, MAX_UNPACKED_BYTES = 25 * 10**8, 5 * 10**9
ZIP_LIMIT = f"{MAX_ZIP_BYTES / 1e9:g} GB"
MAX_DEPTH = 20
# Logs shrink about 50 times. Up to HARMLESS_BYTES, files may shrink as much as they like.
MAX_RATIO, HARMLESS_BYTES = 200, 5 * 10**7
CHUNK = 2**20
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "icon\r"}
_UTF8, _ENCRYPTED = 0x800, 0x1  # among a member's flags

Parts = tuple[str, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Member:
    parts: Parts  # its folders, then its name
    info: zipfile.ZipInfo

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def size(self) -> int:
        return self.info.file_size

    @property
    def extension(self) -> str:
        """In lower case, with its dot, or empty. “cat.12” has none, and “a.nii.gz” a double one."""
        found = re.search(r"(?ai)(\.[a-z]{3}\.gz|\.(?!\d+$)[a-z0-9]{1,8})$", self.parts[-1])
        return found[0].lower() if found else ""


class Archive:
    def __init__(self, file: IO[bytes]) -> None:
        """Raises BadInput unless `file` is a zip that is safe to read."""
        size = file.seek(0, io.SEEK_END)
        try:
            self._zip = open_zip(file)
        except BadInput:
            raise
        except DAMAGE:
            raise BadInput(
                "The files must come as a zip, and this is none, or is cut short."
            ) from None
        listed = (_checked(info) for info in self._zip.infolist())
        self.members = [member for member in listed if _is_content(member)]
        if not self.members:
            raise BadInput("The zip holds no files.")
        if len(self.members) > MAX_FILES:
            raise too_many_files()
        self._most_unpacked = min(MAX_UNPACKED_BYTES, max(HARMLESS_BYTES, MAX_RATIO * size))
        self.check_unpacked(self.members)

    def check_unpacked(self, members: Sequence[Member]) -> None:
        """Raise BadInput if these come to too much. One may be listed many times."""
        if (size := sum(member.size for member in members)) > self._most_unpacked:
            raise too_large(
                f"Unpacked, the files would take {size / 1e6:,.0f} MB. The limit is "
                f"{MAX_UNPACKED_BYTES / 1e9:g} GB, and {MAX_RATIO} times the zip's own size."
            )

    def chunks(self, member: Member) -> Iterator[bytes]:
        """A file's bytes, and never more than its stated size. Raises BadInput if it is damaged."""
        try:
            if member.info.header_offset < 0:
                raise ValueError
            with self._zip.open(member.info) as source:
                while chunk := source.read(CHUNK):
                    yield chunk
        except DAMAGE:
            raise BadInput(f"In the zip, {quoted(member.path)} is damaged. Zip it again.") from None


def parts_of(path: str) -> Parts:
    """A path from any system as its folders and its name, with accents composed."""
    parts = normalize("NFC", path).replace("\\", "/").split("/")
    return tuple(part for part in parts if part not in ("", "."))


def shared_folders(paths: Sequence[Parts]) -> int:
    """How many folders all these paths begin with."""
    levels = enumerate(zip(*(parts[:-1] for parts in paths), strict=False))
    fewest = min((len(parts[:-1]) for parts in paths), default=0)
    return next((depth for depth, names in levels if len(set(names)) > 1), fewest)


def _checked(info: zipfile.ZipInfo) -> Member:
    name = info.filename
    if not info.flag_bits & _UTF8:  # macOS writes UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    parts, fault = parts_of(name), ""
    if ".." in parts or (parts and re.match(r"[/\\]|[A-Za-z]:[/\\]", name)):
        fault = "is a path outside the archive. Zip the folder itself."
    elif len(parts) > MAX_DEPTH:
        fault = f"lies deeper than the limit of {MAX_DEPTH} folders."
    elif stat.S_ISLNK(info.external_attr >> 16):
        fault = "is a symbolic link. Zip the file that it points to."
    elif info.flag_bits & _ENCRYPTED:
        fault = "is encrypted. Zip the files without a password."
    elif info.compress_type not in BOUNDED:
        fault = "has an unusual compression. Zip the files with the usual one, Deflate."
    if fault:
        raise BadInput(f"In the zip, {quoted(name)} {fault}")
    return Member(parts, info)


def _is_content(member: Member) -> bool:
    """Not a folder, nor what a file manager leaves in one."""
    is_folder = not member.parts or member.info.filename.endswith(("/", "\\"))
    return not is_folder and not any(p[0] == "." or p.lower() in _CLUTTER for p in member.parts)
