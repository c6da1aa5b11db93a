"""Hidden rows' own files in an attached archive, where a name or a folder may tell an outcome."""

import zipfile
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import IO, Self

from scoring.leaks.attached_tables import Packed
from scoring.row_files.archive import parts_of

Fingerprint = tuple[int, int]  # a file's size and CRC


@dataclass(frozen=True)
class HiddenFiles:
    """The files of one of the students' test zips, with the names that they have there."""

    names: Mapping[Fingerprint, set[str]]

    @classmethod
    def of(cls, test_zip: IO[bytes], train_zip: IO[bytes]) -> Self:
        """One that a training row has too is no news."""
        names, known = defaultdict(set), {key for key, _ in _listed(train_zip)}
        for key, name in _listed(test_zip):
            if key not in known:
                names[key].add(name)
        return cls(dict(names))

    def given_by(self, files: Iterable[Packed]) -> list[Packed]:
        """One for each that is among `files`, unless these are just as students have them."""
        found = [file for file in files if (file.size, file.crc) in self.names]
        each = {(file.size, file.crc): file for file in found}
        paths = [parts_of("/".join(file.place)) for file in found]
        renamed = any(
            not self.names[file.size, file.crc].intersection(path[-1:])
            for file, path in zip(found, paths, strict=True)
        )
        folders = {path[:-1] for path in paths}
        # A folder that has only some of them may be a class.
        sorted_out = len(folders) > 1 or (any(folders) and len(each) < len(self.names))
        return list(each.values()) if renamed or sorted_out else []


def _listed(file: IO[bytes]) -> list[tuple[Fingerprint, str]]:
    with zipfile.ZipFile(file) as archive:
        return [((one.file_size, one.CRC), one.filename) for one in archive.infolist()]
