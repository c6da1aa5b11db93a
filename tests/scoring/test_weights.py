"""Row weights: the scores, their standard errors, and what students can tell of them."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from scoring.debrief.disclosure import discreet_groupings
from scoring.debrief.groups import Breakdown, Grouping
from scoring.debrief.resplits import fit_on_resplits
from scoring.errors import BadInput
from scoring.inference.pairs import compare
from scoring.inference.tally import Part, tally
from scoring.leaks import find_leaks
from scoring.metrics import METRICS
from scoring.preview.data_warnings import find_warnings
from scoring.references import predict_reference
from scoring.spec import Reference
from scoring.splits import Split, write_file
from tests.scoring.definitions import download, points, split_of

WEIGHT = {"weight": "w"}
BY_COLUMN = {"kind": "column", "column": "use"}


def weighted(rows=300):
    table = points(rows)
    use = np.resize(["Train", "Public", "Private"], rows)
    return table.assign(w=np.where(table.z > 1, 5, np.where(table.z < -1, 0, 1)), use=use)


@pytest.mark.parametrize(
    ("name", "reference"), [("mse", sk.mean_squared_error), ("mae", sk.mean_absolute_error)]
)
def test_a_weighted_score_and_its_standard_error_agree_with_a_bootstrap(name, reference):
    rng, rows = np.random.default_rng(0), np.arange(1000)
    y, w = rng.normal(size=1000), rng.choice([0, 1, 1, 1, 5.0], 1000)
    p = y + rng.normal(size=1000) * (1 + w / 5)
    found = tally(METRICS[name], Part.of(rows, y, rows, w), p).score
    assert found.score == pytest.approx(reference(y, p, sample_weight=w))
    losses = np.abs(y - p) ** (2 if name == "mse" else 1)
    draws = rng.integers(0, 1000, (1000, 1000))
    assert found.se == pytest.approx(np.average(losses[draws], 1, w[draws]).std(), rel=0.1)


@pytest.mark.parametrize("unit_rows", [1, 3])
def test_under_uneven_weights_standard_errors_are_the_jackknifes_over_units(unit_rows):
    rng, rows = np.random.default_rng(0), np.arange(90)
    y, w, units = rng.normal(size=90), rng.lognormal(0, 3, 90), rng.permutation(rows) // unit_rows
    part, a, b = Part.of(rows, y, units, w), np.zeros(90), y / 2

    def jackknife(losses):
        left = [np.average(losses, weights=w * (units != unit)) for unit in set(units)]
        return np.std(left) * np.sqrt(len(left) - 1)

    found = tally(METRICS["mae"], part, a).score
    assert (found.score, found.se) == pytest.approx((abs(y) @ w / w.sum(), jackknife(abs(y))))
    assert compare(METRICS["mae"], part, a, b).se == pytest.approx(jackknife(abs(y) / 2))
    whole = Breakdown(Grouping.of(pd.Series(["all"] * 90)), rows, part, split_of(points()).target)
    assert whole.scores(a)[0].se == pytest.approx(jackknife(y**2), rel=0.03)


def test_equal_weights_change_no_standard_error():
    rng, rows = np.random.default_rng(0), np.arange(60)
    y, units = rng.normal(size=60), rng.integers(12, size=60)
    plain, equal = (Part.of(rows, y, units, w) for w in (None, np.full(60, 7.0)))
    one, other = (tally(METRICS["rmse"], part, 0 * y) for part in (plain, equal))
    assert [one.score.se, *one.sums] == pytest.approx([other.score.se, *other.sums])


def test_a_stored_split_scores_each_part_and_pair_by_its_own_weights():
    made = split_of(weighted(), WEIGHT)
    split = Split.from_parquet(made.to_parquet(), made.spec, scoring_only=True)
    rows = download(made, "test.csv").merge(download(made, "solution.csv"))
    assert list(rows) == ["id", "x", "y", "Weight", "Usage"]
    assert list(download(made, "train.csv")) == ["id", "x", "y"]
    hidden, line = split.hidden(), 2 * rows.x.to_numpy()
    found = hidden.evaluate(line)
    for part, own in rows.groupby("Usage"):
        wanted = sk.mean_squared_error(own.y, 2 * own.x, sample_weight=own.Weight)
        assert getattr(found, part.lower()).score.score == pytest.approx(wanted)
    lead = np.average(rows.y**2 - (rows.y - line) ** 2, weights=rows.Weight)
    assert compare(split.metric, hidden.overall, line, 0 * line).lead == pytest.approx(lead)


def test_nothing_that_students_see_depends_on_a_private_weight():
    table = weighted()
    other = table.assign(w=table.w.mask(table.use == "Private", 7 * (table.y > 0)))
    one, two = (split_of(t, WEIGHT, split=BY_COLUMN) for t in (table, other))
    assert all(write_file(one, name) == write_file(two, name) for name in one.student_files)
    assert one.sizes == two.sizes
    assert one.expected().required.all()
    line = Reference(name="line", model="linear")
    first, second = (s.hidden().evaluate(predict_reference(line, s)) for s in (one, two))
    assert first.public.score == second.public.score
    assert first.private.score != second.private.score


def test_a_weight_that_is_an_input_is_checked_for_giving_the_outcome_away():
    table = points().assign(w=lambda rows: np.exp(-rows.y))
    assert not find_leaks(table, split_of(table, WEIGHT))
    (leak,) = find_leaks(table, split_of(table, {**WEIGHT, "inputs": ["x", "w"]}))
    assert leak.columns == ["w"]


def test_the_references_and_the_sample_are_fitted_for_the_weighted_score():
    table = points(2000).assign(w=lambda rows: np.where(rows.z > 0, 9, 1))
    table["y"] = np.where(table.z > 0, 10 + table.x, -table.x)
    split = split_of(table, {**WEIGHT, "train_only": ["w"]})
    train = download(split, "train.csv")
    sample = download(split, "sample_submission.csv")
    assert sample.y[0] == pytest.approx(np.average(train.y, weights=train.w))
    line = Reference(name="line", model="linear")
    found = np.polyfit(split.test_rows().x, predict_reference(line, split), 1)
    assert found == pytest.approx(np.polyfit(train.x, train.y, 1, w=train.w**0.5), abs=0.2)
    # Unweighted, the best line's error would be about 26.
    assert fit_on_resplits(split, [line], splits=3).models[0].mean == pytest.approx(9.4, abs=1.5)


@pytest.mark.parametrize(
    ("weights", "problem"),
    [
        (lambda t: t.w - 1, "“w” holds “-1”"),
        (lambda t: t.w.where(t.index > 0, np.inf), "“w” holds “inf”"),
        (lambda t: t.label, "“w” holds “(yes|no)”"),
        (lambda t: t.w.where(t.index != 1), "empty in 1 of the rows"),
        (lambda t: t.w * (t.use != "Public"), "no value in the public rows with a weight above 0"),
    ],
)
def test_unusable_weights_are_refused(weights, problem):
    with pytest.raises(BadInput, match=problem):
        split_of(weighted().assign(w=weights), WEIGHT, split=BY_COLUMN)


def test_a_class_whose_rows_all_have_weight_0_leaves_auc_undefined():
    table = weighted().assign(w=lambda rows: 1 * (rows.label == "yes"))
    with pytest.raises(BadInput, match="only one class in the public rows with a weight above 0"):
        split_of(table, {**WEIGHT, "outcome": "label"}, "auc")


def test_training_rows_that_the_organizer_chose_need_no_weight():
    table = weighted().assign(w=lambda rows: rows.w.where(rows.use != "Train"))
    split = split_of(table, WEIGHT, split=BY_COLUMN)
    mean = table.y[table.use == "Train"].mean()
    assert download(split, "sample_submission.csv").y[0] == pytest.approx(mean)


def test_weights_that_a_few_rows_dominate_get_a_warning():
    assert not find_warnings(split_of(weighted(), WEIGHT))
    (warning,) = find_warnings(split_of(points(600).assign(w=lambda t: np.exp(4 * t.z)), WEIGHT))
    assert warning.kind == "uneven_weights"


def test_groups_are_scored_by_weight_and_pooled_where_one_row_would_show():
    rng, rows = np.random.default_rng(0), np.arange(120)
    y, w = rng.normal(size=120), rng.uniform(1, 2, 120)
    w[:30], w[30] = 0, 1000
    part, target = Part.of(rows, y, rows, w), split_of(points()).target
    grouping = Grouping.of(pd.Series(np.repeat(list("abcd"), 30)))
    a, b, c, _ = Breakdown(grouping, rows, part, target).scores(np.zeros(120))
    assert (a.score, b.mark) == (None, "too small")
    assert c.score == pytest.approx(np.average(y[60:90] ** 2, weights=w[60:90]))
    assert c.mean_error == pytest.approx(np.average(y[60:90], weights=w[60:90]))
    assert not discreet_groupings({"g": grouping}, rows, part, rows % 2 == 0, target)
