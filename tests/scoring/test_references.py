import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, QuantileRegressor
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from scoring.references import models, predict_reference, references_for, subsample_of
from scoring.spec import Reference
from scoring.splits import corrected
from tests.scoring.definitions import points, split_of

BY_PART = {"kind": "column", "column": "part"}


def predict(split, model, **options):
    return predict_reference(Reference(name="It", model=model, **options), split)


@pytest.mark.parametrize(
    ("k", "at", "value"), [(1, 3.5, 4), (3, 3.5, 4), (5, 3.5, 6.2), (1, 7, 10)]
)
def test_nearest_neighbors_give_the_worked_values(k, at, value):
    table = pd.DataFrame({"x": [1, 2, 4, 7, 8, at], "y": [3, 5, 4, 10, 9, 0]})
    split = split_of(table.assign(part=["Train"] * 5 + ["Public"]), split=BY_PART)
    assert predict(split, "knn", k=k) == pytest.approx([value])


def test_the_mean_wait_is_right_overall_and_wrong_at_each_pub():
    waits = [5.90, 8.82, 4.52, 6.66, 1.01, 1.30, 0.63, 3.31, 0.83, 2.23, 0.71, 1.68, 0.41]
    pubs = pd.DataFrame({"x": list("AAAAAABBBBBBBCCCC"), "y": [*waits, 15.69, 2.70, 1.86, 4.81]})
    table = pd.concat([pubs.assign(part=part) for part in ("Train", "Public")], ignore_index=True)
    split = split_of(table, split=BY_PART)
    rows, mean = split.test_rows(), predict(split, "constant")
    assert mean == pytest.approx(3.71)
    assert (rows.y - mean).groupby(rows.x).mean().tolist() == pytest.approx(
        [0.99, -2.31, 2.56], abs=0.006
    )
    assert predict(split, "linear") == pytest.approx(
        rows.groupby("x").y.transform("mean").to_numpy()
    )


@pytest.mark.parametrize(
    ("model", "degree"), [("linear", None), ("polynomial", 4), ("polynomial", 15)]
)
def test_lines_and_polynomials_are_least_squares(model, degree):
    split = split_of(points().assign(x=np.linspace(2000, 2023, 200)))
    curve = np.polynomial.Chebyshev.fit(split.training.x, split.training.y, degree or 1)
    assert predict(split, model, degree=degree) == pytest.approx(
        curve(split.test_rows().x.to_numpy())
    )


@pytest.mark.parametrize(
    ("outcome", "metric", "options", "estimator", "method"),
    [
        ("y", "mse", {"model": "knn", "k": 7}, KNeighborsRegressor(7), "predict"),
        ("label", "brier", {"model": "knn", "k": 7}, KNeighborsClassifier(7), "predict_proba"),
        ("label", "log_loss", {"model": "linear"}, LogisticRegression(), "predict_proba"),
    ],
)
def test_inputs_are_standardized_on_the_training_rows(outcome, metric, options, estimator, method):
    table = points().assign(z=lambda rows: 1000 * rows.z)
    split = split_of(table, {"outcome": outcome, "inputs": ["x", "z"]}, metric)
    pipeline = make_pipeline(StandardScaler(), estimator)
    pipeline.fit(split.training[["x", "z"]], split.training[outcome])
    assert predict(split, **options) == pytest.approx(
        getattr(pipeline, method)(split.test_rows()[["x", "z"]])
    )


def untidy():
    table = points(240)
    return table.assign(
        x=table.x.where(table.z < 1),
        z=np.where(table.z < -2, np.inf, table.z),
        kind=pd.Series(np.where(table.y > 1, "high", "low")).where(table.z > -1),
        note=[f"Number {n} is {'fine' if y > 0 else 'poor'}." for n, y in enumerate(table.y)],
        day=pd.Series(pd.date_range("2020-01-01", periods=240, tz="UTC")).where(table.z < 2),
        flag=pd.array([True, None, False] * 80, "boolean"),
        empty=np.nan,
        blank=pd.array([None] * 240, "str"),
    )


@pytest.mark.parametrize("metric", ["mse", "accuracy", "log_loss", "auc"])
def test_the_default_models_learn_from_untidy_inputs(metric):
    inputs = ["x", "z", "kind", "note", "day", "flag", "empty", "blank"]
    split = split_of(
        untidy(), {"outcome": "y" if metric == "mse" else "label", "inputs": inputs}, metric
    )
    hidden = split.hidden()
    constant, *others = (
        hidden.evaluate(predict_reference(reference, split)).overall.loss
        for reference in references_for(split.spec, split)
    )
    assert len(others) == 3
    assert max(others) < constant


def test_words_in_a_text_are_inputs():
    split = split_of(untidy(), {"outcome": "label", "inputs": ["note"]}, "accuracy")
    assert (
        np.array(split.target.classes)[predict(split, "linear")].tolist()
        == split.test_rows().label.tolist()
    )


def test_a_model_with_nothing_to_learn_from_gives_the_mean():
    split = split_of(points().assign(x=0.1))
    assert predict(split, "knn", k=3) == pytest.approx(split.training.y.mean())


def test_predictions_do_not_depend_on_hidden_outcomes():
    split = split_of(points(), {"id": "z"})
    changed = corrected(split, dict.fromkeys(split.test_rows().z, 99))
    for reference in references_for(split.spec, split):
        before, after = (predict_reference(reference, s) for s in (split, changed))
        assert np.array_equal(before, after)


def test_a_large_table_is_subsampled_and_predicted_in_chunks(monkeypatch):
    split, nearest = split_of(points()), Reference(name="It", model="knn", k=1)
    whole = predict(split, "knn", k=1)
    monkeypatch.setattr(models, "CHUNK", 7)
    assert np.array_equal(predict(split, "knn", k=1), whole)
    assert subsample_of(nearest, split) is None
    monkeypatch.setitem(models.MAX_ROWS, "knn", 5)
    assert subsample_of(nearest, split) == 5
    assert len(set(predict(split, "knn", k=1))) <= 5 < len(set(whole))


def test_an_empty_list_of_references_means_none():
    split = split_of(points(), references=[])
    assert references_for(split.spec, split) == []


@pytest.mark.parametrize(
    ("name", "centre"),
    [("Training mean", "mean"), ("Training median", "median"), ("Flat", "median")],
)
def test_a_constant_is_refitted_as_what_its_name_says(name, centre):
    split = split_of(points(), metric="mae")
    predicted = predict_reference(Reference(name=name, model="constant"), split)
    assert predicted == pytest.approx(split.training.y.agg(centre))


def skewed(rows=3000):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 3, rows)
    return pd.DataFrame({"x": x, "y": 2 * x + rng.lognormal(0, 1.2, rows)})


def test_under_mae_the_line_and_the_neighbors_give_medians():
    split = split_of(skewed(), metric="mae")
    x, y, hidden = split.training[["x"]], split.training.y, split.test_rows()[["x"]]
    line = QuantileRegressor(alpha=0).fit(x, y).predict(hidden)
    assert predict(split, "linear") == pytest.approx(line, abs=0.03)
    nearest = np.abs(hidden.to_numpy() - x.to_numpy().T).argsort()[:, :5]
    assert predict(split, "knn", k=5) == pytest.approx(np.median(y.to_numpy()[nearest], axis=1))


@pytest.mark.parametrize("model", ["linear", "boosting"])
def test_under_mae_a_model_beats_its_fit_by_least_squares(model):
    splits = [split_of(skewed(), metric=metric) for metric in ("mae", "mse")]
    own, other = ((s.test_rows().y - predict(s, model)).abs().mean() for s in splits)
    assert own < 0.93 * other
