import numpy as np
import pytest
from scipy import stats

from scoring.inference.ranking import clearly_ahead, paired, resampled_losses, standings
from tests.scoring.contest import Contest


def test_a_paired_difference_is_that_of_the_rows_losses():
    contest = Contest(private=0)
    a, b = contest.model(0.3), contest.model(0.6)
    differences = (a - contest.outcome) ** 2 - (b - contest.outcome) ** 2
    expected = (differences.mean(), stats.sem(differences))
    assert paired(contest.tally(a), contest.tally(b)) == pytest.approx(expected)


def test_one_comparison_is_the_paired_t_test():
    contest = Contest(21, 0)
    a, b = contest.tally(contest.model(0.3)), contest.tally(contest.model(1.5))
    p_value = stats.ttest_rel(a.sums, b.sums).pvalue
    assert clearly_ahead(a, b, p_value * 1.01)
    assert not clearly_ahead(a, b, p_value * 0.99)
    assert not clearly_ahead(b, a, p_value * 1.01)


def test_winning_all_of_three_rows_proves_nothing():
    contest = Contest(3, 0, "accuracy")
    assert not clearly_ahead(contest.tally(contest.outcome), contest.tally(-contest.outcome))


def test_resampled_losses_vary_as_the_standard_error_says_and_are_paired():
    contest = Contest(private=0, rows_per_unit=4)
    a, b = contest.tally(contest.model(0.3)), contest.tally(contest.model(0.4))
    losses = resampled_losses([a, b], 1, 2000)
    assert losses.shape == (2000, 2)
    assert losses[:, 0].std() == pytest.approx(a.score.se, rel=0.06)
    assert (losses[:, 0] - losses[:, 1]).std() == pytest.approx(paired(a, b)[1], rel=0.06)


def test_ranges_follow_holms_method_in_any_size_of_chunk(monkeypatch):
    monkeypatch.setattr("scoring.inference.clear_counts.CHUNK", 5)
    contest = Contest(500, 0)
    tallies = [contest.tally(contest.model(sd)) for sd in np.linspace(0.3, 1.5, 12)]
    for own, found in zip(tallies, standings(tallies, np.ones(12, int), 0), strict=True):
        claims = sorted(
            (stats.ttest_rel(own.sums, other.sums, alternative=side).pvalue, side)
            for other in tallies
            for side in ("less", "greater")
            if other is not own
        )
        stop = next(k for k, (p_value, _) in enumerate(claims) if p_value > 0.05 / (22 - k))
        sides = [side for _, side in claims[:stop]]
        assert found.rank_low == 1 + sides.count("greater")
        assert found.rank_high == 12 - sides.count("less")
