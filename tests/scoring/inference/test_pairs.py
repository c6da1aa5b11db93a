import numpy as np
import pytest
from scipy import stats

from scoring.inference.pairs import compare
from scoring.inference.tally import Part
from scoring.metrics import METRICS


def part_of(outcome, units=None):
    rows = np.arange(len(outcome))
    return Part.of(rows, outcome, rows if units is None else units)


@pytest.mark.parametrize("rows", [30, 3000])
def test_the_interval_is_that_of_a_paired_t_test(rows):
    outcome, a, b = np.random.default_rng(0).normal(size=(3, rows)) * [[1], [0.5], [0.9]]
    found = compare(METRICS["mse"], part_of(outcome), a, b)
    test = stats.ttest_rel((outcome - b) ** 2, (outcome - a) ** 2)
    interval = [found.lead - found.margin, found.lead + found.margin]
    assert interval == pytest.approx(list(test.confidence_interval()))
    assert found.clear == (test.pvalue < 0.05)


def test_whole_units_drive_the_lead_and_those_that_tie_are_not_listed():
    outcome, units = np.zeros(6), np.array([0, 0, 1, 1, 2, 2])
    a, b = np.array([1.0, 1, 0, 0, 3, 0]), np.array([1.0, 1, 2, 2, 0, 0])
    assert compare(METRICS["mae"], part_of(outcome, units), a, b).drivers == [
        (2, 4 / 6),
        (4, -3 / 6),
    ]


def test_the_lead_is_positive_for_the_better_entry_where_higher_is_better():
    outcome = np.array([0, 1, 1, 0])
    assert compare(METRICS["accuracy"], part_of(outcome), outcome, np.zeros(4, int)).lead == 0.5
