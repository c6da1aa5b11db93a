"""Everything that is wrong with one file, gathered so that it is all said at once."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from scoring.arrays import Bools, Ints
from scoring.errors import BadInput
from scoring.predictions.expected import Expected
from scoring.tables.cells import Cells
from scoring.tables.wording import SHOWN, listed, quoted
from scoring.wording import count_of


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
            cause, f"{count_of(count, 'row')} {has} {fault}: {listed(examples, count)}. {advice}"
        )

    def add_ids(self, cells: Cells, found: Ints, expected: Expected) -> None:
        """Ids that are missing, repeated or unknown."""
        present = np.zeros(len(expected.ids) + 1, np.bool_)
        present[found] = True
        if len(found) == len(expected.ids) and present[:-1].all():
            return
        counts = np.bincount(found + 1, minlength=len(expected.ids) + 1)[1:]
        missing, repeated, unknown = (counts == 0) & expected.required, counts > 1, found < 0
        if missing.any():
            self.add(
                "missing ids",
                f"The file lacks {_some(expected.ids, missing)}. Every row of "
                f"{expected.test_file} needs a prediction, also a row with missing inputs.",
            )
        if repeated.any():
            self.add(
                "repeated ids",
                f"The file repeats {_some(expected.ids, repeated)}. Give each id one row.",
            )
        if not unknown.any():
            return
        strangers = cells.filter(unknown)
        if 2 * np.count_nonzero(expected.training_index.find(strangers) >= 0) > len(strangers):
            self.add(
                "training ids",
                f"The file has {_some(cells, unknown)} from the training rows. Predict the rows of "
                f"{expected.test_file}, not those of train.csv.",
            )
        elif other := expected.other_test_with(strangers):
            self.add(
                "another test's ids",
                f"The file has {_some(cells, unknown)} from {other}, but was sent as predictions "
                f"for {expected.test_file}. Send it again for the test that it predicts.",
            )
        else:
            self.add(
                "unknown ids",
                f"The file has {_some(cells, unknown)} that {expected.test_file} doesn't have. "
                f"Copy the column {quoted(expected.id_column)} from {expected.test_file} as it is.",
            )


def _some(ids: Cells, which: Bools) -> str:
    rows = np.flatnonzero(which)
    examples = [quoted(text.strip()) for text in ids.take(rows[:SHOWN]).to_pylist()]
    return f"{count_of(len(rows), 'id')} ({listed(examples, len(rows))})"
