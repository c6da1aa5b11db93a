"""Errors that last from one time to the next widen every standard error of a split by time."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.forecasts import (
    ar1,
    rates,
    simulated,
    split_by_time,
    table_of,
    told_apart,
    wandering_slope,
)
from scoring.grading.boards import TalliedBoard
from scoring.grading.clearly_worse import clearly_worse
from scoring.inference.boards import final_board, ranked
from scoring.inference.entries import BoardConfig, Entry, FinalEntry
from scoring.inference.pairs import compare
from scoring.inference.persistence import Persistence, widening
from scoring.inference.pooling import pooled
from scoring.inference.ranking import clearly_ahead, paired, resampled_losses, standings
from scoring.inference.similarity import sketch
from scoring.inference.tally import Tally, tally
from scoring.inference.tuning.history import beats_ladder
from scoring.metrics import METRICS
from scoring.preview.summary import preview
from scoring.refits.folds import Folds
from scoring.refits.scorer import RefitScorer
from scoring.splits import Split, corrected
from scoring.splits.layout import ID
from tests.scoring.definitions import split_of

BY_TIME = {"kind": "time", "column": "t", "hidden": 0.1}


def sales(likeness, days=600, shops=1, seed=0):
    return table_of(ar1(likeness, np.random.default_rng(seed), days, shops))


@pytest.fixture(scope="module")
def split():
    return split_by_time(sales(0.8), 60)


def private_widening(table, inputs=("t",), outcome="y", metric="mse", **sections):
    data = {"inputs": list(inputs), "outcome": outcome}
    return split_of(table, data, metric, split=BY_TIME, **sections).hidden().private.widening


def with_lead(split, t):
    """Predictions whose squared errors differ by t standard errors of independent blocks."""
    part = split.hidden().private
    # As for several series, where every pair has the whole widening.
    part = replace(part, persistence=part.persistence._replace(noise=0))
    steps = np.resize([1.0, -1.0, 0.5, -0.5, 0.0], 10)
    excess = (steps + t * stats.sem(steps))[part.units]
    outcome = split.test_rows()["y"].to_numpy()
    better, worse = outcome + 3, outcome + 3
    worse[part.rows] = part.outcome - np.sqrt(9 + excess)
    return part, better, worse


@pytest.mark.parametrize(("blocks", "strength", "reach"), [(10, 5, 20), (3, 200, 300), (20, 1, 4)])
def test_the_widening_is_that_of_the_rows_covariance(blocks, strength, reach):
    rows = np.arange(30 * blocks)
    drift = strength / (2 * reach) * np.exp(-np.abs(rows[:, None] - rows) / reach)
    of_blocks = (np.eye(len(rows)) + drift).reshape(blocks, 30, blocks, 30).sum(axis=(1, 3))
    spread = (np.trace(of_blocks) - of_blocks.sum() / blocks) / (blocks - 1)
    expected = np.sqrt(of_blocks.sum() / (blocks * spread))
    found = widening(Persistence(strength, reach), blocks, len(rows))
    assert found == pytest.approx(expected, rel=2e-3)


def test_equal_forecasts_keep_first_place_where_errors_persist():
    found = rates(simulated("AR(1), 0.8", 200, 80), 60)
    assert found.unwidened < 0.8 and found.held >= 0.9


def test_independent_errors_are_seldom_widened():
    widenings = [private_widening(sales(0, seed=seed)) for seed in range(20)]
    assert np.median(widenings) == 1 and np.mean(widenings) < 1.05


@pytest.mark.parametrize("share", [0.97, 1.03])
def test_scores_pairs_ranks_and_grades_agree_on_what_is_clear(split, share):
    wider = split.hidden().private.widening
    assert 1.8 < wider < 2.8  # 2.1 for the true process
    part, *predicted = with_lead(split, share * wider * stats.t.ppf(0.975, 9))
    a, b = (tally(split.metric, part, own) for own in predicted)
    assert b.score.se == pytest.approx(wider * stats.sem(b.sums / 3))
    pair = compare(split.metric, part, *predicted)
    assert pair.se == pytest.approx(b.score.se) == paired(b, a)[1]
    assert (pair.lead > pair.margin) == pair.clear == clearly_ahead(a, b) == (share > 1)
    first, second = zip(map(sketch, predicted), (a, b), strict=True)
    entries = [(Entry(key, "", *own), own[1]) for key, own in enumerate((first, second), 1)]
    board = ranked(entries, BoardConfig(split.metric, "time block", 0))
    assert board.rows[1].rank_low == 1 + (share > 1)
    assert f"{wider:.1f} times as wide" in board.flags[-1].message
    graded = TalliedBoard.of({1: first, 2: second}, {"bar": first}, 1)
    assert graded.within_noise("bar").tolist() == [True, share < 1]
    assert graded.best_ranks.tolist() == [1, 1 + (share > 1)]


def forecasts(split, shift=0.0, weekend=0.0, noise=0.0):
    """The true mean, and one that is off."""
    rows = split.test_rows()
    mean, busy = rows["mean"].to_numpy(), pd.to_datetime(rows["t"]).dt.day_of_week.to_numpy() > 4
    noise *= np.random.default_rng(0).normal(size=len(rows))
    return mean, mean + shift + weekend * (busy - 2 / 7) + noise


def pairs_se(part, a, b):
    """The formula of docs/statistics.md, row by row."""
    a, b = (part.outcome - own[part.rows] for own in (a, b))
    whole, of_a, of_b = (
        pd.Series(x).groupby(part.units).mean().sem() for x in (b * b - a * a, a, b)
    )
    (strength, reach, noise), rows, blocks = (
        part.persistence,
        np.arange(len(a)),
        len(part.unit_sizes),
    )
    drift = strength / (2 * reach) * np.exp(-np.abs(rows[:, None] - rows) / reach)
    of_means = noise * (np.eye(len(a)) + drift).reshape(blocks, -1, blocks, len(a) // blocks).mean(
        (1, 3)
    )
    usual = (np.trace(of_means) - of_means.sum() / blocks) / (blocks - 1) / blocks
    lasting = 4 * max(min(of_a, of_b) ** 2, usual / 2) * (np.mean(a - b) ** 2 + np.var(a - b) / 2)
    return np.sqrt(whole**2 + (part.widening**2 - 1) * min(whole**2, lasting))


@pytest.mark.parametrize(
    ("off", "narrower"), [({"shift": 0.5}, False), ({"weekend": 6}, True), ({"noise": 3}, True)]
)
def test_a_pair_is_widened_by_what_can_last_of_its_difference(split, off, narrower):
    part, predicted = split.hidden().private, forecasts(split, **off)
    a, b = (Tally.from_bytes(tally(split.metric, part, own).to_bytes()) for own in predicted)
    expected = pairs_se(part, *predicted)
    assert paired(a, b)[1] == pytest.approx(expected) == compare(split.metric, part, *predicted).se
    whole = part.widening * stats.sem((a.sums - b.sums) / 3)
    assert expected < 0.7 * whole if narrower else expected == pytest.approx(whole)
    gaps = np.diff(resampled_losses([a, b], 0, 1000))
    graded = TalliedBoard.of({1: (sketch(predicted[1]), b)}, {"bar": (sketch(predicted[0]), a)}, 1)
    for drawn in (gaps, [np.diff(graded.redrawn([draw]).losses) for draw in range(500)]):
        assert np.std(drawn) == pytest.approx(expected * np.sqrt(0.9), rel=0.1)


def test_ranks_and_grades_follow_each_pairs_own_widening(split, monkeypatch):
    monkeypatch.setattr("scoring.inference.clear_counts.CHUNK", 2)
    part, rng = split.hidden().private, np.random.default_rng(0)
    predicted = [forecasts(split, *rng.normal(0, [1, 4, 2]) * (k % 3))[1] for k in range(60)]
    leads = []
    for own in np.reshape(predicted, (-1, 3, 60)):
        tallies = [replace(tally(split.metric, part, p), floor=0) for p in own]  # none is wild
        entries = {key: (sketch(own[key]), tallies[key]) for key in range(3)}
        graded = TalliedBoard.of(entries, {"bar": entries[0]}, 1)
        for one, standing in enumerate(standings(tallies, np.ones(3, int), 0)):
            rivals = [other for other in range(3) if other != one]
            t = [
                (tallies[one].loss - tallies[r].loss) / pairs_se(part, *own[[one, r]])
                for r in rivals
            ]
            bars = stats.t.isf(0.05 / np.array([4, 3]), 9)  # Holm's steps
            clear = np.sort(np.abs(t))[::-1] > bars
            found = np.array(t)[np.argsort(-np.abs(t))][clear.cumprod() > 0]
            assert (
                standing.rank_low
                == 1 + (found > 0).sum()
                <= graded.best_ranks[graded.place_of[one]]
            )
            assert standing.rank_high == 3 - (found < 0).sum()
            if one and t[0] > stats.t.isf(0.025, 9):
                assert not graded.within_noise("bar")[graded.place_of[one]]
            leads += list(found)
    assert 20 < len(leads) < 100


def test_under_a_drift_a_clear_lead_shows_and_a_shift_buys_no_place_within_noise():
    found = told_apart(simulated("AR(1), 0.8", 400, 40), 60, ["mse"]).loc["mse"]
    assert found["clear"].iloc[:4].mean() < 0.08
    assert found["clear, whole"]["true, constant"] < 0.2 < 0.5 < found["clear"]["true, constant"]
    assert found["graded"]["true, weekends off and high"] > 0.6


def test_a_period_that_drifted_past_both_forecasts_proves_no_more_under_a_root(split):
    part, rmse = split.hidden().private, METRICS["rmse"]
    mean, _ = forecasts(split)
    low, high = mean + 3.7, mean + 4.3
    a, b = (Tally.from_bytes(tally(rmse, part, own).to_bytes()) for own in (low, high))
    roots = [np.sqrt(np.mean((part.outcome - own[part.rows]) ** 2)) for own in (low, high)]
    expected = pairs_se(part, low, high) / sum(roots)
    assert paired(a, b)[1] == pytest.approx(expected) == compare(rmse, part, low, high).se
    assert expected > 5 * part.widening * stats.sem((a.sums - b.sums) / 3)
    found = told_apart(simulated("AR(1), 0.95", 400, 15), 60, ["mse", "rmse"])
    assert found.loc["rmse"].iloc[0].equals(found.loc["mse"].iloc[0])


def test_redraws_under_a_root_are_as_unsure_as_its_pairs(split):
    part, (mean, _) = split.hidden().private, forecasts(split)
    close = split.test_rows()["y"].to_numpy() - mean
    predicted = [mean + close[part.rows].mean() + off for off in (0.8, 1.0)]
    shares = []
    for metric in ("mse", "rmse"):
        a, b = (tally(METRICS[metric], part, own) for own in predicted)
        assert not clearly_ahead(a, b)
        shares.append([one.first_share for one in standings([a, b], np.ones(2, int), 0)])
    assert shares[1] == pytest.approx(shares[0]) and shares[1][0] < 0.95
    graded = TalliedBoard.of({1: (sketch(predicted[0]), a), 2: (sketch(predicted[1]), b)}, {}, 1)
    first = np.mean([graded.redrawn([draw]).ranks[0] == 1 for draw in range(400)])
    assert first == pytest.approx(shares[1][0], abs=0.07)


def test_a_forecast_that_follows_the_drift_does_not_hide_its_rivals(split):
    part, (mean, _) = split.hidden().private, forecasts(split)
    follows = split.test_rows()["y"].to_numpy() + 0.5
    a, b = (tally(split.metric, part, own) for own in (follows, mean))
    assert paired(a, b)[1] == pytest.approx(pairs_se(part, follows, mean), rel=0.02)
    assert paired(a, b)[1] > 1.3 * stats.sem((a.sums - b.sums) / 3)


@pytest.mark.parametrize("days", [1500, 9000])  # the longer is read three days at a time
def test_the_noise_is_measured_for_a_row(days):
    rng = np.random.default_rng(0)
    table = table_of(ar1(0.97, rng, days) + 2 * ar1(0, rng, days))
    assert split_by_time(table, 100).persistence.noise == pytest.approx(4, rel=0.2)


def test_a_long_period_is_folded_with_little_error():
    split = split_by_time(sales(0.95, 3000), 900)
    part, predicted = split.hidden().private, forecasts(split, noise=30)
    a, b = (tally(split.metric, part, own) for own in predicted)
    assert paired(a, b)[1] == pytest.approx(pairs_se(part, *predicted), rel=0.15)


@pytest.mark.parametrize(
    ("shops", "metric", "weight"),
    [(2, "mse", False), (1, "mse", True), *((1, name, False) for name in ("mape", "mae", "r2"))],
)
def test_several_series_weights_and_other_scores_keep_the_whole_widening(shops, metric, weight):
    split = split_by_time(sales(0.9, shops=shops), 60)
    part = split.hidden().private
    part = replace(part, weights=np.linspace(1, 2, 30)) if weight else part
    a, b = (tally(METRICS[metric], part, own) for own in forecasts(split, weekend=6))
    whole = part.widening * stats.sem((a.sums - b.sums) / a.sizes)
    assert part.widening > 2 and paired(a, b)[1] == pytest.approx(whole)


@pytest.mark.parametrize(("likeness", "least", "most"), [(0, 1, 1), (0.8, 1.8, 2.8)])
def test_growth_is_no_drift_and_hides_none(likeness, least, most):
    errors = ar1(likeness, np.random.default_rng(0), 600)
    assert least <= private_widening(table_of(errors, growth=10)) <= most  # 2.1 for the true drift


def test_a_wandering_slope_is_no_growth():
    tables = (table_of(wandering_slope(np.random.default_rng(run), 460)) for run in range(40))
    found = rates(tables, 60)
    assert found.unwidened < 0.7 and found.held >= 0.9 and found.widening > 2


def test_slow_swings_seldom_pass_for_a_curve(monkeypatch):
    tables = [sales(0.95, 200, seed=seed) for seed in range(10)]
    found = [private_widening(table) for table in tables]
    monkeypatch.setattr("scoring.splits.persistence.CURVED", 1e30)
    assert found == [private_widening(table) for table in tables]


def test_redraws_vary_as_the_standard_error_says(split):
    part, _, predicted = with_lead(split, 1)
    own = tally(split.metric, part, predicted)
    graded = TalliedBoard.of({1: (sketch(predicted), own)}, {}, 1)
    of_grades = [graded.redrawn([draw]).losses[0] for draw in range(500)]
    for losses in (resampled_losses([own], 0, 1000), of_grades):
        assert np.std(losses) == pytest.approx(own.score.se * np.sqrt(0.9), rel=0.1)


def test_a_spoiled_block_buys_no_place_within_noise(split):
    part, better, worse = with_lead(split, 12)
    worse[part.rows[part.units == 0]] -= 5
    a, b = ((sketch(own), tally(split.metric, part, own)) for own in (better, worse))
    assert not clearly_ahead(a[1], b[1])
    assert not TalliedBoard.of({1: b}, {"bar": a}, 1).within_noise("bar")[0]


def test_blocks_of_one_and_two_days_hide_no_steady_lead():
    split = split_by_time(sales(0.95), 30)
    part, outcome = split.hidden().private, split.test_rows()["y"].to_numpy()
    assert set(part.unit_sizes) == {1, 2} and part.widening > 4.5
    steady, spoiled = outcome + 4, outcome + 4
    spoiled[part.rows[0]] += 5
    a, b, c = ((sketch(p), tally(split.metric, part, p)) for p in (outcome + 3, steady, spoiled))
    assert clearly_ahead(a[1], b[1])
    assert standings([a[1], b[1]], np.ones(2, int), 0)[1].rank_low == 2
    graded = TalliedBoard.of({1: a, 2: b, 3: c}, {"bar": a}, 1)
    assert graded.within_noise("bar").tolist() == [True, False, False]
    assert graded.best_ranks[1] == 2


def test_the_gap_between_two_periods_is_widened_too(split):
    config, errors = BoardConfig(split.metric, "time block", 0, public_first=True), []
    for own in (split, replace(split, persistence=None)):
        scored = own.hidden().evaluate(predicted := np.full(60, 22.0))
        entry = Entry(1, "", sketch(predicted), scored.public)
        board = final_board([FinalEntry(entry, scored.private, scored.overall)], [], config)
        errors.append(board.rows[0].gap_se)
    assert errors[0] == pytest.approx(split.hidden().private.widening * errors[1]) != errors[1]


def test_the_preview_gauges_the_public_periods_noise_and_promises_little_from_hiding_more():
    split, errors = split_by_time(sales(0.95), 60), ar1(0.95, np.random.default_rng(0), 60, 20_000)
    predicted = {"low": np.full(60, 22.0), "high": np.full(60, 23.0)}
    found = preview(split, predicted).resolution
    _, se = paired(*(split.hidden().evaluate(own).overall for own in predicted.values()))
    half, whole = (errors[:, :days].mean(axis=1).std() for days in (30, 60))
    assert found.gap == pytest.approx(2 * se * half / whole, rel=0.06)
    assert found.gap_with_more == pytest.approx(2 * se)


def test_a_ladder_is_as_easy_to_climb(split):
    part, *predicted = with_lead(split, 1.1)
    assert beats_ladder(*(tally(split.metric, part, own) for own in predicted))


def test_pooled_rounds_are_widened_as_one_longer_period(split):
    part, *predicted = with_lead(split, 1)
    rounds = [tally(split.metric, part, own) for own in predicted]
    whole = pooled(split.metric, rounds, [30, 30])
    assert 1 < whole.widening == widening(split.persistence, 20, 60) < part.widening
    assert whole.score.se == pytest.approx(whole.widening * stats.sem(whole.sums / 3))


def test_refits_by_time_are_widened_before_and_after_the_reveal(split):
    found = []
    for own in (split, replace(split, persistence=None)):
        folds = Folds.of(own, 5)
        scorer, predicted = RefitScorer(folds), np.full(folds.checks + 5 * 60, 22.0)
        found.append([scorer.cross_validate(predicted).tally, scorer.reveal(predicted).overall])
    for wide, plain in zip(*found, strict=True):
        assert wide.widening > 1.1
        assert wide.score.se == pytest.approx(wide.widening * plain.score.se)


def test_no_hidden_outcome_has_a_say(split):
    table = sales(0.8)
    table.loc[540:, "y"] = np.random.default_rng(1).normal(0, 100, 60)
    assert split_by_time(table, 60).persistence == split.persistence


def test_it_is_stored_and_what_was_stored_without_it_keeps_its_errors(split):
    for own in (split, replace(split, persistence=None)):
        stored = Split.from_parquet(own.to_parquet(), own.spec, scoring_only=True)
        scored = stored.hidden().evaluate(np.full(60, 22.0)).private
        assert Tally.from_bytes(scored.to_bytes()).persistence == own.persistence
    assert scored.score.se == pytest.approx(stats.sem(scored.sums / 3))


def test_a_corrected_training_outcome_is_taken_into_account(split):
    table = sales(0.8)
    right = table["y"][100:200].copy()
    table.loc[right.index, "y"] += 9
    mistyped = split_by_time(table, 60)
    assert mistyped.persistence != split.persistence
    fixed = corrected(mistyped, dict(zip(mistyped.frame[ID][100:200], right, strict=True)))
    assert fixed.persistence == split.persistence


def test_numbered_classes_count_as_classes_whatever_a_private_outcome_is():
    table = sales(0.9)
    codes = np.digitize(table["y"] - table["mean"], [-0.6, 0.3])
    data, labels = {"inputs": ["t"]}, np.array([5, 1, 9])[codes]
    numbered, named = (
        split_of(table.assign(y=y), data, "accuracy", split=BY_TIME)
        for y in (labels, [*map(str, labels[:-1]), "other"])
    )
    fixed = corrected(numbered, {numbered.frame[ID][599]: 1})
    assert numbered.persistence == named.persistence == fixed.persistence
    assert fixed.persistence.strength


def test_a_holiday_or_rows_of_no_weight_hide_no_drift():
    table = sales(0.9)
    usual = private_widening(table)
    closed = table.assign(y=table["y"].mask(table.index % 200 == 50, -50))
    assert private_widening(closed) == pytest.approx(usual, rel=0.2) and usual > 2.5
    table["w"] = (table.index % 6 > 0).astype(int)
    table["y"] *= table["w"]
    split = split_of(table, {"inputs": ["t"], "weight": "w"}, split=BY_TIME)
    assert split.hidden().private.widening == pytest.approx(usual, rel=0.2)


def test_blocks_dealt_at_random_are_widened_less(split):
    dealt = split_by_time(sales(0.8), 60, public_rows="random").hidden()
    assert 1.2 < dealt.private.widening < split.hidden().private.widening
    assert dealt.overall.widening == split.hidden().overall.widening


def test_other_splits_are_never_widened():
    assert split_of(sales(0.95), {"inputs": ["t"]}).persistence is None


WARMTH = ar1(0.9, np.random.default_rng(1), 600)[0]


@pytest.mark.parametrize(
    ("given", "effect"),
    [
        (WARMTH, WARMTH),
        (WARMTH, WARMTH**2),
        (np.where(WARMTH > 0, "sun", "rain"), 2 * (WARMTH > 0)),
    ],
    ids=["line", "curve", "words"],
)
def test_what_an_input_explains_is_no_error(given, effect):
    table = sales(0).assign(weather=given, lasted=pd.Timedelta(hours=1))
    table["y"] += 2 * effect
    assert private_widening(table) > 1.7
    assert private_widening(table, ["t", "weather", "lasted"]) < 1.1


def test_a_shop_that_closes_for_a_while_is_no_drift():
    table = sales(0, shops=3).drop(range(1300, 1400))
    assert private_widening(table, ["t", "shop"]) < 1.1


def test_short_visits_keep_their_drift():
    table = sales(0.9).assign(visit=np.arange(600) // 2)
    assert private_widening(table, unit={"name": "visit", "column": "visit"}) > 1.5


def test_classes_and_the_most_persistent_of_several_outcomes_count():
    table = sales(0.9).assign(plain=sales(0)["y"].mask(lambda y: y.index % 5 == 0))
    table["busy"] = np.where(table["y"] > table["mean"], "yes", "no")
    assert private_widening(table, outcome="busy", metric="accuracy") > 1.5
    assert private_widening(table, outcome=["plain", "y"]) == private_widening(table) > 2


@pytest.mark.parametrize("scale", [1e-20, 1e20])
def test_the_outcomes_unit_is_of_no_account(scale):
    table = sales(0.8)
    assert private_widening(table.assign(y=table["y"] * scale)) == private_widening(table)


@pytest.mark.parametrize("training", [1, 2, 3, 50])
def test_a_straight_line_or_a_few_times_can_be_split(training):
    table = pd.DataFrame({"t": np.arange(training + 8), "shop": 0, "mean": 0})
    found = split_by_time(table.assign(y=2.0 * table["t"]), 8).hidden().private.widening
    assert found == 1 if training == 50 else 1 <= found < 3


@pytest.mark.parametrize(("likeness", "wider"), [(0.8, 2.2), (0.95, 4.8)])
def test_an_equal_entry_is_seldom_graded_clearly_worse(likeness, wider):
    excess = ar1(likeness, np.random.default_rng(0), 30, 5000).reshape(-1, 10, 3).sum(axis=2)
    assert 0.015 < clearly_worse(excess, widening=wider).mean() < 0.035
