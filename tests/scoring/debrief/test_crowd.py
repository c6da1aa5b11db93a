import numpy as np

from scoring.debrief.crowd import SAMPLE, HardUnit, Misses, Tier
from tests.scoring.definitions import target_of


def test_labels_are_put_to_a_vote():
    target, total = target_of("label", "abc"), None
    for labels in ([0, 2, 1], [2, 2, 0], [2, 1, 2]):
        total = target.add_entry(total, np.array(labels))
    assert target.combined(total, 3).tolist() == [2, 2, 0]


def test_a_unit_is_as_hard_as_its_mean_row_among_the_entries_that_predicted_it():
    misses, outcome = Misses(5), np.zeros(4)
    misses.add(np.arange(4), np.array([9.0, 0, 5, 6]), outcome)
    misses.add(np.array([3]), np.array([8.0]), outcome[:1])
    assert list(misses.hardest(np.array([0, 0, 1, 1, 2]), [*"abcde"]).items()) == [
        (3, HardUnit("d", 7, 6, 8, entries=2, rows=2, miss=6, equals=0)),
        (0, HardUnit("a", 9, 9, 9, entries=1, rows=2, miss=4.5, equals=0)),
    ]


def test_of_classes_the_hardest_row_is_the_one_whose_truth_got_least_belief():
    misses = Misses(2)
    chances = np.array([[0.25, 0.75], [0.5, 0.5]])
    misses.add(np.arange(2), *target_of("probability", "ab").answers(np.array([1, 0]), chances))
    hardest = misses.hardest(np.arange(2), ["b", "a"])
    assert [(row, unit.mean) for row, unit in hardest.items()] == [(1, 0.5), (0, 0.75)]


def test_a_tier_has_at_least_five_units():
    misses, rows = Misses(22), np.arange(22)
    misses.add(rows, rows // 2 * 1.0, np.zeros(22))
    assert misses.tiers(rows // 2) == [Tier(6, 7.5, 45 / 55), Tier(5, 2, 10 / 55)]
    assert misses.tiers(rows // 3) == []


def test_the_sample_is_bounded():
    misses, rows = Misses(5000), np.arange(5000)
    misses.add(rows, np.ones(5000), np.zeros(5000))
    assert len({guess.actual for guess in misses.sample(rows.tolist())}) == SAMPLE
