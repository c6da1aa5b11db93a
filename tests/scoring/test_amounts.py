"""RMSLE, MAPE, sMAPE and Poisson deviance: their scores, their files and their references."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn.linear_model import QuantileRegressor

from scoring.errors import BadInput
from scoring.metrics import METRICS
from scoring.predictions import read_predictions
from scoring.predictions.rereading import digest_of, reread_predictions
from scoring.references import predict_reference, references_for
from scoring.spec import Reference
from tests.scoring.definitions import download, split_of

SCORES = {
    "rmsle": sk.root_mean_squared_log_error,
    "mape": sk.mean_absolute_percentage_error,
    "poisson_deviance": sk.mean_poisson_deviance,
    "smape": lambda y, p, sample_weight=None: np.average(
        [2 * abs(a - b) / (abs(a) + abs(b)) if a or b else 0 for a, b in zip(y, p, strict=True)],
        weights=sample_weight,
    ),
}
every_metric = pytest.mark.parametrize("name", SCORES)


def rentals(name="", rows=900):
    rng = np.random.default_rng(0)
    x = rng.normal(size=rows)
    y = rng.poisson(np.exp(1.5 + x + rng.normal(0, 0.6, rows)))
    return pd.DataFrame({"x": x, "y": y + (name == "mape")})


def file_with(split, *first):
    frame = download(split, "sample_submission.csv").astype({"y": object})
    frame.iloc[: len(first), 1] = first
    return frame.to_csv(index=False).encode()


@every_metric
@pytest.mark.parametrize("weights", [None, np.arange(900.0) % 4])
def test_the_score_equals_an_independent_one(name, weights):
    table = rentals(name)
    y, p = table.y.to_numpy(float), np.exp(1.5 + table.x.to_numpy())
    expected = SCORES[name](y, p, sample_weight=weights)
    assert METRICS[name].row_values(y, p, weights).mean() == pytest.approx(expected, rel=1e-12)


def test_smape_is_0_where_both_are_and_2_at_worst():
    y, p = np.array([0.0, 0, 3, -1]), np.array([0.0, 1e-9, -3, -3])
    assert METRICS["smape"].row_values(y, p).tolist() == [0, 2, 2, 1]


@every_metric
def test_no_constant_beats_the_sample_files_on_the_training_rows(name):
    split = split_of(rentals(name), metric=name)
    y, constant = split.training.y.to_numpy(float), download(split, "sample_submission.csv").y[0]
    scores = [split.metric.row_values(y, np.full(len(y), c)).mean() for c in np.arange(1, 200) / 10]
    assert SCORES[name](y, np.full(len(y), constant)) <= min(scores) + 1e-9


@every_metric
def test_the_references_beat_those_fitted_for_squared_error(name):
    split, plain = (split_of(rentals(name, 3000), metric=metric) for metric in (name, "mse"))
    y = split.outcomes(split.test_positions())

    def scores(fitted):
        predictions = [predict_reference(r, fitted) for r in references_for(fitted.spec, fitted)]
        return np.array([SCORES[name](y, p.clip(min=1e-9)) for p in predictions])

    own, others = scores(split), scores(plain)
    assert (own[1:] < own[0]).all()
    assert own[1] < others[1]
    assert (own <= 1.05 * others).all()  # five neighbors say little of any optimum but the mean
    assert own.sum() < 0.95 * others.sum()


def test_the_line_for_mape_is_the_weighted_median_regression():
    split = split_of(rentals("mape"), metric="mape")
    x, y = split.training[["x"]].to_numpy(), split.training.y.to_numpy(float)
    exact = QuantileRegressor(alpha=0).fit(x, y, sample_weight=1 / y).predict(x)
    found = split.target.fit(x, y, None)(x)
    assert SCORES["mape"](y, found) == pytest.approx(SCORES["mape"](y, exact), rel=1e-3)


@pytest.mark.parametrize("name", ["rmsle", "poisson_deviance"])
def test_references_stay_in_the_domain_where_most_counts_are_0(name):
    split = split_of(rentals().assign(y=lambda rows: rows.y // 20), metric=name)
    curve = Reference(name="curve", model="polynomial", degree=12)
    for reference in [*references_for(split.spec, split), curve]:
        assert not split.metric.domain.outside(predict_reference(reference, split), None).any()


@pytest.mark.parametrize(
    ("name", "value", "fault"),
    [
        ("rmsle", -2, "a negative value, -2, in the"),
        ("poisson_deviance", -2, "a negative value, -2, in the"),
        ("mape", 0, "a 0 in the .* MAPE divides by the outcome. Set score.metric to smape"),
    ],
)
def test_an_outcome_outside_the_domain_is_refused_to_the_organizer(name, value, fault):
    table = rentals(name)
    table.loc[5, "y"] = value
    with pytest.raises(BadInput, match=fault):
        split_of(table, metric=name)


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("rmsle", "1 row has a negative prediction: “-0.5” in row 2"),
        ("poisson_deviance", "2 rows have a prediction of 0 or less: “0” in row 1"),
    ],
)
def test_a_prediction_outside_the_domain_gets_a_sentence_and_a_gap_only_its_own(name, fault):
    split = split_of(rentals(), metric=name)
    with pytest.raises(BadInput) as refusal:
        read_predictions(file_with(split, 0, -0.5, "NA"), split.expected())
    gap, outside = refusal.value.problems
    assert gap.startswith("1 row has no prediction")
    assert outside.startswith(fault)


def test_a_file_accepted_under_another_metric_is_rescored_with_negatives_as_0():
    before, after = (split_of(rentals(), metric=name) for name in ("mse", "rmsle"))
    data = file_with(before, -3).replace(b",", b";")
    values = read_predictions(data, before.expected()).values
    again = reread_predictions(data, after.expected(), digest_of(values)).values
    expected = SCORES["rmsle"](after.outcomes(after.test_positions()), values.clip(min=0))
    assert after.hidden().evaluate(again).overall.score.score == pytest.approx(expected)
