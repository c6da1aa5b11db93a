"""A table divided into training and hidden rows, which is stored once."""

import io
import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from scoring.arrays import Bools, Conversion, Floats, Ints, Values
from scoring.errors import BadInput
from scoring.inference.evaluation import Hidden
from scoring.inference.persistence import Persistence
from scoring.inference.tally import Part
from scoring.metrics import Metric
from scoring.metrics.fitting import LeastSquares
from scoring.predictions import Expected
from scoring.spec import Spec
from scoring.splits.layout import (
    ADDED,
    ID,
    IGNORED,
    PLACE,
    PRIVATE,
    PUBLIC,
    SIDE,
    TEST,
    TRAIN,
    UNIT,
    UPLOADED,
    USAGE,
    file_name,
    tests_of,
)
from scoring.splits.rng import stream
from scoring.splits.sizes import Sizes, measure
from scoring.splits.strategies import Design, design_for, reshuffled
from scoring.splits.timeline import Timeline
from scoring.splits.times import span_of, times_of
from scoring.splits.weights import repeated, weights_in
from scoring.targets import Target, target_for


@dataclass(frozen=True, eq=False)
class Split:
    spec: Spec
    # The competition's rows in the table's order, then each extra test's; see `layout`.
    frame: pd.DataFrame
    left_out: int  # rows without an outcome
    in_blocks: bool  # whether blocks of time play the unit's part
    # Release 0.1.0 fitted references so under MAE too, and its splits keep them when they refit.
    # They keep its default references too, which had no forecasters.
    least_squares: bool = False
    persistence: Persistence | None = None  # with blocks of time, unless stored by release 0.1.0

    def to_parquet(self) -> bytes:
        """The split as it is stored."""
        table = pa.Table.from_pandas(self.frame, preserve_index=False)
        facts = json.dumps(
            [self.left_out, self.in_blocks, self.least_squares, *(self.persistence or ())]
        )
        sink = io.BytesIO()
        table = table.replace_schema_metadata({**table.schema.metadata, "holdout": facts})
        pq.write_table(table, sink)
        return sink.getvalue()

    @classmethod
    def from_parquet(cls, data: bytes, spec: Spec, *, scoring_only: bool = False) -> Self:
        """A stored split. With `scoring_only`, only what `hidden` needs is read."""
        stored = pq.ParquetFile(pa.BufferReader(data))
        columns = None
        if scoring_only:
            targets = (target_for(one.metric, one.data.outcome) for one in (spec, *spec.others))
            outcomes = dict.fromkeys(name for target in targets for name in target.source_columns)
            scored = dict.fromkeys(filter(None, [*outcomes, spec.data.weight]))
            columns = [ID, PLACE, UNIT, TEST, USAGE, *scored]
            columns += [SIDE, UPLOADED] * spec.split.outcomes_later
        left_out, in_blocks, *later = json.loads(stored.schema_arrow.metadata[b"holdout"])
        least_squares, *persistence = later or [True]
        frame = stored.read(columns).to_pandas()
        measured = Persistence(*persistence) if persistence else None
        return cls(spec, frame, left_out, in_blocks, least_squares, measured)

    @cached_property
    def target(self) -> Target:
        """The kind of prediction, with what it learned from the training rows."""
        metric = self.spec.metric
        if self.least_squares:
            metric = replace(metric, fitting=LeastSquares())
        target = target_for(metric, self.spec.data.outcome)
        return target.learn(self.frame[target.source_columns].iloc[self.training_positions])

    @property
    def metric(self) -> Metric:
        """The ranked score, which knows the training rows' classes."""
        return self.target.metric

    @cached_property
    def others(self) -> list[Self]:
        """The same split under each metric of `score.also`."""
        return [replace(self, spec=spec) for spec in self.spec.others]

    @property
    def unit_name(self) -> str:
        """What sentences call one independent draw."""
        return "time block" if self.in_blocks else self.spec.unit.name

    @cached_property
    def sizes(self) -> Sizes:
        """The rows and units in each part, with those that wait for an outcome."""
        return measure(self.frame.assign(**{USAGE: self.sides}), self.spec, self.left_out)

    @cached_property
    def scored_sizes(self) -> Sizes:
        """As `sizes`, but a row that waits for its outcome is ignored."""
        return measure(self.frame, self.spec, self.left_out)

    @property
    def sides(self) -> pd.Series:
        """Each row's usage, as it is once every outcome has come."""
        return self.frame[SIDE if self.spec.split.outcomes_later else USAGE]

    @cached_property
    def periods(self) -> tuple[str, str] | None:
        """The public period and the private one in words, if the one ends before the other."""
        if self.spec.split.public_rows != "earliest":
            return None
        rows = self.frame[self.frame[TEST] == 0]
        times = times_of(rows, self.spec)
        public, private = (times[self.sides[rows.index] == usage] for usage in (PUBLIC, PRIVATE))
        in_order = len(private) and public.max() <= private.min() and public.min() < private.max()
        return (span_of(public), span_of(private)) if in_order else None

    @cached_property
    def timeline(self) -> Timeline:
        """Each row's series and step, in a split by time."""
        return Timeline.of(self.frame, self.spec)

    @cached_property
    def training_positions(self) -> Ints:
        """Where in `frame` the training rows are."""
        return np.flatnonzero(self.frame[USAGE].to_numpy() == TRAIN)

    @property
    def added(self) -> Bools:
        """Marks the rows of `frame` that a round gained for training after it had opened."""
        frame = self.frame
        return frame[ADDED].to_numpy(bool) if ADDED in frame else np.zeros(len(frame), bool)

    @cached_property
    def first_training_positions(self) -> Ints:
        """Without the `added` rows: those that every submission could learn from."""
        return self.training_positions[~self.added[self.training_positions]]

    def test_positions(self, test: str = "") -> Ints:
        """Where in `frame` the rows to predict are, in the order of the predictions."""
        names = tests_of(self.spec)
        if test not in names:
            raise BadInput(f"There is no extra test called “{test[:60]}”.")
        own = self.frame[TEST].to_numpy() == names.index(test)
        positions = np.flatnonzero(own & (self.frame[USAGE].to_numpy() != TRAIN))
        return positions[np.argsort(self.frame[PLACE].to_numpy()[positions])]

    @cached_property
    def scored_positions(self) -> Ints:
        """The `test_positions` of the public and private rows."""
        positions = self.test_positions()
        return positions.compress(self.frame[USAGE].to_numpy()[positions] != IGNORED)

    @property
    def training(self) -> pd.DataFrame:
        """The training rows."""
        return self.frame.iloc[self.training_positions].reset_index(drop=True)

    def test_rows(self, test: str = "") -> pd.DataFrame:
        """The rows to predict, in the order of the predictions."""
        return self.frame.iloc[self.test_positions(test)].reset_index(drop=True)

    def outcomes(self, positions: Ints) -> Values:
        """Those of some rows, as the metric takes them."""
        return self.target.encode(self.frame[self.target.source_columns].iloc[positions])

    def weights(self, positions: Ints) -> Floats | None:
        """Those of some rows, if the score is weighted. They depend on no other row."""
        name = self.spec.data.weight
        return weights_in(self.frame[name].iloc[positions]) if name else None

    @property
    def constant(self) -> Values:
        """The training rows' best constant: each row's prediction in sample_submission.csv."""
        training = self.training_positions
        return self.target.constant(repeated(self.outcomes(training), self.weights(training)))

    @cached_property
    def by_outcome(self) -> list[Self]:
        """A split for each outcome alone, in which the rows that lack it are ignored."""
        names = self.spec.data.outcomes
        if len(names) == 1:
            return [self]
        usage = self.frame[USAGE]
        return [
            replace(
                self,
                spec=self.spec.of_outcome(name),
                frame=self.frame.assign(**{USAGE: usage.mask(self.frame[name].isna(), IGNORED)}),
            )
            for name in names
        ]

    def expected(self, test: str = "") -> Expected:
        """What a file of predictions is checked against. It holds no hidden outcome."""
        positions, ids = self.test_positions(test), self.frame[ID]
        ignored = self.sides.to_numpy()[positions] == IGNORED
        others = [name for name in tests_of(self.spec) if name != test]
        return Expected(
            pa.array(ids.iloc[positions]),
            self.target,
            id_column=self.spec.id_column,
            inputs=tuple(self.spec.data.given),
            optional=ignored if ignored.any() else None,
            training_ids=pa.array(ids.iloc[self.training_positions]),
            test_file=file_name("test", test),
            other_tests={
                file_name("test", name): pa.array(ids.iloc[self.test_positions(name)])
                for name in others
            },
        )

    def hidden(self, test: str = "") -> Hidden:
        """The hidden outcomes of the main test or an extra one, ready to score against."""
        ranked = self._hidden(test, self.expected(test))
        also: list[tuple[Hidden, Conversion]] = [
            (replace(ranked, metric=companion), np.asarray) for companion in self.metric.companions
        ]
        for other in self.others:
            also.append(
                (other._hidden(test, ranked.expected), self.target.conversion_to(other.target))
            )
        return replace(ranked, also=also)

    def _hidden(self, test: str, expected: Expected) -> Hidden:
        positions = self.test_positions(test)
        usage, units = (self.frame[name].to_numpy()[positions] for name in (USAGE, UNIT))
        outcome, weights = self.outcomes(positions), self.weights(positions)

        def part(*usages: int) -> Part:
            rows = np.flatnonzero(np.isin(usage, usages))
            persistence = None if test else self.persistence  # an extra test's draws are units
            if persistence and len(rows) and self.spec.split.public_rows == "random":
                persistence = persistence.thinned(len(rows) / len(usage))
            return Part.of(rows, outcome, units, weights, persistence)

        overall = part(PUBLIC, PRIVATE)
        if test:
            return Hidden(expected, None, None, overall, self.metric)
        if not (self.sides.to_numpy()[positions] == PRIVATE).any():
            return Hidden(expected, overall, None, overall, self.metric)
        return Hidden(expected, part(PUBLIC), part(PRIVATE), overall, self.metric)

    @cached_property
    def design(self) -> Design:
        """How the competition's own rows are divided again."""
        rows = self.frame[self.frame[TEST] == 0]
        if self.spec.split.kind == "column":
            return reshuffled(rows[USAGE].to_numpy(np.intp), rows[UNIT].to_numpy(np.intp))
        return design_for(rows, self.spec)

    def resplit(self, seed: int) -> Self:
        """The same rows and ids, divided afresh. By time, only random blocks change sides."""
        usage = self.frame[USAGE].to_numpy().copy()
        assigned = self.design.assign(stream(seed, "deal"))
        usage[: len(assigned)] = assigned
        return replace(self, frame=self.frame.assign(**{USAGE: usage}))

    @property
    def zips(self) -> dict[str, Ints]:
        """The names of the students' zips, each with the positions of the rows in it."""
        if not self.spec.data.files:
            return {}
        return {"train_files.zip": self.training_positions} | {
            file_name("test", test, "_files.zip"): self.test_positions(test)
            for test in tests_of(self.spec)
        }

    @property
    def student_files(self) -> list[str]:
        """The names of the files that students download."""
        own, *extra = (file_name("test", test) for test in tests_of(self.spec))
        return ["train.csv", own, "sample_submission.csv", *extra, *self.zips]

    @property
    def solution_files(self) -> list[str]:
        """The names of the files of hidden outcomes."""
        return [file_name("solution", test) for test in tests_of(self.spec)]
