import numpy as np
import pandas as pd
import pytest

from competition.organize.creating.suggestions import suggest
from scoring.preview.columns import describe_columns

ROWS = 60
rng = np.random.default_rng(0)
AMOUNTS = [rng.normal(50, 9, ROWS).round(1) for _ in range(3)]
A, B, C = AMOUNTS
MANY = {"a": A, "b": B, "c": C, "d": -A, "e": -B}
KIND, SIDE = rng.choice(["junk", "fine"], ROWS), rng.choice(["east", "west"], ROWS)
NAMES = [f"Model {n}" for n in range(ROWS)]
CODES = rng.permutation(ROWS) * 37 + 5_000_000
REMARKS = pd.Series(["torn", "wet"] + [None] * (ROWS - 2), dtype="str")
REVIEWS = [f"we stayed for {n} nights and would do so again" for n in range(ROWS)]


def suggested(**columns):
    return suggest(describe_columns(pd.DataFrame(columns)), ROWS, {})


@pytest.mark.parametrize(
    ("columns", "outcome", "inputs"),
    [
        ({"kind": KIND, "message": NAMES}, "kind", ["message"]),
        (
            {"review": REVIEWS, "guest": NAMES, "nights": A, "label": KIND},
            "label",
            ["review", "nights"],
        ),
        ({"length": A, "mass": B, "remark": REMARKS}, "mass", ["length"]),
        ({"PID": CODES, "acid": A, "worth": B}, "worth", ["acid"]),
        ({"parcel": np.sort(CODES), "area": A, "worth": B}, "worth", ["area"]),
        ({"dose": range(ROWS), "effect": A}, "effect", ["dose"]),
        ({"Survived": KIND, "age": A, "port": SIDE}, "Survived", ["age", "port"]),
        ({"Class": SIDE, "age": A, "Survived": KIND}, "Survived", ["Class", "age"]),
        ({"survived": KIND, "class": SIDE, "age": A}, "survived", ["class", "age"]),
        ({"price": A, "doors": SIDE, "class": KIND}, "class", ["price", "doors"]),
        ({"Class": KIND, "hue": A, "ash": B}, "Class", ["hue", "ash"]),
        ({"price": A, "x": A + 1, "y": B, "z": C}, "price", ["x", "y", "z"]),
        ({"power": A, "weight": B, "name": NAMES}, "", ["power", "weight"]),
        ({"side": SIDE, "age": A, "vote": KIND}, "", ["side", "age", "vote"]),
        (MANY | {"a_sq": A**2}, "", [*MANY, "a_sq"]),
        (MANY | {"kind": KIND}, "kind", [*MANY]),
        (MANY | {"column_5": A**2}, "column_5", [*MANY]),
        ({"Sales": A, "Price": B, "side": SIDE}, "", ["Sales", "Price", "side"]),
    ],
)
def test_the_outcome_and_inputs_that_are_offered_first(columns, outcome, inputs):
    assert suggested(**columns)["data"] == {"outcome": outcome, "inputs": inputs}


def test_numbered_classes_are_classes():
    digits = rng.integers(0, 10, ROWS)
    assert suggested(ink=A, label=digits)["score"] == {"metric": "accuracy"}
    assert suggested(ink=A, visits=digits)["score"] == {"metric": "mse"}
    for name in ("target", "column_2"):
        assert suggested(ink=A, **{name: digits})["score"] == {"metric": "accuracy"}
        assert suggested(ink=A, **{name: digits + 0.5})["score"] == {"metric": "mse"}
        assert suggested(ink=A, **{name: B.round()})["score"] == {"metric": "mse"}
