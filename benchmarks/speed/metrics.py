"""Every metric, from a file's bytes to its scores and their standard errors, in CPU time.

Ids are whole numbers in order, which pandas merges fastest. The script gives one score and no
standard error. `python -m benchmarks.speed.metrics auc f1` times only those.
"""

import io
import math
import statistics
import sys
import time
from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn import metrics as sk

from benchmarks.speed.inputs import definition, rng, table
from benchmarks.speed.measure import report
from scoring.metrics import METRICS
from scoring.predictions import read_predictions
from scoring.spec import validate_spec
from scoring.splits import make_split, write_file
from scoring.tables.writing import write_csv

QUANTILES, WORDS = [0.1, 0.5, 0.9], np.array(["no", "yes"])
COSTS = {"yes": {"no": 5, "yes": -5}, "no": {"yes": 25}}


def amount(rows):
    return np.exp(rows.x + rng.normal(0, 0.5, len(rows)))


def answer(rows):
    return WORDS[(rows.x + rng.normal(size=len(rows)) > 1).to_numpy(int)]


def grade(rows):
    return (rows.x + rng.normal(size=len(rows)) + 3).round().clip(1, 5).astype(int)


def grade_chances(rows):
    chances = softmax(-((rows.x.to_numpy()[:, None] + 2 - np.arange(5)) ** 2) / 2, axis=1)
    return dict(zip("12345", chances.T, strict=True))


def items(rows, count):
    first = (10 * rows.x + rng.normal(0, 3, len(rows))).astype(int) + 100
    names = ["item" + (first + place).astype(str) for place in range(count)]
    return names[0].str.cat(names[1:], sep=" ") if count > 1 else names[0]


# By name: the outcome, and the columns of a file of predictions.
TASKS = {
    "numbers": (amount, lambda rows: {"y": amount(rows)}),
    "two labels": (answer, lambda rows: {"y": answer(rows)}),
    "five labels": (grade, lambda rows: {"y": grade(rows)}),
    "two classes": (answer, lambda rows: {"y": expit(rows.x - 1)}),
    "five classes": (grade, grade_chances),
    "quantiles": (amount, lambda rows: {f"q{q}": 2 * q * np.exp(rows.x) for q in QUANTILES}),
    "intervals": (amount, lambda rows: {"lower": np.exp(rows.x - 1), "upper": np.exp(rows.x + 1)}),
    "lists": (partial(items, count=1), lambda rows: {"y": items(rows, 5)}),
}


def of_columns(score, **options):
    return lambda both: score(both.y_x, both.y_y, **options)


def of_chances(score):
    return lambda both: score(both.y_x == "yes", both.y_y)


def smape(y, p):
    return (2 * (y - p).abs() / (y.abs() + p.abs())).fillna(0).mean()


def cost(y, p):
    return ((y == "yes") * np.where(p == "yes", -5, 5) + 25 * ((y == "no") & (p == "yes"))).mean()


def pinball(both):
    return np.mean([sk.mean_pinball_loss(both.y, both[f"q{q}"], alpha=q) for q in QUANTILES])


def interval(both):
    outside = (both.lower - both.y).clip(lower=0) + (both.y - both.upper).clip(lower=0)
    return (both.upper - both.lower + 40 * outside).mean()


def map_at_k(actual, listed):
    pairs = zip(actual.tolist(), map(str.split, listed.tolist()), strict=True)
    return np.mean([1 / (names.index(one) + 1) if one in names else 0 for one, names in pairs])


# Each metric's task, its parameters, and the script's last line. Where scikit-learn has no such
# metric, that line is pandas or plain Python.
CASES = [
    ("mse", "numbers", {}, of_columns(sk.mean_squared_error)),
    ("rmse", "numbers", {}, of_columns(sk.root_mean_squared_error)),
    ("mae", "numbers", {}, of_columns(sk.mean_absolute_error)),
    ("r2", "numbers", {}, of_columns(sk.r2_score)),
    ("rmsle", "numbers", {}, of_columns(sk.root_mean_squared_log_error)),
    ("mape", "numbers", {}, of_columns(sk.mean_absolute_percentage_error)),
    ("smape", "numbers", {}, of_columns(smape)),
    ("poisson_deviance", "numbers", {}, of_columns(sk.mean_poisson_deviance)),
    (
        "formula",
        "numbers",
        {"loss": "abs(y - p) / (1 + y)"},
        of_columns(lambda y, p: ((y - p).abs() / (1 + y)).mean()),
    ),
    ("accuracy", "two labels", {}, of_columns(sk.accuracy_score)),
    ("f1", "two labels", {}, lambda both: sk.f1_score(both.y_x == "yes", both.y_y == "yes")),
    ("cost", "two labels", {"costs": COSTS}, of_columns(cost)),
    ("macro_f1", "five labels", {}, of_columns(sk.f1_score, average="macro")),
    ("balanced_accuracy", "five labels", {}, of_columns(sk.balanced_accuracy_score)),
    ("mcc", "five labels", {}, of_columns(sk.matthews_corrcoef)),
    ("quadratic_kappa", "five labels", {}, of_columns(sk.cohen_kappa_score, weights="quadratic")),
    ("log_loss", "two classes", {}, of_chances(sk.log_loss)),
    ("brier", "two classes", {}, of_chances(sk.brier_score_loss)),
    ("auc", "two classes", {}, of_chances(sk.roc_auc_score)),
    ("average_precision", "two classes", {}, of_chances(sk.average_precision_score)),
    (
        "auc",
        "five classes",
        {},
        lambda both: sk.roc_auc_score(both.y, both[[*"12345"]], multi_class="ovr"),
    ),
    ("pinball", "quantiles", {"quantiles": QUANTILES}, pinball),
    ("interval", "intervals", {"level": 0.95}, interval),
    ("map_at_k", "lists", {"k": 5}, of_columns(map_at_k)),
]


def main(only=()):
    if untimed := METRICS.keys() - {name for name, *_ in CASES}:
        print(f"  No case times {', '.join(sorted(untimed))}.")
    by_task = defaultdict(list)
    for name, task, parameters, last_line in CASES:
        if name in (only or METRICS):
            by_task[task].append(({"metric": name, **parameters}, last_line))
    for rows, rounds in ((10_000, 15), (1_000_000, 5)):
        inputs = table(rows + 1000)
        fields = definition("metrics", rows, numeric_ids=True)
        for task, cases in by_task.items():
            outcome, predictions = TASKS[task]
            specs = [validate_spec(fields | {"score": score}) for score, _ in cases]
            split = make_split(inputs.assign(y=outcome), specs[0], 1)
            test = split.test_rows()
            files = (
                write_file(split, "solution.csv"),
                write_csv(test[["id"]].assign(**predictions(test))),
            )
            for spec, (score, last_line) in zip(specs, cases, strict=True):
                times = compare(replace(split, spec=spec).hidden(), last_line, *files, rounds)
                label = f"{score['metric']}, {task}, {rows:,} rows"
                report(label, *times, "the script", faster=True)


def compare(hidden, last_line, solution, data, rounds):
    """Holdout's median time and the script's. They take turns, and must agree on the score."""

    def holdout():
        return hidden.evaluate(read_predictions(data, hidden.expected).values).overall.score.score

    def script():
        known, sent = (pd.read_csv(io.BytesIO(file)) for file in (solution, data))
        return last_line(known.merge(sent, on="id"))

    times = {holdout: [], script: []}
    for _ in range(rounds):
        scores = []
        for work, own in times.items():
            started = time.process_time()
            scores.append(work())
            own.append(time.process_time() - started)
        assert math.isclose(*scores, rel_tol=1e-7), scores
    return [statistics.median(own) for own in times.values()]


if __name__ == "__main__":
    main(sys.argv[1:])
