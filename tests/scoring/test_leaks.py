import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from scoring.examples import EXAMPLES
from scoring.leaks import earlier, find_leaks
from scoring.leaks.checked_rows import CheckedRows
from scoring.splits import make_split
from tests.scoring.definitions import example_split, points, split_of

LIFE = {"outcome": "lifeExp", "inputs": ["lgdp", "year"]}


def found(table, *args, **sections):
    """Each leak's kind and columns, once its fix is seen to remove it."""
    split = split_of(table, *args, **sections)
    leaks = find_leaks(table, split)
    for leak in leaks:
        if leak.fix:
            after = find_leaks(table, make_split(table, leak.fix.applied_to(split.spec), 1))
            assert leak.kind not in [other.kind for other in after]
    return [(leak.kind, leak.columns) for leak in leaks]


def rentals(rows=1_000):
    rng = np.random.default_rng(0)
    table = points(rows).assign(casual=1 + rng.poisson(20, rows), members=rng.poisson(90, rows))
    return table.assign(y=table.casual + table.members)


@pytest.mark.parametrize(
    "copy",
    [
        lambda y: 1.8 * y + 32,
        lambda y: np.exp(-y),
        lambda y: y.round(2),
        lambda y: y.where(y.index % 50 > 0),
    ],
)
def test_a_copy_of_the_outcome_is_found_in_disguise(copy):
    table = points(500).assign(w=lambda rows: copy(rows.y))
    assert found(table, {"inputs": ["x", "w"]}) == [("input_gives_outcome", ["w"])]


@pytest.mark.parametrize(
    "clue", [lambda t: t.y, lambda t: t.label.str.upper(), lambda t: t.z.where(t.label == "yes")]
)
def test_an_input_that_settles_the_class_is_found(clue):
    table, data = points().assign(w=clue), {"outcome": "label", "inputs": ["x", "w"]}
    assert found(table, data, "accuracy") == [("input_gives_outcome", ["w"])]


def test_a_strong_input_is_no_leak_where_numbered_classes_are_taken_as_amounts():
    iris = load_iris()
    table = pd.DataFrame({"x": iris.data[:, 3], "y": iris.target, "w": 10 - iris.target})
    assert "input_gives_outcome" not in dict(found(table, {"inputs": ["x"]}))
    assert dict(found(table, {"inputs": ["x", "w"]}))["input_gives_outcome"] == ["w"]


@pytest.mark.parametrize(
    ("outcome", "metric"),
    [
        (lambda t: t.y, "mse"),
        (lambda t: t.y.where(t.index % 40 > 0, 500), "mse"),
        (lambda t: t.members - 3 * t.casual, "mse"),
        (lambda t: t.members / t.casual, "mse"),
        (lambda t: t.y > 110, "auc"),
        (lambda t: (t.casual > 20) & (t.members > 90), "accuracy"),
    ],
)
def test_inputs_that_give_the_outcome_together_are_named_and_no_others(outcome, metric):
    data = {"inputs": ["x", "casual", "z", "members", "label"]}
    assert found(rentals().assign(y=outcome), data, metric) == [
        ("input_gives_outcome", ["casual", "members"])
    ]


def test_one_part_of_a_sum_is_a_leak_too():
    assert found(rentals(), {"inputs": ["x", "members"]}) == [("input_gives_outcome", ["members"])]


def test_a_fix_drops_an_input_wherever_the_definition_names_it():
    data = {"inputs": ["x", "w"], "known_because": {"w": "It is."}}
    references = [{"name": "Line", "model": "linear", "inputs": ["w"]}]
    assert len(found(points().assign(w=points().y), data, references=references)) == 1


def test_all_gapminder_years_split_by_row_repeat_the_countries():
    table = EXAMPLES["gapminder"].table(None)
    assert found(table, LIFE, split={"hidden": 500}) == [("same_entity", ["country"])]
    assert found(table, LIFE, split={"kind": "time", "column": "year"}) == []


def test_an_organizers_column_that_cuts_through_units_is_reported():
    table = points().assign(town=np.arange(200) // 4, part=["Train", "Public"] * 100)
    design = {"kind": "column", "column": "part"}
    assert found(table, unit={"column": "town"}, split=design) == [("same_entity", ["town"])]


def test_duplicates_are_counted_even_when_numbered_apart():
    table = pd.concat([points(), points().head(40)], ignore_index=True).assign(serial=range(240))
    split = split_of(table)
    (leak,) = find_leaks(table, split)
    assert (
        f" {split.test_rows().x.isin(split.training.x).sum()} of the 72 hidden rows" in leak.message
    )


def test_a_sorted_table_leaks_only_through_a_kept_id_or_a_row_number():
    table = points().sort_values("label").assign(n=range(200), code=[f"r{n}" for n in range(200)])
    data = {"outcome": "label", "inputs": ["z"]}
    assert found(table, data, "accuracy") == []
    assert found(table, {**data, "id": "code"}, "accuracy") == [("id_predicts_outcome", ["code"])]
    assert ("row_order_predicts_outcome", ["n"]) in found(table, {"inputs": ["z", "n"]})


@pytest.mark.parametrize("seed", range(4))
def test_sound_definitions_raise_no_alarm(seed):
    rng, table = np.random.default_rng(seed + 100), points(600, seed)
    strong = table.assign(y=table.x + table.z + rng.normal(0, 0.15, 600), key=range(600))
    assert found(strong, {"inputs": ["x", "z", "key"], "id": "key"}) == []
    assert found(table.assign(y=np.exp(3 * table.y)), {"inputs": ["x", "z"]}) == []
    assert found(table.assign(y=(table.y - 4).clip(0)), {"inputs": ["x", "z"]}) == []
    assert found(table, {"outcome": "label", "inputs": ["x", "z"]}, "auc") == []
    survey = pd.DataFrame({f"q{n}": table.y + rng.normal(size=600) > 0 for n in range(16)})
    assert found(survey, {"outcome": "q0", "inputs": list(survey)[1:]}, "accuracy") == []


def given_out(table, split, *splits, running=None):
    other = earlier.GivenOut("Spring", splits, running)
    return earlier.find(CheckedRows.of(table, split), split, split.student_files, other)


@pytest.mark.parametrize("resaved", [False, True])
def test_outcomes_that_earlier_splits_gave_out_are_counted_together(resaved):
    one, two = (split_of(points(), {"inputs": ["z"]}, seed=seed) for seed in (2, 3))
    table = points().iloc[::-1] if resaved else points()
    split = split_of(table)
    leak = given_out(table, split, (one, ["train.csv"]), (two, ["train.csv"]))
    count = split.test_rows().y.isin([*one.training.y, *two.training.y]).sum()
    assert f"“Spring” already gave out the outcomes of {count} of these 60" in leak.message
    assert given_out(table, split, (one, ["test.csv", "sample_submission.csv"])) is None


def test_the_same_hidden_rows_are_safe_until_the_solution_is_shared():
    split, table = example_split("gapminder"), EXAMPLES["gapminder"].table(None)
    assert given_out(table, split, (split, split.student_files), running=split) is None
    assert "(100%)" in given_out(table, split, (split, ["solution.csv"])).message


def test_a_table_generated_afresh_was_not_given_out():
    before = example_split("ride-waits", seed=2), ["train.csv", "test.csv", "solution.csv"]
    assert given_out(EXAMPLES["ride-waits"].table(1), example_split("ride-waits"), before) is None


def test_a_split_for_each_team_gives_out_every_row_and_hides_every_row():
    table, split = points(), split_of(points())
    per_team = split_of(table, split={"kind": "per_team"})
    assert "60 of these 60" in given_out(table, split, (per_team, ["train.csv"])).message
    assert "140 of these 200" in given_out(table, per_team, (split, ["train.csv"])).message


@pytest.mark.parametrize(
    ("data", "telling"),
    [
        ({"inputs": ["x", "z"]}, None),
        ({"inputs": ["x", "rest"]}, ["rest"]),  # with x, which is still an input
        ({"inputs": ["x"], "train_only": ["rest"]}, None),
        ({"inputs": ["x"], "id": "rank"}, ["rank"]),
    ],
)
def test_a_column_that_was_given_out_still_leaks_once_it_is_dropped(data, telling):
    table = points().assign(rest=lambda t: t.y - 2 * t.x, rank=lambda t: t.y.rank().astype(int))
    before, split = split_of(table, data), split_of(table, {"inputs": ["x"]})
    leak = given_out(table, split, (before, before.student_files))
    assert (leak and leak.columns) == telling


def test_a_leak_says_100_percent_only_of_all_rows():
    table = points(1_000).assign(town=[*np.arange(999) // 3, 999], part="Public")
    table.loc[:997:3, "part"] = "Train"
    split = split_of(table, unit={"column": "town"}, split={"kind": "column", "column": "part"})
    assert ">99% of the hidden rows" in find_leaks(table, split)[0].message
