from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from scoring.errors import BadInput
from scoring.references import predict_reference, predict_rows, references_for
from scoring.spec import Reference
from tests.scoring.definitions import define, split_of

LAST, SEASONAL, TREND = (Reference(name=m, model=m) for m in ("last", "seasonal", "trend"))
BY_DAY = {"kind": "time", "column": "day", "last": "4 weeks"}


def shops(days=140, noise=0.0):
    """Each shop has its own level, slope and best day of the week."""
    step, shop = np.tile(np.arange(days), 3), np.repeat([1, 2, 3], days)
    y = 100.0 * shop + step * shop + 30 * (step % 7 == shop)
    y += np.random.default_rng(0).normal(0, noise, len(y)) * shop
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(step, "D")
    return pd.DataFrame({"day": day, "shop": shop, "y": y}).sample(frac=1, random_state=0)


def forecasts(table, outcome="y", **sections):
    return split_of(
        table, {"inputs": ["day", "shop"], "outcome": outcome}, split=BY_DAY, **sections
    )


@pytest.mark.parametrize("metric", ["mse", "mae"])
def test_each_series_is_forecast_from_its_own_past_across_gaps(metric):
    split = forecasts(shops().iloc[40:], metric=metric)
    past, rows = split.training.sort_values("day"), split.test_rows()
    assert [r.model for r in references_for(split.spec, split)] == [
        "constant",
        "last",
        "seasonal",
        "trend",
    ]
    last = past.groupby("shop").y.last()[rows.shop]
    weekly = past.groupby(["shop", past.day.dt.day_name()]).y.last()
    assert predict_reference(LAST, split).tolist() == last.tolist()
    assert predict_reference(SEASONAL, split).tolist() == [
        weekly[shop, day.day_name()] for shop, day in zip(rows.shop, rows.day, strict=True)
    ]
    assert predict_reference(TREND, split) == pytest.approx(rows.y, abs=1e-3)


def test_a_new_series_gets_the_others_last_value_and_any_rows_can_train():
    table = shops()
    split = forecasts(table[(table.shop < 3) | (table.day > "2024-05-01")], unit={"column": "shop"})
    new = split.test_rows().shop == 3
    end = split.training[split.training.day == split.training.day.max()]
    assert set(predict_reference(LAST, split)[new]) == {end.y.mean()}
    changed = replace(
        split, frame=split.frame.assign(y=split.frame.y.mask(split.frame.index > 30, 0))
    )
    for reference in (LAST, SEASONAL, TREND):
        for rows in (np.arange(1), np.arange(30)):
            one, other = (
                predict_rows(reference, s, rows, np.arange(200)) for s in (split, changed)
            )
            assert np.isfinite(one).all()
            assert one.tolist() == other.tolist()


@pytest.mark.parametrize(
    ("times", "season"),
    [
        *(
            (pd.date_range("2000-01-03", periods=200, freq=step), season)
            for step, season in {"30min": 48, "h": 24, "D": 7, "B": 7, "W": 52, "ME": 12}.items()
        ),
        (pd.date_range("1900", periods=200, freq="QS"), 4),
        (pd.date_range("1800", periods=200, freq="YS"), 1),
        ((1950 + np.arange(200) / 12).round(3), 12),
        (np.arange(1800, 2000), 1),
    ],
)
def test_the_season_follows_from_the_step(times, season):
    table = pd.DataFrame({"t": times, "y": np.arange(200.0)})
    split = split_of(table, {"inputs": []}, split={"kind": "time", "column": "t"})
    assert split.timeline.season == season


def test_a_random_walks_intervals_widen_as_theory_says():
    day, rng = pd.date_range("1990-01-01", periods=5_000), np.random.default_rng(1)
    table = pd.DataFrame({"day": day, "shop": 1, "y": rng.normal(size=5_000).cumsum()})
    split = forecasts(table, score={"metric": "pinball", "quantiles": [0.1, 0.5, 0.9]})
    low, middle, high = predict_reference(LAST, split)[split.test_rows().day.argsort()].T
    assert set(middle) == {split.training.y.iloc[-1]}
    assert (high - low) / 2 == pytest.approx(1.2816 * np.sqrt(np.arange(1, 29)), rel=0.12)


def test_intervals_have_each_series_own_width():
    split = forecasts(shops(700, noise=10), score={"metric": "interval", "level": 0.8})
    shop = split.test_rows().shop.to_numpy()
    widths = np.ptp(predict_reference(TREND, split), axis=1)
    assert [widths[shop == n].mean() / n for n in (1, 2, 3)] == pytest.approx([25.6] * 3, rel=0.25)
    widths = np.ptp(predict_reference(SEASONAL, split), axis=1)
    assert widths[shop == 3].mean() / widths[shop == 1].mean() == pytest.approx(3, rel=0.15)


@pytest.mark.parametrize(
    ("outcome", "metric"),
    [
        ("count", "poisson_deviance"),
        ("busy", "log_loss"),
        ("busy", "accuracy"),
        (["y", "gappy"], "mse"),
    ],
)
def test_other_kinds_of_prediction_can_be_forecast(outcome, metric):
    table = shops(noise=5)
    weekend = table.day.dt.day_of_week > 4
    table = table.assign(count=9 * weekend, busy=np.where(weekend, "yes", "no"))
    split = forecasts(table.assign(gappy=table.y.iloc[::2]), outcome, metric=metric)
    constant, _, *seasonal = (
        split.hidden().evaluate(predict_reference(reference, split)).overall.loss
        for reference in references_for(split.spec, split)
    )
    assert max(seasonal) < constant


def test_forecasters_need_a_split_by_time():
    with pytest.raises(BadInput, match="needs a split by time"):
        define(references=[{"name": "Last", "model": "last"}])
