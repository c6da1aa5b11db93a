import pytest

from scoring.errors import BadInput
from scoring.splits import make_split, read_source, write_file
from scoring.splits.kaggle import combine
from scoring.tables import write_csv
from tests.scoring.definitions import dealt, define

TRAIN = b"Id,size,room,price\n001,5,12,50\n002,6,14,61\n003,7,15,72\n"
TEST = b"Id,size,room\n004,8.5,12B\n005,9,16\n006,,17\n"
SOLUTION = b"id,Expected,usage\n006,99,Ignored\n004,80,Public\n005,91,Private\n"


def test_a_kaggle_set_becomes_a_split_with_its_own_ids():
    found = combine(TRAIN, TEST, SOLUTION)
    assert (found.id, found.outcome, found.inputs) == ("Id", "price", ["size", "room"])
    data = {"id": found.id, "outcome": found.outcome, "inputs": found.inputs}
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


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ((TRAIN, TEST, SOLUTION.replace(b"006", b"007")), "solution file lacks: 006"),
        ((TRAIN, TEST + b"004,1,1\n", SOLUTION), "more than once: 004"),
        ((TRAIN, TEST.replace(b"room", b"floor"), SOLUTION), "train file has no column"),
        ((TRAIN, TEST.replace(b"Id", b"key"), SOLUTION), "test file has no column “id”"),
        ((TRAIN, TEST, TRAIN), "must have an id, one outcome and Usage"),
        ((b"", TEST, SOLUTION), "In the train file: "),
    ],
)
def test_files_that_do_not_fit_together_are_refused(files, message):
    with pytest.raises(BadInput, match=message):
        combine(*files)
