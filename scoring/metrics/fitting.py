"""How reference models of a number are fitted, so that they aim at the metric that scores them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from scoring.arrays import LARGEST, Boosting, Floats, Model, Values
from scoring.metrics.columns import columns_of, with_columns
from scoring.metrics.quantile_regression import fit_quantiles

if TYPE_CHECKING:
    from scoring.metrics.metric import Metric

BEST_CONSTANT = "Best training constant"
SEARCHED_ROWS = 20_000  # for a constant


@dataclass(frozen=True)
class LeastSquares:
    name: ClassVar[str] = "squares"  # by which the starters choose their model
    constant_name: ClassVar[str] = ""  # where the constant is not the metric's `centre`

    def constant(self, metric: "Metric", outcome: Values) -> float:
        """The one prediction that scores best on these outcomes."""
        return float(metric.centre(outcome))

    def from_neighbors(self, metric: "Metric", near: Values) -> Floats:
        """A prediction for each row of its neighbors' outcomes."""
        return np.asarray(near.mean(axis=1))

    def fit(self, metric: "Metric", x: Floats, outcome: Values, boosting: Boosting | None) -> Model:
        """A linear model, or boosted trees."""
        return _least_squares(x, outcome, boosting)


class LeastAbsolute(LeastSquares):
    """Median regression."""

    name = "absolute"

    def from_neighbors(self, metric: "Metric", near: Values) -> Floats:
        return np.asarray(np.median(near, axis=1))

    def fit(self, metric: "Metric", x: Floats, outcome: Values, boosting: Boosting | None) -> Model:
        model = fit_quantiles(x, outcome, [0.5], boosting)
        return lambda x: model(x)[:, 0]


class OnLogScale(LeastSquares):
    """Least squares on log(1 + y)."""

    name, constant_name = "log", BEST_CONSTANT

    def constant(self, metric: "Metric", outcome: Values) -> float:
        return float(np.expm1(log1p(outcome).mean()))

    def from_neighbors(self, metric: "Metric", near: Values) -> Floats:
        return np.asarray(np.expm1(log1p(near).mean(axis=1)))

    def fit(self, metric: "Metric", x: Floats, outcome: Values, boosting: Boosting | None) -> Model:
        model = _least_squares(x, log1p(outcome), boosting)
        return lambda x: np.expm1(model(x).clip(0, np.log(LARGEST)))


class PoissonLikelihood(LeastSquares):
    """Maximum likelihood with a log link."""

    name = "poisson"

    def from_neighbors(self, metric: "Metric", near: Values) -> Floats:
        """Neighbors that are all 0 share half a count, as a prediction of 0 has no deviance."""
        means = near.mean(axis=1)
        return np.asarray(np.where(means > 0, means, 0.5 / near.shape[1]))

    def fit(self, metric: "Metric", x: Floats, outcome: Values, boosting: Boosting | None) -> Model:
        from sklearn.ensemble import HistGradientBoostingRegressor
        from sklearn.linear_model import PoissonRegressor

        counts = np.maximum(outcome, 0)  # the debrief's redrawn noise can take one below
        scale = counts.mean()
        if not scale:
            return lambda x: np.zeros(len(x))
        if boosting:
            estimator = HistGradientBoostingRegressor(loss="poisson", **boosting)
        else:  # the slight penalty keeps a category that has only zeros finite
            estimator = PoissonRegressor(alpha=1e-4, solver="newton-cholesky")
        estimator.fit(x, counts / scale)

        def predict(x: Floats) -> Floats:
            with np.errstate(over="ignore"):
                return np.asarray(np.maximum(scale * estimator.predict(x), 1 / LARGEST))

        return predict


@dataclass(frozen=True)
class Search(LeastSquares):
    """Numerical minimization, for any metric that is a mean of rows' losses."""

    name, constant_name = "search", BEST_CONSTANT

    relative: bool = False  # errors count in proportion, so trees are grown on the outcome's log

    def constant(self, metric: "Metric", outcome: Values) -> float:
        """The best of a grid, refined between its neighbors there."""
        from scipy.optimize import minimize_scalar

        sample = _sample(outcome)
        sizes = np.abs(sample).max() * 10.0 ** np.arange(-6, 2)
        grid = np.unique([*_quantiles(sample), *sizes, 0, *-sizes]).clip(-LARGEST, LARGEST)

        def loss(constant: float) -> float:
            return float(_losses(metric, sample, np.full(len(sample), constant)).mean())

        # Of equally good values, the nearest to the median.
        at = min(range(len(grid)), key=lambda at: (loss(grid[at]), abs(at - len(grid) / 2)))
        low, high = float(grid[max(at - 1, 0)]), float(grid[min(at + 1, len(grid) - 1)])
        refined = minimize_scalar(
            loss, bounds=(low, high), options={"xatol": 1e-9 * (high - low)}
        ).x
        return min(float(grid[at]), float(refined), key=loss)

    def from_neighbors(self, metric: "Metric", near: Values) -> Floats:
        """The neighbors' mean or one of their deciles, whichever predicts them best."""
        plain, (rows, k) = np.asarray(near), near.shape
        columns = {name: column.ravel() for name, column in columns_of(near).items()}
        flat = with_columns(plain.ravel(), columns)
        places = np.unique(np.linspace(0, k - 1, 11).round().astype(np.intp))
        options = np.column_stack([plain.mean(axis=1), np.sort(plain)[:, places]])
        losses = np.column_stack(
            [_losses(metric, flat, o.repeat(k)).reshape(rows, k).sum(axis=1) for o in options.T]
        )
        best = options[np.arange(rows), losses.argmin(axis=1)]
        return np.asarray(np.where(losses.min(axis=1) < LARGEST, best, plain.mean()))

    def fit(self, metric: "Metric", x: Floats, outcome: Values, boosting: Boosting | None) -> Model:
        """Trees are grown by least squares, and the best line through their predictions is used."""
        if not boosting:
            return self._line(metric, x, outcome)
        on_logs = self.relative and outcome.min() > 0
        trees = _least_squares(x, np.log(outcome) if on_logs else outcome, boosting)
        middle, spread = outcome.mean(), outcome.std()

        def feature(x: Floats) -> Floats:
            predicted = np.exp(trees(x)) if on_logs else trees(x)
            return np.asarray((predicted[:, None] - middle) / spread)

        line = self._line(metric, feature(x), outcome)
        return lambda x: line(feature(x))

    def _line(self, metric: "Metric", x: Floats, outcome: Values) -> Model:
        """L-BFGS from the constant or from least squares, whichever scores better."""
        from scipy.optimize import minimize

        constant, (low, high) = self.constant(metric, outcome), _defined_range(metric, outcome)
        scale = float(np.abs(outcome - constant).mean()) or 1.0
        design = np.column_stack([np.ones(len(x)), x])

        def losses(moves: Floats) -> Floats:
            return _losses(metric, outcome, (constant + scale * moves).clip(low, high))

        unit, step = float(np.abs(losses(np.zeros(len(x)))).sum()) or 1.0, 1e-3

        def objective(coefficients: Floats) -> tuple[float, Floats]:
            moves = design @ coefficients
            slopes = (losses(moves + step) - losses(moves - step)) / (2 * step)
            return float(losses(moves).sum()) / unit, slopes @ design / unit

        least_squares = np.linalg.lstsq(design, np.asarray(outcome - constant) / scale)[0]
        start = min(np.zeros(design.shape[1]), least_squares, key=lambda c: objective(c)[0])
        found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxfun": 200}).x
        best = min(start, found, key=lambda c: objective(c)[0])
        return lambda x: (constant + scale * (best[0] + x @ best[1:])).clip(low, high)


def log1p(values: Values) -> Floats:
    """log(1 + v), with a negative v taken as 0."""
    logs: Floats = np.maximum(values, 0.0)
    return np.log1p(logs, out=logs)


def _least_squares(x: Floats, outcome: Values, boosting: Boosting | None) -> Model:
    if boosting:
        from sklearn.ensemble import HistGradientBoostingRegressor

        estimator = HistGradientBoostingRegressor(**boosting)
    else:
        from sklearn.linear_model import LinearRegression

        estimator = LinearRegression(tol=1e-12)
    predict: Model = estimator.fit(x, outcome).predict
    return predict


def _losses(metric: "Metric", outcome: Values, predicted: Floats) -> Floats:
    return metric.sign * metric.row_values(outcome, predicted)


def _sample(outcome: Values) -> Values:
    if len(outcome) <= SEARCHED_ROWS:
        return outcome
    return outcome[np.random.default_rng(0).choice(len(outcome), SEARCHED_ROWS, replace=False)]


def _quantiles(outcome: Values) -> Floats:
    return np.unique(np.quantile(np.asarray(outcome), np.linspace(0, 1, 33)))


def _defined_range(metric: "Metric", outcome: Values) -> tuple[float, float]:
    """Where the loss ends, as log(p) does at 0, predictions stop at an outcome short of it."""
    sample = _sample(outcome)

    def defined(value: float) -> bool:
        return bool(np.median(_losses(metric, sample, np.full(len(sample), value))) < LARGEST)

    far = 10 * float(np.abs(sample).max())
    if defined(-far) and defined(far):
        return -LARGEST, LARGEST
    inside = [value for value in _quantiles(sample).tolist() if defined(value)] or [-far, far]
    return -LARGEST if defined(-far) else inside[0], LARGEST if defined(far) else inside[-1]
