"""Which of a zip's files each row names."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

import pandas as pd

from scoring.errors import BadInput
from scoring.row_files.archive import MAX_DEPTH, Archive, Member, parts_of, shared_folders
from scoring.tables.labels import as_labels
from scoring.wording import count_of, listed, quoted

ROWS_TRIED = 200  # to tell which column names the files


class Finder:
    """A name is the end of a file's path, if need be in another case or without its extension."""

    def __init__(self, archive: Archive) -> None:
        self.members = archive.members
        self.top = shared_folders([member.parts for member in self.members])
        self._index = cache(self._build_index)

    def find(self, names: Sequence[str]) -> list[list[Member]]:
        """For each name, the files that it could mean."""
        paths = [parts_of(name)[-MAX_DEPTH:] for name in names]
        # The folders that all names begin with may be those of the organizer's own computer.
        for dropped in range(shared_folders([parts for parts in paths if parts]) + 1):
            if any(found := [self._named("/".join(parts[dropped:])) for parts in paths]):
                break
        return found

    def _named(self, name: str) -> list[Member]:
        for bare in (False, True):
            for folded in (False, True):
                key = name.casefold() if folded else name
                if found := self._index(bare, folded, name.count("/") + 1).get(key):
                    return found
        return []

    def _build_index(self, bare: bool, folded: bool, length: int) -> dict[str, list[Member]]:
        whole: dict[str, list[Member]] = defaultdict(list)
        ends: dict[str, list[Member]] = defaultdict(list)
        for member in self.members:
            key = "/".join(member.parts[-length:])
            key = key[: len(key) - len(member.extension)] if bare else key
            index = whole if len(member.parts) - self.top == length else ends
            index[key.casefold() if folded else key].append(member)
        return ends | whole  # “a.png” is the one at the top, though there is an “old/a.png”


def naming_column(table: pd.DataFrame, archive: Archive) -> str | None:
    """The column that names the most files. Of two, one that gives their extensions too."""
    finder, counts = Finder(archive), {}
    for name, column in table.head(ROWS_TRIED).items():
        cells = as_labels(column).dropna().unique().tolist()
        named = {member for found in finder.find(cells) for member in found[:1]}
        if len(named) > max(1, len(cells) / 2):
            counts[str(name)] = len(named), sum("." in cell for cell in cells)
    return max(counts, key=counts.__getitem__, default=None)


def match(
    column: pd.Series, used: Sequence[int], archive: Archive
) -> tuple[list[Member], list[str]]:
    """The file of each `used` row, and sentences on repeated and unused files.

    Raises BadInput if one of those rows has no file, or could have several.
    """
    cells, key = as_labels(column).fillna("").tolist(), f"data.files “{column.name}”"
    found, problems = Finder(archive).find(cells), []
    if empty := sum(not cells[row] for row in used):
        problems.append(f"{key} is empty in {count_of(empty, 'row')}. Each row needs a file.")
    if missing := list(dict.fromkeys(cells[row] for row in used if cells[row] and not found[row])):
        problems.append(
            f"{key} names {count_of(len(missing), 'file')} missing from the zip: {_some(missing)}. "
            f"The zip's files have names like {quoted(archive.members[0].path)}."
        )
    if unclear := [row for row in used if len(found[row]) > 1]:
        problems.append(
            f"{key} could mean several files in {count_of(len(unclear), 'row')}: "
            f"{quoted(cells[unclear[0]])} fits {_some(_paths(found[unclear[0]]))}. "
            "Give each file's folder and extension, and keep one file of each name."
        )
    if problems:
        raise BadInput(*problems)
    members = [found[row][0] for row in used]
    archive.check_unpacked(members)
    notes = [f"Each row has its file from the zip, by “{column.name}”, under a new name."]
    if repeated := _paths(member for member, rows in Counter(members).items() if rows > 1):
        count = count_of(len(repeated), "file")
        notes.append(f"Copied {count} that more than one row names: {_some(repeated)}.")
    named = {own[0] for own in found if own}
    if unused := _paths(member for member in archive.members if member not in named):
        notes.append(
            f"Left out {count_of(len(unused), 'file')} that no row names: {_some(unused)}."
        )
    return members, notes


def _paths(members: Iterable[Member]) -> list[str]:
    return [member.path for member in members]


def _some(names: Sequence[str]) -> str:
    return listed([*map(quoted, names[:3])], total=len(names))
