"""The predictions in a file's own order, with each faulty cell reported."""

import numpy as np
import pyarrow as pa

from scoring.arrays import Bools, Floats, Ints, Values
from scoring.errors import BadInput
from scoring.predictions.choosing import prediction_field, probability_fields, refuse_labels
from scoring.predictions.expected import Expected
from scoring.predictions.layout import Field
from scoring.predictions.problems import Problems
from scoring.tables.cells import GLANCE, MISSING, Cells, distinct, matches, trimmed
from scoring.tables.numbers import read_numbers
from scoring.tables.wording import listed, quoted

BOUND = 1e30  # fixed, so that a rejection says nothing about hidden outcomes


class ValueReader:
    """`excused` rows needn't have a prediction, and get a constant where they have none."""

    def __init__(
        self, expected: Expected, separator: str, excused: Bools, problems: Problems
    ) -> None:
        self.expected, self.separator = expected, separator
        self.excused, self.problems = excused, problems

    def read(self, fields: list[Field]) -> Values:
        if self.expected.predicts == "probability":
            return self._probabilities(probability_fields(fields, self.expected))
        cells = prediction_field(fields, self.expected).cells
        return self._labels(cells) if self.expected.predicts == "label" else self._numbers(cells)

    def _gaps(self, cells: Cells, unread: Bools) -> Bools:
        gaps = unread & matches(trimmed(cells), MISSING)
        self.problems.add_rows(
            "missing values",
            gaps & ~self.excused,
            cells,
            "no prediction",
            "Models often give NA where an input is missing or has a new category; fill those in.",
        )
        return gaps

    def _floats(self, cells: Cells, *, percents: bool) -> Floats:
        """NaN where there is no number, which is reported here."""
        try:
            values = read_numbers(cells, self.separator, percents=percents)
        except BadInput as error:
            advice = "Save the file with decimal points, and no thousands separators."
            raise BadInput(f"{error} {advice}", causes=tuple(error.causes)) from error
        unread = np.isnan(values)
        if unread.any():
            words = unread & ~self._gaps(cells, unread)
            advice = "Write plain numbers, all with the same decimal mark."
            self.problems.add_rows("not numbers", words, cells, "text instead of a number", advice)
        return values

    def _numbers(self, cells: Cells) -> Floats:
        values = self._floats(cells, percents=False)
        if values.min() >= -BOUND and values.max() <= BOUND:
            return values
        self.problems.add_rows(
            "infinite or huge values",
            np.abs(values) > BOUND,
            cells,
            "a prediction that is infinite or beyond ±1e30",
            "Look for a division by zero, a log of zero, or an exp() too many.",
        )
        return np.nan_to_num(values)

    def _labels(self, cells: Cells) -> Ints:
        labels, rows = distinct(cells)
        # So many spellings can't all be classes, and the rest are reported without a look.
        looked_at = labels[: 1000 + 20 * len(self.expected.classes)].to_pylist()
        known = np.full(len(labels), -1)
        known[: len(looked_at)] = [self.expected.class_code(label) for label in looked_at]
        codes: Ints = known.take(rows)
        if codes.min() >= 0:
            return codes
        self.problems.add_rows(
            "unknown labels",
            (codes < 0) & ~self._gaps(cells, codes < 0),
            cells,
            "a label that is none of the outcome's classes",
            "This competition takes labels, not probabilities or codes: "
            f"{listed([quoted(label) for label in self.expected.classes])}.",
        )
        return np.maximum(codes, 0)

    def _probabilities(self, by_class: dict[int, Field]) -> Floats:
        classes = len(self.expected.classes)
        matrix = np.empty((len(self.excused), classes))
        for code, field in by_class.items():
            if not matches(field.cells[:GLANCE], r"^\W*(0|1|1[.,]0*|0?[.,]\d*)\W*$").all():
                refuse_labels(field, self.expected)
            matrix[:, code] = chances = self._floats(field.cells, percents=True)
            outside = (chances < -1e-9) | (chances > 1 + 1e-9)  # more than a rounding error
            self.problems.add_rows(
                "probabilities outside 0 to 1",
                outside,
                field.cells,
                f"a probability outside 0 to 1 in {field.title}",
                'In R, predict() needs type = "response"; in Python, use predict_proba().',
            )
            matrix[outside, code] = np.nan
        np.clip(matrix, 0, 1, out=matrix)
        if len(by_class) < classes:
            (code,) = by_class
            matrix[:, 1 - code] = 1 - matrix[:, code]
        totals = matrix @ np.ones(classes)
        matrix[np.isnan(totals)] = 1 / classes
        # Probabilities rounded to two decimals are off by this much, and are scaled to add up.
        wrong = np.abs(totals - 1) > min(0.005 * classes, 0.1) + 1e-9
        if wrong.any():
            self.problems.add_rows(
                "probabilities don't add up",
                wrong,
                pa.array(totals.round(4)).cast("string"),
                "probabilities that don't add up to 1",
                "Divide each row by its sum.",
            )
        rounded = (np.abs(totals - 1) > 1e-6) & ~wrong
        matrix[rounded] /= totals[rounded, None]
        return matrix
