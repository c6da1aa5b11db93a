import subprocess
import sys
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from scoring.errors import BadInput
from scoring.predictions import read_predictions
from scoring.spec import Scoring
from scoring.splits import ExtraSizes, Split, corrected, make_split, read_source, write_file
from scoring.splits.rng import opaque_ids
from tests.scoring.definitions import dealt, define, download, example_split, points, split_of


def test_each_file_has_its_columns_and_no_others():
    split = example_split("gapminder")
    assert {name: list(download(split, name)) for name in split.student_files} == {
        "train.csv": ["id", "lgdp", "continent", "country", "lifeExp"],
        "test.csv": ["id", "lgdp", "continent"],
        "sample_submission.csv": ["id", "lifeExp"],
        "test_1997.csv": ["id", "lgdp", "continent"],
    }
    assert list(download(split, "solution.csv")) == ["id", "lifeExp", "Usage"]
    assert list(download(split, "solution_1997.csv")) == ["id", "lifeExp"]
    assert split.sizes.extra_tests == [ExtraSizes("1997", 142, 142, 100, units_hidden=42)]
    with pytest.raises(BadInput, match="no file called"):
        write_file(split, "test_2002.csv")


def test_ids_are_distinct_words_even_among_many():
    ids = opaque_ids(200_000, seed=1)
    assert ids.is_unique
    assert ids.str.fullmatch(r"id_[a-z0-9]{5,}").all()


def test_ids_and_order_say_nothing_of_origin_or_part():
    rows = dealt(split_of(points(3000).assign(x=range(3000))))
    hidden = rows[rows.Usage != "Train"]
    clues = pd.DataFrame({"id": hidden.id.rank(), "place": range(len(hidden))})
    for secret in (hidden.x, hidden.Usage == "Public"):
        assert clues.corrwith(secret).abs().max() < 0.1


@pytest.mark.parametrize(("metric", "other"), [("mse", 0.5), ("accuracy", "new"), ("brier", "new")])
def test_students_files_do_not_depend_on_hidden_outcomes(metric, other):
    table = points().assign(y=np.arange(200) % 3)
    split = split_of(table, metric=metric)
    outcome = [
        y if x in set(split.training.x) else other for x, y in zip(table.x, table.y, strict=True)
    ]
    changed = make_split(
        read_source(table.assign(y=outcome).to_csv().encode(), split.spec).frame, split.spec, 1
    )
    assert write_file(changed, "solution.csv") != write_file(split, "solution.csv")
    assert changed.target.classes == split.target.classes
    for name in split.student_files:
        assert write_file(changed, name) == write_file(split, name)


@pytest.mark.parametrize(
    ("metric", "outcome", "guess"),
    [
        ("mse", [1, 1, 1, 5], 2.0),
        ("accuracy", ["b", "b", "b", "a"], 1),
        ("auc", ["b", "b", "b", "a"], [0.25, 0.75]),
        ("log_loss", ["c", "c", "b", "a"], [0.25, 0.25, 0.5]),
    ],
)
def test_the_sample_submission_is_a_valid_guess_from_the_training_rows(metric, outcome, guess):
    table = points(8).assign(y=outcome * 2, part=["Train"] * 4 + ["Public"] * 4)
    split = split_of(table, metric=metric, split={"kind": "column", "column": "part"})
    expected = split.hidden().expected
    assert (
        read_predictions(write_file(split, "sample_submission.csv"), expected).values.tolist()
        == [guess] * 4
    )


@pytest.mark.parametrize("scoring_only", [False, True])
def test_a_stored_split_scores_as_pandas_does(scoring_only):
    made = example_split("gapminder")
    split = Split.from_parquet(made.to_parquet(), made.spec, scoring_only=scoring_only)
    rows = download(made, "test.csv").merge(download(made, "solution.csv"))
    result = split.hidden().evaluate(18 * rows.lgdp.to_numpy())
    losses = (rows.lifeExp - 18 * rows.lgdp) ** 2
    for tally, own in (
        (result.public, losses[rows.Usage == "Public"]),
        (result.private, losses[rows.Usage == "Private"]),
        (result.overall, losses),
    ):
        assert (tally.score.score, tally.score.se) == pytest.approx((own.mean(), own.sem()))
    by_mae = split.spec.model_copy(update={"score": Scoring(metric="mae")})
    extra = replace(split, spec=by_mae).hidden("1997").evaluate(np.zeros(142))
    assert (extra.public, extra.private) == (None, None)
    assert extra.overall.score.score == pytest.approx(
        download(made, "solution_1997.csv").lifeExp.mean()
    )


def test_storing_a_split_changes_no_file():
    table = points().assign(day=pd.date_range("2020-01-01", periods=200), y=[None, *range(199)])
    made = split_of(table, {"inputs": ["day", "label"]}, split={"kind": "time", "column": "day"})
    stored = Split.from_parquet(made.to_parquet(), made.spec)
    assert (stored.sizes, stored.unit_name, stored.sizes.left_out) == (made.sizes, "time block", 1)
    assert all(write_file(stored, name) == write_file(made, name) for name in made.student_files)


def test_with_every_hidden_row_public_there_is_no_private_score():
    split = split_of(points(), split={"public": 1.0})
    result = split.hidden().evaluate(np.zeros(60))
    assert (result.private, result.public.score.n) == (None, 60)


def test_kept_ids_keep_their_spelling():
    spec = define({"id": "code"})
    lines = "".join(f"{n:03},{n},{n % 7}\n" for n in range(20))
    split = make_split(read_source(f"code,x,y\n{lines}".encode(), spec).frame, spec, 1)
    text = (write_file(split, "train.csv") + write_file(split, "test.csv")).decode()
    assert all(f"\n{n:03}," in text for n in range(20))


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ({"year": 2001}, 50),
        ({"year": ["2001", 2002.0]}, 100),
        ({"even": True, "year": 2000}, 50),
        ({"town": "b"}, 100),
        ({"at": date(2020, 1, 2)}, 24),
        ({"at": "2020-01-02"}, 24),
    ],
)
def test_where_picks_rows_by_value(where, rows):
    table = points().assign(
        year=2000 + np.arange(200) % 4,
        even=[True, False] * 100,
        town=["a", "b"] * 100,
        at=pd.date_range("2020-01-01", periods=200, freq="h"),
    )
    assert len(dealt(split_of(table, {"where": where}))) == rows


def test_a_correction_changes_one_outcome_and_nothing_else():
    split = split_of(points().assign(y=range(200)))
    solution = download(split, "solution.csv")
    fixed = corrected(split, {solution.id[3]: "0.25"})
    assert download(split, "solution.csv").equals(solution)
    assert download(fixed, "solution.csv").y.tolist() == [*solution.y[:3], 0.25, *solution.y[4:]]
    assert write_file(fixed, "test.csv") == write_file(split, "test.csv")
    for wrong, message in (({"nobody": 1}, "“nobody”"), ({solution.id[0]: "inf"}, "finite number")):
        with pytest.raises(BadInput, match=message):
            corrected(split, wrong)


def test_a_corrected_label_must_be_a_class():
    split = split_of(points(), {"outcome": "label"}, "accuracy")
    key = download(split, "solution.csv").query("label == 'no'").id.iloc[0]
    assert (
        download(corrected(split, {key: "YES"}), "solution.csv").set_index("id").label[key] == "yes"
    )
    with pytest.raises(BadInput, match="one of no, yes"):
        corrected(split, {key: "maybe"})


def test_splitting_and_scoring_load_no_model_library():
    code = "import sys, scoring.splits; print({'sklearn', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
