"""For each metric in the registry: a table that suits it, and its score worked out elsewhere."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from sklearn import metrics as sk

LEVELS = [0.1, 0.5, 0.9]


# Outcomes, from a level with a standard deviation near 1.5.


def numbers(level):
    return 5 + level


def amounts(level):
    return np.exp(2 + level / 3)


def counts(level):
    return amounts(level - 2).astype(int)


def two_classes(level):
    return np.where(level > 0, "yes", "no")


def rare_class(level):
    return np.where(level > 2, "yes", "no")


def ratings(level):
    return np.digitize(level, [-1.5, 0, 1.5]) + 1


def items(level):
    return [" ".join(f"item{n}" for n in sorted({round(at), round(1.5 * at)})) for at in level]


def shops(outcomes, count=400):
    """Shops of 2 to 6 rows, which share most of what x doesn't explain. A few weights are 0."""
    rng = np.random.default_rng(0)
    shop = np.repeat(np.arange(count), rng.integers(2, 7, count))
    x, own = rng.normal(size=(2, len(shop)))
    level = 1.2 * x + 0.8 * rng.normal(size=count)[shop] + 0.4 * own
    return pd.DataFrame(
        {
            "shop": shop,
            "x": x,
            "size": rng.integers(4, size=len(shop)),
            "w": rng.choice([0, 0.5, 1, 1, 1, 3], len(shop)),
            "y": outcomes(level),
        }
    )


def file_of(split, predicted):
    """Encoded predictions as a student's file."""
    file = pd.DataFrame(map(split.target.cells, predicted), columns=split.target.columns)
    return file.assign(id=split.expected().ids.to_pylist()).to_csv(index=False).encode()


@dataclass(frozen=True)
class Case:
    outcomes: Callable
    expected: Callable  # of the table's rows, their encoded outcomes, predictions and weights
    keys: dict = field(default_factory=dict)


def like(function, **options):
    def expected(rows, y, p, w):
        said = p[:, 1] if p.shape[1:] == (2,) else p
        return function(y, said, sample_weight=w, **options)

    return expected


def mean_of(losses):
    return lambda rows, y, p, w: np.average(losses(rows, y, p), weights=w)


def pinball(rows, y, p, w):
    columns = zip(p.T, LEVELS, strict=True)
    return np.mean([sk.mean_pinball_loss(y, q, sample_weight=w, alpha=at) for q, at in columns])


def interval_scores(rows, y, p):
    lower, _, upper = p.T
    return upper - lower + 10 * ((lower - y) * (y < lower) + (y - upper) * (y > upper))


def precisions_at_3(rows, y, p):
    def precision(right, said):
        places = [place for place, label in enumerate(said[:3], 1) if label in right]
        return sum(hits / place for hits, place in enumerate(places, 1)) / min(len(right), 3)

    return [precision(set(right) - {0}, said) for right, said in zip(y, p, strict=True)]


CASES = {
    "mse": [Case(numbers, like(sk.mean_squared_error))],
    "rmse": [Case(numbers, like(sk.root_mean_squared_error))],
    "mae": [Case(numbers, like(sk.mean_absolute_error))],
    "r2": [Case(numbers, like(sk.r2_score))],
    "rmsle": [Case(counts, like(sk.root_mean_squared_log_error))],
    "mape": [Case(amounts, like(sk.mean_absolute_percentage_error))],
    "smape": [Case(amounts, mean_of(lambda rows, y, p: 2 * abs(y - p) / (abs(y) + abs(p))))],
    "poisson_deviance": [Case(counts, like(sk.mean_poisson_deviance))],
    "formula": [
        Case(
            numbers,
            mean_of(lambda rows, y, p: abs(rows.y - p) / (1 + rows["size"])),
            {"loss": "abs(y - p) / (1 + size)"},
        )
    ],
    "accuracy": [Case(of, like(sk.accuracy_score)) for of in (two_classes, ratings)],
    "f1": [Case(of, like(sk.f1_score)) for of in (two_classes, rare_class)],
    "macro_f1": [Case(of, like(sk.f1_score, average="macro")) for of in (ratings, rare_class)],
    "balanced_accuracy": [
        Case(of, like(sk.balanced_accuracy_score)) for of in (ratings, rare_class)
    ],
    "mcc": [Case(of, like(sk.matthews_corrcoef)) for of in (ratings, rare_class)],
    "quadratic_kappa": [Case(ratings, like(sk.cohen_kappa_score, weights="quadratic"))],
    "cost": [
        Case(
            rare_class,
            mean_of(lambda rows, y, p: np.where(rows.y == "yes", 9 - 10 * p, 2 * p)),
            {"costs": {"yes": {"no": 9, "yes": -1}, "no": {"yes": 2}}},
        )
    ],
    "log_loss": [Case(of, like(sk.log_loss)) for of in (two_classes, ratings)],
    "brier": [Case(of, like(sk.brier_score_loss)) for of in (two_classes, ratings)],
    "auc": [
        Case(of, like(sk.roc_auc_score, multi_class="ovr"))
        for of in (two_classes, ratings, rare_class)
    ],
    "average_precision": [
        Case(of, like(sk.average_precision_score)) for of in (two_classes, rare_class)
    ],
    "pinball": [Case(numbers, pinball, {"quantiles": LEVELS})],
    "interval": [Case(numbers, mean_of(interval_scores), {"level": 0.8})],
    "map_at_k": [Case(items, mean_of(precisions_at_3), {"k": 3})],
}
