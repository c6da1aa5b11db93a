"""What a competition asks of a file of predictions. It holds no hidden outcome."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from scoring.arrays import Bools, Floats
from scoring.metrics import Predicts
from scoring.predictions.hints import TrainingSummary
from scoring.predictions.ids import IdIndex
from scoring.tables.cells import Cells, cells_of
from scoring.tables.grid import name_key
from scoring.tables.labels import label_key
from scoring.tables.limits import TABLE_LIMITS, Limits

CELL_BYTES = 64  # a float at full length, in UTF-16 or in a workbook's XML


def limits_for(rows: int, inputs: int, classes: int) -> Limits:
    """A file's limits: room for the inputs, and for enough wrong rows to say what is wrong."""
    columns = inputs + classes + 4  # the id, the prediction, and two kinds of index
    size = min(5_000_000 + rows * columns * CELL_BYTES, TABLE_LIMITS.upload_bytes)
    return Limits(
        upload_bytes=size,
        unpacked_bytes=min(2 * size, TABLE_LIMITS.unpacked_bytes),
        rows=max(min(10 * rows, TABLE_LIMITS.rows), rows) + 10_000,
        columns=2 * columns + 200,
    )


class Expected:
    """Built once for a competition, and then shared by threads. `optional` rows may be absent."""

    def __init__(
        self,
        ids: Sequence[str] | pa.Array,
        *,
        id_column: str,
        outcome: str,
        predicts: Predicts,
        classes: Sequence[str] = (),
        inputs: Sequence[str] = (),
        optional: Bools | None = None,
        training_ids: Sequence[str] | pa.Array | None = None,
        training_outcome: Floats | None = None,
        test_file: str = "test.csv",
        other_tests: Mapping[str, pa.Array] | None = None,  # their ids, by file name
    ) -> None:
        self.ids = _as_cells(ids)
        self.id_column, self.outcome, self.predicts = id_column, outcome, predicts
        self.test_file, self._other_tests = test_file, other_tests or {}
        self.classes, self.inputs = tuple(classes), tuple(inputs)
        self.required = np.ones(len(ids), np.bool_) if optional is None else ~np.asarray(optional)
        self.limits = limits_for(len(ids), len(inputs), len(classes))
        self.index = IdIndex(self.ids)
        self.input_keys = {name_key(name) for name in inputs}
        self.training = None
        if predicts == "number" and training_outcome is not None and len(training_outcome):
            self.training = TrainingSummary.of(np.asarray(training_outcome, np.float64))
        self._training_ids = _as_cells(() if training_ids is None else training_ids)
        keys = [label_key(label) for label in classes]
        self._exact_codes = {label: code for code, label in enumerate(classes)}
        self._loose_codes: dict[str, int] = {}
        for code, key in enumerate(keys):
            self._loose_codes[key] = -1 if key in self._loose_codes else code

    @property
    def columns(self) -> list[str]:
        """The columns of sample_submission.csv after the id."""
        by_class = self.predicts == "probability" and len(self.classes) > 2
        return list(self.classes) if by_class else [self.outcome]

    @cached_property
    def training_index(self) -> IdIndex:
        """Only a rejection needs it."""
        return IdIndex(self._training_ids)

    def other_test_with(self, ids: Cells) -> str | None:
        """The file of another test that has most of these ids."""
        for name, own in self._other_tests.items():
            if 2 * np.count_nonzero(IdIndex(_as_cells(own)).find(ids) >= 0) > len(ids):
                return name
        return None

    def class_code(self, label: str) -> int:
        """The class that a label spells, or -1."""
        code = self._exact_codes.get(label.strip())
        return self._loose_codes.get(label_key(label), -1) if code is None else code


def _as_cells(ids: Sequence[str] | pa.Array) -> Cells:
    if isinstance(ids, pa.ChunkedArray):
        ids = ids.combine_chunks()
    return ids.cast(pa.string()) if isinstance(ids, pa.Array) else cells_of([*map(str, ids)])
