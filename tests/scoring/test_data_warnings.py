import numpy as np
import pandas as pd
import pytest

from scoring.leaks import find_leaks
from scoring.preview.data_warnings import find_warnings
from scoring.splits.layout import ROW
from tests.scoring.definitions import points, split_of


def warned(table, *args):
    return [(found.kind, found.message) for found in find_warnings(split_of(table, *args))]


@pytest.mark.parametrize("code", [-999, -99, -1, 9999, 999.9, -200])
def test_a_code_for_missing_outcomes_is_named_with_its_share(code):
    table = points(200).assign(y=lambda t: (t.y.abs() + 1).where(t.index % 5 > 0, code))
    [(kind, message)] = warned(table)
    assert kind == "missing_code"
    assert message.startswith(f"“y” is {code} in 40 rows (20%)")


@pytest.mark.parametrize(("one", "other"), [(98, 99), (998, 999), (-99, -9)])
def test_two_codes_side_by_side_do_not_hide_each_other(one, other):
    table = points(200).assign(y=np.resize([1, 2, 3, 4, 5, 6, 7, 8, one, other], 200))
    [found] = find_warnings(split_of(table))
    assert f"is {one} or {other} in 40 rows (20%), and otherwise between 1 and 8" in found.message
    fixed = found.fix.applied_to(split_of(table).spec)
    assert fixed.reading.missing == {"y": [str(one), str(other)]}


@pytest.mark.parametrize("values", [range(-1, 9), range(100), range(-99, 0), [-1, 0, 1]])
def test_a_scale_that_ends_at_such_a_number_is_no_code(values):
    assert warned(points(200).assign(y=np.resize(list(values), 200))) == []


@pytest.mark.parametrize("hidden", [True, False])
def test_a_misspelt_class_is_found_on_either_side(hidden):
    table = points().assign(bird=lambda t: np.where(t.y > 0, "Adelie", "Gentoo"))
    data = {"outcome": "bird", "inputs": ["x"]}
    assert warned(table, data, "accuracy") == []
    split = split_of(table, data, "accuracy")
    table.loc[(split.test_rows() if hidden else split.training)[ROW][0], "bird"] = "Adelei"
    [(_, message)] = warned(table, data, "accuracy")
    assert "“Adelei” in 1 row" in message and "a slip for “Adelie”" in message
    assert ("nobody can predict it" in message) == hidden


def test_a_near_sum_is_a_warning_and_an_exact_one_only_a_leak():
    rng, data = np.random.default_rng(0), {"inputs": ["fare", "z", "tip"]}
    rides = points(400).assign(fare=rng.gamma(3, 5, 400), tip=rng.gamma(2, 2, 400))
    rides["y"] = rides.fare + rides.tip
    assert warned(rides, data) == []
    [(_, message)] = warned(rides.assign(y=rides.y + rng.choice([0.5, 1, 3], 400)), data)
    assert message.startswith("“y” is nearly the sum of “fare” and “tip”.")
    assert warned(rides.assign(y=rides.y + rng.normal(0, 6, 400)), data) == []


def test_rows_of_zeros_are_no_duplicates_and_hide_none():
    rng = np.random.default_rng(0)
    counts = rng.integers(1, 300, (150, 3)) * (rng.random((150, 1)) > 0.15)
    towns = pd.DataFrame(counts, columns=["x", "z", "y"]).assign(zone=rng.choice(list("abc"), 150))

    def kinds(table):
        table = table.assign(town=[f"Town {n}" for n in range(len(table))])
        return [leak.kind for leak in find_leaks(table, split_of(table, {"inputs": ["x", "z"]}))]

    assert kinds(towns) == []
    assert kinds(pd.concat([towns, towns.head(30)], ignore_index=True)) == ["duplicate_rows"]


def test_a_truth_that_says_nothing_of_the_classes_is_named_and_can_be_dropped():
    table = points().assign(chance=lambda t: 1 / (1 + np.exp(-t.x)))
    table["likeliest"] = np.where(table.x > 0, "yes", "no")
    table["gappy"] = table.likeliest.where(table.index % 2 == 0)

    def found(truth):
        split = split_of(table, {"outcome": "label", "truth": truth}, "accuracy")
        return [
            (one.kind, one.fix.applied_to(split.spec).data.truth) for one in find_warnings(split)
        ]

    assert found("chance") == found("likeliest") == []
    assert found("z") == found("gappy") == [("unusable_truth", None)]
