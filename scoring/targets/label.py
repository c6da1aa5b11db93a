"""A class for each row, encoded as the outcome is."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from scoring.arrays import Bools, Conversion, Floats, Ints, Values
from scoring.predictions.choosing import prediction_field
from scoring.predictions.values import PredictionFile
from scoring.tables.cells import Cells, distinct
from scoring.targets.class_outcomes import ClassTarget
from scoring.targets.target import AnsweredRow, Wording
from scoring.wording import listed, quoted

COMMONEST = "Commonest class"


class Label(ClassTarget):
    title = "A class"
    gives_labels = True

    @property
    def wording(self) -> Wording:
        return Wording(
            COMMONEST if self.metric.likeliest_is_best else "Best single class",
            "Logistic regression",
            instruction=self._with_keys(f"Give a class: {listed(self.classes, 'or')}."),
            crowd="vote",
            crowd_note=" A tied vote goes to the first class in order.",
            miss="Share of entries that were wrong",
            belief="Share of entries that were right",
        )

    def read(self, file: PredictionFile) -> Values:
        cells = prediction_field(file, self.outcome, fits=self._are_classes).cells
        labels, rows = distinct(cells)
        # So many spellings can't all be classes, and the rest are reported without a look.
        looked_at = labels[: 1000 + 20 * len(self.classes)].to_pylist()
        known = np.full(len(labels), -1)
        known[: len(looked_at)] = [self.class_code(label) for label in looked_at]
        codes: Ints = known.take(rows)
        if codes.min() >= 0:
            return codes
        unknown = (codes < 0) & ~file.gaps(cells, codes < 0)
        if self.partial and codes.max() >= 0 and len(labels) == len(looked_at):
            self._admit(cells.filter(unknown).unique().to_pylist())
        file.problems.add_rows(
            "unknown labels",
            unknown,
            cells,
            "a label that is none of the outcome's classes",
            "This competition takes labels, not probabilities or codes: "
            f"{listed([quoted(label) for label in self.classes])}.",
        )
        return np.maximum(codes, 0)

    def _are_classes(self, cells: Cells) -> Bools:
        return np.array([self.class_code(cell) >= 0 for cell in cells.to_pylist()])

    def conversions(self) -> Mapping[str, Conversion]:
        return {"label": np.asarray}

    def from_floats(self, numbers: Floats) -> Values:
        return numbers.astype(np.intp)

    def from_chances(self, chances: Floats) -> Values:
        return self.metric.labels_for(chances)

    def constant(self, outcome: Values, name: str = "") -> Values:
        # A reference that is called the commonest class is that, whatever the metric.
        if name == COMMONEST:
            return np.asarray(np.bincount(outcome).argmax())
        return super().constant(outcome, name)

    def cells(self, prediction: Values) -> list[Any]:
        return [self.classes[int(prediction)]]

    def residuals(self, outcome: Values, predicted: Values) -> Floats | None:
        """Of two classes, the second counts as 1 and the first as 0."""
        return (outcome == 1) * 1.0 - (predicted == 1) if len(self.classes) == 2 else None

    def add_entry(self, total: Values | None, predicted: Values) -> Values:
        if total is None:
            total = np.zeros((len(predicted), len(self.classes)), np.uint16)
        known = np.flatnonzero(predicted >= 0)
        total[known, predicted[known]] += 1
        return total

    def combined(self, total: Values, entries: int) -> Values:
        """A vote, in which the first tied label wins."""
        return np.asarray(total.argmax(axis=1))

    def answers(self, outcome: Values, predicted: Values) -> tuple[Values, Values]:
        return predicted == outcome, np.ones(len(outcome))

    def describe_miss(self, who: str, row: AnsweredRow) -> str:
        right = round(row.mean * row.entries)
        said = f"{f'{right:,}' if right else 'none'} of {who} said so"
        return f"it was “{row.actual}”, and {said if row.entries > 1 else f'{who} missed it'}."
