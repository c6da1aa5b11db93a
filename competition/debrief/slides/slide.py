import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypedDict, TypeVar
from urllib.parse import urlencode

from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from competition.core.charts import Chart
from competition.core.drawing import MOST_BEHIND, Point
from competition.core.errors import Refusal
from competition.core.models import Job
from competition.debrief.queries import Debrief
from competition.leaderboard.content import ScoredRow
from scoring.debrief.crowd import HardUnit
from scoring.debrief.groups import GroupScore
from scoring.inference.boards import BoardRow
from scoring.wording import count_of, format_number, format_score, joined

Item = TypeVar("Item")


class Menu:
    """Entries to choose from. Until one is, it has the key `first`, or else the best team."""

    def __init__(
        self, debrief: Debrief, field: str, label: str, rows: list[ScoredRow], first: int = 0
    ) -> None:
        self.field, self.label, self.rows = field, label, rows
        key = debrief.choices.get(field, first or min(rows, key=lambda row: row.reference).key)
        chosen = next((row for row in debrief.rows if str(row.key) == str(key)), None)
        if chosen is None:
            raise Refusal("That entry is not on the final board. Reload the page.")
        if not any(row is chosen for row in rows):
            raise Refusal(f"This can't be shown for {chosen.team}.")
        self.chosen = chosen

    @property
    def options(self) -> SafeString:
        rows = ((r.key, " selected" * (r is self.chosen), r.team) for r in self.rows)
        return format_html_join("", '<option value="{}"{}>{}</option>', rows)

    @property
    def behind(self) -> list[ScoredRow]:
        """Others to draw behind the chosen entry, from all along the board."""
        step = math.ceil(len(self.rows) / MOST_BEHIND)
        return [row for row in self.rows[::step] if row is not self.chosen]


class RedrawnBoards(TypedDict):
    """For the button that draws another hidden set. A board lists places in `names`, with ranks."""

    names: list[str]
    real: list[tuple[int, int | None]]
    drawn: list[list[tuple[int, int]]]


@dataclass(frozen=True)
class Slide:
    title: str
    sentence: str
    question: str
    chart: Chart
    method: str  # how to read the chart, in small print
    menus: list[Menu] = field(default_factory=list)
    notes: list[tuple[ScoredRow, str]] = field(default_factory=list)  # teams' own words
    pictures: list[tuple[str, HardUnit]] = field(default_factory=list)  # as data: addresses
    boards: RedrawnBoards | None = None
    all_rows: Callable[[], Iterable[Point]] | None = None  # where the chart holds only some

    @property
    def name(self) -> str:
        return self.chart.name

    @property
    def unbroken_sentence(self) -> str:
        return self.sentence.replace(" ± ", "\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}")

    @property
    def query(self) -> str:
        return urlencode({"slide": self.name} | {m.field: m.chosen.key for m in self.menus})


class StillComputing(Exception):
    """The slide that was asked for waits on a job."""

    def __init__(self, job: Job) -> None:
        self.job = job


def unnamed(debrief: Debrief) -> str:
    """For the small print of a slide that says more where the solution is shared."""
    reason = f" No {debrief.unit} is named, since the outcomes stay hidden."
    return "" if debrief.shows_outcomes else reason


def damaged(debrief: Debrief) -> str:
    """For the small print of a slide that reads the entries' files."""
    names = [row.team for row in debrief.rows_among(debrief.of_class.content.damaged)]
    return f" Left out, as a stored file is damaged: {naming(names)}." if names else ""


def scored(row: BoardRow | GroupScore) -> str:
    return format_score(row.score or 0.0, row.se or 0.0)


def same(a: float, b: float) -> bool:
    """Equal but for rounding error."""
    return math.isclose(a, b, rel_tol=1e-9)


def best_of(rows: Sequence[Item], key: Callable[[Item], float], sign: float = -1) -> list[Item]:
    """Those that tie for the highest value of `key`, or with a sign of 1 for the lowest."""
    least = min(sign * key(row) for row in rows)
    return [row for row in rows if same(sign * key(row), least)]


def naming(names: Sequence[str]) -> str:
    """“A”, “A and B”, or “A and 9 others”."""
    return joined(names if len(names) <= 2 else [names[0], count_of(len(names) - 1, "other")])


def subject(names: Sequence[str], verb_of_one: str, verb_of_many: str) -> str:
    """“A wins”, or “A and B each win”."""
    return f"{naming(names)} {verb_of_many if names[1:] else verb_of_one}"


def with_sign(number: float) -> str:
    return f"{'+' if number > 0 else '−' if number < 0 else ''}{format_number(abs(number))}"
