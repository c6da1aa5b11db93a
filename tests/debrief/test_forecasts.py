"""A forecast from its definition to its debrief."""

from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from django.apps import apps

from competition.definition.models import Competition, Solution
from scoring.debrief.disclosure import single_out_a_row
from scoring.debrief.forecasts import ForecastReview
from scoring.debrief.groups import Grouping
from tests.scoring.definitions import split_of
from tests.support.finished import SHARED, reveal, slides_of
from tests.support.tables import definition

BY_DAY = {"kind": "time", "column": "day", "after": "2020-05-19"}  # the last 60 days
DATA = {"outcome": "y", "inputs": ["day"], "id": "day"}


def daily():
    noise = np.random.default_rng(0).normal(size=200)
    days = pd.date_range("2020-01-01", periods=200).strftime("%Y-%m-%d")
    return pd.DataFrame({"day": days, "y": 50 + np.arange(200) / 4 + noise})


@pytest.mark.parametrize("shared", [True, False])
def test_the_debrief_draws_forecasts_and_horizons_and_blames_no_gap_on_tuning(room, shared):
    table, rules = daily(), SHARED | {"share_solution": shared}
    room.open(table, data=DATA, split=BY_DAY, score={"metric": "mae"}, rules=rules)
    hidden, students = table[140:], [room.student(name) for name in "AB"]
    students[0].submit(hidden.assign(y=hidden.y + np.arange(60) / 100))
    students[1].submit(hidden.assign(y=80))
    students[1].submit(hidden.assign(y=hidden.y.where(hidden.index < 170, 80)))
    reveal(room)
    board, slides = students[0].board("final"), slides_of(students[0])
    assert "private_rows_later" in str(board["flags"])
    assert "over_tuned" not in str(board["rows"])
    assert "can't tell tuning from a change over time" in slides["gaps"].sentence
    drawn = pd.DataFrame(slides["forecasts"].chart.rows).query("part != 'Train'")
    size = 1 if shared else 5
    assert drawn[drawn.key == 0].value.tolist() == pytest.approx(
        hidden.y.to_numpy().reshape(-1, size).mean(axis=1)
    )
    assert f"averaged {hidden.y[30:].mean():.3g}." in slides["forecasts"].sentence
    errors = pd.DataFrame(slides["horizon"].chart.rows).query("role == 'Leading team'")
    assert errors.score.tolist() == pytest.approx(np.arange(2, 60, 5) / 100)
    assert errors.ahead.iloc[[0, -1]].tolist() == ["1 to 5 days", "56 to 60 days"]


def test_windows_give_no_outcome_away_beside_groups_or_in_a_run_of_zeros():
    table = daily().assign(day=lambda t: pd.to_datetime(t.day), early=lambda t: t.index <= 144)
    table.loc[170:181, "y"] = 0
    table.loc[145, "early"] = True  # with the first five days' mean, its group gives the sixth
    split = split_of(table, {"inputs": ["day"], "groups": ["early"]}, split=BY_DAY)
    groups = Grouping.of(split.frame.early)
    review = ForecastReview(split, [groups])
    assert not single_out_a_row([review.codes, groups.codes[review.positions]])
    hidden = [window for window in review.found.series.windows if window.part != "Train"]
    assert [window.rows for window in hidden] == [10, 10, 10, 13, 17]


def test_a_known_forecasts_errors_beside_the_means_give_no_count_away():
    rng = np.random.default_rng(1)
    table = daily().assign(day=lambda t: pd.to_datetime(t.day), y=rng.poisson(4000, 200))
    split = split_of(table, {"inputs": ["day"]}, "mae", split=BY_DAY)
    review, forecast = ForecastReview(split, []), rng.normal(4000, 20, 60)
    review.add(1, forecast)
    means = [window.value for window in review.found.series.windows if window.part != "Train"]
    actual, recovered = split.outcomes(review.positions), 0
    for mean, mae, rows in zip(means, review.found.scores[1], review.stages, strict=True):
        bias = mean - forecast[rows].mean()
        for side in (1, -1):  # what each outcome would be, were it alone on that side
            alone = forecast[rows] + 2.5 * (bias + side * mae)
            recovered += (np.abs(alone - actual[rows]) < 1e-6).sum()
        assert mae == pytest.approx(np.abs(actual - forecast)[rows].mean(), abs=5)
    assert recovered == 0


def test_a_stored_split_by_time_stays_random_through_its_old_file_and_a_rescore(room):
    design = {"kind": "time", "column": "day"}
    competition = room.open(daily(), data=DATA, split=design | {"public_rows": "random"})
    student, before = room.student("A"), room.organizer.download("solution.csv")
    student.submit(before[["day"]].assign(y=90))
    for model in (Competition, Solution):
        stored = model.objects.get().definition
        del stored["split"]["public_rows"]
        model.objects.update(definition=stored)
    import_module("competition.definition.migrations.0007_random_public_rows").say_random(
        apps, None
    )
    old_file = definition(data=DATA, split=design) | {"title": "Renamed"}
    assert room.organizer.redefine(old_file).status_code == 200
    rescore = {"data": {"metric": "mae"}, "content_type": "application/json"}
    assert room.organizer.post("/competitions/line/rescore", **rescore).status_code == 200
    competition.refresh_from_db()
    assert competition.title == "Renamed"
    assert (
        competition.spec.split.public_rows
        == competition.solution.spec.split.public_rows
        == "random"
    )
    assert room.organizer.download("solution.csv").equals(before)
