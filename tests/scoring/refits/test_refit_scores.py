"""Refits' scores, against scikit-learn and pandas."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score
from sklearn.model_selection import cross_val_score

from scoring.inference.tally import Part
from scoring.refits.averaging import tally_of
from scoring.refits.folds import Folds
from scoring.refits.movement import movement_label
from scoring.refits.reading import RefitReader
from scoring.refits.results import CrossValidated, Revealed
from scoring.refits.scorer import RefitScorer, refit_reference
from scoring.spec import Reference
from scoring.splits.layout import ID, TRAIN, USAGE
from tests.scoring.cases import CASES, shops
from tests.scoring.definitions import dealt, points, split_of
from tests.scoring.refit_files import refit_frame

LINE, NEIGHBORS = Reference(name="It", model="linear"), Reference(name="It", model="knn", k=7)


def scored(folds, file):
    values = RefitReader(folds).read(file.to_csv(index=False).encode()).values
    scorer = RefitScorer(folds)
    cv, revealed = scorer.cross_validate(values).to_bytes(), scorer.reveal(values).to_bytes()
    return CrossValidated.from_bytes(cv), Revealed.from_bytes(memoryview(revealed))


def line(fit, rows):
    return np.polyval(np.polyfit(fit.x, fit.y, 1), rows.x)


@pytest.mark.parametrize(
    ("name", "how"),
    [(name, how) for name in CASES for how in ("plain", "weighted")]
    + [(name, "several") for name in ("rmse", "f1", "log_loss", "map_at_k")],
)
def test_every_metric_is_the_mean_of_its_splits_own_scores(name, how):
    case = CASES[name][0]
    table, data = shops(case.outcomes, 120), {"weight": "w" if how == "weighted" else None}
    if how == "several":
        table["second"], data["outcome"] = table.y.shift(), ["y", "second"]
    split = split_of(table, data, score={"metric": name, **case.keys}, unit={"column": "shop"})
    folds, parts = Folds.of(split, 5), split.target.parts
    values = refit_reference(NEIGHBORS, folds)
    pieces = [*(split.training.iloc[rows] for rows in folds.checked), *[split.test_rows()] * 5]
    file = pd.DataFrame(map(split.target.cells, values), columns=split.target.columns)
    file["id"] = pd.concat(pieces)[ID].to_numpy()
    file["split"] = np.repeat([1, 2, 3, 4, 5] * 2, [*map(len, pieces)])
    cv, revealed = scored(folds, file.sample(frac=1, random_state=0))

    def expected(rows, predicted):
        for target, own in zip(parts, split.target.apart(predicted), strict=True):
            known = rows[target.outcome].notna().to_numpy()
            kept = rows[known].assign(y=rows[target.outcome])
            weights = kept.w.to_numpy() if how == "weighted" else None
            yield case.expected(kept, np.asarray(target.encode(kept)), own[known], weights)

    each = zip(pieces, np.split(values, np.cumsum([*map(len, pieces)])[:-1]), strict=True)
    scores = np.array([np.mean([*expected(*pair)]) for pair in each])
    sizes = np.array([rows.w.sum() if how == "weighted" else len(rows) for rows in pieces])
    assert cv.split_scores == pytest.approx(scores[:5])
    assert cv.tally.score.score == pytest.approx(np.average(scores[:5], weights=sizes[:5]))
    assert revealed.hidden.score.score == pytest.approx(scores[5:].mean())
    overall = np.average(scores, weights=sizes / np.repeat([1, 5], 5))
    assert revealed.overall.score.score == pytest.approx(overall)
    assert (cv.tally.units, revealed.overall.units) == (84, 120)
    assert 0 < revealed.overall.score.se < cv.tally.score.se * 1.2
    assert revealed.movement > 0
    assert parts[0].outcome in movement_label(split.target)


@pytest.mark.parametrize(
    ("metric", "scoring"),
    [("mse", "neg_mean_squared_error"), ("rmse", "neg_root_mean_squared_error"), ("r2", "r2")],
)
def test_a_team_and_the_reference_get_what_cross_val_score_gives(metric, scoring):
    split = split_of(points(142), metric=metric, split={"hidden": 42})
    folds, train = Folds.of(split, None), split.training
    pairs = [(np.setdiff1d(np.arange(100), rows), rows) for rows in folds.checked]
    scores = abs(
        cross_val_score(LinearRegression(), train[["x"]], train.y, cv=pairs, scoring=scoring)
    )
    reference = RefitScorer(folds).cross_validate(refit_reference(LINE, folds))
    for cv in (scored(folds, refit_frame(folds, line))[0], reference):
        assert (cv.tally.score.score, cv.split_sd) == pytest.approx(
            (scores.mean(), scores.std(ddof=1))
        )


@pytest.mark.parametrize(("kind", "count"), [("random", 20), ("random", 3), ("time", 7)])
def test_units_are_the_draws_and_losses_are_averaged_not_predictions(kind, count):
    table = points(300).assign(day=np.arange(300) // 3)
    design = {"split": {"kind": "time", "column": "day"}} if kind == "time" else {}
    split = split_of(table, {"inputs": ["x", "day"]}, unit={"column": "day"}, **design)
    file = refit_frame(folds := Folds.of(split, count), line)
    cv, revealed = scored(folds, file)
    rows = file.merge(dealt(split), on="id", suffixes=("_said", ""))
    rows["loss"], checked = (rows.y - rows.y_said) ** 2, rows.Usage == "Train"
    for tally, own in (
        (cv.tally, rows[checked]),
        (revealed.hidden, rows[~checked]),
        (revealed.overall, rows),
    ):
        by_row = own.groupby(["day", "id"]).loss.mean()
        assert (tally.score.score, tally.score.n) == pytest.approx((by_row.mean(), len(by_row)))
        if kind == "random":
            assert tally.score.se == pytest.approx(by_row.groupby("day").mean().sem())
    sides = [own.groupby("split").loss.mean() for own in (rows[checked], rows[~checked])]
    weights = cv.tally.score.n, revealed.hidden.score.n
    assert revealed.split_scores == pytest.approx(np.average(sides, axis=0, weights=weights))
    assert revealed.movement == pytest.approx(
        rows[~checked].groupby("id").y_said.var().mean() ** 0.5
    )
    assert (revealed.sides is None) == (kind == "time")
    assert revealed.complete == (count == 20)
    if kind == "time":  # 35 checked days and 30 hidden ones, in 20 blocks each
        assert revealed.hidden.units == 20 <= cv.tally.units < 25
        assert revealed.overall.units == cv.tally.units + 20


def test_a_class_too_rare_for_each_split_is_scored_by_repeat():
    table = points(90).assign(part=["Train", "Train", "Public"] * 30)
    table["y"] = table.index.isin([0, 1, 2, 3]) * 1
    split = split_of(table, metric="auc", split={"kind": "column", "column": "part"})
    file = refit_frame(folds := Folds.of(split, 10), lambda fit, rows: rows.x + fit.x.mean())
    cv, _ = scored(folds, file)
    rows = file.merge(split.training, left_on="id", right_on=ID, suffixes=("_said", ""))
    by_repeat = [roc_auc_score(own.y, own.y_said) for _, own in rows.groupby(rows.split > 5)]
    assert cv.tally.score.score == pytest.approx(np.mean(by_repeat))
    assert cv.split_scores.count(None) == 4


def test_nothing_before_the_reveal_depends_on_a_hidden_outcome_weight_or_prediction():
    split = split_of(points(80).assign(w=np.arange(80) % 3), {"weight": "w"}, "r2")
    frame, training = split.frame, split.frame[USAGE] == TRAIN
    changed = frame.assign(y=frame.y.where(training, frame.x * 99), w=frame.w.where(training, 7))
    found = []
    for own in (split, replace(split, frame=changed)):
        values = refit_reference(LINE, folds := Folds.of(own, 5))
        values[folds.checks :] = len(found)
        found.append(RefitScorer(folds).cross_validate(values).to_bytes())
    assert found[0] == found[1]


@pytest.mark.parametrize("name", CASES)
def test_rows_that_all_score_the_same_have_a_tally_under_every_metric(name):
    case = CASES[name][0]
    split = split_of(shops(case.outcomes, 120), score={"metric": name, **case.keys})
    part = Part.of(np.arange(40), split.outcomes(split.training_positions), np.arange(1_000))
    score = tally_of(split.metric, part, np.full(40, 0.125)).score
    assert (score.score, score.se) == pytest.approx((0.125, split.metric.stake / 40))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("name", "oracle"), [("log_loss", log_loss), ("brier", brier_score_loss)])
def test_a_refit_with_even_chances_has_a_sure_score(name, oracle, classes):
    table = points(120).assign(y=np.resize(["a", "b", "c"][:classes], 120))
    folds = Folds.of(split_of(table, metric=name), 5)
    even = np.full_like(refit_reference(NEIGHBORS, folds), 1 / classes)
    expected, scorer = oracle(range(classes), even[:classes]), RefitScorer(folds)
    for tally in (scorer.cross_validate(even).tally, scorer.reveal(even).overall):
        assert (tally.score.score, tally.score.se) == (pytest.approx(expected), 0)
