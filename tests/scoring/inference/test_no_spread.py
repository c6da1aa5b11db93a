"""Rows that all lose the same don't show that the next one would."""

import numpy as np
import pandas as pd
import pytest

from scoring.debrief.choosing import mean_score
from scoring.debrief.groups import Breakdown, Grouping
from scoring.inference.entries import BoardConfig
from scoring.inference.extremes import implausibly_good
from scoring.inference.pooling import pooled
from scoring.inference.tally import Part, tally
from scoring.metrics import METRICS
from scoring.metrics.several import averaged
from scoring.targets import target_for

ROWS = np.arange(40)
Y = ROWS % 2
CHANCES = np.eye(2)[Y]
ACCURACY = METRICS["accuracy"]


def metric_of(name, classes="ab", **keys):
    return target_for(METRICS[name].bind(keys), "y", classes).metric


def scored(metric, predicted, outcome=Y, rows=ROWS, units=ROWS, weights=None):
    return tally(metric, Part.of(rows, outcome, units, weights), predicted)


def test_a_perfect_accuracy_is_as_uncertain_as_one_with_one_miss():
    one_miss = pd.Series(ROWS > 0).sem()
    assert scored(ACCURACY, Y).score.se == pytest.approx(one_miss)
    assert scored(ACCURACY, 1 - Y).score.se == pytest.approx(one_miss)


@pytest.mark.parametrize(
    ("metric", "outcome", "predicted", "se"),
    [
        (metric_of("brier"), Y, CHANCES, 1 / 40),
        (metric_of("log_loss"), Y, CHANCES.clip(0.01, 0.99), 1 / 40),
        (metric_of("cost", costs={"a": {"b": 8}, "b": {"a": 2}}), Y, Y, 8 / 40),
        (metric_of("map_at_k", k=1), 1 + Y[:, None], 1 + Y[:, None], 1 / 40),
        (METRICS["interval"].companions[0], Y, np.tile([-1, 0, 2], (40, 1)), 1 / 40),
        (metric_of("formula", loss="abs(y - p) > 1"), Y * 1.0, Y + 0.5, 1 / 40),
        # No outcome could move these.
        (metric_of("brier"), Y, np.full((40, 2), 1 / 2), 0),
        (metric_of("brier", "abc"), Y, np.full((40, 3), 1 / 3), 0),
        (metric_of("log_loss", "abc"), Y, np.full((40, 3), 1 / 3), 0),
        (metric_of("cost", costs={"a": {"b": 3}, "b": {"a": 9, "b": 3}}), Y, 0 * Y + 1, 0),
        # Nothing says how large another row's loss would be.
        (METRICS["mse"], Y * 1.0, Y * 1.0, 0),
        (METRICS["r2"], Y * 1.0, Y * 1.0, 0),
    ],
)
def test_the_standard_error_is_what_one_row_could_lose(metric, outcome, predicted, se):
    assert scored(metric, predicted, outcome).score.se == pytest.approx(se, abs=0)


@pytest.mark.parametrize("name", [n for n, m in METRICS.items() if m.bounded and m.linearized])
def test_no_perfect_score_of_classes_is_exact(name):
    metric = metric_of(name)
    assert scored(metric, CHANCES if metric.order_only else Y).score.se > 0.01


def test_units_and_weights_make_fewer_draws():
    assert scored(ACCURACY, Y, units=ROWS // 4).score.se == pytest.approx(1 / 10)
    assert scored(ACCURACY, Y, weights=0.3 * (ROWS < 8)).score.se == pytest.approx(1 / 8)
    assert scored(ACCURACY, Y, units=0 * ROWS).score.se == 0  # unknown, which a flag says


def test_several_outcomes_rounds_groups_and_means_of_entries_get_it_too():
    both = target_for(averaged([ACCURACY] * 2), ["y", "z"], {"y": "ab", "z": "ab"}).metric
    assert scored(both, CHANCES, CHANCES).score.se == pytest.approx(1 / 40)
    rounds = [scored(ACCURACY, Y, rows=rows) for rows in np.split(ROWS, [1, 10])]
    assert pooled(ACCURACY, rounds, [1, 9, 30]).score.se == pytest.approx(1 / 40)
    assert mean_score([scored(ACCURACY, Y)] * 3).se == pytest.approx(1 / 40)
    grouping, part = Grouping.of(pd.Series(["a"] * 10 + ["b"] * 30)), Part.of(ROWS, Y, ROWS)
    groups = Breakdown(grouping, ROWS, part, target_for(ACCURACY, "y", "ab")).scores(Y)
    assert [group.se for group in groups] == pytest.approx([1 / 10, 1 / 30])


def test_luck_is_allowed_for_once_in_doubting_a_perfect_score():
    # 3 / 40 is under a fifth of the reference's 0.4, but not with two standard errors on top.
    reference = scored(ACCURACY, np.where(ROWS < 16, 1 - Y, Y))
    config = BoardConfig(ACCURACY, "row", 0, constant=-0.5)
    assert implausibly_good([(scored(ACCURACY, Y), reference)], config)[0]
