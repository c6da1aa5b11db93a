"""The commonest metrics on fresh rows and at their edges. See also `test_every_metric`."""

import numpy as np
import pytest
from sklearn import metrics as sk

from scoring.inference.tally import Part, tally
from scoring.metrics import METRICS

NAMES = ["mse", "rmse", "mae", "r2", "accuracy", "log_loss", "brier", "auc"]
common_metrics = pytest.mark.parametrize("metric", [METRICS[n] for n in NAMES], ids=NAMES)


def draw(metric, rng, rows=200, classes=2, skill=1.5):
    if metric.predicts == "number":
        outcome = rng.normal(5, 2, rows)
        return outcome, outcome + rng.normal(0, 1.5 / skill, rows)
    outcome = rng.integers(classes, size=rows)
    # Whole-number evidence gives tied and extreme probabilities.
    odds = np.exp(skill * np.eye(classes)[outcome] + rng.normal(size=(rows, classes)).round())
    chances = odds / odds.sum(axis=1, keepdims=True)
    return outcome, chances.argmax(axis=1) if metric.predicts == "label" else chances


def scored(metric, outcome, predicted):
    rows = np.arange(len(outcome))
    return tally(metric, Part.of(rows, outcome, rows), predicted)


@common_metrics
def test_the_standard_error_is_the_spread_over_fresh_rows(metric):
    rng = np.random.default_rng(1)
    scores = [scored(metric, *draw(metric, rng)).score for _ in range(500)]
    spread = np.std([score.score for score in scores])
    assert np.mean([score.se for score in scores]) == pytest.approx(spread, rel=0.1)


@common_metrics
def test_perfect_predictions_fall_short_by_nothing(metric):
    outcome, _ = draw(metric, np.random.default_rng(4))
    perfect = np.eye(2)[outcome] if metric.predicts == "probability" else outcome
    score = scored(metric, outcome, perfect).score
    assert metric.shortfall(score.score) == pytest.approx(0, abs=1e-15)


@common_metrics
@pytest.mark.parametrize("rows", [1, 2, 3])
def test_a_few_rows_with_one_outcome_give_finite_numbers(metric, rows):
    outcome, predicted = draw(metric, np.random.default_rng(5), rows)
    found = scored(metric, np.full(rows, outcome[0]), predicted)
    assert np.isfinite([found.score.score, found.score.se, found.top_share, *found.sums]).all()


def test_r2_of_equal_outcomes_is_not_blown_up_by_rounding():
    assert scored(METRICS["r2"], np.full(3, 0.1), np.full(3, 0.2)).score.score == 0


def test_log_loss_clips_a_certain_mistake_as_scikit_learn_does():
    outcome, predicted = np.array([0, 1]), np.array([[0.0, 1.0], [0.0, 1.0]])
    found = scored(METRICS["log_loss"], outcome, predicted).score.score
    assert found == pytest.approx(sk.log_loss(outcome, predicted))


@pytest.mark.parametrize(("name", "expected"), [("log_loss", 36.0437), ("brier", 1.38)])
def test_a_class_that_training_lacks_was_given_no_probability(name, expected):
    found = scored(METRICS[name], np.array([-1]), np.array([[0.2, 0.3, 0.5]]))
    assert found.score.score == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("rows", "skill", "raised"), [(60, 0.1, False), (60, 1.5, True)])
def test_the_variance_of_auc_is_delongs_and_what_few_rows_leave_unseen(rows, skill, raised):
    outcome, predicted = draw(METRICS["auc"], np.random.default_rng(6), rows, skill=skill)
    positive, negative = predicted[outcome == 1, 1, None], predicted[outcome == 0, 1]
    wins = (positive > negative) + (positive == negative) / 2
    variance = sum(wins.mean(axis=a).var(ddof=1) / wins.shape[1 - a] for a in (0, 1))
    few = min(wins.shape)
    auc = (wins.mean() * few + 0.5) / (few + 1)
    modelled = 2 / 3 * (2 * auc**2 / (1 + auc) - auc**2)  # of Hanley and McNeil's Q2 - A²
    lacking = max(modelled - wins.mean(axis=np.argmax(wins.shape)).var(ddof=1), 0)
    assert (lacking > 0) == raised
    variance += lacking / (1 + (few / 20) ** 2) * (1 / few + 1 / (rows - few)) * rows / (rows - 1)
    assert scored(METRICS["auc"], outcome, predicted).score.se == pytest.approx(variance**0.5)
