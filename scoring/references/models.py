"""Fitting the reference models. scikit-learn is imported only when one is fitted."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np
from numpy.polynomial.legendre import legvander

from scoring.arrays import Floats, Ints, Model, Values
from scoring.references.features import Features, Inputs
from scoring.spec import Reference
from scoring.splits.weights import repeated
from scoring.targets.target import Target

# With more training rows than this, a model is fitted on a random subsample of that size.
MAX_ROWS = {"linear": 100_000, "polynomial": 50_000, "knn": 10_000, "boosting": 50_000}
MAX_TERMS = 500  # in a polynomial; past it, the later numbers enter as straight lines
MANY_FEATURES = 1_000  # past it, as with pixels, boosting tries fewer thresholds in each
CHUNK = 10_000  # rows predicted at a time, which bounds memory


def fit(
    references: Sequence[Reference],
    inputs: Inputs,
    training: Ints,
    outcome: Values,
    target: Target,
    weights: Floats | None = None,
) -> Callable[[Ints], list[Values]]:
    """Fit models that share their inputs. The result gives each one's predictions for some rows."""
    typical = (
        repeated(outcome, weights) if any(r.model == "constant" for r in references) else outcome
    )
    if weights is not None:
        rows = in_proportion(weights)
        training, outcome = training[rows], outcome[rows]
    features = Features(inputs, training)
    x = features.of(training)
    learnable = x.shape[1] > 0 and (outcome != outcome[0]).any()
    near = {r.name: min(r.k, len(x)) for r in references if r.k and learnable}
    neighbors = _neighbors(x, outcome, target, near) if near else lambda _: {}
    models = {
        r.name: _model(r, x, len(features.varying), outcome, target)
        if learnable and r.model != "constant"
        else _constant(r, typical, target)
        for r in references
        if r.name not in near
    }

    def predict_chunk(rows: Ints) -> list[Values]:
        x = features.of(rows)
        found = neighbors(x) | {name: model(x) for name, model in models.items()}
        return [found[reference.name] for reference in references]

    def predict(rows: Ints) -> list[Values]:
        step = max(100, CHUNK // outcome[0].size)  # each neighbor brings a whole outcome
        # Equal chunks: labels are chosen for a chunk as a whole, which a few rows would do badly.
        chunks = [predict_chunk(own) for own in np.array_split(rows, -(-len(rows) // step))]
        return [np.concatenate(pieces) for pieces in zip(*chunks, strict=True)]

    return predict


def in_proportion(weights: Floats) -> Ints:
    """A systematic sample of as many rows, each as often as its weight says, to the nearest one."""
    if not weights.any():
        return np.arange(len(weights))
    ends = np.cumsum(weights) / weights.sum() * len(weights)
    return np.repeat(np.arange(len(weights)), np.diff(ends.round().astype(np.intp), prepend=0))


def _constant(reference: Reference, outcome: Values, target: Target) -> Model:
    constant = target.constant(outcome, reference.name)
    return lambda x: np.broadcast_to(constant, (len(x), *constant.shape))


def _neighbors(
    x: Floats, outcome: Values, target: Target, sizes: dict[str, int]
) -> Callable[[Floats], dict[str, Floats]]:
    """One search serves every k."""
    from sklearn.neighbors import NearestNeighbors

    # A tree is slower than comparing with every row, but for few columns.
    algorithm = "kd_tree" if x.shape[1] <= 6 else "brute"
    search = NearestNeighbors(n_neighbors=max(sizes.values()), algorithm=algorithm).fit(x)

    def predict(x: Floats) -> dict[str, Floats]:
        near = outcome[search.kneighbors(x, return_distance=False)]
        return {name: target.from_neighbors(near[:, :k]) for name, k in sizes.items()}

    return predict


def _powers(training: Floats, numbers: int, degree: int) -> Callable[[Floats], Floats]:
    """Legendre's basis spans the same polynomials as plain powers, and stays well conditioned."""
    curved = min(numbers, MAX_TERMS // degree)
    low, span = training[:, :curved].min(axis=0), np.ptp(training[:, :curved], axis=0)

    def expand(x: Floats) -> Floats:
        within = (2 * (x[:, :curved] - low) / span - 1).clip(-1e6, 1e6)
        return np.hstack([legvander(within, degree)[:, :, 1:].reshape(len(x), -1), x[:, curved:]])

    return expand


def _model(reference: Reference, x: Floats, numbers: int, outcome: Values, target: Target) -> Model:
    expand = _powers(x, numbers, reference.degree) if reference.degree else np.asarray
    boosting = {
        "max_leaf_nodes": min(31, max(4, len(x) // 100)),
        "min_samples_leaf": min(20, max(1, len(x) // 10)),
        "max_bins": 255 if x.shape[1] <= MANY_FEATURES else 15,
        "l2_regularization": 1.0,
        "early_stopping": False,
        "random_state": 0,
    }
    with warnings.catch_warnings():
        # A fit that stops short of converging, or has many rare classes, is still a fair reference.
        warnings.simplefilter("ignore", UserWarning)
        model = target.fit(expand(x), outcome, boosting if reference.model == "boosting" else None)
    return lambda x: model(expand(x))
