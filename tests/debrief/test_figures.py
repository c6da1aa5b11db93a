"""The slides on groups, re-splits and flexibility, against scikit-learn and scipy on the table."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from competition.definition.hidden import split_of
from scoring.debrief import resplits
from scoring.splits.layout import TRAIN
from scoring.wording import format_number, format_score, format_share
from tests.debrief.test_sentences import SCORERS, hidden_rows, send
from tests.support.finished import SHARED, reveal, slides_of
from tests.support.tables import line_table

KS, SPLITS = (25, 5, 1), 20
LABELS = {"mse": "MSE", "accuracy": "accuracy"}
pytestmark = pytest.mark.parametrize("metric", LABELS)


def table_for(metric):
    """No two neighbors are equally far, so every implementation picks the same."""
    table = line_table()
    table["x"] += np.random.default_rng(1).uniform(0, 0.04, len(table))
    return table.assign(y=(table.y > 10) * 1) if metric == "accuracy" else table


def test_resplits_and_flexibility(room, metric, monkeypatch):
    fewer = partial(resplits.fit_on_resplits, splits=SPLITS)
    monkeypatch.setattr(resplits, "fit_on_resplits", fewer)
    table, references = (
        table_for(metric),
        [{"name": f"k = {k}", "model": "knn", "k": k} for k in KS],
    )
    competition = room.open(table, score={"metric": metric}, references=references)
    reveal(room)
    slides = slides_of(room.organizer)

    model, sign = (KNeighborsRegressor, 1) if metric == "mse" else (KNeighborsClassifier, -1)
    assign, rng = split_of(competition.solution).design.assign, np.random.default_rng(0)
    hidden, training = np.empty((2, SPLITS, len(KS)))
    for number in range(SPLITS):
        trains = assign(rng) == TRAIN
        assert trains.sum() == 120
        for at, k in enumerate(KS):
            fit = model(k).fit(table[["x"]][trains], table.y[trains])
            said = fit.predict(table[["x"]])
            for scores, rows in ((hidden, ~trains), (training, trains)):
                scores[number, at] = SCORERS[metric](table.y[rows], said[rows])
    firsts = stats.rankdata(sign * hidden, "min", axis=1) == 1
    assert (firsts.sum(axis=1) > 1).any() == (metric == "accuracy")
    wins, means = (firsts / firsts.sum(axis=1, keepdims=True)).mean(axis=0), hidden.mean(axis=0)

    drawn = pd.DataFrame(slides["resplits"].chart.rows).set_index("model")
    drawn = drawn.loc[[f"k = {k}" for k in KS]]
    figures = drawn[["score", "sd", "win_share"]].to_numpy().T
    assert figures == pytest.approx(np.array([means, hidden.std(axis=0, ddof=1), wins]))
    assert list(drawn.note) == [f"wins {format_share(share)}" for share in wins]
    assert slides["resplits"].sentence == (
        f"Among the values of k, k = {KS[wins.argmax()]} wins {format_share(wins.max())} "
        f"of {SPLITS} fresh splits."
    )
    curve = pd.DataFrame(slides["flexibility-1"].chart.rows).pivot(
        index="side", columns="dial", values="score"
    )
    assert curve.loc[["Hidden rows", "Training rows"], list(KS)].to_numpy() == pytest.approx(
        np.array([means, training.mean(axis=0)])
    )
    best = (sign * means).argmin()
    assert slides["flexibility-1"].sentence == (
        f"The training rows favour k = 1; the hidden rows favour k = {KS[best]}, "
        f"with {LABELS[metric]} {format_number(means[best])}."
    )


def test_groups(room, metric):
    table = table_for(metric)
    room.open(table, score={"metric": metric}, rules=SHARED, references=[])
    rows = hidden_rows(room)
    rows["kind"] = table.set_index(table.x.round(6)).kind[rows.x.round(6)].to_numpy()
    if metric == "mse":
        even = 2 * rows.x
        uneven = even + 4 * (rows.kind == "b")
    else:
        even = rows.y.mask(rows.groupby("kind").cumcount() % 10 == 0, 1 - rows.y)
        uneven = even.mask((rows.kind == "b") & (rows.index % 3 > 0), 1 - rows.y)
    entries = (even, uneven, uneven)  # the last two tie
    names = [send(room, f"s{n}", rows, said) for n, said in enumerate(entries)]
    reveal(room)

    def values(said):
        return (rows.y - said) ** 2 if metric == "mse" else (rows.y == said) * 1.0

    def p_value(said, kind):
        own, rest = (values(said)[side] for side in (rows.kind == kind, rows.kind != kind))
        worse = "greater" if metric == "mse" else "less"
        return stats.ttest_ind(own, rest, equal_var=False, alternative=worse).pvalue

    assert [[p_value(said, k) < 0.05 / 3 for k in "abc"] for said in (even, uneven)] == [
        [False, False, False],
        [False, True, False],
    ]
    slide = slides_of(room.organizer)["groups-1"]
    by_kind = values(uneven).groupby(rows.kind).agg(["size", "mean", "sem"])
    by_kind["error"] = (rows.y - uneven).groupby(rows.kind).mean()
    drawn = pd.DataFrame(slide.chart.rows)[["n", "score", "se", "mean_error"]]
    assert drawn.to_numpy() == pytest.approx(by_kind.to_numpy())
    assert slide.sentence == (
        f"{names[1]} serves “b” worse, beyond noise: {LABELS[metric]} "
        f"{format_score(*by_kind.loc['b', ['mean', 'sem']])}, against "
        f"{format_number(values(uneven).mean())} overall. That holds for 2 of 3 teams."
    )
    winner = str(slide.menus[0].rows[0].key)
    assert slides_of(room.organizer, entry=winner)["groups-1"].sentence == (
        f"{names[0]} serves no group worse beyond noise."
    )
