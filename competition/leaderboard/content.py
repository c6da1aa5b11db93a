"""What a snapshot holds."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar, cast

from competition.core.axis import Axis
from competition.core.shapes import Shape
from scoring.inference.boards import BoardRow
from scoring.inference.flags import Flag
from scoring.inference.notices import Notice
from scoring.refits.boards import SplitsRow

Rendered = TypeVar("Rendered")


class ScoredRow(BoardRow):
    """For the type checker: no row of a final board lacks its score."""

    score: float
    se: float


@dataclass(frozen=True)
class RoundResult:
    """Who won one round of an overall board."""

    name: str
    slug: str
    winners: list[str]
    score: float | None
    se: float | None
    could_be_first: int
    keys: list[int]  # of the overall rows that share in the win


class Standings(Shape):
    """It is shared between requests: read it, and don't change it."""

    flags: list[Flag]
    rows: list[BoardRow]
    # The rest is for organizers, or for code that must find a team's final entry.
    notices: list[Notice] = []
    members: dict[int, list[str]] = {}
    entries: dict[int, int] = {}
    # Of an overall board: its rounds, and each student's row by their membership.
    rounds: list[RoundResult] = []
    row_keys: dict[int, int] = {}

    @property
    def final_rows(self) -> list[ScoredRow]:
        return cast(list[ScoredRow], self.rows)

    @cached_property
    def place_of(self) -> dict[int, int]:
        return {row.key: place for place, row in enumerate(self.rows)}

    def won_by(self, row: BoardRow) -> list[str] | None:
        """The rounds that a row has won. None unless the board pools some."""
        return [one.name for one in self.rounds if row.key in one.keys] if self.rounds else None

    @cached_property
    def teams(self) -> int:
        return sum(not row.reference for row in self.rows)

    @cached_property
    def axis(self) -> Axis:
        return axis_of(self.rows)

    @cached_property
    def rendered(self) -> dict[Hashable, object]:
        return {}

    def once(self, key: Hashable, render: Callable[[], Rendered]) -> Rendered:
        if key not in self.rendered:
            self.rendered[key] = render()
        return cast(Rendered, self.rendered[key])


class SplitsStandings(Standings):
    """The board across splits. Its `entries` are refits."""

    rows: list[SplitsRow]  # type: ignore[assignment]
    splits: int
    references_missing: bool


def axis_of(rows: Sequence[BoardRow]) -> Axis:
    return Axis.over_rows([vars(row) for row in rows])
