"""Small tables and definitions for the tests of splits and of what is built on them."""

import io

import numpy as np
import pandas as pd

from scoring.examples import EXAMPLES
from scoring.metrics import metrics_for
from scoring.predictions import Expected
from scoring.spec import validate_spec
from scoring.splits import make_split, write_file
from scoring.targets import target_for


def define(data=None, metric="mse", **sections):
    return validate_spec(
        {
            "course": "stats",
            "slug": "trial",
            "title": "Trial",
            "data": {"outcome": "y", "inputs": ["x"], **(data or {})},
            "score": {"metric": metric},
            **sections,
        }
    )


def target_of(predicts="number", classes=(), outcome="y"):
    return target_for(metrics_for(predicts)[0], outcome, classes)


def expect(ids, predicts="number", classes=(), outcome="y", training_outcome=None, **options):
    target = target_of(predicts, classes, outcome)
    if training_outcome is not None:
        target = target.learn(pd.DataFrame({outcome: training_outcome}))
    return Expected(ids, target, **{"id_column": "id"} | options)


def points(rows=200, seed=0):
    rng = np.random.default_rng(seed)
    x, z = rng.normal(size=(2, rows))
    y = 2 * x + rng.normal(size=rows)
    return pd.DataFrame({"x": x, "z": z, "y": y, "label": np.where(y > 0, "yes", "no")})


def split_of(table, data=None, metric="mse", *, seed=1, **sections):
    return make_split(table, define(data, metric, **sections), seed)


def example_split(key, seed=1, **changes):
    example = EXAMPLES[key]
    spec = validate_spec({**example.fields, "course": "stats", "slug": key, **changes})
    return make_split(example.table(seed), spec, seed)


def download(split, name):
    return pd.read_csv(io.BytesIO(write_file(split, name)))


def dealt(split):
    """Every row as the files show it, with its Usage."""
    hidden = download(split, "test.csv").merge(download(split, "solution.csv"))
    return pd.concat([download(split, "train.csv").assign(Usage="Train"), hidden])
