"""What the demo's teams try."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures, StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from scoring.arrays import Floats
from scoring.examples.tables import RUSH_HOURS


@dataclass(frozen=True)
class DemoMethod:
    note: str
    model: Any
    settings: str = ""
    with_category: bool = True  # both tables have one number and one category as inputs


def straight_line() -> DemoMethod:
    return DemoMethod("A straight line", LinearRegression(), with_category=False)


def _neighbors(*values: int, with_category: bool = False) -> list[DemoMethod]:
    note = f"Nearest neighbors{' on both inputs' * with_category}"
    models = (make_pipeline(StandardScaler(), KNeighborsRegressor(k)) for k in values)
    return [
        DemoMethod(f"{note}, k = {k}", model, f"k = {k}", with_category)
        for k, model in zip(values, models, strict=True)
    ]


def _polynomial(degree: int) -> DemoMethod:
    model = make_pipeline(StandardScaler(), PolynomialFeatures(degree), LinearRegression())
    return DemoMethod(
        f"A polynomial of degree {degree} in lgdp", model, f"degree = {degree}", False
    )


def _tree(depth: int) -> DemoMethod:
    model = DecisionTreeRegressor(max_depth=depth, random_state=0)
    return DemoMethod(f"A tree of depth {depth}", model, f"depth = {depth}")


def for_gapminder() -> Iterator[list[DemoMethod]]:
    """What each honest team tries, in order."""
    forest = RandomForestRegressor(10, min_samples_leaf=4, random_state=0)
    yield _neighbors(1, 50, 10, 5, with_category=True)
    yield [_polynomial(1), DemoMethod("A line for each continent", LinearRegression())]
    yield [_polynomial(degree) for degree in (1, 2, 3)]
    yield _neighbors(1, 3, 10)
    yield _neighbors(3, 10, 25)
    yield [_tree(10), _tree(3)]
    yield [DemoMethod("A random forest", forest)]
    yield [DemoMethod("Support vectors", make_pipeline(StandardScaler(), SVR(C=20)), "C = 20")]
    yield [
        DemoMethod(f"Ridge regression, penalty {a}", Ridge(a), f"penalty = {a}") for a in (30, 1)
    ]
    yield [_polynomial(12), _polynomial(7)]
    yield [_tree(5)]
    yield [_tree(1)]


def _rush_hour(inputs: Floats) -> Floats:
    places = inputs[:, 1:]
    return np.column_stack([places, places * np.isin(inputs[:, :1], RUSH_HOURS)])


def _each_hour(inputs: Floats) -> Floats:
    return np.column_stack([inputs[:, 1:], inputs[:, :1] == np.arange(24)])


def for_rides() -> Iterator[DemoMethod]:
    """One for each team."""
    yield _tree(12)
    for note, inputs in (
        ("Each neighbourhood's wait, in the rush hour and outside it", _rush_hour),
        ("A term for each hour, and one for each neighbourhood", _each_hour),
    ):
        yield DemoMethod(note, make_pipeline(FunctionTransformer(inputs), LinearRegression()))
    yield from _neighbors(3, 8, with_category=True)
