"""A column of a file of predictions."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from scoring.tables.cells import GLANCE, Cells, trimmed
from scoring.tables.grid import name_key
from scoring.tables.numbers import plain_numbers
from scoring.wording import quoted

# What pandas, base R and readr call a column of row numbers, also after reading it back.
_INDEX_NAME = re.compile(
    r"(?i)|unnamed: ?\d+(\.\d+)?|\.\.\.\d+|x(\.\d+)?|index|level_0|row\.?names?"
)


@dataclass(frozen=True, eq=False)
class Field:
    """One column of a file."""

    name: str
    cells: Cells
    place: int
    headed: bool = True
    written: str = ""  # the file's own name for it, where `name` is only a part of that

    @property
    def key(self) -> str:
        """Its name without case, spaces or punctuation."""
        return name_key(self.name)

    @property
    def title(self) -> str:
        """What a sentence calls it."""
        return quoted(self.written or self.name) if self.name else f"column {self.place + 1}"

    @property
    def counts_rows(self) -> bool:
        """Whether it runs 0, 1, 2… or 1, 2, 3…"""
        numbers = plain_numbers(trimmed(self.cells))
        if numbers is None or len(numbers) < 2 or numbers[0] not in (0, 1):
            return False
        return bool((np.diff(numbers) == 1).all())

    @property
    def is_index(self) -> bool:
        """Row numbers that a program added. They may have been shuffled with their rows."""
        if not _INDEX_NAME.fullmatch(self.name):
            return False
        if not self.headed or self.key == "x" or (self.place and not self.name):
            return self.counts_rows
        top = self.cells[:GLANCE]
        numbered = plain_numbers(top, pa.int64()) is not None and len(top.unique()) == len(top)
        return numbered or not self.place


def differ(fields: list[Field]) -> bool:
    """Whether some of these columns hold other cells than the rest."""
    return any(not field.cells.equals(fields[0].cells) for field in fields[1:])
