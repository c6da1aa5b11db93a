import csv

import numpy as np
import pandas as pd
import pytest

from scoring.errors import BadInput
from scoring.predictions import read_predictions
from scoring.refits.folds import Folds
from scoring.refits.reading import RefitReader
from tests.scoring.definitions import download, points, split_of
from tests.scoring.refit_files import refit_frame

SPLIT = split_of(points(60))
FOLDS = Folds.of(SPLIT, 6)
READER = RefitReader(FOLDS)
FILE = refit_frame(FOLDS, lambda fit, rows: (fit.y.mean() + 2 * rows.x).round(6))
IS_TEST = FILE.id.isin(download(SPLIT, "test.csv").id)
VALUES = pd.concat([FILE.y[~IS_TEST], FILE.y[IS_TEST]]).tolist()


def saved(frame, **options):
    return frame.to_csv(**{"index": False} | options).encode()


@pytest.mark.parametrize(
    "data",
    [
        saved(FILE),
        saved(FILE.sample(frac=1, random_state=0)[["y", "id", "split"]], index=True),
        saved(FILE, sep=";", decimal=",", lineterminator="\r\n"),
        saved(FILE.assign(split="split_" + FILE.split.astype(str)), quoting=csv.QUOTE_ALL),
        saved(FILE.assign(split=FILE.split - 1.0).set_axis(["Fold", "ID", "pred"], axis=1)),
        b"My refit\n\n" + saved(FILE.assign(x=1.5)),
    ],
    ids=["clean", "shuffled", "Excel", "named splits", "from 0", "title and input"],
)
def test_a_file_as_people_save_it(data):
    read = READER.read(data)
    assert (read.values.tolist(), read.hints) == (VALUES, [])


def with_fit_rows():
    fit = download(SPLIT, "train.csv").drop(FOLDS.checked[1])
    return pd.concat([FILE, fit[["id", "y"]].assign(split=2)])


@pytest.mark.parametrize(
    ("frame", "cause", "words"),
    [
        (download(SPLIT, "sample_submission.csv"), "no splits", "may be an ordinary submission"),
        (
            FILE.pivot(index="id", columns="split", values="y").add_prefix("split_").reset_index(),
            "no splits",
            "a column for each split",
        ),
        (FILE[["split"]], "no ids", "no column of ids"),
        (FILE[["split", "y"]], "no ids", "A refit has the columns “split”, “id” and “y”"),
        (FILE[FILE.split < 5], "missing splits", "lacks 2 of the 6 splits (5 and 6)"),
        (FILE[1:], "missing ids", f"1 prediction (“{FILE.id[0]}” in split 1) for check rows"),
        (FILE[~IS_TEST], "missing ids", "lacks 108 predictions"),
        (with_fit_rows(), "fit rows", "that their split doesn't check"),
        (pd.concat([FILE, FILE[-1:]]), "repeated ids", "in split 6"),
        (pd.concat([FILE, FILE[-1:].assign(id="x")]), "unknown ids", "1 id (“x”) in neither"),
        (pd.concat([FILE, FILE[-1:].assign(split=7)]), "unknown splits", "which has 6 splits"),
        (FILE.assign(y=FILE.y.mask(FILE.index == 3)), "missing values", "in row 4"),
        (FILE.assign(y=FILE.y.mask(FILE.index == 20, np.inf)), "infinite or huge values", "row 21"),
        (pd.concat([FILE] * 80), "too large", "more rows than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_file_is_told_its_one_cause(frame, cause, words):
    with pytest.raises(BadInput) as refusal:
        READER.read(saved(frame))
    assert refusal.value.causes == [cause]
    assert words in str(refusal.value)


def test_a_refit_sent_as_a_submission_is_told_so():
    with pytest.raises(BadInput, match="looks like a refit"):
        read_predictions(saved(FILE), SPLIT.expected())


def test_an_accepted_file_can_be_read_for_fewer_splits():
    fewer = RefitReader(Folds.of(SPLIT, 2))
    values = fewer.read(saved(FILE), accepted=True).values
    assert values.tolist() == fewer.read(saved(FILE[FILE.split <= 2])).values.tolist()


def test_ignored_rows_may_be_left_out_and_an_outcome_may_be_called_split():
    table = points(40).assign(part=["Train", "Train", "Test", "Ignored"] * 10, key=range(40))
    split = split_of(
        table.rename(columns={"y": "split"}),
        {"outcome": "split", "id": "key"},
        split={"kind": "column", "column": "part"},
    )
    folds = Folds.of(split, 5)
    file = refit_frame(folds, lambda _, rows: rows.key + 1)
    assert list(file) == ["refit_split", "key", "split"]
    values = RefitReader(folds).read(saved(file[file.key % 4 < 3])).values
    keys = download(split, "test.csv").key
    assert values[20:].tolist() == (keys + 1).where(keys % 4 < 3, 0).tolist() * 5
