"""What all predictions of a class share.

It is encoded as its place among the training rows' classes, or as -1 if they lack it.
"""

from abc import abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self
from unicodedata import normalize

import numpy as np
import pandas as pd

from scoring.arrays import Bools, Boosting, Floats, Ints, Model, Values
from scoring.errors import BadInput
from scoring.metrics import OutcomeProfile
from scoring.solution_file import SolutionFile
from scoring.spec import Spec
from scoring.tables.cells import MISSING, distinct, matches
from scoring.tables.labels import as_labels, as_number, class_codes, classes_of, in_natural_order
from scoring.tables.workbooks import cell_text
from scoring.targets.target import HistogramBar, Target

MAX_CLASSES = 200


class MoreClasses(Exception):
    """A file predicts classes that a solution file lacks. Read both again, with these known."""

    def __init__(self, outcome: str, classes: Collection[str]) -> None:
        self.outcome, self.classes = outcome, tuple(classes)


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassTarget(Target):
    partial: bool = False  # the classes come from hidden rows alone, so there may be others

    @staticmethod
    def suits(outcome: OutcomeProfile) -> bool:
        return bool(outcome.classes)

    def learn(self, training: pd.DataFrame) -> Self:
        return self._with_classes(classes_of(training[self.outcome]))

    def _with_classes(self, classes: tuple[str, ...]) -> Self:
        return replace(self, classes=classes, metric=replace(self.metric, classes=classes))

    @cached_property
    def _codes(self) -> tuple[dict[str, int], dict[str, int]]:
        loose: dict[str, int] = {}
        for code, key in enumerate(map(_label_key, self.classes)):
            loose[key] = -1 if key in loose else code
        return {label: code for code, label in enumerate(self.classes)}, loose

    def class_code(self, label: str) -> int:
        """The class that a label spells, or -1."""
        exact, loose = self._codes
        code = exact.get(label.strip())
        return loose.get(_label_key(label), -1) if code is None else code

    def check(self, rows: pd.DataFrame, spec: Spec) -> None:
        subject, count = f"The outcome “{self.outcome}”", len(self.classes)
        if count < 2:
            raise BadInput(f"{subject} has only one class in the training rows.")
        if count > MAX_CLASSES:
            raise BadInput(
                f"{subject} has {count:,} different values, and {self.metric.label} takes at most "
                f"{MAX_CLASSES} classes. To predict a number, set score.metric to mse."
            )
        self.metric.parameters.check(self.classes)

    def _with_keys(self, instruction: str) -> str:
        return f"{instruction} {self.metric.parameters.in_words(self.classes)}".strip()

    def _admit(self, labels: Collection[str]) -> None:
        """Raises MoreClasses if the classes are `partial`, and these labels are like them."""
        if self.partial and labels and len(labels) + len(self.classes) <= MAX_CLASSES:
            forms = {_form_of(label) for label in self.classes}
            if all(_form_of(label) in forms for label in labels):
                raise MoreClasses(self.outcome, {_tidied(label) for label in labels})

    def encode(self, rows: pd.DataFrame) -> Values:
        return class_codes(rows[self.outcome], self.classes)

    def written(self, outcomes: pd.Series) -> pd.Series:
        return as_labels(outcomes)

    def correction(self, text: str) -> str:
        if (code := self.class_code(text)) < 0:
            raise ValueError(f"one of {', '.join(self.classes[:20])}")
        return self.classes[code]

    def read_solution(self, file: SolutionFile) -> tuple[Self, Values, Bools]:
        different, rows = distinct(file.column(self.outcome))
        labels: list[str] = different.to_pylist()
        gaps = matches(different, MISSING)
        numbers = [as_number(label) for label in labels]
        if all(gap or number is not None for gap, number in zip(gaps, numbers, strict=True)):
            labels = ["" if number is None else cell_text(number) for number in numbers]
        scored = np.bincount(rows[~file.ignored], minlength=len(labels)) > 0
        used = np.flatnonzero(scored | ~gaps)
        found = {labels[place] for place in used} - {""}
        keys = set(map(_label_key, found))
        others = {
            _label_key(label): label for label in self.classes if _label_key(label) not in keys
        }
        classes = in_natural_order({*found, *others.values()})
        codes = {label: code for code, label in enumerate(classes)}
        outcome = np.array([codes.get(label, -1) for label in labels])[rows]
        return replace(self._with_classes(classes), partial=not self.classes), outcome, outcome < 0

    def distribution(self, training: Values, hidden: Values) -> list[HistogramBar]:
        labels = [*self.classes, "(not in training)"]  # where the code -1 lands
        known, unseen = (
            np.bincount(codes % len(labels), minlength=len(labels)) / len(codes)
            for codes in (training, hidden)
        )
        shares = zip(labels, known.tolist(), unseen.tolist(), strict=True)
        return [
            HistogramBar(label, None, None, one, other)
            for label, one, other in shares
            if one or other
        ]

    def as_categories(self, outcome: Values) -> Ints:
        return outcome

    def agreement(self, one: Values, other: Values, orders: Ints) -> Floats:
        """The share of pairs with the same class."""
        return np.asarray((other[orders] == one).mean(axis=1))

    @abstractmethod
    def from_chances(self, chances: Floats) -> Values:
        """Predictions from a probability for each row and class."""

    def constant(self, outcome: Values, name: str = "") -> Values:
        return np.asarray(self.from_neighbors(outcome[None])[0])

    def from_neighbors(self, near: Values) -> Values:
        count = len(self.classes)
        cells = (near + count * np.arange(len(near))[:, None]).ravel()
        votes = np.bincount(cells, minlength=count * len(near)).reshape(-1, count)
        return self.from_chances(votes / near.shape[1])

    def fit(self, x: Floats, outcome: Values, boosting: Boosting | None) -> Model:
        from sklearn.linear_model import LogisticRegression

        count = len(self.classes)
        linear = LogisticRegression(max_iter=200)
        estimator = (boosted_classifier(count, boosting) if boosting else linear).fit(x, outcome)

        def predict(x: Floats) -> Values:
            chances = np.zeros((len(x), count))
            chances[:, estimator.classes_] = estimator.predict_proba(x)
            return self.from_chances(chances)

        return predict


def boosted_classifier(classes: int, boosting: Boosting) -> Any:
    """Not yet fitted. Each round grows a tree for each class, so many classes get fewer rounds."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    return HistGradientBoostingClassifier(max_iter=min(100, max(5, 400 // classes)), **boosting)


def _form_of(label: str) -> str:
    number = as_number(label.strip())
    return "word" if number is None else "whole" if number.is_integer() else "fraction"


def _tidied(label: str) -> str:
    number = as_number(label.strip())
    return label.strip() if number is None else cell_text(number)


def _label_key(label: str) -> str:
    """A key that all spellings of a label share: 1, 1.0, [1] and TRUE, or Yes and 'yes'."""
    bare = normalize("NFC", label).strip().strip("[]'\" ").casefold()
    number = as_number(bare)
    return {"true": "1", "false": "0"}.get(bare, bare) if number is None else cell_text(number)
