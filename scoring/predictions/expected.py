"""What a competition asks of a file of predictions. It holds no hidden outcome."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from scoring.arrays import Bools
from scoring.files.limits import TABLE_LIMITS, Limits
from scoring.predictions.format import PredictionFormat
from scoring.predictions.ids import IdIndex
from scoring.tables.cells import Cells, cells_of
from scoring.tables.grid import name_key

CELL_BYTES = 64  # a float at full length, in UTF-16 or in a workbook's XML


def limits_for(rows: int, inputs: int, further: int) -> Limits:
    """A file's limits: room for the inputs, and for enough wrong rows to say what is wrong."""
    columns = inputs + further + 4  # the id, the prediction, and two kinds of index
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
        format: PredictionFormat,
        *,
        id_column: str,
        inputs: Sequence[str] = (),
        optional: Bools | None = None,
        training_ids: Sequence[str] | pa.Array | None = None,
        test_file: str = "test.csv",
        other_tests: Mapping[str, pa.Array] | None = None,  # their ids, by file name
    ) -> None:
        self.ids = _as_cells(ids)
        self.id_column, self.outcome, self.format = id_column, format.outcome, format
        self.test_file, self._other_tests = test_file, other_tests or {}
        self.inputs = tuple(inputs)
        self.required = np.ones(len(ids), np.bool_) if optional is None else ~np.asarray(optional)
        further = max(len(format.classes), len(format.columns) - 1)
        self.limits = limits_for(len(ids), len(inputs), further)
        self.index = IdIndex(self.ids)
        self.input_keys = {name_key(name) for name in inputs}
        self._training_ids = _as_cells(() if training_ids is None else training_ids)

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


def _as_cells(ids: Sequence[str] | pa.Array) -> Cells:
    if isinstance(ids, pa.ChunkedArray):
        ids = ids.combine_chunks()
    return ids.cast(pa.string()) if isinstance(ids, pa.Array) else cells_of([*map(str, ids)])
