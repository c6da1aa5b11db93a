import re
from abc import ABC, abstractmethod
from dataclasses import dataclass

from competition.core.errors import Conflict
from competition.courses.rosters import FIRST_NAMES, LAST_NAMES
from competition.leaderboard.gradebooks.table import GradeTable


@dataclass(frozen=True)
class GradeColumn:
    place: int
    title: str  # the header without the system's additions
    maximum: float | None  # None where the file doesn't say


class System(ABC):
    name: str
    how_to_export: str
    new_maximum: float | None = None  # of a column that an import creates, where that is fixed
    excused = ""  # a cell that a mark must not replace
    takes_decimal_commas = True
    creates_columns = True
    which_column = "Choose the column to fill, or name a new one."

    @abstractmethod
    def exported(self, table: GradeTable) -> bool:
        """Whether this is one of its gradebooks."""

    @abstractmethod
    def from_roster(self, roster: GradeTable) -> GradeTable:
        """A gradebook with no grades and the roster's rows, in order. Or Conflict: what to do."""

    @abstractmethod
    def key_place(self, table: GradeTable) -> int:
        """The column by which the importer finds a student."""

    @abstractmethod
    def grade_columns(self, table: GradeTable) -> list[GradeColumn]:
        """Those that take points."""

    @abstractmethod
    def add_column(self, table: GradeTable, title: str, maximum: float) -> int:
        """The new column's place. Refuses one that the importer would skip or misread."""

    @abstractmethod
    def how_to_import(self, table: GradeTable, new: dict[str, float]) -> str:
        """`new` has the maximum of each column that the import will create, by title."""

    def new_title(self, title: str) -> str:
        """For a column that is named after a competition."""
        return " ".join(title.split())

    def name_places(self, table: GradeTable) -> list[int]:
        return table.places(*FIRST_NAMES)[:1] + table.places(*LAST_NAMES)[:1]

    def is_student(self, row: list[str]) -> bool:
        return True

    def check_new_grades(self, grades: list[float]) -> None:
        if self.new_maximum and max(grades, default=0) > self.new_maximum:
            raise Conflict(
                f"A new item in {self.name} is out of {self.new_maximum:g}, and a grade of "
                f"{max(grades)} would abort the import. Create the item there with a higher "
                "maximum, export the gradebook, and have Holdout fill it in."
            )

    def extension(self, table: GradeTable) -> str:
        return "csv"

    def write(self, table: GradeTable) -> bytes:
        if table.encoding == "utf-16":
            table.encoding = "utf-8"
        return table.to_bytes()


def fullest(table: GradeTable, places: list[int]) -> int:
    """The first of the columns that tell the most students apart."""
    return max(places, key=lambda place: len(set(table.cells(place)) - {"", "#"}))


def number_in(text: str) -> float | None:
    """The first one. As in Canvas, the last comma or point is the decimal one."""
    if found := re.search(r"(-?\d[\d.,]{0,20})([eE][-+]?\d\d?)?", text):
        *whole, last = re.split("[.,]", found[1].rstrip(".,"))
        return float((f"{''.join(whole)}.{last}" if whole else last) + (found[2] or ""))
    return None
