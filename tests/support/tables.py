"""Small tables and definitions for tests, and files in the forms that the API takes."""

import io
import zipfile

import numpy as np
import pandas as pd
import tomli_w


def line_table(rows=200, seed=0):
    """y = 2x + noise, with a group column. Each x is distinct, so it identifies its row."""
    rng = np.random.default_rng(seed)
    x = rng.permutation(rows) / rows * 10
    return pd.DataFrame(
        {"x": x, "kind": rng.choice(["a", "b", "c"], rows), "y": 2 * x + rng.normal(size=rows)}
    )


def baskets(rows=200, seed=0):
    """As `line_table`, but y lists one to three items, whose numbers lie near 3x."""
    table, rng = line_table(rows, seed), np.random.default_rng(seed)
    items = (rng.normal(3 * x, 1.5, rng.integers(1, 4)).clip(0).astype(int) for x in table.x)
    return table.assign(y=[" ".join(f"item{number}" for number in own) for own in items])


def definition(slug="line", course="stats", **sections):
    """For `line_table`, unless `data` says otherwise."""
    return {
        "course": course,
        "slug": slug,
        "title": "A noisy line",
        "data": {"outcome": "y", "inputs": ["x"], "groups": ["kind"]},
        "split": {"hidden": 80, "seed": 7},
        "rules": {"daily_limit": 0},
        "references": [
            {"name": "Training mean", "model": "constant"},
            {"name": "Straight line", "model": "linear"},
        ],
        **sections,
    }


def named(name, content):
    file = io.BytesIO(content)
    file.name = name
    return file


def as_csv(frame):
    return frame if isinstance(frame, bytes) else frame.to_csv(index=False).encode()


def zipped(members):
    """A zip of frames or bytes, by name."""
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, as_csv(content))
    return file.getvalue()


def competition_files(table, fields):
    spec = tomli_w.dumps(fields).encode()
    return {"spec": named("competition.toml", spec), "data": named("table.csv", as_csv(table))}


def line_predictions(test, slope=2.0, noise=0.0, seed=0):
    """For the test.csv of `line_table`."""
    errors = np.random.default_rng(seed).normal(scale=noise, size=len(test))
    return pd.DataFrame({"id": test["id"], "y": slope * test["x"] + errors})


def ward_table(rows=600):
    """Two yes-or-no tests, one of them often not taken, a vital sign, and a weight."""
    rng = np.random.default_rng(0)
    age, fever, *noise = rng.normal(size=(5, rows)).round(3)
    tests = np.where([age + noise[0] > 0, fever + noise[1] > 0.5], "yes", "no")
    return pd.DataFrame(
        {
            "age": age,
            "fever": fever,
            "ward": rng.choice(["east", "west"], rows),
            "stay": rng.choice([0, 1, 1, 2, 5], rows),
            "lactate": tests[0],
            "troponin": pd.Series(tests[1]).mask(rng.random(rows) < 0.3),
            "pulse": (80 + 5 * fever + 4 * noise[2]).round(1),
        }
    )
