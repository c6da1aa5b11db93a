"""Models of several quantiles at once, for the reference models."""

from collections.abc import Sequence

import numpy as np

from scoring.arrays import Boosting, Floats, Model, Values

SMOOTHING = 0.02  # of the mean absolute residual
ROWS_BEYOND = 5  # a quantile, in each leaf of a tree
MOST_BOOSTED = 5  # levels; those between them are interpolated


def fit_quantiles(
    x: Floats, outcome: Values, levels: Sequence[float], boosting: Boosting | None
) -> Model:
    """A linear model or, given their settings, boosted trees. It predicts a column a level."""
    if boosting:
        return boosted_quantiles(x, outcome, levels, boosting)
    return linear_quantiles(x, outcome, levels)


def linear_quantiles(x: Floats, outcome: Values, levels: Sequence[float]) -> Model:
    """Linear quantile regression, with the pinball loss's corner slightly rounded.

    That lets L-BFGS fit it from the least-squares line, as in He, Pan, Tan and Zhou (2023).
    scikit-learn's `QuantileRegressor` solves a linear program, which is too slow to refit often.
    """
    from scipy.optimize import minimize

    centre, tau = x.mean(axis=0), np.array(levels)
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(x, rowvar=False, ddof=0)))
    kept = variances > 1e-10 * variances.max()
    whitening = axes[:, kept] / np.sqrt(variances[kept])

    def orthonormal(x: Floats) -> Floats:
        return np.column_stack([np.ones(len(x)), (x - centre) @ whitening])

    basis = orthonormal(x)
    line = basis.T @ outcome / len(x)
    residuals = outcome - basis @ line
    scale = float(np.abs(residuals).mean()) or 1e-100
    residuals /= scale

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        errors = residuals[:, None] - basis @ flat.reshape(-1, len(tau))
        sides = (errors / (2 * SMOOTHING)).clip(-0.5, 0.5)
        slopes = sides + (tau - 0.5)
        loss = np.vdot(slopes, errors) - SMOOTHING * np.vdot(sides, sides)
        return float(loss) / len(x), -(basis.T @ slopes).ravel() / len(x)

    start = np.zeros((len(line), len(tau)))
    start[0] = np.quantile(residuals, tau)
    found = minimize(
        loss_and_gradient,
        start.ravel(),
        jac=True,
        method="L-BFGS-B",
        tol=1e-6,
        options={"maxiter": 100},
    )
    coefficients = line[:, None] + scale * found.x.reshape(start.shape)
    return lambda x: orthonormal(x) @ coefficients


def boosted_quantiles(
    x: Floats, outcome: Values, levels: Sequence[float], settings: Boosting
) -> Model:
    """Boosted trees under the pinball loss, for each of a few levels."""
    from scipy.special import ndtri
    from sklearn.ensemble import HistGradientBoostingRegressor

    places = np.linspace(0, len(levels) - 1, min(len(levels), MOST_BOOSTED)).round().astype(int)
    fitted = np.array(levels)[places]
    models = []
    for level in fitted:
        # A leaf with no rows beyond its quantile puts it too near the middle.
        leaf = min(len(x) // 10, round(ROWS_BEYOND / min(level, 1 - level)))
        own = settings | {"min_samples_leaf": max(settings["min_samples_leaf"], leaf)}
        trees = HistGradientBoostingRegressor(loss="quantile", quantile=level, **own)
        models.append(trees.fit(x, outcome))
    # On the normal scale, where the quantiles of a bell-shaped spread lie on a line.
    shares = np.array([np.interp(ndtri(levels), ndtri(fitted), own) for own in np.eye(len(fitted))])
    return lambda x: np.column_stack([model.predict(x) for model in models]) @ shares
