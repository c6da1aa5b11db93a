import numpy as np
import pandas as pd
import pytest

from scoring.splits import PartSize, write_file
from tests.scoring.definitions import dealt, points, split_of

BY_DAY = {"kind": "time", "column": "day"}


def days(count, each):
    day = np.repeat(pd.date_range("2020-01-01", periods=count), each)
    return points(count * each).assign(day=day).sample(frac=1, random_state=0)


@pytest.mark.parametrize("kind", ["random", "stratified"])
def test_units_stay_whole_and_are_what_is_counted(kind):
    table = points(300).assign(town=np.arange(300) % 100)
    design = {"kind": kind, "hidden": 42}
    split = split_of(table, {"inputs": ["town"]}, unit={"column": "town"}, split=design)
    rows = dealt(split)
    assert rows.groupby("town").Usage.nunique().max() == 1
    assert rows.groupby("Usage").town.nunique().to_dict() == {
        "Train": 58,
        "Public": 21,
        "Private": 21,
    }
    assert split.sizes.public == PartSize(rows=63, units=21)


def test_a_seed_gives_the_same_split_and_another_seed_another():
    first, again, other = (split_of(points(), seed=seed) for seed in (5, 5, 6))
    assert write_file(first, "solution.csv") == write_file(again, "solution.csv")
    assert set(first.training.x) != set(other.training.x)


def test_every_row_is_as_likely_to_be_hidden():
    design, rng = split_of(points(10)).design, np.random.default_rng(0)
    shares = np.mean([design.assign(rng) > 0 for _ in range(2000)], axis=0)
    assert shares == pytest.approx(0.3, abs=0.04)


@pytest.mark.parametrize("seed", range(5))
def test_each_stratum_gets_its_share_of_each_part(seed):
    table = points().assign(y=["rare"] * 20 + ["common"] * 180)
    rows = dealt(split_of(table, metric="auc", split={"kind": "stratified"}, seed=seed))
    assert rows[rows.y == "rare"].Usage.value_counts().to_dict() == {
        "Train": 14,
        "Public": 3,
        "Private": 3,
    }


def test_numbers_are_stratified_by_tenths():
    rows = dealt(split_of(points(), split={"kind": "stratified", "column": "x"}))
    assert set((rows.Usage != "Train").groupby(pd.qcut(rows.x, 10)).sum()) == {6}


def test_the_latest_days_can_be_dealt_in_random_blocks():
    split = split_of(days(200, 3), {"inputs": ["day"]}, split=BY_DAY | {"public_rows": "random"})
    usages = dealt(split).groupby("day").Usage.agg(set).tolist()
    assert usages[:140] == [{"Train"}] * 140
    blocks = [set().union(*usages[start : start + 3]) for start in range(140, 200, 3)]
    assert sorted(map(list, blocks)) == [["Private"]] * 10 + [["Public"]] * 10
    assert blocks[:10] not in ([{"Public"}] * 10, [{"Private"}] * 10)
    assert split.unit_name == "time block"
    assert len(split.hidden().public.unit_sizes) == 10


def test_units_that_follow_one_another_stay_whole_in_a_split_by_time():
    table = points(400).assign(day=np.arange(400), visit=np.arange(400) // 8)
    design = {**BY_DAY, "hidden": 13}
    rows = dealt(split_of(table, {"inputs": ["visit"]}, unit={"column": "visit"}, split=design))
    assert set(rows[rows.Usage != "Train"].visit) == set(range(37, 50))
    assert rows.groupby("visit").Usage.nunique().max() == 1


def test_a_single_hidden_year_is_dealt_by_unit():
    table = points(200).assign(day=np.arange(200) % 5, town=np.arange(200) // 5)
    unit, design = {"name": "town", "column": "town"}, {**BY_DAY, "hidden": 0.2}
    split = split_of(table, unit=unit, split=design)
    assert set(split.test_rows().day) == {4}
    assert (split.unit_name, split.sizes.public.units) == ("town", 20)


def test_the_organizers_column_is_followed_in_any_letter_case():
    table = points(40).assign(part=["train", "PUBLIC", "Private", "ignored"] * 10, key=range(40))
    table.loc[3, "y"] = np.nan
    split = split_of(table, {"id": "key"}, split={"kind": "column", "column": "part"})
    assert dealt(split).sort_values("key").Usage.tolist() == table.part.str.title().tolist()
    hidden = split.hidden()
    assert hidden.expected.required.tolist() == (split.test_rows().part != "ignored").tolist()
    assert hidden.evaluate(np.zeros(30)).overall.score.n == 20
    assert split.resplit(2).sizes == split.sizes
    assert set(split.resplit(2).training.key) != set(split.training.key)


def test_rows_marked_test_are_divided_at_random():
    table = points(40).assign(part=["Train", "Test"] * 20)
    sizes = split_of(table, split={"kind": "column", "column": "part", "public": 0.25}).sizes
    assert (sizes.training.rows, sizes.public.rows, sizes.private.rows) == (20, 5, 15)


def test_a_resplit_keeps_the_rows_and_their_ids():
    split = split_of(points(), split={"kind": "per_team"})
    ours, theirs = (dealt(s).set_index("id").sort_index() for s in (split, split.resplit(9)))
    assert ours[["x", "y"]].equals(theirs[["x", "y"]])
    assert not ours.Usage.equals(theirs.Usage)
    assert theirs.Usage.value_counts().to_dict() == {"Train": 140, "Public": 60}
