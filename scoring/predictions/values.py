"""A file's columns beside the ids, and their cells as numbers, with each faulty one reported."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from scoring.arrays import LARGEST, Bools, Floats
from scoring.errors import BadInput
from scoring.predictions.fields import Field
from scoring.predictions.problems import Problems
from scoring.tables.cells import MISSING, Cells, matches, trimmed
from scoring.tables.numbers import read_numbers


@dataclass(frozen=True)
class PredictionFile:
    fields: list[Field]
    separator: str
    inputs: Collection[str]  # the competition's, which a file may also hold
    input_keys: set[str]
    excused: Bools  # rows that needn't have a prediction
    problems: Problems
    accepted: bool = False  # earlier, perhaps under a metric that takes more values than this one
    hints: list[str] = field(default_factory=list)  # what a student should know of its reading
    used: list[Cells] = field(default_factory=list)  # the columns that were read

    def gaps(self, cells: Cells, unread: Bools) -> Bools:
        """Which of the unread cells are missing values, which are reported here."""
        gaps = unread & matches(trimmed(cells), MISSING)
        self.problems.add_rows(
            "missing values",
            gaps & ~self.excused,
            cells,
            "no prediction",
            "Models often give NA where an input is missing or has a new category; fill those in.",
        )
        return gaps

    def floats(self, cells: Cells, *, percents: bool = False) -> Floats:
        """NaN where there is no number, which is reported here."""
        self.used.append(cells)
        try:
            values = read_numbers(cells, self.separator, percents=percents)
        except BadInput as error:
            advice = "Save the file with decimal points, and no thousands separators."
            raise BadInput(f"{error} {advice}", causes=tuple(error.causes)) from error
        unread = np.isnan(values)
        if unread.any():
            words = unread & ~self.gaps(cells, unread)
            advice = "Write plain numbers, all with the same decimal mark."
            self.problems.add_rows("not numbers", words, cells, "text instead of a number", advice)
        return values

    def has_number(self, cells: Cells) -> Bools:
        """Which cells hold one. It reports nothing."""
        return ~np.isnan(read_numbers(cells, self.separator))

    def numbers(self, cells: Cells) -> Floats:
        """As `floats`, and within the bound on predictions."""
        values = self.floats(cells)
        if values.min() >= -LARGEST and values.max() <= LARGEST:
            return values
        self.problems.add_rows(
            "infinite or huge values",
            np.abs(values) > LARGEST,
            cells,
            "a prediction that is infinite or beyond ±1e30",
            "Look for a division by zero, a log of zero, or an exp() too many.",
        )
        return np.nan_to_num(values)
