"""Several outcomes, each with a target of its own, of any kind.

Their outcomes stand side by side in one array of floats, and so do their predictions. A missing
outcome is NaN: each outcome is scored, and its references are fitted, on the rows that have it.
"""

import csv
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from scoring.arrays import Bools, Boosting, Conversion, Floats, Model, Values, mean
from scoring.errors import BadInput
from scoring.metrics import Metric, Unfit
from scoring.predictions.values import PredictionFile
from scoring.solution_file import SolutionFile
from scoring.spec import Spec
from scoring.tables.cells import MISSING, cells_of, matches
from scoring.targets.ranked_list import MAX_CELLS
from scoring.targets.several_files import columns_for, named_hints, read_each
from scoring.targets.target import HistogramBar, Target, Wording
from scoring.wording import joined, listed


@dataclass(frozen=True, eq=False, kw_only=True)
class Several(Target):
    targets: tuple[Target, ...] = ()

    title = "Several outcomes"

    @classmethod
    def of(cls, metric: Metric, targets: Sequence[Target]) -> Self:
        """`metric` is the mean of the targets' own."""
        names = listed([part.outcome for part in targets])
        several = cls(names, metric=metric, targets=tuple(targets))

        def mean_of(metric: Metric, own: Sequence[Metric]) -> Metric:
            return replace(metric, function=partial(several._row_values, own), parts=tuple(own))

        scorer = replace(
            mean_of(metric, [part.metric for part in targets]),
            check=several._unfit,
            defined_on=several._defined_on,
            companions=tuple(mean_of(one, one.parts) for one in metric.companions),
        )
        return replace(several, metric=scorer)

    @property
    def neighbors(self) -> int:  # type: ignore[override]
        return max(part.neighbors for part in self.parts)

    @property
    def wording(self) -> Wording:
        words = [part.wording for part in self.parts]
        constants, lines = {w.constant for w in words}, {w.linear for w in words}
        alike: dict[str, list[str]] = {}
        for part, own in zip(self.parts, words, strict=True):
            alike.setdefault(own.instruction or "Give a number.", []).append(part.outcome)
        how = [f"For {listed(names)}, {say[0].lower()}{say[1:]}" for say, names in alike.items()]
        if wide := [part for part in self.parts if len(part.columns) > 1]:
            how.append(f"Start those names with the outcome's, as in {columns_for(wide[0])[0]}.")
        return Wording(
            constants.pop() if len(constants) == 1 else "Best constants",
            lines.pop() if len(lines) == 1 else "Linear model",
            instruction=" ".join(["Your file has columns named for each outcome.", *how]),
        )

    @property
    def columns(self) -> list[str]:
        return [column for part in self.parts for column in columns_for(part)]

    @property
    def source_columns(self) -> list[str]:
        return [part.outcome for part in self.parts]

    # Outcomes

    def learn(self, training: pd.DataFrame) -> Self:
        learned = [part.learn(training[[part.outcome]].dropna()) for part in self.parts]
        return self.of(self.metric, learned)

    def check(self, rows: pd.DataFrame, spec: Spec) -> None:
        for part in self.parts:
            part.check(rows[rows[part.outcome].notna()], spec.of_outcome(part.outcome))
        for name, count in Counter([spec.id_column, *self.columns]).items():
            if count > 1 and name in self.columns:
                raise BadInput(
                    f"A file of predictions would have two columns called “{name}”. "
                    "Rename an outcome or a class."
                )

    def encode(self, rows: pd.DataFrame) -> Values:
        each = [(part.encode(rows), rows[part.outcome].isna().to_numpy()) for part in self.parts]
        return _joined_outcomes(self.parts, each)

    def written(self, outcomes: pd.Series) -> pd.Series:
        return self.parts[self.source_columns.index(str(outcomes.name))].written(outcomes)

    def correction(self, text: str) -> list[Any]:
        """All of a row's outcomes, in order. One that is left empty is missing."""
        separator = next((mark for mark in "\t;" if mark in text), ",")
        line = " ".join(text.splitlines())[: csv.field_size_limit()]
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        cells = [cell.strip() for cell in cells]
        if len(cells) != len(self.parts) or not any(cells):
            names = joined(self.source_columns)
            raise ValueError(f"its values of {names}, with commas between them")
        values, gaps = [], matches(cells_of(cells), MISSING)
        for part, cell, gap in zip(self.parts, cells, gaps, strict=True):
            try:
                values.append(part.correction(cell))
            except ValueError as wanted:
                if not gap:
                    raise ValueError(f"{wanted} for “{part.outcome}”") from None
                values.append(None)
        return values

    def corrections(self, text: str) -> Mapping[str, Any]:
        return dict(zip(self.source_columns, self.correction(text), strict=True))

    def read_solution(self, file: SolutionFile) -> tuple[Self, Values, Bools]:
        learned, columns, unusable = [], [], np.zeros(len(file.ids), np.bool_)
        for part in self.parts:
            gaps = matches(file.column(part.outcome), MISSING)
            target, outcome, faulty = part.read_solution(replace(file, ignored=file.ignored | gaps))
            learned.append(target)
            columns.append((outcome, gaps))
            unusable |= faulty & ~gaps
        return self.of(self.metric, learned), _joined_outcomes(learned, columns), unusable

    def distribution(self, training: Values, hidden: Values) -> list[HistogramBar]:
        """That of the first outcome."""
        part, _, known = next(self.each_outcome(training))
        _, _, unseen = next(self.each_outcome(hidden))
        return part.distribution(known, unseen)

    def is_uniform(self, outcome: Values) -> bool:
        return any(not len(own) or p.is_uniform(own) for p, _, own in self.each_outcome(outcome))

    # Files of predictions

    def read(self, file: PredictionFile) -> Values:
        return self.side_by_side(read_each(self.parts, file))

    def hints(self, sample: Values) -> list[str]:
        # A constant is a fair answer for an outcome that a team has left for later.
        each = zip(self.parts, self.apart(sample), strict=True)
        return named_hints({p.outcome: p.hints(own) for p, own in each if (own != own[0]).any()})

    # Reference models

    def constant(self, outcome: Values, name: str = "") -> Values:
        constants = [
            part.constant(own, name)[None] if len(own) else np.full((1, *part.shape), part.filler)
            for part, _, own in self.each_outcome(outcome)
        ]
        return np.asarray(self.side_by_side(constants)[0])

    def cells(self, prediction: Values) -> list[Any]:
        each = zip(self.parts, self.apart(prediction[None]), strict=True)
        return [cell for part, own in each for cell in part.cells(own[0])]

    def from_neighbors(self, near: Values) -> Values:
        """Each outcome from those of the neighbors that have it."""
        everyone = near.reshape(-1, near.shape[2])
        predicted = list(self.apart(np.tile(self.constant(everyone), (len(near), 1))))
        for (part, known, own), said in zip(self.each_outcome(everyone), predicted, strict=True):
            counts = known.reshape(len(near), -1).sum(axis=1)
            starts = np.cumsum(counts) - counts
            for count in np.unique(counts[counts > 0]):
                rows = counts == count
                said[rows] = part.from_neighbors(own[starts[rows, None] + np.arange(count)])
        return self.side_by_side(predicted)

    def fit(self, x: Floats, outcome: Values, boosting: Boosting | None) -> Model:
        def fitted(part: Target, known: Bools, own: Values, constant: Values) -> Model:
            if not len(own) or part.is_uniform(own):
                return lambda x: np.repeat(constant, len(x), axis=0)
            return part.fit(x[known], own, boosting)

        constants = self.apart(self.constant(outcome)[None])
        pairs = zip(self.each_outcome(outcome), constants, strict=True)
        models = [fitted(*each, constant) for each, constant in pairs]
        return lambda x: self.side_by_side([model(x) for model in models])

    # The debrief

    def add_entry(self, total: Values | None, predicted: Values) -> Values:
        totals = np.full(len(self.parts), None) if total is None else total
        for place, own in enumerate(self.apart(predicted)):
            totals[place] = self.parts[place].add_entry(totals[place], own)
        return totals

    def combined(self, total: Values, entries: int) -> Values | None:
        joint = [part.combined(own, entries) for part, own in zip(self.parts, total, strict=True)]
        found = [own for own in joint if own is not None]
        return self.side_by_side(found) if len(found) == len(joint) else None

    # Outcome by outcome

    @property
    def parts(self) -> tuple[Target, ...]:
        return self.targets

    def each_outcome(self, outcome: Values) -> Iterator[tuple[Target, Bools, Values]]:
        lists = sum(part.lists for part in self.parts)
        longest = 1 + (outcome.shape[1] - len(self.parts)) // max(lists, 1)
        blocks = _blocks(outcome, [longest if part.lists else 1 for part in self.parts])
        for part, block in zip(self.parts, blocks, strict=True):
            known = ~np.isnan(block[:, 0])
            own = (block if part.lists else block[:, 0])[known]
            yield part, known, own.astype(part.outcome_type, copy=False)

    def apart(self, predicted: Values) -> Iterator[Values]:
        blocks = _blocks(predicted, [math.prod(part.shape) for part in self.parts])
        for part, block in zip(self.parts, blocks, strict=True):
            yield part.from_floats(block.reshape(len(block), *part.shape))

    def side_by_side(self, predicted: Sequence[Values]) -> Floats:
        columns = [part.to_floats(own) for part, own in zip(self.parts, predicted, strict=True)]
        return np.column_stack(columns).astype(np.float64, copy=False)

    def conversion_to(self, other: Target) -> Conversion:
        each = [own.conversion_to(to) for own, to in zip(self.parts, other.parts, strict=True)]
        return lambda predicted: other.side_by_side(
            [convert(own) for convert, own in zip(each, self.apart(predicted), strict=True)]
        )

    # Its metric

    def _row_values(
        self,
        metrics: Sequence[Metric],
        outcome: Values,
        predicted: Values,
        weights: Floats | None = None,
    ) -> Floats:
        """The mean of the outcomes' row values, which keeps how their errors go together.

        An outcome that only a share q of the rows have is a ratio of means: with its score s, a
        row's value is s + (v − s) / q where it has the outcome, and s where it doesn't.
        """
        total, scored = np.zeros(len(outcome)), 0
        each = zip(metrics, self.each_outcome(outcome), self.apart(predicted), strict=True)
        for metric, (_, known, own), said in each:
            own_weights = None if weights is None else weights[known]
            share = (len(own) if own_weights is None else own_weights.sum()) / len(outcome)
            if not share:
                continue
            values = metric.values(own, said[known], own_weights)
            score = mean(values, own_weights)
            total += score
            total[known] += (values - score) / share
            scored += 1
        return total / max(scored, 1)

    def _unfit(self, outcome: Values, _: Sequence[str], rows: str) -> Unfit | None:
        for part, _known, own in self.each_outcome(outcome):
            if not len(own):
                return Unfit(f"no value of “{part.outcome}” in {rows}")
            if unfit := part.metric.check(own, part.classes, rows):
                return Unfit(f"{unfit.fault} (in “{part.outcome}”)", unfit.advice)
        return None

    def _defined_on(self, outcome: Values) -> bool:
        return all(
            len(own) and p.metric.defined_on(own) for p, _, own in self.each_outcome(outcome)
        )


def _blocks(values: Values, widths: Sequence[int]) -> list[Values]:
    return np.split(values, np.cumsum(widths[:-1]), axis=1)


def _joined_outcomes(parts: Sequence[Target], each: Sequence[tuple[Values, Bools]]) -> Floats:
    """From each one's values and gaps. All lists are padded to one length."""
    rows, longest = len(each[0][0]), max(math.prod(own.shape[1:]) for own, _ in each)
    widths = [longest if part.lists else 1 for part in parts]
    if longest > 1 and rows * longest * sum(part.lists for part in parts) > MAX_CELLS:
        raise BadInput(f"A list of {longest:,} labels is too long for so many rows and outcomes.")
    outcomes = np.zeros((rows, sum(widths)))
    for block, (own, gaps) in zip(_blocks(outcomes, widths), each, strict=True):
        block[:, : math.prod(own.shape[1:])] = np.column_stack([own])
        block[gaps] = np.nan
    return outcomes
