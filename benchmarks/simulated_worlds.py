"""Simulated competitions: made-up outcomes, made-up tables, and real tables."""

from collections.abc import Callable
from functools import cache
from itertools import combinations_with_replacement
from typing import Literal

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.datasets import load_breast_cancer, load_diabetes

from benchmarks.encodings import SPREAD, encoding_for, target_of
from scoring.arrays import Floats
from scoring.examples import tables
from scoring.inference.entries import BoardConfig
from scoring.inference.extremes import constant_loss
from scoring.inference.tally import Part

TRAINING_ROWS = 150
INPUTS = 40  # the first three matter most

# Predictions for the hidden rows, and for each training row from a fit without it.
Fit = tuple[Floats, Floats]
Weigh = Callable[[np.random.Generator, int], Floats]  # draws the weights of so many rows


def heavy_noise(rng: np.random.Generator, rows: int) -> Floats:
    """Student's t with 4 degrees of freedom, scaled to a standard deviation of 1."""
    return np.asarray(rng.standard_t(4, rows) / np.sqrt(2))


def holiday_weights(rng: np.random.Generator, rows: int) -> Floats:
    """One row in ten counts five times."""
    return np.where(rng.random(rows) < 0.1, 5.0, 1.0)


def uneven_weights(rng: np.random.Generator, rows: int) -> Floats:
    """Log-normal, so that 200 rows count as about 17."""
    return rng.lognormal(0, 2, rows)


class World:
    """One competition: the outcome is a truth of sd 1.5 plus heavy-tailed noise of sd 1."""

    def __init__(
        self,
        rng: np.random.Generator,
        public: int,
        private: int,
        metric: str = "mse",
        feedback: Literal["score", "ladder"] = "score",
        unit_rows: int = 1,
        positives: float = 0.5,
        weigh: Weigh | None = None,
    ) -> None:
        """`public` and `private` count units, which have from 1 to `unit_rows` rows each."""
        sizes = rng.integers(1, unit_rows + 1, public + private)
        self.units = np.repeat(np.arange(public + private), sizes)
        target, self.encoding = target_of(metric), encoding_for(metric, positives)
        self.rng, self.rows, self.metric = rng, len(self.units), target.metric
        self.draw()
        is_public, outcome = self.units < public, self.encoding.outcomes(self.outcome)
        weights = weigh(rng, self.rows) if weigh else None
        self.public, self.private, self.overall = (
            Part.of(np.flatnonzero(chosen), outcome, self.units, weights)
            for chosen in (is_public, ~is_public, self.units >= 0)
        )
        constant = constant_loss(target, self.encoding.outcomes(self.known), self.public)
        self.config = BoardConfig(
            self.metric, "row", 0, feedback, weighted=bool(weigh), constant=constant
        )

    def draw(self) -> None:
        """Sets the hidden rows' `outcome`, and the training rows' as `known`."""
        self.truth = self.noise(1.5)
        self.outcome = self.truth + self.outcome_noise()
        self.known = self.rng.normal(0, SPREAD, TRAINING_ROWS)

    def outcome_noise(self) -> Floats:
        return np.take(heavy_noise(self.rng, int(self.units[-1]) + 1), self.units)

    def reference(self) -> Floats:
        return self.truth + self.noise(0.4)

    def noise(self, sd: float) -> Floats:
        """A unit's rows share their noise: the worst case for a method that counts rows."""
        return np.take(self.rng.normal(0, sd, int(self.units[-1]) + 1), self.units)


class Table(World):
    """A competition with inputs and training rows, for fitted models."""

    def draw(self) -> None:
        inputs = self.rng.normal(size=(TRAINING_ROWS + self.rows, INPUTS))
        truth: Floats = inputs[:, 0] + 1.4 * np.sin(2 * inputs[:, 1]) + 0.5 * inputs[:, 2]
        self.train, self.hidden = inputs[:TRAINING_ROWS], inputs[TRAINING_ROWS:]
        self.known = truth[:TRAINING_ROWS] + heavy_noise(self.rng, TRAINING_ROWS)
        self.outcome = truth[TRAINING_ROWS:] + self.outcome_noise()

    def reference(self) -> Floats:
        return self.ridge([0, 1, 2])[0]

    def ridge(self, columns: list[int], penalty: float = 1.0) -> Fit:
        x, new = (np.insert(rows[:, columns], 0, 1, axis=1) for rows in (self.train, self.hidden))
        solved = np.linalg.solve(x.T @ x + np.diag([0, *[penalty] * len(columns)]), x.T)
        weights, leverage = solved @ self.known, np.vecdot(x, solved.T)
        return new @ weights, self.known - (self.known - x @ weights) / (1 - leverage)

    def neighbors(self, columns: list[int]) -> Callable[[int], Fit]:
        """From k to the fit of so many nearest neighbors."""
        x, new = self.train[:, columns], self.hidden[:, columns]
        near, others = (self.known[cdist(rows, x).argsort(axis=1)] for rows in (new, x))
        return lambda k: (near[:, :k].mean(axis=1), others[:, 1 : k + 1].mean(axis=1))

    def cross_validated(self, fit: Fit) -> float:
        """The leave-one-out loss on the training rows, by the competition's metric."""
        known, said = self.encoding.outcomes(self.known), self.encoding.predictions(fit[1])
        values = self.metric.row_values(known, said)
        return self.metric.sign * float(values.mean())


def _gapminder() -> tuple[Floats, Floats]:
    table = tables.gapminder(None)
    inputs = table[["lgdp", "year"]].join([np.log(table["pop"]), pd.get_dummies(table.continent)])
    return inputs.to_numpy(float), table.lifeExp.to_numpy(float)


REAL_TABLES: dict[str, Callable[[], tuple[Floats, Floats]]] = {
    "gapminder": _gapminder,
    "diabetes": lambda: load_diabetes(return_X_y=True),
    "breast cancer": lambda: load_breast_cancer(return_X_y=True),
}


@cache
def real_table(name: str) -> type[Table]:
    """Its inputs, the most telling first, then their products; its outcome, centred, with sd 2."""
    x, y = REAL_TABLES[name]()
    x, y = (x - x.mean(axis=0)) / x.std(axis=0), 2 * (y - y.mean()) / y.std()
    x = x[:, np.argsort(-np.abs(y @ x))]
    products = [a * b for a, b in combinations_with_replacement(x.T, 2)]
    inputs = np.column_stack([x, *products])[:, :INPUTS]

    class RealTable(Table):
        def draw(self) -> None:
            rows = self.rng.choice(len(y), TRAINING_ROWS + self.rows, replace=False)
            self.train, self.hidden = np.split(inputs[rows], [TRAINING_ROWS])
            self.known, self.outcome = np.split(y[rows], [TRAINING_ROWS])

    return RealTable
