"""Fresh tables and prediction files, different on every run."""

import csv

import numpy as np
import pandas as pd

rng = np.random.default_rng()
SAVED_BY = {
    "clean": lambda frame: frame.to_csv(index=False).encode(),
    "R": lambda frame: (
        frame.set_axis((frame.reset_index().index + 1).astype(str))
        .to_csv(quoting=csv.QUOTE_NONNUMERIC)
        .encode()
    ),
    "Excel": lambda frame: frame.to_csv(
        index=False, sep=";", decimal=",", lineterminator="\r\n"
    ).encode("utf-8-sig"),
}


def table(rows):
    x, z = rng.normal(size=(2, rows))
    kind = rng.choice(["north", "south", "east", "west"], rows)
    y = 2 * x + np.sin(3 * z) + rng.standard_t(4, rows)
    return pd.DataFrame({"id": rng.permutation(rows) + 1, "x": x, "z": z, "kind": kind, "y": y})


def definition(slug, hidden, *, numeric_ids=False):
    """With the default reference models and no limit on attempts."""
    data = {"outcome": "y", "inputs": ["x", "z", "kind"], "groups": ["kind"]}
    return {
        "course": "stats",
        "slug": slug,
        "title": slug,
        "data": data | ({"id": "id"} if numeric_ids else {}),
        "split": {"hidden": hidden},
        "rules": {"daily_limit": 1000},
    }


def predictions(test, *, shuffled=False):
    guess = rng.uniform(1.7, 2.3) * test["x"] + rng.uniform(0, 1) * np.sin(3 * test["z"])
    frame = pd.DataFrame({"id": test["id"], "y": guess + rng.normal(0, 0.2, len(test))})
    return frame.sample(frac=1, random_state=rng) if shuffled else frame
