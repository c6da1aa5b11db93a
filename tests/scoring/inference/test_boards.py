import json
import subprocess
import sys
from dataclasses import asdict
from itertools import product

import numpy as np
import pytest

from scoring.inference.boards import Board, BoardRow, as_feedback, final_board, own_split_board
from scoring.inference.flags import FLAG_LABELS
from scoring.inference.notices import notices
from scoring.inference.ranking import paired
from scoring.metrics import METRICS
from tests.scoring.contest import Contest, by_key, kinds


def ranges(board):
    return [(row.rank, row.rank_low, row.rank_high) for row in board.rows if not row.reference]


@pytest.mark.parametrize("metric", METRICS)
def test_clear_differences_give_exact_ranks_with_references_among_them(metric):
    contest = Contest(2000, 0, metric)
    board = contest.public([contest.model(sd) for sd in (2, 0.1, 6)], [contest.model(1)])
    assert [row.key for row in board.rows] == [2, -1, 1, 3]
    assert ranges(board) == [(1, 1, 1), (2, 2, 2), (3, 3, 3)]
    assert [row.first_share for row in board.rows] == [1, None, 0, 0]
    assert board.flags == []


def test_teams_that_cannot_be_told_apart_could_all_be_first():
    contest = Contest(21, 0)
    board = contest.public([contest.model(0.5) for _ in range(7)] + [contest.truth + 4])
    assert [row.could_be_first for row in board.rows] == [True] * 7 + [False]
    assert [flag.message for flag in board.flags] == [
        "7 teams could be first: on 21 countries their scores can't be told apart."
    ]


def test_repeating_each_units_rows_adds_no_certainty():
    boards = []
    for rows_per_unit in (1, 20):
        contest = Contest(60, 0, rows_per_unit=rows_per_unit)
        boards.append(contest.public([contest.model(sd) for sd in np.linspace(0.3, 2, 8)]))
    assert ranges(boards[0]) == ranges(boards[1])
    assert boards[0].flags == boards[1].flags


def test_predictions_identical_up_to_rounding_share_a_rank_and_their_firsts():
    contest = Contest()
    model = contest.model(0.2)
    board = contest.public([model, contest.model(3), model.round(4)])
    assert ranges(board) == [(1, 1, 2), (1, 1, 2), (3, 3, 3)]
    assert [row.first_share for row in board.rows] == [0.5, 0.5, 0]


def test_different_predictions_with_equal_scores_share_a_rank():
    contest = Contest(21, 0, "accuracy")
    files = [contest.outcome * np.where(contest.units == row, -1, 1) for row in (3, 4)]
    assert ranges(contest.public(files)) == [(1, 1, 2), (1, 1, 2)]


@pytest.mark.parametrize("metric", ["mse", "rmse", "mae", "r2"])
@pytest.mark.parametrize("size", [1e4, 1e30])
def test_one_wild_prediction_is_last_and_leaves_the_others_as_they_were(metric, size):
    contest = Contest(100, 0, metric)
    sane = [contest.model(sd) for sd in np.linspace(0.3, 2, 10)]
    wild = contest.truth.copy()
    wild[5] = size
    before, after = contest.public(sane), contest.public([*sane, wild])
    assert after.rows[:10] == before.rows
    assert ranges(after)[10] == (11, 11, 11)
    assert (after.rows[10].first_share, kinds(after.rows[10])) == (0, ["one_row"])


@pytest.mark.parametrize(
    ("metric", "size"),
    [
        *product(METRICS, [(1, 2), (4, 4)]),
        *product(["rmse", "r2", "f1", "auc"], [(1, 0), (2, 1), (3, 0), (2, 2), (21, 21)]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_any_class_on_any_rows_gives_a_finite_and_consistent_board(metric, size):
    contest = Contest(*size, metric, supplied_division=True)
    model = contest.model(0.5)
    everyone = [contest.outcome, model, model, contest.truth * 0, contest.truth * 0 - 1e30]
    everyone += [np.where(contest.units == unit, 1e30, model) for unit in (0, sum(size) - 1)]
    for teams in ([], [model], [model, model], [contest.outcome] * 2, everyone):
        for references in ([], everyone):
            public, final = contest.public(teams, references), contest.final(teams, references)
            sides = contest.entries(teams), contest.entries(references, -1)
            for result in (as_feedback(public, contest.setting), *notices(*sides, contest.setting)):
                json.dumps(asdict(result), allow_nan=False)
            for board in (public, final):
                json.dumps(asdict(board), allow_nan=False)
                assert len(board.rows) == len(teams) + len(references)
                assert all(1 <= low <= rank <= high for rank, low, high in ranges(board))
                assert sum(r.first_share or 0 for r in board.rows) == pytest.approx(
                    int(bool(teams))
                )
                assert {k for part in (board, *board.rows) for k in kinds(part)} <= set(FLAG_LABELS)


def test_one_public_unit_separates_nobody_and_says_so():
    contest = Contest(1, 5)
    board = contest.public([contest.outcome, contest.outcome + 100])
    assert ranges(board) == [(1, 1, 2), (2, 1, 2)]
    assert kinds(board) == ["split_variance", "one_unit"]


def test_the_order_of_entries_does_not_change_the_board():
    contest = Contest()
    teams = contest.entries([contest.model(0.5) for _ in range(6)])
    one, other = (final_board(teams[::step], [], contest.setting) for step in (1, -1))
    assert [(r.key, r.first_share) for r in one.rows] == [
        (r.key, r.first_share) for r in other.rows
    ]
    assert ranges(one) == ranges(other)


def test_the_final_board_ranks_on_private_rows_with_the_other_scores_beside():
    contest = Contest()
    fitted = np.where(contest.is_public, contest.outcome, contest.model(2))
    teams = [
        contest.entry(1, fitted, public_rank=1),
        contest.entry(2, contest.truth, public_rank=2),
    ]
    first, second = final_board(teams, [], contest.setting).rows
    assert (first.key, first.rank_change, second.rank_change) == (2, 1, -1)
    losses = (fitted - contest.outcome) ** 2
    found = (second.public.score, second.score, second.overall.score)
    assert found == pytest.approx((0, losses[100:].mean(), losses.mean()))


def test_with_no_private_rows_the_final_board_is_the_public_one():
    contest = Contest(42, 0)
    files = [contest.outcome, contest.model(0.5)]
    public, final = contest.public(files), contest.final(files)
    assert ranges(final) == ranges(public)
    assert [row.score for row in final.rows] == [row.score for row in public.rows]
    assert kinds(final) == ["same_rows"]
    assert [(row.gap, row.flags) for row in final.rows] == [(None, [])] * 2


def test_feedback_is_rounded():
    contest = Contest(21, 0)
    board = contest.public([contest.model(0.5)])
    (exact,), (shown,) = board.rows, as_feedback(board, contest.setting).rows
    assert 0.1 < exact.se < 1
    assert (shown.score, shown.se) == (round(exact.score, 3), round(exact.se, 3))


def test_blind_feedback_lists_only_the_teams_by_name():
    contest = Contest(feedback="blind")
    board = contest.public([contest.model(3), contest.outcome], [contest.truth])
    assert as_feedback(board, contest.setting) == Board(
        [], [BoardRow(1, "Team 1"), BoardRow(2, "Team 2")]
    )


@pytest.mark.parametrize("metric", ["mse", "r2"])
def test_teams_with_their_own_splits_stand_against_the_reference_unranked(metric):
    teams = []
    for key, (own_sd, reference_sd) in enumerate([(0.5, 0.1), (1, 3)], 1):
        contest = Contest(42 + key, 0, metric, seed=key)
        entry = contest.entry(key, contest.model(own_sd)).entry
        teams.append((entry, contest.tally(contest.model(reference_sd))))
    board = own_split_board(teams, "the line", contest.setting)
    assert kinds(board) == ["own_splits", "same_rows"]
    assert [(row.key, row.rank, row.first_share) for row in board.rows] == [
        (2, None, None),
        (1, None, None),
    ]
    row, shown = by_key(board)[1], by_key(as_feedback(board, contest.setting))[1]
    assert row.baseline == teams[0][1].score.score
    assert row.versus == pytest.approx(row.score - row.baseline)
    assert row.versus_se == paired(teams[0][0].public, teams[0][1])[1]
    assert shown.versus == round(row.versus, teams[0][0].public.score.decimals) != row.versus


def test_the_boards_import_no_heavy_library():
    code = "import sys, scoring.inference.boards; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert not {b"django", b"pandas", b"scipy.stats", b"sklearn"} & set(loaded.split())
