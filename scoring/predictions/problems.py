"""Everything that is wrong with one file, gathered so that it is all said at once."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from scoring.arrays import Bools
from scoring.errors import BadInput
from scoring.tables.cells import Cells
from scoring.wording import SHOWN, count_of, listed, quoted


class Problems:
    def __init__(self) -> None:
        self.ids: Cells | None = None  # the file's, to name its rows by
        self._sentences: list[str] = []
        self._causes: dict[str, None] = {}

    def add(self, cause: str, sentence: str) -> None:
        """Note a problem, and the cause under which the dashboard counts it."""
        self._sentences.append(sentence)
        self._causes[cause] = None

    @contextmanager
    def gathered(self) -> Iterator[None]:
        """Note the problems of a BadInput that is raised inside, and go on."""
        try:
            yield
        except BadInput as error:
            self._sentences += error.problems
            self._causes |= dict.fromkeys(error.causes)

    def raise_any(self) -> None:
        """Raise BadInput with the first 30 problems, if there are any."""
        if self._sentences:
            raise BadInput(*self._sentences[:30], causes=tuple(self._causes))

    def add_rows(self, cause: str, wrong: Bools, cells: Cells, fault: str, advice: str) -> None:
        """One sentence for all rows with this fault, showing the first few and their values."""
        if not (count := int(wrong.sum())):
            return
        examples = []
        for row in np.flatnonzero(wrong)[:SHOWN].tolist():
            value = cells[row].as_py().strip()
            which = "" if self.ids is None else f" (id {quoted(self.ids[row].as_py().strip())})"
            examples.append(f"{quoted(value) if value else 'nothing'} in row {row + 1:,}{which}")
        has = "has" if count == 1 else "have"
        self.add(
            cause,
            f"{count_of(count, 'row')} {has} {fault}: {listed(examples, total=count)}. {advice}",
        )
