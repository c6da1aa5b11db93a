"""A table divided into training and hidden rows: stored once, and the source of every file."""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from scoring.arrays import Ints, Values
from scoring.errors import BadInput
from scoring.inference.evaluation import Hidden
from scoring.inference.tally import Part
from scoring.metrics import METRICS, Metric
from scoring.predictions import Expected
from scoring.spec import Spec
from scoring.splits import files
from scoring.splits.checks import check_scorable
from scoring.splits.corrections import with_corrections
from scoring.splits.designs import design_for
from scoring.splits.layout import ID, IGNORED, PLACE, PRIVATE, PUBLIC, TEST, TRAIN, UNIT, USAGE
from scoring.splits.rng import stream
from scoring.splits.sizes import Sizes, measure
from scoring.splits.strategies import Design, reshuffled
from scoring.tables import classes_of, encode_outcome


@dataclass(frozen=True, eq=False)
class Split:
    spec: Spec
    # The competition's rows in the table's order, then each extra test's; see `layout`.
    frame: pd.DataFrame
    left_out: int  # rows without an outcome
    in_blocks: bool  # whether blocks of time play the unit's part

    def to_parquet(self) -> bytes:
        """The split as it is stored."""
        table = pa.Table.from_pandas(self.frame, preserve_index=False)
        facts = json.dumps([self.left_out, self.in_blocks])
        sink = io.BytesIO()
        table = table.replace_schema_metadata({**table.schema.metadata, "holdout": facts})
        pq.write_table(table, sink)
        return sink.getvalue()

    @classmethod
    def from_parquet(cls, data: bytes, spec: Spec, *, scoring_only: bool = False) -> Self:
        """A stored split. With `scoring_only`, only what `hidden` needs is read."""
        stored = pq.ParquetFile(pa.BufferReader(data))
        columns = [ID, PLACE, UNIT, TEST, USAGE, spec.data.outcome] if scoring_only else None
        facts = json.loads(stored.schema_arrow.metadata[b"holdout"])
        return cls(spec, stored.read(columns).to_pandas(), *facts)

    @property
    def metric(self) -> Metric:
        return METRICS[self.spec.score.metric]

    @property
    def unit_name(self) -> str:
        return "time block" if self.in_blocks else self.spec.unit.name

    @cached_property
    def sizes(self) -> Sizes:
        return measure(self.frame, self.spec, self.left_out)

    @property
    def classes(self) -> tuple[str, ...]:
        """Those of the training rows; none where the outcome is a number."""
        return () if self.metric.predicts == "number" else self._training_classes

    @cached_property
    def _training_classes(self) -> tuple[str, ...]:
        return tuple(classes_of(self.frame[self.spec.data.outcome].iloc[self.training_positions]))

    @cached_property
    def training_positions(self) -> Ints:
        return np.flatnonzero(self.frame[USAGE].to_numpy() == TRAIN)

    @cached_property
    def _test_files(self) -> dict[str, str]:
        """By the test's name, which is empty for the competition's own."""
        extra = {test.name: f"test_{test.name}.csv" for test in self.spec.extra_tests}
        return {"": "test.csv", **extra}

    def test_positions(self, test: str = "") -> Ints:
        """Where in `frame` the rows to predict are, in the order of the predictions."""
        names = list(self._test_files)
        if test not in names:
            raise BadInput(f"There is no extra test called “{test[:60]}”.")
        own = self.frame[TEST].to_numpy() == names.index(test)
        positions = np.flatnonzero(own & (self.frame[USAGE].to_numpy() != TRAIN))
        return positions[np.argsort(self.frame[PLACE].to_numpy()[positions])]

    @property
    def training(self) -> pd.DataFrame:
        return self.frame.iloc[self.training_positions].reset_index(drop=True)

    def test_rows(self, test: str = "") -> pd.DataFrame:
        """The rows to predict, in the order of the predictions."""
        return self.frame.iloc[self.test_positions(test)].reset_index(drop=True)

    def outcomes(self, positions: Ints, metric: Metric) -> Values:
        """As the metric takes them: floats or class codes."""
        outcome = self.frame[self.spec.data.outcome].iloc[positions]
        return encode_outcome(outcome, metric.predicts, self.classes_for(metric))

    def classes_for(self, metric: Metric) -> tuple[str, ...]:
        return () if metric.predicts == "number" else self._training_classes

    def expected(self, metric: Metric, test: str = "") -> Expected:
        """What a file of predictions is checked against. It holds no hidden outcome."""
        positions, ids = self.test_positions(test), self.frame[ID]
        ignored = self.frame[USAGE].to_numpy()[positions] == IGNORED
        others = [name for name in self._test_files if name != test]
        return Expected(
            pa.array(ids.iloc[positions]),
            id_column=self.spec.id_column,
            outcome=self.spec.data.outcome,
            predicts=metric.predicts,
            classes=self.classes_for(metric),
            inputs=tuple(self.spec.data.inputs),
            optional=ignored if ignored.any() else None,
            training_ids=pa.array(ids.iloc[self.training_positions]),
            training_outcome=self.outcomes(self.training_positions, metric),
            test_file=self._test_files[test],
            other_tests={
                self._test_files[name]: pa.array(ids.iloc[self.test_positions(name)])
                for name in others
            },
        )

    def hidden(self, metric: Metric, test: str = "") -> Hidden:
        """The hidden outcomes of the main test or an extra one, ready to score against."""
        positions = self.test_positions(test)
        usage, units = (self.frame[name].to_numpy()[positions] for name in (USAGE, UNIT))
        outcome = self.outcomes(positions, metric)

        def part(*usages: int) -> Part:
            return Part.of(np.flatnonzero(np.isin(usage, usages)), outcome, units, seed=0)

        expected, overall = self.expected(metric, test), part(PUBLIC, PRIVATE)
        if test:
            return Hidden(expected, None, None, overall, metric)
        if not (usage == PRIVATE).any():
            return Hidden(expected, overall, None, overall, metric)
        return Hidden(expected, part(PUBLIC), part(PRIVATE), overall, metric)

    @cached_property
    def design(self) -> Design:
        """How the competition's own rows are divided again."""
        rows = self.frame[self.frame[TEST] == 0]
        if self.spec.split.kind == "column":
            return reshuffled(rows[USAGE].to_numpy(np.intp), rows[UNIT].to_numpy(np.intp))
        return design_for(rows, self.spec)

    def resplit(self, seed: int) -> Self:
        """The same rows and ids, divided afresh. By time, only public and private change."""
        usage = self.frame[USAGE].to_numpy().copy()
        assigned = self.design.assign(stream(seed, "deal"))
        usage[: len(assigned)] = assigned
        return replace(self, frame=self.frame.assign(**{USAGE: usage}))

    def corrected(self, outcomes: Mapping[str, Any]) -> Self:
        """A copy with new outcomes for some rows, which are given by id."""
        frame = self.frame.copy(deep=False)
        frame[self.spec.data.outcome] = with_corrections(self, outcomes)
        split = replace(self, frame=frame)
        if split.classes != self.classes:
            raise BadInput("That would change which classes the training rows have.")
        check_scorable(split)
        return split

    @property
    def student_files(self) -> list[str]:
        own, *extra = self._test_files.values()
        return ["train.csv", own, "sample_submission.csv", *extra]

    def file(self, name: str) -> bytes:
        """One of `student_files`, solution.csv, or solution_NAME.csv for an extra test."""
        return files.write(self, name)
