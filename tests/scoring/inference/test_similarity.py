import numpy as np
import pytest

from scoring.inference.similarity import ROUNDING, originals, sketch
from scoring.inference.tally import Part, tally
from scoring.metrics import METRICS
from tests.scoring.contest import Contest


def matches(contest, *files):
    entries = [final.entry for final in contest.entries(files)]
    return originals([e.sketch for e in entries], [e.public for e in entries], ROUNDING).tolist()


@pytest.mark.parametrize("rows", [1, 200, 100_000])
def test_a_sketch_is_small_and_keeps_the_distance_between_predictions(rows):
    a, b = np.random.default_rng(0).normal(size=(2, rows))
    assert sketch(a).nbytes == 2048
    distance = np.linalg.norm(sketch(a)[2:] - sketch(b)[2:])
    assert distance == pytest.approx(np.sqrt(np.mean((a - b) ** 2)), rel=0.15)


@pytest.mark.parametrize("rows", [21, 5000])
@pytest.mark.parametrize("metric", ["mse", "r2", "log_loss"])
def test_rounded_predictions_match_their_original(rows, metric):
    contest = Contest(rows, rows, metric)
    model = contest.model(0.5)
    assert matches(contest, model, model + contest.noise(0.1), model.round(3)) == [0, 1, 0]


def test_a_rounded_constant_matches_its_original():
    contest = Contest()
    assert matches(contest, np.full(200, 6.70074), np.full(200, 6.701)) == [0, 0]


def test_perfect_predictions_match_in_single_precision():
    contest = Contest()
    assert matches(contest, contest.outcome, contest.outcome.astype(np.float32)) == [0, 0]


def test_very_accurate_models_are_still_told_apart():
    contest = Contest()
    files = (contest.outcome + contest.noise(1e-4) for _ in range(2))
    assert matches(contest, *files) == [0, 1]


def test_sharing_one_wild_prediction_is_not_being_identical():
    contest = Contest()
    a, b = contest.model(0.5), contest.model(0.5)
    a[0] = b[0] = 1e30
    assert matches(contest, a, b) == [0, 1]


def test_labels_that_differ_on_one_row_of_thousands_are_not_identical():
    contest = Contest(3000, 0, "accuracy")
    model = contest.model(0.5)
    changed = model.copy()
    changed[1234] *= -1
    assert matches(contest, model, changed, model) == [0, 1, 0]


def test_tiny_probabilities_with_clearly_different_scores_are_not_identical():
    rng, rows = np.random.default_rng(0), np.arange(200)
    part = Part.of(rows, rows % 2, rows)
    chances = (1e-20 * np.exp(rng.normal(skill * part.outcome)) for skill in (3, 0))
    files = [np.column_stack([1 - p, p]) for p in chances]
    tallies = [tally(METRICS["auc"], part, file) for file in files]
    assert originals([sketch(file) for file in files], tallies, ROUNDING).tolist() == [0, 1]
