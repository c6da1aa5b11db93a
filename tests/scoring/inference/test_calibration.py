"""A quick, seeded run of benchmarks/calibration.py. The bounds allow for its few runs."""

import pytest

from benchmarks.calibration import SIZES, flag_rates, flagged_per_class, metric_ranges, rank_ranges
from benchmarks.error_bars import with_few
from benchmarks.simulated_teams import HONEST_FITTERS
from benchmarks.simulated_worlds import uneven_weights


@pytest.mark.parametrize("size", SIZES)
def test_honest_teams_are_seldom_called_over_tuned(size):
    assert flag_rates("5 real steps", size, 250).over_tuned <= 0.03


@pytest.mark.parametrize("kind", [*HONEST_FITTERS, "30 small real steps", "29 real ideas"])
def test_honest_work_seldom_looks_like_following_the_board(kind):
    rates = flag_rates(kind, (21, 21), 40)
    assert (rates.tuning_risk <= 0.05, rates.implausibly_good) == (True, 0)


@pytest.mark.parametrize(
    ("kind", "feedback", "least"),
    [
        ("climber, 30 looks", "score", 0.9),
        ("climber, 15 looks", "score", 0.7),
        ("careless climber, 30 looks", "score", 0.65),
        ("29 real ideas, then climbs", "score", 0.8),
        ("input hunter", "score", 0.9),
        ("blender", "score", 0.9),
        ("climber, 100 looks", "ladder", 0.8),
    ],
)
def test_teams_that_follow_the_board_are_flagged(kind, feedback, least):
    assert flag_rates(kind, (100, 100), 25, feedback=feedback).tuning_risk >= least


@pytest.mark.parametrize(
    ("kind", "runs", "least"),
    [("climber, 30 looks", 80, 0.72), ("late climber, 30 looks", 60, 0.6), ("blender", 30, 0.9)],
)
def test_tuners_are_caught_at_least_twice_as_often_as_by_a_z_test(kind, runs, least):
    rates = flag_rates(kind, (300, 700), runs)
    assert rates.over_tuned >= max(least, 2 * rates.z_test)


def test_teams_with_one_kind_of_model_are_not_flagged_in_clumps():
    assert max(flagged_per_class("one shared error", (21, 21), 100)) <= 4


def test_the_ladder_halves_what_a_climber_gains_on_the_public_rows():
    score, ladder = (
        flag_rates("climber, 100 looks", (100, 100), 25, feedback=mode).gap
        for mode in ("score", "ladder")
    )
    assert 0 < ladder < score / 2


@pytest.mark.parametrize(
    ("teams", "noise", "rows", "runs", "widest"),
    [
        ("ten tied", "skewed", 21, 60, 20),
        ("spread out", "normal", 300, 60, 14),
        ("ten tied", "t(4)", 300, 100, 14),
        ("spread out", "t(4)", 3000, 15, 7.5),
    ],
)
def test_rank_ranges_hold_the_true_rank_and_are_no_wider_than_needed(
    teams, noise, rows, runs, widest
):
    held, width = rank_ranges(teams, noise, rows, runs)
    assert held >= 0.95
    assert width <= widest


def test_a_rare_class_does_not_raise_the_false_alarms_of_an_ordering():
    rates = flag_rates("one submission", (500, 500), 400, "auc", positives=0.02)
    assert rates.over_tuned <= 0.015  # a plain permutation test flags 2.5% of these


def test_very_uneven_weights_do_not_raise_the_false_alarms():
    rates = flag_rates("one submission", (200, 200), 800, "mae", weigh=uneven_weights)
    assert rates.over_tuned <= 0.02  # a plain permutation test flags 3% of these


def test_ranges_hold_the_true_rank_with_a_rare_class():
    assert metric_ranges("average_precision", 500, 60, positives=0.02)[0] >= 0.93


@pytest.mark.parametrize("metric", ["accuracy", "macro_f1, 10 classes", "f1, 3 outcomes"])
def test_a_climber_is_traced_through_its_labels_and_an_honest_team_is_not_flagged(metric):
    assert flag_rates("climber, 30 looks", (200, 200), 25, metric).tuning_risk >= 0.4
    assert flag_rates("29 real ideas", (200, 200), 25, metric).tuning_risk <= 0.08


@pytest.mark.parametrize("metric", ["auc, 10 classes", "auc+r2, 3 outcomes"])
def test_ranges_hold_the_true_rank_with_many_classes_or_outcomes(metric):
    assert metric_ranges(metric, 300, 30)[0] >= 0.93


@pytest.mark.parametrize("positives", [6, 20])
def test_two_standard_errors_hold_an_auc_with_few_positives(positives):
    ratio, held = with_few("auc", 1.47, positives, 400)
    assert held >= 0.92  # DeLong's alone holds it 80% to 90% of the time
    assert ratio <= 1.3
