import numpy as np
import pytest

from scoring.inference.ranking import paired
from scoring.inference.tally import MAX_BLOCKS, Part, Score, Tally, tally
from scoring.metrics import METRICS


def of_errors(errors, units=None, metric="mae"):
    rows = np.arange(len(errors))
    outcome = rows.astype(float)
    part = Part.of(rows, outcome, rows if units is None else np.array(units))
    return tally(METRICS[metric], part, outcome + errors)


def test_the_standard_error_has_n_minus_one_in_its_sd():
    score = of_errors([1, 2, 6]).score
    assert (score.score, score.se, score.n) == pytest.approx((3, (7 / 3) ** 0.5, 3))


def test_rows_of_one_unit_count_as_one_draw():
    # The mean is 3, and the units' deviations are -3, 3 and 0.
    found = of_errors([1, 2, 6, 3], units=[7, 7, 2, 9])
    assert found.units == 3
    assert found.score.se == pytest.approx((3 / 2 * 18) ** 0.5 / 4)


def test_many_units_fold_into_blocks_and_keep_their_exact_score():
    errors = np.random.default_rng(0).exponential(size=5000)
    found = of_errors(errors)
    assert (len(found.sums), found.sizes.sum(), found.units) == (MAX_BLOCKS, 5000, 5000)
    assert found.loss == pytest.approx(errors.mean())
    assert found.score.se == pytest.approx(errors.std(ddof=1) / 5000**0.5)


@pytest.mark.parametrize("metric", ["mse", "rmse", "r2"])
def test_the_worst_units_share_is_of_the_squared_errors(metric):
    assert of_errors([1, 1, 0, 4], metric=metric).top_share == pytest.approx(16 / 18)


@pytest.mark.parametrize(
    ("metric", "floor"), [("mse", 4), ("rmse", 2), ("mae", 0.2), ("r2", 4 / 2 - 1)]
)
def test_the_floor_is_a_twentieth_of_the_mean_loss(metric, floor):
    # The squared errors average 80, and the outcomes 0 to 4 have variance 2.
    assert of_errors([0, 0, 0, 0, 20], metric=metric).floor == pytest.approx(floor)


def test_equal_losses_have_a_standard_error_of_exactly_zero():
    assert of_errors(np.full(7, 1e30), metric="mse").score.se == 0


@pytest.mark.parametrize("size", [1e-6, 1, 1e29])
def test_rounded_sums_take_half_the_room_and_change_no_figure(size):
    errors = np.random.default_rng(0).normal(size=(2, 900))
    a, b = (of_errors(size * own, metric="mse") for own in (errors[0], errors[0] + errors[1] / 100))
    stored = [Tally.from_bytes(own.to_bytes(exact=False)) for own in (a, b)]
    assert len(a.to_bytes(exact=False)) < 3.6 * 900 < 6.5 * 900 < len(a.to_bytes())
    assert (stored[0].score, stored[0].loss) == (a.score, a.loss)
    assert np.array_equal(Tally.from_bytes(a.to_bytes()).sums, a.sums)
    differences = (a.sums - b.sums) / size**2
    se = differences.std(ddof=1) / 30
    found = np.array(paired(*stored)) / size**2
    assert found == pytest.approx([differences.mean(), se], abs=1e-3 * se)


def test_sums_that_differ_only_in_their_last_digits_are_not_rounded():
    before = of_errors(1e6 + np.random.default_rng(0).normal(size=900))
    assert np.array_equal(Tally.from_bytes(before.to_bytes(exact=False)).sums, before.sums)


def test_a_tally_of_the_first_release_is_read():
    stored = Tally.from_bytes(np.array([3, 0.5, 4, 2, 0.75, 0.1, 9, 3, 1, 3], "<f8").tobytes())
    assert (stored.score, stored.loss, list(stored.sizes)) == (Score(3, 0.5, 4), 3, [1, 3])


def test_a_tally_survives_storage():
    before = of_errors([1, 2, 6, 3], units=[7, 7, 2, 9])
    after = Tally.from_bytes(before.to_bytes())
    assert (after.score, after.units, after.floor) == (before.score, 3, 0.15)
    assert (after.top_share, list(after.sums), list(after.sizes)) == (0.5, [6, 3, 3], [1, 2, 1])


@pytest.mark.parametrize(
    ("exact", "shown"),
    [
        ((56.61234, 15.84567), (56.6, 15.8)),
        ((0.912345678, 0.00456789), (0.91235, 0.00457)),
        ((1234567.0, 45678.0), (1234600, 45700)),
        ((1.23456, 0.0), (1.23, 0)),
        ((0.0, 0.0), (0, 0)),
    ],
)
def test_feedback_is_rounded_to_the_third_digit_of_the_standard_error(exact, shown):
    assert Score(*exact, 21).rounded() == Score(*shown, 21)
