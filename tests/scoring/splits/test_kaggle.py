import pytest

from scoring.errors import BadInput
from scoring.splits import make_split, read_source, write_file
from scoring.splits.kaggle import combine
from scoring.tables.writing import write_csv
from tests.scoring.definitions import dealt, define

TRAIN = b"Id,size,room,price\n001,5,12,50\n002,6,14,61\n003,7,15,72\n"
TEST = b"Id,size,room\n004,8.5,12B\n005,9,16\n006,,17\n"
SOLUTION = b"id,Expected,usage\n006,99,Ignored\n004,80,Public\n005,91,Private\n"


def test_a_kaggle_set_becomes_a_split_with_its_own_ids():
    found = combine(TRAIN, TEST, SOLUTION)
    assert (found.id, found.outcomes, found.inputs) == ("Id", ["price"], ["size", "room"])
    data = {"id": found.id, "outcome": found.outcomes, "inputs": found.inputs}
    spec = define(data, split={"kind": "column", "column": found.usage})
    split = make_split(read_source(write_csv(found.table), spec).frame, spec, 1)
    rows = dealt(split).sort_values("Id")
    assert rows.price.tolist() == [50, 61, 72, 80, 91, 99]
    assert rows.Usage.tolist() == ["Train"] * 3 + ["Public", "Private", "Ignored"]
    assert b"004,8.5,12B" in write_file(split, "test.csv")


@pytest.mark.parametrize(
    "train", [b"size,room,price\n5,12,50\n", b"Id,size,room,price\n004,5,12,50\n"]
)
def test_training_rows_get_ids_where_theirs_are_absent_or_taken(train):
    ids = combine(train, TEST, SOLUTION).table.Id
    assert ids.is_unique
    assert ids[0].startswith("train_")


def test_a_solution_without_usage_is_left_to_be_divided():
    found = combine(TRAIN, TEST, b"Id,price\n004,80\n005,91\n006,99\n")
    assert found.table.Usage.tolist() == ["Train"] * 3 + ["Test"] * 3


def test_a_solutions_weights_are_found_and_stay_out_of_the_inputs():
    solution = b"Id,Expected,Weight,Usage\n004,80,5,Public\n005,91,1,Private\n006,99,0,Private\n"
    found = combine(TRAIN, TEST, solution)
    assert (found.outcomes, found.weight, found.train_only) == (["price"], "Weight", [])
    assert found.inputs == ["size", "room"]
    assert found.table.Weight.fillna(-1).tolist() == [-1, -1, -1, 5, 1, 0]
    found = combine(b"Id,size,room,weight,price\n001,5,12,2,50\n", TEST, solution)
    assert (found.train_only, found.table.Weight.tolist()) == (["Weight"], [2, 5, 1, 0])


def test_an_input_or_an_outcome_called_weight_is_not_taken_for_the_rows_weights():
    train, test = (file.replace(b"size", b"weight") for file in (TRAIN, TEST))
    found = combine(train, test, b"Id,price,Weight\n004,80,5\n005,91,1\n006,99,1\n")
    assert found.table.weight[3] == 8.5
    assert found.table[found.weight][3:].tolist() == [5, 1, 1]
    found = combine(TRAIN.replace(b"price", b"weight"), TEST, b"Id,weight\n004,8\n005,9\n006,9\n")
    assert (found.outcomes, found.weight) == (["weight"], None)


def test_a_solution_may_have_several_outcomes_and_repeat_an_input():
    train = b"Id,size,room,price,sold\n001,5,12,50,yes\n"
    found = combine(train, TEST, b"Id,size,sold,price\n004,8.5,no,80\n005,9,,91\n006,,no,99\n")
    assert (found.outcomes, found.inputs) == (["sold", "price"], ["size", "room"])
    assert found.table.price.tolist() == [50, 80, 91, 99]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ((TRAIN, TEST, SOLUTION.replace(b"006", b"007")), "solution file lacks: 006"),
        ((TRAIN, TEST + b"004,1,1\n", SOLUTION), "more than once: 004"),
        ((TRAIN, TEST.replace(b"room", b"floor"), SOLUTION), "train file has no column"),
        ((TRAIN, TEST.replace(b"Id", b"key"), SOLUTION), "test file has no column “id”"),
        ((TRAIN, TEST, b"Id,Usage\n004,Public\n"), "must have an id, an outcome and Usage"),
        ((TRAIN, TEST, b"Id,price,rent\n004,1,2\n"), "no column “rent”, one of the solution's"),
        ((b"", TEST, SOLUTION), "In the train file: "),
    ],
)
def test_files_that_do_not_fit_together_are_refused(files, message):
    with pytest.raises(BadInput, match=message):
        combine(*files)
