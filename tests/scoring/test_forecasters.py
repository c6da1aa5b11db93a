from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from scoring.errors import BadInput
from scoring.references import predict_reference, predict_rows, references_for
from scoring.spec import Reference
from tests.scoring.definitions import define, download, split_of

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


def test_random_blocks_keep_the_references_that_their_grading_may_name():
    design = BY_DAY | {"public_rows": "random"}
    split = split_of(shops(), {"inputs": ["day", "shop"]}, split=design)
    released = references_for(split.spec, replace(split, least_squares=True))
    now = references_for(split.spec, split)
    assert now[:4] == released
    assert [r.model for r in now[4:]] == ["last", "seasonal", "trend"]


@pytest.mark.parametrize(
    ("step", "form", "cut", "hidden"),
    [
        ("D", "%Y%m%d", {"last": "40 days"}, 40),
        ("D", "%Y%m%d", {"after": 20160220}, 45),
        ("D", "%Y%m%d", {"after": "2016-02-20", "until": 201603}, 40),
        ("M", "%Y%m", {"last": "14 months"}, 14),
        ("M", "%Y%m", {"after": 202210}, 14),
        ("Q", "%YQ%q", {"last": "2 years"}, 8),
        ("Q", "Q%q %Y", {"after": 2037}, 8),
    ],
)
def test_dates_written_as_numbers_or_quarters_follow_the_calendar(step, form, cut, hidden):
    written = pd.period_range("2016-01-01", periods=96, freq=step).strftime(form)
    season = {"D": 7, "M": 12, "Q": 4}[step]
    table = pd.DataFrame({"t": written if step == "Q" else written.astype(int)})
    table["y"] = np.arange(96.0) % season
    design = {"kind": "time", "column": "t", **cut}
    split = split_of(table, {"inputs": ["t"], "id": "t"}, split=design)
    assert len(split.test_positions()) == hidden
    assert predict_reference(SEASONAL, split).tolist() == split.test_rows().y.tolist()
    assert set(download(split, "test.csv").t.astype(str)) < set(written)


def test_the_last_months_are_counted_whatever_their_last_working_day():
    table = pd.DataFrame({"t": pd.date_range("2022", "2025-05-31", freq="BME")})  # to 30 May
    design = {"kind": "time", "column": "t", "last": "5 months"}
    split = split_of(table.assign(y=np.arange(41.0)), {"inputs": ["t"]}, split=design)
    assert sorted(split.test_rows().t.dt.month) == [1, 2, 3, 4, 5]
