from dataclasses import replace

import numpy as np
import pytest

from scoring.inference.boards import final_board
from scoring.inference.tuning.over_tuning import gaps
from tests.scoring.contest import Contest, by_key, kinds


def tuned(contest, model, pull=0.3):
    return model + pull * contest.is_public * (contest.outcome - model)


@pytest.mark.parametrize("teams", [1, 2, 3, 4, 19])
def test_the_gap_is_the_coefficient_of_being_private(teams):
    contest = Contest(40, 60)
    files = [contest.model(0.5) for _ in range(teams)]
    early, reference = contest.model(1), contest.model(0.4)
    entries = [*contest.entries(files[:-1]), contest.entry(teams, files[-1], early)]
    found = gaps(entries, contest.entries([reference], -1), contest.setting)[-1]

    losses = (np.array([early, reference, *files]) - contest.outcome) ** 2
    others = [np.median(losses[2:-1], axis=0)] if teams > 1 else []
    design = np.column_stack([~contest.is_public, np.ones(100), *losses[:2], *others])
    coefficients, (squares,), *_ = np.linalg.lstsq(design, losses[-1])
    variance = squares / (100 - design.shape[1]) * np.linalg.inv(design.T @ design)[0, 0]
    assert (found.gap, found.se) == pytest.approx((coefficients[0], variance**0.5))


@pytest.mark.parametrize("metric", ["mse", "rmse", "r2"])
def test_with_nothing_to_allow_for_the_gap_is_private_less_public(metric):
    contest = Contest(metric=metric)
    (team,) = contest.entries([contest.model(0.5)])
    (found,) = gaps([team], [], contest.setting)
    assert found.gap == pytest.approx(team.private.loss - team.entry.public.loss)


@pytest.mark.parametrize("metric", ["mse", "rmse", "mae", "r2", "brier", "auc"])
@pytest.mark.parametrize("size", [(300, 300), (1500, 6000)])
def test_only_the_team_that_fitted_the_public_rows_is_flagged(metric, size):
    contest = Contest(*size, metric)
    model = contest.model(0.5)
    teams = [contest.entry(1, tuned(contest, model), model), contest.entry(2, contest.model(0.5))]
    rows = by_key(final_board(teams, contest.entries([contest.model(0.4)], -1), contest.setting))
    assert [kinds(rows[key]) for key in (1, 2, -1)] == [["over_tuned"], [], []]
    assert rows[1].gap > 3 * rows[1].gap_se


@pytest.mark.parametrize(("copies", "pull", "flagged"), [(2, 0.12, 2), (5, 0.12, 0), (5, 0.5, 5)])
def test_many_teams_with_one_model_are_flagged_only_on_stronger_evidence(copies, pull, flagged):
    contest = Contest(300, 300)
    model = contest.model(0.5)
    others = [contest.model(0.5) for _ in range(15)]
    board = contest.final([*others, *[tuned(contest, model, pull)] * copies], [contest.truth])
    assert sum("over_tuned" in kinds(row) for row in board.rows if row.key > 15) == flagged


def test_a_copy_of_a_reference_has_no_gap():
    contest = Contest()
    model = contest.model(0.5)
    row = by_key(contest.final([model], [model]))[1]
    assert (row.gap, row.gap_se, row.flags) == (0, 0, [])


def test_a_wild_reference_does_not_hide_a_tuned_team():
    contest = Contest(300, 300)
    model, wild = contest.model(0.5), contest.model(0.5)
    wild[3] = 1e30
    assert kinds(by_key(contest.final([tuned(contest, model)], [wild, model]))[1]) == ["over_tuned"]


@pytest.mark.parametrize("with_reference", [True, False])
@pytest.mark.parametrize("shift", [0, 2])
def test_where_supplied_parts_differ_nobody_is_flagged(shift, with_reference):
    contest = Contest(300, 300, seed=1, supplied_division=True)
    contest.outcome += shift * ~contest.is_public
    model = contest.model(0.5)
    references = contest.entries([contest.model(0.4)] * with_reference, -1)
    team = contest.entry(1, tuned(contest, model), model)
    board = final_board([team], references, contest.setting)
    expected = (["parts_differ"], []) if shift else ([], ["over_tuned"])
    assert (kinds(board), kinds(by_key(board)[1])) == expected
    assert by_key(board)[1].gap > 0


@pytest.mark.parametrize("real", [True, False])
def test_an_early_submission_is_allowed_for_only_if_the_private_rows_confirm_its_gain(real):
    contest = Contest(300, 300)
    first = contest.model(1.5)
    early = contest.truth + (first - contest.truth) / 3 if real else tuned(contest, first)
    team = contest.entry(1, tuned(contest, early), first)
    pair = (contest.tally(early), contest.tally(early, ~contest.is_public))
    found, from_first, from_early = (
        gaps([replace(team, **fields)], [], contest.setting)
        for fields in ({"early": pair}, {}, {"first": pair})
    )
    assert from_first != from_early
    assert found == (from_early if real else from_first)
