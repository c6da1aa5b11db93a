from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from benchmarks.refits import flag_rates, ordering
from scoring.inference.entries import BoardConfig
from scoring.refits.boards import revealed_board, splits_board
from scoring.refits.folds import Folds
from scoring.refits.honesty import implausible
from scoring.refits.methods import side_by_side
from scoring.refits.results import RefitEntry
from scoring.refits.scorer import RefitScorer, refit_reference
from scoring.spec import Reference
from tests.scoring.cases import CASES, shops
from tests.scoring.definitions import points, split_of

MODELS = {
    "line": Reference(name="line", model="linear"),
    "mean": Reference(name="mean", model="constant"),
    "near": Reference(name="near", model="knn", k=9),
    "nearest": Reference(name="nearest", model="knn", k=1),
}


class Contest:
    def __init__(self, split, count=10):
        self.folds, self.config = Folds.of(split, count), BoardConfig(split.metric, "row", 1)
        self.scorer = RefitScorer(self.folds)
        checked = split.training_positions[np.concatenate(self.folds.checked)]
        self.actual = split.outcomes(np.append(checked, np.tile(split.test_positions(), count)))

    def fitted(self, model):
        return refit_reference(MODELS[model], self.folds)

    def entry(self, key, said, **fields):
        name, values = (said, self.fitted(said)) if isinstance(said, str) else (str(key), said)
        cv, revealed = self.scorer.cross_validate(values), self.scorer.reveal(values)
        return RefitEntry(key, name, cv, revealed, **fields)

    def peeking(self, share):
        """The line, moved this far toward the checked rows' outcomes."""
        values, checked = self.fitted("line"), slice(self.folds.checks)
        values[checked] = share * self.actual[checked] + (1 - share) * values[checked]
        return values


def by_key(board):
    return {row.key: row for row in board.rows}


def kinds(part):
    return [flag.kind for flag in part.flags]


@pytest.fixture(scope="module")
def contest():
    return Contest(split_of(points(300)))


def test_wins_are_shared_and_a_copy_takes_none_and_a_leak_is_found_at_the_reveal(contest):
    said = ["line", contest.fitted("line") * (1 + 1e-10), "near", "mean"]
    said += [contest.peeking(1), contest.peeking(0.95)]
    teams = [contest.entry(key, own) for key, own in enumerate(said, 1)]
    references = [contest.entry(-1, "line"), contest.entry(-2, "mean")]
    board = splits_board(
        [RefitEntry(t.key, t.name, t.cv) for t in teams], references, contest.config
    )
    rows = by_key(board)
    assert kinds(board)[0] == "self_reported"
    assert [rows[key].rank for key in range(1, 7)] == [1, 1, 3, 4, None, None]
    assert (rows[4].rank_low, rows[4].n, [*rows][-2:]) == (4, 210, [5, 6])
    assert kinds(rows[5]) == kinds(rows[6]) == ["implausibly_good"]
    wins = np.less(rows[1].split_scores, rows[3].split_scores).mean()
    shares = [rows[key].win_share for key in (1, 2, 3, 4, 5, -1)]
    assert shares == pytest.approx([wins / 2, wins / 2, 1 - wins, 0, None, None])
    assert (rows[1].hidden, rows[1].movement) == (None, None)

    teams.append(contest.entry(7, contest.peeking(0.3)))
    assert splits_board(teams, references, contest.config).rows[0].key == 7
    rows = by_key(board := revealed_board(teams, references, contest.config))
    assert "self_reported" not in kinds(board)
    assert [rows[key].rank for key in range(1, 8)] == [1, 1, 3, 4, None, None, None]
    assert [key for key in range(1, 8) if "refit_leaks" in kinds(rows[key])] == [5, 6, 7]
    assert (rows[1].n, rows[1].cv.n, rows[1].hidden.n) == (300, 210, 90)


def test_the_hidden_rows_bear_out_a_method_that_really_is_perfect(contest):
    teams = [contest.entry(1, contest.actual), contest.entry(2, contest.peeking(1))]
    assert [row.rank for row in splits_board(teams, [], contest.config).rows] == [None, None]
    assert [row.rank for row in revealed_board(teams, [], contest.config).rows] == [1, None]
    assert (
        splits_board([], [], contest.config).rows
        == revealed_board([], [], contest.config).rows
        == []
    )


def test_a_classifier_with_no_checked_error_may_have_a_hidden_one():
    own = Contest(split_of(points(300), {"outcome": "label"}, "accuracy"), 5)
    teams = []
    for key, errors in ((1, 2), (2, 15)):
        said = own.actual.copy()
        said[own.folds.checks :].reshape(5, -1)[:, :errors] ^= 1
        teams.append(own.entry(key, said))
    board = revealed_board(teams, [own.entry(-1, "line")], own.config)
    assert [(row.key, row.rank) for row in board.rows if row.key > 0] == [(1, 1), (2, None)]


@pytest.mark.parametrize("name", ["rmse", "r2", "formula", "accuracy", "mcc", "cost"])
def test_a_copy_of_the_outcomes_is_too_good_under_any_kind_of_score(name):
    case = CASES[name][0]
    own = Contest(split_of(shops(case.outcomes, 120), score={"metric": name, **case.keys}), 5)
    references = [own.entry(-1, "line")]
    assert implausible([own.entry(1, np.asarray(own.actual))], references, own.config)
    assert not implausible([own.entry(1, "near")], references, own.config)


def test_only_a_split_by_chance_can_show_a_leak():
    table = points(300).assign(part=["Train", "Train", "Test"] * 100)
    own = Contest(split_of(table, split={"kind": "column", "column": "part"}))
    board = revealed_board([own.entry(1, own.peeking(0.5))], [], own.config)
    assert (board.rows[0].rank, board.rows[0].flags) == (1, [])


@pytest.mark.parametrize("count", [5, 3])
def test_own_splits_are_set_against_the_reference_and_ranked_once_their_rows_are_the_same(count):
    split = split_of(points(300), split={"kind": "per_team"})
    teams, shared = [], Contest(split, count)
    for key, model in enumerate(["line", "nearest", "mean", None], 1):
        own = Contest(split.resplit(key), count)
        teams.append(own.entry(key, model or own.peeking(1), baseline=own.entry(-1, "line")))
    references = [shared.entry(-1, "line")]
    board = splits_board(teams, references, shared.config, own_splits=True)
    assert kinds(board) == ["self_reported", "own_splits"]
    assert [(row.key, row.rank, row.win_share) for row in board.rows] == [
        (n, None, None) for n in (1, 2, 3, 4)
    ]
    assert board.rows[0].versus == 0
    assert board.rows[1].versus == pytest.approx(
        teams[1].cv.tally.loss - teams[1].baseline.cv.tally.loss
    )
    rows = by_key(revealed_board(teams, references, shared.config, own_splits=True))
    assert [rows[key].rank for key in range(1, 5)] == (
        [1, 2, 3, None] if count == 5 else [None] * 4
    )
    assert kinds(rows[4]) == ["implausibly_good", "refit_leaks"]


def test_a_students_methods_are_paired_by_unit(contest):
    methods = [
        contest.entry(1, "nearest"),
        contest.entry(2, contest.peeking(1)),
        contest.entry(3, "line"),
    ]
    rows = side_by_side(
        methods, [contest.entry(-1, "line"), contest.entry(-2, "mean")], contest.config
    )
    assert [(row.key, row.best) for row in rows] == [
        (-1, False),
        (3, True),
        (1, False),
        (-2, False),
        (2, False),
    ]
    checks, checked = contest.folds.checks, np.concatenate(contest.folds.checked)
    losses = (
        np.square(contest.fitted(model) - contest.actual)[:checks] for model in ("line", "nearest")
    )
    test = stats.ttest_rel(*(np.bincount(checked, own) / 2 for own in losses))
    found = rows[2].versus_best
    low, high = test.confidence_interval()
    margin = stats.t.ppf(0.975, test.df) * found.se
    assert (found.lead, margin) == pytest.approx(((low + high) / 2, (high - low) / 2))
    assert found.clear
    nearest, line = dict(rows[2].versus_references), dict(rows[1].versus_references)
    assert nearest["mean"].lead > 0 == line["line"].lead
    assert list(nearest) == ["line", "mean"]
    assert kinds(rows[4]) == ["implausibly_good"]


@pytest.mark.parametrize(("t", "clear"), [(2.2, False), (2.5, True)])
def test_comparisons_allow_for_shared_fits(contest, t, clear):
    """Alone, two teams would be told apart from t = 1.97."""
    first = contest.entry(1, "line")
    tally = first.cv.tally
    noise = stats.zscore(np.random.default_rng(0).normal(size=tally.units), ddof=1)
    worse = replace(tally, sums=tally.sums + noise + t / np.sqrt(tally.units))
    second = RefitEntry(2, "", replace(first.cv, tally=worse, sketch=first.cv.sketch + 1))
    rows = by_key(splits_board([first, second], [], contest.config))
    assert (rows[2].rank_low, rows[1].se) == (1 + clear, tally.score.se)


@pytest.mark.integration
def test_a_quick_seeded_run_of_the_calibration():
    public, _, refits, revealed = ordering("varied", "mse", "random", 40)
    assert revealed[0] < 0.11 and refits[0] < 0.7 * public[0]
    assert min(refits[3], revealed[3]) >= 0.85
    rates = flag_rates("mse", 60)
    assert np.mean([own[1] for name, own in rates.items() if name.startswith("honest")]) < 0.04
    assert rates["forest fitted on all training rows"][1] > 0.95
    assert rates["chosen outside the loop, all noise"][1] > 0.6
