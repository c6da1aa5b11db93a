"""Which student each row of an uploaded gradebook is. In doubt, none."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from competition.courses.matching import lookalikes, name_words
from competition.courses.rosters import is_canvas, plain, settled

Status = Literal["matched", "likely", "ambiguous", "unmatched"]
MOST_HOLDERS = 5  # a value that more students share is no ID


@dataclass(frozen=True)
class Person:
    name: str
    ids: dict[str, str]  # by kind; none for a student who has only typed a name
    joined: bool = True


@dataclass(frozen=True)
class Match:
    status: Status
    students: list[int] = field(default_factory=list)  # who it is or, if ambiguous, could be
    why: str = ""


def id_kinds(header: Sequence[str]) -> list[str]:
    """The same kind means the same numbering. Canvas's `ID` is no other list's `ID`."""
    renamed = {"emailaddress": "email"} | ({"id": "canvas"} if is_canvas(header) else {})
    return [renamed.get(kind, kind) for kind in map(plain, header)]


def ids_in(row: Sequence[str], kinds: Sequence[str], places: Iterable[int]) -> dict[str, str]:
    values = {kinds[place]: settled(row[place].strip()) for place in places}
    return {kind: value for kind, value in values.items() if value not in ("", "-")}


def match_rows(rows: Sequence[Person], students: Sequence[Person]) -> list[Match]:
    holders = defaultdict(set)
    for place, student in enumerate(students):
        for value in student.ids.values():
            holders[value].add(place)
    namesakes = _namesakes(rows, students)
    matches = []
    for row in rows:
        sharing = [holders[value] for value in row.ids.values()]
        by_id = {place for found in sharing if len(found) <= MOST_HOLDERS for place in found}
        matches.append(_match(row, students, sorted(by_id), namesakes[row.name]))
    return _one_row_each(rows, matches)


def _namesakes(rows: Sequence[Person], students: Sequence[Person]) -> dict[str, list[int]]:
    """By a row's name, the first few students who bear it, those without IDs first."""
    bearers, found = defaultdict(list), defaultdict[str, list[int]](list)
    for place in sorted(range(len(students)), key=lambda place: bool(students[place].ids)):
        bearers[students[place].name].append(place)
    names, others = list({row.name for row in rows if row.name}), list(bearers)
    for at, other in lookalikes(names, others):
        found[names[at]] += bearers[others[other]][:MOST_HOLDERS]
    return found


def _match(row: Person, students: Sequence[Person], by_id: list[int], by_name: list[int]) -> Match:
    same_id = [place for place in by_id if _share_an_id(row, students[place])]
    # Under another header, the same number may be chance. So the name must be theirs alone.
    if not same_id and len(by_name) == 1 and by_name[0] in by_id:
        same_id = by_name
    if len(same_id) > 1:
        return Match("ambiguous", same_id, "Its IDs belong to different students.")
    if same_id:
        student = students[same_id[0]]
        shares_a_word = not row.name or name_words(row.name) & name_words(student.name)
        if _differ(row, student) and by_name != same_id:
            return Match("ambiguous", same_id, "One ID is the same, and another isn't.")
        if not shares_a_word and student.name.casefold() not in student.ids.values():
            return Match("ambiguous", same_id, "The ID is the same, and the name isn't.")
        unseated = [place for place in by_name if not students[place].ids]
        if unseated and not student.joined:
            why = "The seat is unclaimed, and a student of that name has none. Give them the seat."
            return Match("ambiguous", [*same_id, *unseated], why)
        return Match("matched", same_id)
    candidates = by_name if row.name else by_id
    if not candidates:
        return Match("unmatched", why="Nobody in Holdout has its ID or name.")
    if len(candidates) > 1:
        return Match("ambiguous", candidates[:MOST_HOLDERS], "It could be several students.")
    if _differ(row, students[candidates[0]]):
        return Match("ambiguous", candidates, "The roster has another ID for that student.")
    return Match("likely", candidates, "By name alone." if row.name else "By another kind of ID.")


def _one_row_each(rows: Sequence[Person], matches: list[Match]) -> list[Match]:
    """A student whom two people's rows claim is neither's, unless only one has the ID."""
    claims = {
        (match.status, place, row.name, *row.ids.items())
        for row, match in zip(rows, matches, strict=True)
        for place in match.students
    }
    counts = Counter((status, place) for status, place, *_ in claims)

    def contested(match: Match) -> bool:
        rivals = ("matched",) if match.status == "matched" else ("matched", "likely", "ambiguous")
        return sum(counts[status, match.students[0]] for status in rivals) > 1

    return [
        Match("ambiguous", match.students, "Another row could be the same student.")
        if match.status in ("matched", "likely") and contested(match)
        else match
        for match in matches
    ]


def _share_an_id(row: Person, student: Person) -> bool:
    """An address is the same under any header."""
    return any(
        student.ids.get(kind) == value or ("@" in value and value in student.ids.values())
        for kind, value in row.ids.items()
    )


def _differ(row: Person, student: Person) -> bool:
    return any(student.ids.get(kind, value) != value for kind, value in row.ids.items())
