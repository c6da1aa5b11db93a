import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from scoring.debrief.groups import MOST_GROUPS, Breakdown, Grouping
from scoring.inference.tally import Part
from scoring.metrics import METRICS
from scoring.targets import target_for

PUBS = {
    "A": [5.90, 8.82, 4.52, 6.66, 1.01, 1.30],
    "B": [0.63, 3.31, 0.83, 2.23, 0.71, 1.68, 0.41],
    "C": [15.69, 2.70, 1.86, 4.81],
}


def breakdown(column, outcome, metric="mse", units=None):
    rows = np.arange(len(column))
    part = Part.of(rows, np.asarray(outcome), rows if units is None else units)
    target = target_for(METRICS[metric], "y", ("0", "1"))
    return Breakdown(Grouping.of(pd.Series(column)), rows, part, target)


def test_the_constant_is_right_on_average_and_wrong_at_each_pub():
    waits = np.concatenate(list(PUBS.values()))
    pubs = [pub for pub, own in PUBS.items() for _ in own]
    found = breakdown(pubs, waits).scores(np.full(17, 3.71))
    assert [group.mean_error for group in found] == pytest.approx([0.99, -2.31, 2.56], abs=0.006)
    assert sum(group.n * group.mean_error for group in found) == pytest.approx(0, abs=1e-9)
    for group, own in zip(found, PUBS.values(), strict=True):
        losses = (np.array(own) - 3.71) ** 2
        assert group.score == pytest.approx(losses.mean())
        assert group.se == pytest.approx(losses.std(ddof=1) / np.sqrt(len(own)))
        assert group.mark == "too small"


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("rmse", sk.root_mean_squared_error),
        ("mae", sk.mean_absolute_error),
        ("r2", sk.r2_score),
        ("accuracy", sk.accuracy_score),
        ("log_loss", sk.log_loss),
        ("brier", sk.brier_score_loss),
        ("auc", sk.roc_auc_score),
    ],
)
def test_a_groups_score_is_the_metric_on_its_rows_alone(metric, expected):
    rng, predicts = np.random.default_rng(0), METRICS[metric].predicts
    column, said = rng.choice(["a", "b", "c"], 200), rng.random(200)
    outcome = rng.normal(said) if predicts == "number" else (rng.random(200) < said).astype(int)
    said = said.round().astype(int) if predicts == "label" else said
    predicted = np.column_stack([1 - said, said]) if predicts == "probability" else said
    for group in breakdown(column, outcome, metric).scores(predicted):
        own = column == group.value
        assert group.score == pytest.approx(expected(outcome[own], said[own]))
        assert group.mean_error == pytest.approx((outcome - said)[own].mean())


def test_copies_of_a_units_row_are_no_more_evidence():
    column, outcome = np.repeat(["a", "b"], 20), np.random.default_rng(2).normal(size=40)
    once = breakdown(column, outcome).scores(np.zeros(40))
    copied = breakdown(column.repeat(50), outcome.repeat(50), units=np.arange(40).repeat(50))
    for alone, many in zip(once, copied.scores(np.zeros(2000)), strict=True):
        assert (many.se, many.mark) == (pytest.approx(alone.se), alone.mark)
        assert alone.mark == ""


def test_what_cannot_be_measured_is_not_reported_as_zero():
    chances = np.array([[0.8, 0.2], [0.3, 0.7], [0.5, 0.5], [0.4, 0.6]])
    mixed, same = breakdown(list("aabb"), [0, 1, 1, 1], "auc").scores(chances)
    assert (mixed.score, same.score, same.se, same.mark) == (1, None, None, "too small")
    assert breakdown(list("aab"), [1.0, 2, 3]).scores(np.zeros(3))[1].se is None


@pytest.mark.parametrize("sizes", [(15, 10, 9, 7, 1), (200, 8), (300, 300, 40, 12)])
def test_chance_alone_marks_a_group_less_than_one_time_in_twenty(sizes):
    rng, column = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    groups = breakdown(column, np.zeros(len(column)))
    found = [groups.scores(rng.standard_t(4, len(column))) for _ in range(600)]
    assert np.mean([any(group.mark == "worse" for group in own) for own in found]) < 0.05


def test_a_group_with_twice_the_error_is_marked_and_the_others_are_not():
    column = np.repeat(["a", "b", "c"], 100)
    errors = np.random.default_rng(0).normal(size=300) * np.where(column == "b", 2, 1)
    assert [g.mark for g in breakdown(column, errors).scores(np.zeros(300))] == ["", "worse", ""]


@pytest.mark.parametrize(
    ("values", "names"),
    [
        (range(1, 101), ["1 to 20", "21 to 40", "41 to 60", "61 to 80", "81 to 100"]),
        ([0.0] * 80 + [n / 3 for n in range(1, 21)], ["0", "0.333 to 6.67"]),
        ([10, 2, 2, None], ["2", "10", "(missing)"]),
        ([True, False], ["FALSE", "TRUE"]),
        ([None, None], ["(missing)"]),
    ],
)
def test_numbers_are_binned_unless_they_are_few(values, names):
    assert Grouping.of(pd.Series(values)).names == names


def test_dates_are_binned_and_the_rarest_of_many_labels_are_pooled():
    days = Grouping.of(pd.Series(pd.date_range("2020-01-01", periods=20)))
    assert days.names[0] == "2020-01-01 to 2020-01-04"
    many = Grouping.of(pd.Series(["common"] * 5 + [f"rare {n}" for n in range(500)]))
    assert (len(many.names), many.names[0], many.names[-1]) == (
        MOST_GROUPS,
        "common",
        "(all others)",
    )
    assert np.bincount(many.codes)[[0, -1]].tolist() == [5, 500 - (MOST_GROUPS - 2)]
