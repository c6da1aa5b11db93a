from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from scipy import stats

from scoring.errors import BadInput
from scoring.grading.boards import TalliedBoard
from scoring.grading.clearly_worse import clearly_worse
from scoring.grading.marks import Cutoff, Sent, marks, possible
from scoring.grading.redraws import luck
from scoring.inference.boards import final_board
from scoring.inference.entries import BoardConfig, Entry, FinalEntry
from scoring.inference.similarity import sketch
from scoring.inference.tally import Part, tally
from scoring.metrics import METRICS
from scoring.spec import read_spec, validate_spec, write_spec
from tests.support.tables import definition

N, NOW = 150, datetime(2030, 1, 1, tzinfo=UTC)
Y = np.random.default_rng(0).normal(scale=3, size=N)
PART = Part.of(np.arange(N), Y, np.arange(N))


def guess(noise, seed):
    return Y + np.random.default_rng(seed + 1).normal(scale=noise, size=N)


def rules_of(*rules, metric="mse"):
    return validate_spec(definition(grading=list(rules), score={"metric": metric})).grading


def cutoff_of(teams, references=(), metric="mse", **more):
    def scored(entries):
        return {k: (sketch(p), tally(METRICS[metric], PART, p)) for k, p in dict(entries).items()}

    board = TalliedBoard.of(scored(teams), scored(references), METRICS[metric].sign)
    fields = {"days_late": 0, "sent": {team: [Sent(NOW)] for team in teams}}
    return Cutoff(boards={"private": board}, **fields | more)


def totals(rules, *cutoffs):
    return {team: mark.total for team, mark in marks(rules, cutoffs).items()}


CLASS = {team: guess(0.8 + team / 40, team) for team in range(1, 25)}


@pytest.mark.parametrize("bar", [{"reference": "Staff"}, {"score": 1.05}])
def test_within_noise_is_a_t_test(bar):
    staff = guess(1, 99)
    cutoff = cutoff_of(CLASS, {"Staff": staff})
    rule = {"kind": "reach", **bar}
    rules = rules_of({**rule, "points": 1}, {**rule, "points": 2, "within_noise": True})
    expected = {}
    for team, predicted in CLASS.items():
        behind = (predicted - Y) ** 2 - bar.get("score", (staff - Y) ** 2)
        clear = stats.ttest_1samp(behind, 0).pvalue < 0.05
        expected[team] = 3 if behind.mean() <= 0 else 0 if clear else 2
    assert totals(rules, cutoff) == expected
    assert set(expected.values()) == {0, 2, 3}


def test_one_wild_prediction_does_not_buy_noise():
    wild = guess(1, 1)
    wild[0] = 1e6
    cutoff = cutoff_of({1: wild}, {"Staff": guess(1, 2)})
    reach = {"kind": "reach", "points": 1, "within_noise": True}
    rules = rules_of({**reach, "reference": "Staff"}, {**reach, "score": 1})
    assert totals(rules, cutoff) == {1: 0}
    assert luck(rules, [cutoff], {1: 1}, seed=0).changed == 0


@pytest.mark.parametrize(("rows", "by"), [(1, 12), (1, 40), (3, 15)])
def test_spoiling_rows_buys_no_points(rows, by):
    spoiled = CLASS[24].copy()
    spoiled[:rows] += by
    reach = {"kind": "reach", "points": 1, "within_noise": True}
    rank = {"kind": "rank", "bands": [{"through": 2, "points": 4}], "within_noise": True}
    rules = rules_of({**reach, "reference": "Staff"}, {**reach, "score": 0.7}, rank)
    for own in (CLASS[24], spoiled):
        found = totals(rules, cutoff_of(CLASS | {24: own}, {"Staff": CLASS[1]}))
        assert (found[1], found[24]) == (6, 0)


def test_clearly_worse_is_the_t_test_at_its_best_cap():
    excess = np.random.default_rng(1).standard_t(1.5, size=(300, 30)) + 0.7
    capped = np.minimum(excess, np.geomspace(0.01, 1e5, 400)[:, None, None])
    by_cap = stats.ttest_1samp(capped, 0, axis=2, alternative="greater").pvalue < 0.025
    assert clearly_worse(excess).tolist() == by_cap.any(axis=0).tolist() != by_cap[-1].tolist()


@pytest.mark.parametrize("metric", ["mse", "r2"])
def test_ranks_and_their_ranges_are_the_final_boards(metric):
    teams = CLASS | {30: CLASS[1], 31: CLASS[1].round(5)}
    entries = []
    for key, predicted in teams.items():
        own = tally(METRICS[metric], PART, predicted)
        entries.append(FinalEntry(Entry(key, "", sketch(predicted), own), own, own))
    rows = final_board(entries, [], BoardConfig(METRICS[metric], "row", 0)).rows
    bands = [{"through": rank, "points": 20 - rank} for rank in range(1, 20)]
    cutoff = cutoff_of(teams, metric=metric)
    for field, within_noise in (("rank", False), ("rank_low", True)):
        rules = rules_of({"kind": "rank", "bands": bands, "within_noise": within_noise})
        found = totals(rules, cutoff)
        assert found == {row.key: max(20 - getattr(row, field), 0) for row in rows}
        assert found[1] == found[30] == found[31] > 0


def test_a_scale_where_higher_is_better_and_one_whose_ends_have_crossed():
    cutoff = cutoff_of(CLASS, {"Staff": CLASS[10]}, "r2")
    r2 = {team: 1 - np.mean((p - Y) ** 2) / Y.var() for team, p in CLASS.items()}
    rules = rules_of({"kind": "scale", "from": 0.82, "to": 0.9, "points": 6}, metric="r2")
    expected = {team: round(np.interp(r2[team], [0.82, 0.9], [0, 6]), 2) for team in CLASS}
    assert totals(rules, cutoff) == expected
    assert {0, 6} < set(expected.values())
    crossed = rules_of({"kind": "scale", "from": "Staff", "to": 0.82, "points": 6}, metric="r2")
    assert totals(crossed, cutoff) == {team: 6 * (r2[team] >= 0.82) for team in CLASS}


def test_a_late_entry_lowers_nobodys_mark():
    rules = rules_of(
        {"kind": "reach", "score": 1, "points": 8},
        {"kind": "rank", "bands": [{"through": 1, "points": 2}]},
    )
    late, on_time = Sent(NOW, days_late=2), Sent(NOW)
    sent = {1: [on_time], 2: [on_time, late], 3: [on_time, late], 4: [late]}
    first = {1: guess(0.5, 1), 2: guess(0.7, 2), 3: guess(3, 3)}
    then = first | {2: guess(3, 2), 3: guess(0.1, 3), 4: guess(0.7, 4)}
    cutoffs = [cutoff_of(first, sent=sent), cutoff_of(then, sent=sent, days_late=2)]
    for percent, expected in ((10, {3: 8, 4: 6.4}), (60, {3: 0, 4: 0})):
        with_penalty = [replace(cutoff, percent_a_day=percent) for cutoff in cutoffs]
        assert totals(rules, *with_penalty) == {1: 10, 2: 8} | expected
    assert possible(rules) == 10


def test_the_marks_that_change_are_those_of_a_plain_bootstrap():
    staff, rng = guess(1, 99), np.random.default_rng(5)
    losses = np.array([(p - Y) ** 2 - (staff - Y) ** 2 for p in CLASS.values()])
    drawn = losses[:, rng.integers(N, size=(1000, N))].mean(axis=2) <= 0
    expected = 2 * (drawn != (losses.mean(axis=1, keepdims=True) <= 0)).sum(axis=0).mean()
    rules = rules_of({"kind": "reach", "reference": "Staff", "points": 4})
    found = luck(rules, [cutoff_of(CLASS, {"Staff": staff})], dict.fromkeys(CLASS, 2), seed=1)
    assert found.changed == pytest.approx(expected, rel=0.2)
    assert found.changed_low < found.changed < found.changed_high
    assert found.change == 4


def test_rules_come_back_from_the_file_that_they_are_written_to():
    rules = [
        {"kind": "scale", "from": "2020", "to": 1, "points": 6},
        {"kind": "submitted", "by": "2030-03-01", "points": 1},
    ]
    spec = validate_spec(definition(grading=rules))
    assert read_spec(write_spec(spec).encode()).grading == spec.grading
    assert (spec.grading[0].start, spec.grading[1].by.hour) == ("2020", 23)
    assert "grading" not in write_spec(validate_spec(definition()))


@pytest.mark.parametrize(
    ("rule", "problem"),
    [
        ({"points": 1}, " needs a kind."),
        (3, " needs a kind."),
        ({"kind": ["x"]}, " must have one of the kinds 'reach', 'scale', 'rank', 'submitted'."),
        ({"kind": "reach", "points": 1}, " needs either a reference or a score."),
        ({"kind": "reach", "score": 1}, ".points is missing."),
        ({"kind": "submitted", "points": True}, ".points can't be true or false."),
        ({"kind": "submitted", "points": 1, "rows": "public"}, ".rows is not a key of a “submit"),
        ({"kind": "scale", "from": [], "to": 1, "points": 1}, ".from must be a reference model's"),
        ({"kind": "scale", "from": 1, "to": 2, "points": 1}, " must run from the worse score"),
        (
            {"kind": "rank", "bands": [{"through": 1, "points": 1}, {"through": 2, "points": 2}]},
            ".bands must end at different ranks, and give no more points further down.",
        ),
    ],
)
def test_a_faulty_rule_is_explained(rule, problem):
    with pytest.raises(BadInput) as caught:
        rules_of(rule)
    [said] = caught.value.problems
    assert said.startswith(f"grading[1]{problem}")
