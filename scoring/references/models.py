"""Fitting the reference models. scikit-learn is imported here, and only when one is fitted."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.polynomial.legendre import legvander

from scoring.arrays import Floats, Ints, Values
from scoring.metrics import CENTRE_NAMES, Metric, Predicts
from scoring.references.features import Features, Inputs
from scoring.spec import Reference
from scoring.splits.outcomes import LARGEST

# With more training rows than this, a model is fitted on a random subsample of that size.
MAX_ROWS = {"linear": 100_000, "polynomial": 50_000, "knn": 10_000, "boosting": 50_000}
MAX_TERMS = 500  # in a polynomial; past it, the later numbers enter as straight lines
CHUNK = 10_000  # rows predicted at a time, which bounds memory

# From features to a number, or to each class's probability.
Model = Callable[[Floats], Floats]


def fit(
    references: Sequence[Reference],
    inputs: Inputs,
    training: Ints,
    outcome: Values,
    metric: Metric,
    classes: int,
) -> Callable[[Ints], list[Values]]:
    """Fit models that share their inputs. The result gives each one's predictions for some rows."""
    features = Features(inputs, training)
    x = features.of(training)
    learnable = x.shape[1] > 0 and np.ptp(outcome) > 0
    near = {r.name: min(r.k, len(x)) for r in references if r.k and learnable}
    neighbors = _neighbors(x, outcome, classes, near) if near else lambda _: {}
    models = {
        r.name: _model(r, x, len(features.varying), outcome, classes)
        if learnable and r.model != "constant"
        else _constant(r, outcome, classes, metric)
        for r in references
        if r.name not in near
    }

    def predict_chunk(rows: Ints) -> list[Values]:
        x = features.of(rows)
        found = neighbors(x) | {name: model(x) for name, model in models.items()}
        return [_finished(found[reference.name], metric.predicts) for reference in references]

    def predict(rows: Ints) -> list[Values]:
        chunks = [
            predict_chunk(rows[start : start + CHUNK]) for start in range(0, len(rows), CHUNK)
        ]
        return [np.concatenate(pieces) for pieces in zip(*chunks, strict=True)]

    return predict


def _finished(predicted: Floats, predicts: Predicts) -> Values:
    if predicts == "label":
        return np.asarray(predicted.argmax(axis=1))
    return np.nan_to_num(predicted).clip(-LARGEST, LARGEST)


def _constant(reference: Reference, outcome: Values, classes: int, metric: Metric) -> Model:
    if classes:
        shares = np.bincount(outcome, minlength=classes) / len(outcome)
        return lambda x: np.tile(shares, (len(x), 1))
    # A stored “Training mean” stays the mean when it is refitted, whatever the metric.
    centre = CENTRE_NAMES.get(reference.name, metric.centre)
    return lambda x: np.full(len(x), centre(outcome))


def _neighbors(
    x: Floats, outcome: Values, classes: int, sizes: dict[str, int]
) -> Callable[[Floats], dict[str, Floats]]:
    """One search serves every k."""
    from sklearn.neighbors import NearestNeighbors

    # A tree is slower than comparing with every row, but for few columns.
    algorithm = "kd_tree" if x.shape[1] <= 6 else "brute"
    search = NearestNeighbors(n_neighbors=max(sizes.values()), algorithm=algorithm).fit(x)

    def average(near: Values) -> Floats:
        if not classes:
            return np.asarray(near.mean(axis=1))
        cells = (near + classes * np.arange(len(near))[:, None]).ravel()
        votes = np.bincount(cells, minlength=classes * len(near)).reshape(-1, classes)
        return np.asarray(votes / near.shape[1])

    def predict(x: Floats) -> dict[str, Floats]:
        near = outcome[search.kneighbors(x, return_distance=False)]
        return {name: average(near[:, :k]) for name, k in sizes.items()}

    return predict


def _powers(training: Floats, numbers: int, degree: int) -> Callable[[Floats], Floats]:
    """Legendre's basis spans the same polynomials as plain powers, and stays well conditioned."""
    curved = min(numbers, MAX_TERMS // degree)
    low, span = training[:, :curved].min(axis=0), np.ptp(training[:, :curved], axis=0)

    def expand(x: Floats) -> Floats:
        within = (2 * (x[:, :curved] - low) / span - 1).clip(-1e6, 1e6)
        return np.hstack([legvander(within, degree)[:, :, 1:].reshape(len(x), -1), x[:, curved:]])

    return expand


def _estimator(reference: Reference, rows: int, classes: int) -> Any:
    if reference.model != "boosting":
        from sklearn.linear_model import LinearRegression, LogisticRegression

        return LogisticRegression(max_iter=200) if classes else LinearRegression(tol=1e-12)
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    return (HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor)(
        max_iter=min(100, max(5, 400 // max(classes, 1))),  # each round grows a tree for each class
        max_leaf_nodes=min(31, max(4, rows // 100)),
        min_samples_leaf=min(20, max(1, rows // 10)),
        l2_regularization=1.0,
        early_stopping=False,
        random_state=0,
    )


def _model(reference: Reference, x: Floats, numbers: int, outcome: Values, classes: int) -> Model:
    expand = _powers(x, numbers, reference.degree) if reference.degree else np.asarray
    estimator = _estimator(reference, len(x), classes)
    with warnings.catch_warnings():
        # A fit that stops short of converging, or has many rare classes, is still a fair reference.
        warnings.simplefilter("ignore", UserWarning)
        estimator.fit(expand(x), outcome)

    def predict(x: Floats) -> Floats:
        if not classes:
            return np.asarray(estimator.predict(expand(x)))
        chances = np.zeros((len(x), classes))
        chances[:, estimator.classes_] = estimator.predict_proba(expand(x))
        return chances

    return predict
