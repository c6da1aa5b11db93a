"""For each row, a probability of each class. Of two classes, a file may give just one's."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from scoring.arrays import LARGEST, Bools, Conversion, Floats, Values
from scoring.errors import BadInput
from scoring.metrics.probabilities import probability_of_outcome
from scoring.predictions.choosing import candidates, prediction_field
from scoring.predictions.fields import Field
from scoring.predictions.values import PredictionFile
from scoring.solution_file import SolutionFile
from scoring.spec import Spec
from scoring.tables.cells import GLANCE, matches
from scoring.tables.grid import name_key
from scoring.tables.labels import as_number
from scoring.tables.numbers import looks_numeric, read_numbers
from scoring.targets.class_outcomes import ClassTarget
from scoring.targets.target import AnsweredRow, Wording
from scoring.wording import format_share, listed, quoted

_BEFORE_CLASS = re.compile(r"(?i)(?<!\d)[ .]|[_(\[=]|^(pred|proba?|p|class|x)(?=\d)")
_CHANCE = r"^\W*(0|1|1[.,]0*|0?[.,]\d*)\W*$"
_PAIRS = ({"0", "1"}, {"false", "true"}, {"no", "yes"})
_HOW = 'use predict_proba() in Python, or type = "response" or "prob" in R.'


class Probability(ClassTarget):
    title = "Probabilities of classes"
    neighbors = 25  # shares among a few are often 0 or 1, which makes a poor probability

    @property
    def asked(self) -> int:
        """Of two classes, whose probability a lone column is: the one to find, or the second."""
        return int(self.metric.arguments.get("positive", 1)) if len(self.classes) == 2 else 1

    @property
    def wording(self) -> Wording:
        instruction = f"Give a probability for each of {listed(self.classes)}."
        if len(self.classes) == 2:
            anything = ", or any number that grows with it" * self._takes_any_number
            instruction = f"Give the probability that it is {self.classes[self.asked]}{anything}."
        return Wording(
            "Training shares",
            "Logistic regression",
            instruction=self._with_keys(instruction),
            crowd="average rank" if self._takes_any_number else "average",
            miss="Probability given to wrong classes",
            belief="Probability given to the true class",
        )

    @property
    def _takes_any_number(self) -> bool:
        """Such as a classifier's decision values, where only the rows' order is scored."""
        return self.metric.order_only and len(self.classes) == 2

    def are_chances(self, predicted: Values) -> bool:
        """Whether predictions are probabilities, and not decision values."""
        return not self._takes_any_number or _within_0_and_1(predicted[:, 1])

    @property
    def columns(self) -> list[str]:
        if len(self.classes) > 2:
            return list(self.classes)
        # Another name for another meaning, so that no rescore can turn a file upside down.
        return [self.outcome if self.asked else self.classes[0]]

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.classes),)

    @property
    def filler(self) -> float:
        return 1 / len(self.classes)

    def check(self, rows: pd.DataFrame, spec: Spec) -> None:
        super().check(rows, spec)
        if len(self.classes) > 2 and spec.id_column.lower() in map(str.lower, self.classes):
            raise BadInput(
                f"The outcome “{self.outcome}” has a class named as the id column, "
                f"“{spec.id_column}”. Rename it."
            )

    def read_solution(self, file: SolutionFile) -> tuple[Self, Values, Bools]:
        target, outcome, unusable = super().read_solution(file)
        for pair in _PAIRS if len(target.classes) == 1 else ():
            if target.classes[0].lower() in pair:
                return replace(self, classes=tuple(pair)).read_solution(file)
        return target, outcome, unusable

    def is_header(self, first_row: list[str]) -> bool:
        return sum(self.class_code(name) >= 0 for name in first_row) > 1

    def from_last_column(self, numbers: Floats) -> Values | None:
        # A rescore may bring decision values to a metric that needs probabilities.
        usable = self.asked and (self._takes_any_number or _within_0_and_1(numbers))
        return _both_classes(numbers) if usable else None

    def read(self, file: PredictionFile) -> Values:
        by_class, classes = self._fields(file), len(self.classes)
        columns = {}
        for code, field in by_class.items():
            words = not (self._takes_any_number and looks_numeric(field.cells[:GLANCE]).all())
            if words and not matches(field.cells[:GLANCE], _CHANCE).all():
                self._refuse_labels(field)
            columns[code] = file.floats(field.cells, percents=True)
        if self._takes_any_number and not all(map(_within_0_and_1, columns.values())):
            return _decision_values(file, by_class, columns)
        matrix = np.empty((len(file.excused), classes), order="F")
        for code, field in by_class.items():
            matrix[:, code] = chances = columns[code]
            outside = (chances < -1e-9) | (chances > 1 + 1e-9)  # more than a rounding error
            file.problems.add_rows(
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
        matrix[np.flatnonzero(np.isnan(totals))] = self.filler
        # Probabilities rounded to two decimals are off by this much, and are scaled to add up.
        off = np.abs(totals - 1)
        wrong = off > min(0.005 * classes, 0.1) + 1e-9
        if wrong.any():
            file.problems.add_rows(
                "probabilities don't add up",
                wrong,
                pa.array(totals.round(4)).cast("string"),
                "probabilities that don't add up to 1",
                "Divide each row by its sum.",
            )
        rounded = np.flatnonzero((off > 1e-6) & ~wrong)
        matrix[rounded] /= totals[rounded, None]
        return matrix

    def _fields(self, file: PredictionFile) -> dict[int, Field]:
        """By class code: a column for every class, or for one of two."""
        possible, classes = candidates(file, self.classes), self.classes
        if len(classes) == 2 and any(field.name == self.outcome for field in file.fields):
            possible = [f for f in possible if not re.fullmatch(r"x\d+", f.name)]  # inputs
        for code_of in (self._class_named, self._class_suffixed):
            pairs = [(code, field) for field in possible if (code := code_of(field.name)) >= 0]
            by_class = dict(pairs)
            if len(pairs) == len(by_class) == len(classes):
                if self.partial:
                    self._admit(self._other_classes(file, possible, by_class))
                return by_class
        if len(classes) < 2:
            raise BadInput("The solution has one class, so the file needs a column for each class.")
        if len(classes) != 2:
            for field in possible if not by_class else ():
                self._refuse_labels(field)
            absent = [quoted(name) for code, name in enumerate(classes) if code not in by_class]
            raise BadInput(
                "The file needs one column of probabilities for each class, named as in "
                "sample_submission.csv. "
                + (f"There is none for {listed(absent)}." if absent else "A class has two."),
                causes=("class columns",),
            )
        asked, other = self.asked, 1 - self.asked
        wanted = f"the probability of {quoted(classes[asked])}"
        field = prediction_field(file, self.outcome, own=classes, keep=f"only {wanted}")
        if field.key == name_key(self.outcome) or self._class_suffixed(field.name) != other:
            return {asked: field}
        # 0, X1, pred_1 and p are also just what people and programs call a column.
        is_numbered = field.name[-1].isdigit() and not re.search(r"(?i)^\.pred_|prob", field.name)
        if is_numbered or field.key in ("p", "x", "y"):
            raise BadInput(
                f"The column {field.title} could be the probability of either class. "
                f"Give {wanted}, and name it {quoted(self.outcome)}.",
                causes=("class columns",),
            )
        return {other: field}

    def _other_classes(
        self, file: PredictionFile, possible: list[Field], by_class: dict[int, Field]
    ) -> list[str]:
        """The names of further columns, if it takes them to make the probabilities add up to 1."""
        code, first = next(iter(by_class.items()))
        start = first.name.lower().rfind(self.classes[code].lower())
        before, after = first.name[: max(start, 0)], first.name[start + len(self.classes[code]) :]
        named = re.compile(f"{re.escape(before)}(.+){re.escape(after if start >= 0 else '')}")
        others = {
            found[1]: field
            for field in possible
            if field not in by_class.values() and (found := named.fullmatch(field.name))
            if looks_numeric(field.cells[:GLANCE]).any()
        }
        if not others:
            return []
        own, rest = (
            sum(read_numbers(field.cells, file.separator, percents=True) for field in fields)
            for fields in (by_class.values(), others.values())
        )
        helps = np.nansum(np.abs(own + rest - 1)) <= np.nansum(np.abs(own - 1))
        return list(others) if helps else []

    def _refuse_labels(self, field: Field) -> None:
        """For a column that can't be probabilities: raises BadInput if it holds classes instead."""
        top = field.cells[:GLANCE].to_pylist()
        if all(self.class_code(cell) >= 0 for cell in top):
            wanted = "a column of probabilities for each class, named as in sample_submission.csv"
            if len(self.classes) == 2:
                wanted = f"the probability of {quoted(self.classes[self.asked])}, from 0 to 1"
            raise BadInput(
                f"The file has class labels such as {quoted(top[0])} in {field.title}, but this "
                f"score takes probabilities. Give {wanted}: {_HOW}",
                causes=("labels instead of probabilities",),
            )

    def _class_named(self, name: str) -> int:
        code = self.class_code(name) if name else -1
        if code < 0 and name_key(name):  # R writes "not spam" as not.spam
            alike = [n for n, label in enumerate(self.classes) if name_key(label) == name_key(name)]
            return alike[0] if len(alike) == 1 and as_number(name) is None else -1
        return code

    def _class_suffixed(self, name: str) -> int:
        """The class in a name such as yes, .pred_yes, prob_1, X1, yes_prob or species_Adelie."""
        name = re.sub(r"(?i)[ _.]prob(a|ability)?$|[)\]]$", "", name[:200])
        starts = [0, *(found.end() for found in _BEFORE_CLASS.finditer(name))]
        return next((code for at in starts if (code := self._class_named(name[at:])) >= 0), -1)

    def hints(self, sample: Values) -> list[str]:
        if not ((sample == 0) | (sample == 1)).all():
            return []
        return [
            "Every probability is 0 or 1, so these look like labels. Probabilities usually score "
            f"better: {_HOW}"
        ]

    def from_chances(self, chances: Floats) -> Values:
        return np.nan_to_num(chances)

    def conversions(self) -> Mapping[str, Conversion]:
        return {"probability": self._chances, "label": lambda p: self._chances(p).argmax(axis=1)}

    def _chances(self, predicted: Values) -> Values:
        if not self.are_chances(predicted):
            raise BadInput("Decision values are not probabilities.")
        return predicted

    def cells(self, prediction: Values) -> list[Any]:
        return list(prediction) if len(self.classes) > 2 else [prediction[self.asked]]

    def residuals(self, outcome: Values, predicted: Values) -> Floats | None:
        """Of two classes, the second counts as 1 and the first as 0."""
        applies = len(self.classes) == 2 and self.are_chances(predicted)
        return (outcome == 1) - predicted[:, 1] if applies else None

    def add_entry(self, total: Values | None, predicted: Values) -> Values:
        """Where any scale is allowed, ranks put the entries on one."""
        if self._takes_any_number:
            predicted = _both_classes(_ranks(predicted[:, 1]) / (len(predicted) + 1))
        return super().add_entry(total, predicted)

    def answers(self, outcome: Values, predicted: Values) -> tuple[Values, Values] | None:
        if not self.are_chances(predicted):
            return None
        return probability_of_outcome(outcome, predicted), np.ones(len(outcome))

    def describe_miss(self, who: str, row: AnsweredRow) -> str:
        belief = f"{format_share(row.mean)}{' on average' * (row.entries > 1)}"
        return f"it was “{row.actual}”, and {who} gave that a probability of {belief}."


def _within_0_and_1(numbers: Floats) -> bool:
    return not (np.fmin.reduce(numbers) < 0 or np.fmax.reduce(numbers) > 1)


def _both_classes(second: Floats) -> Floats:
    return np.column_stack([1 - second, second])


def _ranks(numbers: Floats) -> Floats:
    return np.asarray(pd.Series(numbers).rank(), np.float64)


def _decision_values(
    file: PredictionFile, by_class: dict[int, Field], columns: dict[int, Floats]
) -> Floats:
    """Any finite numbers for the second class, less those for the first if they are given."""
    for code, numbers in columns.items():
        file.problems.add_rows(
            "infinite or huge values",
            np.isinf(numbers),
            by_class[code].cells,
            "a prediction that is infinite",
            "Look for a log of zero, or the log-odds of a probability of 0 or 1.",
        )
    with np.errstate(all="ignore"):
        values = np.nan_to_num(columns.get(1, 0.0) - columns.get(0, np.zeros(1)))
    # Ranks keep the order, and can be summed and squared without overflow.
    return _both_classes(values if np.abs(values).max() <= LARGEST else _ranks(values))
