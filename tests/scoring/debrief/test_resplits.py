import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from numpy.polynomial.legendre import legvander

from scoring.debrief.bayes_error import error_rates
from scoring.debrief.bias_variance import bias_variance
from scoring.debrief.resplits import fit_on_resplits
from scoring.references import references_for
from scoring.spec import Reference
from tests.scoring.definitions import example_split, points, split_of

MEAN, LINE = Reference(name="Mean", model="constant"), Reference(name="Line", model="linear")
NEAREST = Reference(name="Nearest", model="knn", k=1)


def test_gapminder_refitted_matches_five_thousand_splits():
    split = example_split("gapminder")
    result = fit_on_resplits(split, split.spec.references)
    models = result.models
    assert (result.splits, result.subsample) == (300, None)
    means = [147.1, 51.1, 95.0, 72.1, 62.4, 56.6, 53.1, 54.1, 65.8]
    sds = [20.8, 13.8, 25.1, 17.8, 15.4, 14.5, 14.4, 15.7, 17.2]
    wins = [0.01, 0.03, 0.12, 0.20, 0.32, 0.31, 0.02]
    assert [model.mean for model in models] == pytest.approx(means, abs=5)
    assert [model.sd for model in models] == pytest.approx(sds, abs=3)
    assert [model.kind_win_share for model in models[2:]] == pytest.approx(wins, abs=0.1)
    assert models[1].win_share == pytest.approx(0.4, abs=0.1)
    assert (models[2].flexibility, models[2].training_mean) == (1, 0)
    assert (
        len(json.loads(json.dumps(asdict(result), allow_nan=False))["models"][0]["scores"]) == 300
    )


def test_the_higher_score_wins_where_higher_is_better_and_twins_share():
    split = split_of(points(), {"outcome": "label"}, "auc")
    twin = Reference(name="Twin", model="linear")
    result = fit_on_resplits(split, [MEAN, LINE, twin], splits=5)
    assert [model.win_share for model in result.models] == [0, 0.5, 0.5]


def test_the_time_budget_cuts_the_splits_short_and_says_so():
    split, calls = split_of(points()), []
    result = fit_on_resplits(split, [MEAN], seconds=0, progress=lambda *call: calls.append(call))
    assert calls == [(1, 300), (2, 300)]
    assert result.method == "Refitted on 2 fresh splits of the same design."


def test_a_large_table_is_cut_to_a_stated_subsample():
    split = split_of(points(8_000))
    result = fit_on_resplits(split, [LINE], splits=3)
    assert result.subsample == 5_000
    assert "at most 5,000 training rows" in result.method
    assert result.models[0].mean == pytest.approx(1, abs=0.1)


def test_fresh_splits_by_time_vary_and_always_predict_the_future():
    table = points().assign(x=range(200), y=range(200))
    split = split_of(table, split={"kind": "time", "column": "x"})
    (model,) = fit_on_resplits(split, [NEAREST], splits=20).models
    # The nearest training row is the last, so h hidden rows (36 to 60) score about h² / 3.
    assert 36**2 / 3 < min(model.scores) < max(model.scores) < 62**2 / 3


def test_a_split_that_leaves_auc_one_class_is_skipped():
    table = points(40).assign(y=[1, 0, 0, 0, 0] * 8, part=["Train"] * 35 + ["Public"] * 5)
    split = split_of(table, metric="auc", split={"kind": "column", "column": "part"})
    assert 10 < fit_on_resplits(split, [MEAN], splits=40).splits < 40


def test_no_references_give_no_results():
    split = split_of(points(1_000))
    assert fit_on_resplits(split, []).models == []
    assert bias_variance(split, []) is None


def test_one_neighbor_on_the_sine_is_all_variance_and_the_mean_all_bias():
    result = bias_variance(example_split("sine"), [NEAREST, MEAN])
    nearest, mean = result.models
    assert (result.fits, result.fit_rows) == (60, 600)
    assert (nearest.variance, result.noise) == pytest.approx((0.09, 0.09), abs=0.02)
    assert (mean.variance, mean.bias) == pytest.approx((0.09 / 600, 0.5), rel=0.4)
    assert (nearest.most_biased, mean.most_biased) == (False, True)


def sine(rows, seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-3, 3, rows)
    return pd.DataFrame({"x": x, "truth": np.sin(x), "y": np.sin(x) + rng.normal(0, 0.3, rows)})


def polynomial(degree):
    return Reference(name=f"Degree {degree}", model="polynomial", degree=degree)


def test_on_140_rows_the_parts_are_those_of_the_hat_matrix():
    split = split_of(sine(140, 1), {"truth": "truth"})
    train, test = split.training, split.test_rows()
    line, wiggly = bias_variance(split, [polynomial(1), polynomial(20)]).models
    for degree, model in ((1, line), (20, wiggly)):
        hat = legvander(test.x / 3, degree) @ np.linalg.pinv(legvander(train.x / 3, degree))
        bias = ((hat @ train.truth - test.truth) ** 2).mean()
        assert model.bias == (pytest.approx(bias) if degree == 1 else None)
        variance = (hat**2 @ (train.y - train.truth) ** 2).mean()
        assert model.variance == pytest.approx(variance, rel=0.4)
    assert (line.most_biased, wiggly.most_biased) == (True, False)


@pytest.mark.parametrize("seed", range(10))
def test_without_a_truth_a_wild_variance_is_not_taken_for_bias(seed):
    result = bias_variance(split_of(sine(860, seed)), [MEAN, polynomial(5), polynomial(20)])
    assert [model.most_biased for model in result.models] == [True, False, False]


@pytest.mark.parametrize("truth", ["chance", "other_chance", "likeliest", "coded", "flag"])
def test_the_bayes_error_comes_from_probabilities_of_either_class_or_from_labels(truth):
    rng = np.random.default_rng(0)
    chance = rng.uniform(size=600)
    table = pd.DataFrame({"x": chance, "chance": chance, "other_chance": 1 - chance})
    table["y"] = np.where(rng.uniform(size=600) < chance, "yes", "no")
    table["likeliest"] = np.where(chance > 0.5, "yes", "no")
    table["coded"], table["flag"] = (chance > 0.5) * 1, chance <= 0.5
    split = split_of(table, {"truth": truth}, "log_loss")
    test, found = split.test_rows(), error_rates(split, [MEAN, LINE])
    errors = (
        np.minimum(test.x, 1 - test.x) if "chance" in truth else (test.y == "yes") != (test.x > 0.5)
    )
    assert found.bayes_error == pytest.approx(errors.mean())
    assert [rate for _, rate in found.models] == pytest.approx([0.5, 0.25], abs=0.08)


def test_without_a_truth_only_the_variance_is_told_apart():
    result = bias_variance(split_of(points(1_000)), [LINE])
    assert (result.noise, result.models[0].most_biased) == (None, False)
    assert result.models[0].variance == pytest.approx(2 / 70, rel=0.6)


@pytest.mark.parametrize("key", ["gapminder", "digits"])
def test_bias_and_variance_are_left_out_for_few_rows_and_for_classes(key):
    split = example_split(key)
    assert bias_variance(split, references_for(split.spec, split)) is None
