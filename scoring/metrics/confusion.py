"""Metrics for labels that are functions of the confusion matrix. Scores equal scikit-learn's.

Each formula takes the matrix as shares of the rows, by actual and then predicted class, and gives
the score and its gradient. Class k is at k + 1, after the classes that the training rows lack.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scoring.arrays import Floats, Ints, Values, with_weight
from scoring.metrics.class_keys import ClassOrder, PositiveClass, second_is_common
from scoring.metrics.metric import HIDE_MORE, Metric, Unfit, UpToOne
from scoring.metrics.rare_classes import allowing_for_few, has_two_classes

MatrixScore = Callable[..., tuple[float, Floats]]
ROUNDS = 8  # of improving the choice of labels, which settles in a few


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.asarray(np.divide(top, bottom, out=np.zeros(len(bottom)), where=bottom > 0))


def _mean_f1(shares: Floats, counted: Floats) -> tuple[float, Floats]:
    """Σ counted[k] · F1[k], where F1 = 2 TP / (2 TP + FP + FN)."""
    involved = shares.sum(axis=0) + shares.sum(axis=1)
    each, slope = _ratio(2 * shares.diagonal(), involved), _ratio(counted, involved)
    return float(counted @ each), np.diag(2 * slope) - np.add.outer(slope * each, slope * each)


def f1(shares: Floats, positive: int = 1) -> tuple[float, Floats]:
    """`f1_score` of the positive class against the rest."""
    return _mean_f1(shares, (np.arange(len(shares)) == positive + 1) * 1.0)


def macro_f1(shares: Floats) -> tuple[float, Floats]:
    """`f1_score(average="macro")`, over the classes that occur or are predicted."""
    seen = shares.sum(axis=0) + shares.sum(axis=1) > 0
    return _mean_f1(shares, seen / seen.sum())


def balanced_accuracy(shares: Floats) -> tuple[float, Floats]:
    """`balanced_accuracy_score`: the mean recall of the classes that occur."""
    actual = shares.sum(axis=1)
    counted, recall = (actual > 0) / np.count_nonzero(actual), _ratio(shares.diagonal(), actual)
    gradient = _ratio(counted, actual)[:, None] * (np.eye(len(shares)) - recall[:, None])
    return float(counted @ recall), gradient


def mcc(shares: Floats) -> tuple[float, Floats]:
    """`matthews_corrcoef`: (accuracy − a·p) / sqrt((1 − a·a)(1 − p·p)), for the margins a and p."""
    actual, said = shares.sum(axis=1), shares.sum(axis=0)
    gradient = np.eye(len(shares)) - np.add.outer(said, actual)
    if np.count_nonzero(actual) < 2:
        return 0.0, np.zeros_like(shares)
    of_actual, of_said = 1 - actual @ actual, 1 - said @ said
    if np.count_nonzero(said) < 2:  # 0 / 0, which counts as 0. The outcomes' spread sets the scale.
        return 0.0, gradient / of_actual
    scale = np.sqrt(of_actual * of_said)
    score = float((shares.trace() - actual @ said) / scale)
    return score, gradient / scale + score * np.add.outer(actual / of_actual, said / of_said)


def quadratic_kappa(shares: Floats, places: Ints | None = None) -> tuple[float, Floats]:
    """`cohen_kappa_score(weights="quadratic")`, with all the classes in order as its `labels`."""
    place = np.arange(-1, len(shares) - 1) if places is None else np.append(-1, places)
    gaps = np.subtract.outer(place, place)[: len(shares), : len(shares)] ** 2.0
    actual, said = shares.sum(axis=1), shares.sum(axis=0)
    by_chance = float(actual @ gaps @ said)
    if not by_chance:
        return 0.0, np.zeros_like(shares)
    left = float((gaps * shares).sum()) / by_chance
    return 1 - left, (left * np.add.outer(gaps @ said, actual @ gaps) - gaps) / by_chance


@dataclass(frozen=True)
class Linearized:
    """A formula's row values, by the delta method with an allowance for rare classes."""

    formula: MatrixScore

    def __call__(
        self, outcome: Values, predicted: Values, weights: Floats | None = None, **keys: Any
    ) -> Floats:
        size = max(int(outcome.max()), int(predicted.max()), 1) + 2
        cells = np.multiply(outcome, size, dtype=np.intp)
        cells += predicted
        cells += size + 1
        counted = with_weight(cells, weights)
        counts = np.bincount(counted, minlength=size * size).reshape(size, size)
        totals = counts if weights is None else np.bincount(cells, weights, size * size)
        shares = totals.reshape(size, size) / totals.sum()
        score, gradient = self.formula(shares, **keys)
        influence = allowing_for_few(gradient - (gradient * shares).sum(), counts)
        return np.asarray((score + (influence - (influence * shares).sum())).take(cells))


class ConfusionMetric(UpToOne):
    function: Linearized

    @property
    def class_order(self) -> list[int]:
        """In their own order, if they have one, or else with the class to find first."""
        if "places" in self.arguments:
            return list(self.arguments["places"].argsort())
        positive = self.arguments.get("positive", 1)
        return sorted(range(len(self.classes)), key=lambda code: code != positive)

    def labels_for(self, chances: Floats) -> Values:
        """The labels whose expected confusion matrix scores best, as far as a short search finds.

        At the best choice, each row has the label that raises the score fastest. The search repeats
        that step from two starts.
        """
        count, keys = chances.shape[1], self.arguments
        best, highest = chances.argmax(axis=1), -np.inf
        for labels in (best, (chances / np.maximum(chances.mean(axis=0), 1e-12)).argmax(axis=1)):
            for _ in range(ROUNDS):
                expected = np.pad(chances.T @ np.eye(count)[labels], (1, 0))
                score, gradient = self.function.formula(expected / expected.sum(), **keys)
                if score > highest + 1e-9:
                    best, highest = labels, score
                before, labels = labels, (chances @ gradient[1:, 1:]).argmax(axis=1)
                if (labels == before).all():
                    break
        return np.asarray(best)


def _check_places(outcome: Values, classes: Sequence[str], rows: str) -> Unfit | None:
    if outcome.min() < 0:
        return Unfit(f"a class in {rows} that the training rows lack", HIDE_MORE)
    return None


def _metric(formula: MatrixScore, label: str, meaning: str, when: str, **more: Any) -> Metric:
    return ConfusionMetric(
        formula.__name__,
        label,
        meaning,
        "label",
        Linearized(formula),
        likeliest_is_best=False,
        defined_on=has_two_classes,
        when=when,
        **more,
    )


METRICS = (
    _metric(
        f1,
        "F1",
        "harmonic mean of precision and recall",
        "When the task is to find one rare class, and misses and false alarms both matter.",
        takes=PositiveClass,
        suits=lambda outcome: len(outcome.classes) == 2,
        caution=second_is_common,
    ),
    _metric(
        macro_f1,
        "macro F1",
        "mean of the classes' F1",
        "When there are many classes, and a rare one matters as much as a common one.",
    ),
    _metric(
        balanced_accuracy,
        "balanced accuracy",
        "mean over the classes of the share that is found",
        "When the classes differ in size, and each should count the same.",
    ),
    _metric(
        mcc,
        "MCC",
        "Matthews correlation of the labels with the outcomes",
        "When the classes differ in size, and guessing should score 0.",
    ),
    _metric(
        quadratic_kappa,
        "quadratic kappa",
        "agreement beyond chance, with misses weighted by their squared distance",
        "When the classes are ordered, as ratings are, and a near miss is better than a far one.",
        takes=ClassOrder,
        check=_check_places,
        suits=lambda outcome: len(outcome.classes) > 2,
    ),
)
