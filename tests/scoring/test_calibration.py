"""A quick, seeded run of benchmarks/calibration.py. The bounds allow for its few runs."""

import pytest

from benchmarks.calibration import SIZES, flag_rates, flagged_per_class, rank_ranges


@pytest.mark.parametrize("size", SIZES)
def test_honest_teams_are_seldom_called_over_tuned(size):
    assert flag_rates("5 real steps", size, 250).over_tuned <= 0.03


def test_small_real_steps_are_proven_on_300_rows():
    assert flag_rates("30 small real steps", (300, 700), 60).tuning_risk <= 0.02


@pytest.mark.parametrize(
    ("kind", "runs", "least"),
    [("climber, 30 looks", 120, 0.55), ("late climber, 30 looks", 60, 0.5), ("blender", 30, 0.9)],
)
def test_tuners_are_caught_at_least_twice_as_often_as_by_a_z_test(kind, runs, least):
    rates = flag_rates(kind, (300, 700), runs)
    assert rates.over_tuned >= max(least, 2 * rates.z_test)


def test_real_models_chosen_by_the_public_score_are_caught():
    rates = flag_rates("scikit-learn: input hunter", (300, 700), 8)
    assert rates.either >= max(0.5, 2 * rates.z_test)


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
