import pytest

from scoring.inference.notices import notices
from tests.scoring.contest import Contest


def noticed(contest, teams, references=()):
    found = notices(contest.entries(teams), contest.entries(references, -1), contest.setting)
    return [(notice.kind, notice.keys) for notice in found]


@pytest.mark.parametrize("metric", ["mse", "rmse", "mae", "r2", "accuracy", "brier", "auc"])
@pytest.mark.parametrize("references", [0, 1])
def test_an_entry_that_reproduces_the_outcomes_is_noticed(metric, references):
    contest = Contest(metric=metric)
    looked_up = contest.outcome * (1 if contest.setting.metric.predicts == "number" else 1e6)
    teams = [contest.model(0.3), looked_up.round(4), contest.model(0.8)]
    assert noticed(contest, teams, [contest.model(0.4)] * references) == [("too_good", [2])]


def test_outcomes_under_a_little_noise_are_noticed_on_a_small_table():
    contest = Contest(21, 21)
    teams = [contest.model(0.3), contest.outcome + contest.noise(0.2)]
    assert noticed(contest, teams, [contest.model(0.4)]) == [("too_good", [2])]


def test_a_class_that_beats_a_weak_reference_is_not_noticed():
    contest = Contest()
    assert noticed(contest, [contest.model(0.4) for _ in range(5)], [contest.model(8)]) == []


def test_a_perfect_score_is_no_surprise_where_a_reference_comes_close():
    contest = Contest(metric="accuracy")
    nearly = contest.outcome.copy()
    nearly[:2] *= -1
    assert noticed(contest, [contest.outcome], [nearly]) == []


def test_teams_with_the_same_predictions_are_one_notice_unless_they_match_a_reference():
    contest = Contest()
    shared, line = contest.model(0.5), contest.model(0.4)
    teams = [shared, line, shared.round(2), line, contest.model(0.5), shared + contest.noise(0.01)]
    assert noticed(contest, teams, [line]) == [("same_predictions", [1, 3, 6])]


def test_a_large_group_is_named_in_short():
    contest = Contest()
    (notice,) = notices(contest.entries([contest.model(0.5)] * 30), [], contest.setting)
    assert notice.message.endswith("Team 1, Team 2, Team 3, Team 4 and 26 others.")
