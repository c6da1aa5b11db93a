"""Quantiles and intervals: their scores, files, reference models and coverage."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.linear_model import QuantileRegressor
from sklearn.metrics import mean_pinball_loss

from scoring.debrief.coverage import coverage_of
from scoring.errors import BadInput
from scoring.inference.tally import Part
from scoring.metrics import METRICS
from scoring.metrics.quantile_regression import linear_quantiles
from scoring.metrics.ranges import COVERAGE, WIDTH
from scoring.predictions import Expected, read_predictions
from scoring.references import predict_reference, references_for
from scoring.targets import target_for
from scoring.targets.target import Promise
from tests.scoring.definitions import define, download, expect, split_of

DECILES = {"metric": "pinball", "quantiles": [0.1, 0.5, 0.9]}
INTERVAL = {"metric": "interval", "level": 0.95}


def fanning(rows=2000, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, rows)
    return pd.DataFrame({"x": x, "y": 2 * x + (0.2 + x) * rng.exponential(size=rows)})


def read(text, score=INTERVAL, **options):
    target = target_for(define(score=score).metric, "y")
    return read_predictions(text.encode(), Expected(["a", "b"], target, id_column="id", **options))


def test_pinball_loss_is_scikit_learns_averaged_over_the_quantiles():
    rng = np.random.default_rng(0)
    outcome, predicted = rng.normal(size=50), rng.normal(size=(50, 3))
    each = [
        mean_pinball_loss(outcome, column, alpha=level)
        for level, column in zip(DECILES["quantiles"], predicted.T, strict=True)
    ]
    found = define(score=DECILES).metric.row_values(outcome, predicted)
    assert found.mean() == pytest.approx(np.mean(each))


def test_an_interval_pays_for_its_width_and_for_its_misses():
    outcome, predicted = np.array([0.0, 1, 2, 3, 5]), np.tile([1.0, 99, 3], (5, 1))
    metric = METRICS["interval"].bind({"level": 0.8})
    assert metric.row_values(outcome, predicted).tolist() == pytest.approx([12, 2, 2, 2, 22])
    assert COVERAGE.row_values(outcome, predicted).tolist() == [0, 1, 1, 1, 0]
    assert WIDTH.row_values(outcome, predicted).tolist() == [2] * 5


@pytest.mark.parametrize(
    ("score", "problem"),
    [
        ({"metric": "pinball"}, "score.quantiles is missing"),
        ({"metric": "pinball", "quantiles": [0.5, 0.5]}, "twice"),
        ({"metric": "pinball", "quantiles": [10, 90]}, "score.quantiles"),
        ({"metric": "interval", "level": 95}, "score.level"),
    ],
)
def test_levels_are_shares(score, problem):
    with pytest.raises(BadInput, match=problem):
        define(score=score)


@pytest.mark.parametrize(
    "header",
    [
        "point,lower,upper",
        "fit,lwr,upr",
        "fit.fit,fit.lwr,fit.upr",
        ".pred,.pred_lower,.pred_upper",
        "yhat,yhat_lower,yhat_upper",
        "y,y_low,y_high",
        "Prediction,LowerBound,UpperBound",
        "Point Forecast,Lo 95,Hi 95",
        "50%,2.5%,97.5%",
        "q0.5,q0.025,q0.975",
    ],
)
def test_an_interval_is_read_under_its_usual_names(header):
    found = read(f"id,{header}\nb,5,4,9\na,2,1,4\n")
    assert (found.values.tolist(), found.hints) == ([[1, 2, 4], [4, 5, 9]], [])


@pytest.mark.parametrize("header", ["id,lower,upper\n", "id,0,1\n", "id,V1,V2\n", ""])
def test_without_a_point_the_middle_stands_in(header):
    assert read(f"{header}a,1,4\nb,4,9\n").values.tolist() == [[1, 2.5, 4], [4, 6.5, 9]]


@pytest.mark.parametrize(
    ("header", "ignored"),
    [
        ("mean,mean_ci_lower,mean_ci_upper,obs_ci_lower,obs_ci_upper", "“mean_ci_lower” and"),
        (".pred,.conf_lower,.conf_upper,.pred_lower,.pred_upper", "“.conf_lower” and"),
        ("Point.Forecast,Lo.80,Hi.80,Lo.95,Hi.95", "“Lo.80” and “Hi.80” were ignored"),
    ],
)
def test_of_two_intervals_the_one_that_was_asked_for_is_read(header, ignored):
    found = read(f"id,{header}\na,3,2,4,1,6\nb,3,2,4,0,7\n")
    assert found.values.tolist() == [[1, 3, 6], [0, 3, 7]]
    assert ignored in found.hints[0]


def test_inputs_are_not_taken_for_bounds():
    found = read("id,low,high,lwr,upr\na,0,9,1,3\nb,0,8,2,4\n", inputs=["low", "high"])
    assert (found.values.tolist(), found.hints) == ([[1, 2, 3], [2, 3, 4]], [])


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("id,lwr,upr\na,1,2\nb,4,3\n", "1 row has a lower bound above the upper one: “4” in row 2"),
        ("id,lwr,upr\na,1,2\nb,4,NA\n", "1 row has no prediction"),
        ("id,y\na,1\nb,2\n", "no columns “lower” and “upper”"),
        ("id,lo,lb,hi\na,1,0,2\nb,1,0,2\n", "“lo” and “lb” could each be “lower”"),
    ],
)
def test_a_faulty_interval_gets_one_sentence(text, problem):
    with pytest.raises(BadInput) as refusal:
        read(text)
    (sentence,) = refusal.value.problems
    assert problem in sentence


def test_an_ignored_row_needs_no_interval():
    found = read("id,lwr,upr\na,1,3\nb,4,NA\n", optional=np.array([False, True]))
    assert found.values[0].tolist() == [1, 2, 3]
    assert np.isfinite(found.values).all()


def test_an_interval_for_the_mean_gets_a_hint():
    assert "for the mean" in read("id,.conf_lower,.conf_upper\na,1,2\nb,2,3\n").hints[0]


@pytest.mark.parametrize(
    "header",
    [
        "q0.9,q0.1,q0.5",
        "0.9,0.1,0.5",
        "X0.9,X0.1,X0.5",
        "q90,q10,median",
        "90%,10%,50%",
        "X90.,X10.,X50.",
        "tau= 0.9,tau= 0.1,tau= 0.5",
        "tau..0.9,tau..0.1,tau..0.5",
        ".pred_0.90,.pred_0.10,.pred_0.50",
        "q0_9,q0_1,q0_5",
    ],
)
def test_quantiles_are_read_by_their_levels(header):
    found = read(f"id,{header}\na,3,1,2\nb,6,4,5\n", DECILES)
    assert (found.values.tolist(), found.hints) == ([[1, 2, 3], [4, 5, 6]], [])


@pytest.mark.parametrize("name", ["q0.9", "y", ".pred", "cautious"])
def test_a_single_quantile_can_have_any_name(name):
    found = read(f"id,{name}\na,1\nb,2\n", {"metric": "pinball", "quantiles": [0.9]})
    assert found.values.tolist() == [[1], [2]]


def test_quantiles_of_other_levels_are_not_taken_instead():
    with pytest.raises(BadInput, match=r"no columns “q0\.1” and “q0\.9”"):
        read("id,q0.05,q0.5,q0.95\na,1,2,3\nb,1,2,3\n", DECILES)


def test_crossed_quantiles_are_scored_as_they_are_with_a_hint():
    found = read("id,q0.1,q0.5,q0.9\na,2,1,3\nb,1,2,3\n", DECILES)
    assert found.values[0].tolist() == [2, 1, 3]
    assert found.hints[0].startswith("In 1 row the quantiles cross")


def test_bounds_beside_a_number_are_said_to_be_ignored():
    text = b"id,x,fit,lwr,upr\na,7,2,1,3\nb,8,5,4,6\n"
    assert read_predictions(text, expect(["a", "b"], inputs=["x"])).hints == [
        "The predictions were read from “fit”; “lwr” and “upr” were ignored."
    ]


def test_linear_quantiles_lose_hardly_more_than_the_exact_fit():
    table, levels = fanning(400), [0.025, 0.5, 0.9]
    x = np.column_stack([table.x, table.x, table.x > 5])
    for level, found in zip(
        levels, linear_quantiles(x, table.y.to_numpy(), levels)(x).T, strict=True
    ):
        exact = QuantileRegressor(quantile=level, alpha=0).fit(x, table.y).predict(x)
        losses = [mean_pinball_loss(table.y, own, alpha=level) for own in (found, exact)]
        assert losses[0] < 1.02 * losses[1]


@pytest.mark.parametrize(
    "score", [INTERVAL, {"metric": "pinball", "quantiles": [0.05, 0.2, 0.4, 0.6, 0.8, 0.95]}]
)
def test_the_references_keep_their_promises_and_beat_the_constant(score):
    split = split_of(fanning(), score=score, split={"hidden": 1000})
    outcome, scores = split.outcomes(split.test_positions()), []
    for reference in references_for(split.spec, split):
        predicted = predict_reference(reference, split)
        scores.append(split.metric.row_values(outcome, predicted).mean())
        for promise in split.target.promises(outcome, predicted):
            assert promise.kept.mean() == pytest.approx(promise.share, abs=0.06)
    assert max(scores[1:]) < 0.7 * scores[0]


def test_the_sample_file_has_the_best_constant():
    split = split_of(fanning(53), score=DECILES)
    sample, training = download(split, "sample_submission.csv"), split.training.y
    assert list(sample) == ["id", "q0.1", "q0.5", "q0.9"]
    for level in DECILES["quantiles"]:
        losses = [
            mean_pinball_loss(training, np.full(len(training), constant), alpha=level)
            for constant in (sample[f"q{level}"][0], *training)
        ]
        assert losses[0] == pytest.approx(min(losses))


@pytest.mark.parametrize("hits", [0, 17, 20])
def test_coverage_of_rows_that_agree_within_units_is_as_sure_as_that_of_the_units(hits):
    units = np.repeat(np.arange(20), 5)
    part = Part.of(np.arange(100), np.zeros(100), units)
    found = coverage_of(Promise(0.9, units < hits, np.full(100, 2.0)), part)
    assert (found.actual, found.width) == (hits / 20, 2)
    assert (found.low, found.high) == pytest.approx(binomtest(hits, 20).proportion_ci(), abs=0.01)
