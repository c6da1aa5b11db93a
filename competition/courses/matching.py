"""Telling that two rows of class lists, or a row and an account, are one student."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import combinations

from competition.core.errors import Refusal
from competition.courses.models import ColumnMapping, RosterRow
from competition.courses.rosters import GROUPS, IDS, plain, settled, student_key

Clues = Callable[[RosterRow], Iterable[Hashable]]
Check = Callable[[RosterRow, RosterRow], bool]


def match_upload(
    seats: Sequence[RosterRow], rows: Sequence[RosterRow], mapping: ColumnMapping
) -> dict[int, int]:
    """For each row of a later upload that already has a seat, the place of that seat.

    The mapping's key finds most. Where it has changed, as an address does, another ID does.
    """

    def key(student: RosterRow) -> list[str]:
        return [student_key(student.cells, mapping)]

    found = _match(
        seats,
        rows,
        (key, _same_name),
        (_details, _same_name),
        (key, _similar_name),
        (_id_values, _similar_name),
        (key, lambda seat, row: not _differing(seat, row)),
    )
    # A seat that no row took keeps its cells, so a row that repeats them is ambiguous.
    taken = set(found.values())
    left = [seat for place, seat in enumerate(seats) if place not in taken]
    for row, seat in _match(left, rows, (key, _anyone)).items():
        raise _clash(rows[row], left[seat], mapping.key or "name")
    new = [row for place, row in enumerate(rows) if place not in found]
    for row, seat in _match(left, new, (lambda one: _ids(one).items(), _anyone)).items():
        raise _clash(new[row], left[seat], "ID")
    return found


def match_former(former: Sequence[RosterRow], seats: Sequence[RosterRow]) -> dict[int, int]:
    """For each seat of a new roster, the place of the same student's row in the removed one.

    The two may come from different systems, which put the same ID under different headers.
    """
    return _match(
        former,
        seats,
        (_details, _same_name),
        (_id_values, _similar_name),
        (lambda one: [name_words(one.name)], lambda old, new: not _differing(old, new)),
    )


def lookalikes(names: Sequence[str], others: Sequence[str]) -> list[tuple[int, int]]:
    """The places of names that are the same but for order, accents, case or a middle name."""
    index = defaultdict(list)
    for place, other in enumerate(others):
        for pair in _word_pairs(other):
            index[pair].append(place)
    return [
        (at, place)
        for at, name in enumerate(names)
        for place in sorted({place for pair in _word_pairs(name) for place in index[pair]})
        if name_words(name) <= name_words(others[place])
        or name_words(name) >= name_words(others[place])
    ]


def _match(
    old: Sequence[RosterRow], new: Sequence[RosterRow], *rounds: tuple[Clues, Check]
) -> dict[int, int]:
    """Each round pairs those who are left, by a clue that only one of each side has."""
    found: dict[int, int] = {}
    taken = set()
    for clues, agree in rounds:
        if len(found) == min(len(old), len(new)):
            break
        holders = _sole_holders(old, clues)
        for clue, at in _sole_holders(new, clues).items():
            place = holders.get(clue)
            if place is None or place in taken or at in found:
                continue
            if agree(old[place], new[at]):
                found[at] = place
                taken.add(place)
    return found


def _sole_holders(students: Sequence[RosterRow], clues: Clues) -> dict[Hashable, int]:
    holders = defaultdict(set)
    for place, student in enumerate(students):
        for clue in clues(student):
            holders[clue].add(place)
    return {clue: min(places) for clue, places in holders.items() if len(places) == 1}


def _ids(student: RosterRow) -> dict[str, str]:
    cells = {plain(column): settled(cell) for column, cell in student.cells.items() if cell}
    return {column: cell for column, cell in cells.items() if column in IDS}


def _id_values(student: RosterRow) -> Iterable[str]:
    return _ids(student).values()


def _details(student: RosterRow) -> list[str]:
    """Every cell that may be an ID, under a header in any language."""
    return [
        settled(cell)
        for column, cell in student.cells.items()
        if plain(column) not in GROUPS and not name_words(cell) <= name_words(student.name)
    ]


def _differing(one: RosterRow, other: RosterRow) -> bool:
    """Whether an ID that both have is not the same."""
    theirs = _ids(other)
    return any(theirs.get(column, cell) != cell for column, cell in _ids(one).items())


def _same_name(one: RosterRow, other: RosterRow) -> bool:
    return name_words(one.name) == name_words(other.name)


def _similar_name(one: RosterRow, other: RosterRow) -> bool:
    return bool(name_words(one.name) & name_words(other.name))


def _anyone(one: RosterRow, other: RosterRow) -> bool:
    return True


def name_words(name: str) -> frozenset[str]:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return frozenset(re.findall(r"\w+", re.sub("[\u0300-\u036f'’]", "", letters)))


def _word_pairs(name: str) -> Iterable[tuple[str, ...]]:
    words = sorted(name_words(name))[:8]
    return combinations(words, min(2, len(words))) if words else [(name,)]


def _clash(row: RosterRow, seat: RosterRow, what: str) -> Refusal:
    return Refusal(
        f"“{row.name}” has the {what} that “{seat.name}” has on the roster, but they don't seem "
        "to be one student. Correct the file, or remove that seat first."
    )
