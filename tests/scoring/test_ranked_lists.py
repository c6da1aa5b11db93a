"""Ranked lists: their score, files and reference models."""

import numpy as np
import pandas as pd
import pytest

from scoring.errors import BadInput
from scoring.leaks import find_leaks
from scoring.predictions import Expected, read_predictions
from scoring.references import predict_reference, references_for
from scoring.splits import corrected, read_source, write_file
from scoring.targets import target_for
from tests.scoring.definitions import define, download, split_of
from tests.support.tables import baskets

SCORE = {"metric": "map_at_k", "k": 3}


def average_precision(actual, predicted, k):
    seen, total = set(), 0
    for place, label in enumerate(predicted[:k], 1):
        if label in actual and label not in seen:
            seen.add(label)
            total += len(seen) / place
    return total / min(len(set(actual)), k)


def target_knowing(*outcomes):
    return target_for(define(score=SCORE).metric, "y").learn(pd.DataFrame({"y": outcomes}))


def read(target, *cells):
    rows = pd.DataFrame({"id": [f"r{n}" for n in range(len(cells))], "y": cells})
    expected = Expected(rows.id.tolist(), target, id_column="id")
    return read_predictions(rows.to_csv(index=False).encode(), expected)


def test_the_score_equals_a_calculation_row_by_row():
    rng, target = np.random.default_rng(0), target_knowing("a", "b")
    actual, predicted = (
        [rng.choice(list("abcdefg"), rng.integers(1, 6)).tolist() for _ in range(300)]
        for _ in range(2)
    )
    outcome = target.encode(pd.DataFrame({"y": map(" ".join, actual)}))
    found = target.metric.row_values(outcome, read(target, *map(" ".join, predicted)).values)
    pairs = zip(actual, predicted, strict=True)
    assert found.tolist() == pytest.approx([average_precision(*pair, 3) for pair in pairs])


@pytest.mark.parametrize(
    "cell",
    [
        " 7   12 3 ",
        "7,12,3",
        "[7, 12, 3]",
        "[ 7. 12.  3.]",
        "['7', '12', '3']",
        'c("7", "12", "3")',
        "[np.int64(7), np.int64(12), np.int64(3)]",
        "007 012 003",
        "7.0|12.0|3.0",
    ],
)
def test_a_list_is_read_as_programs_write_it(cell):
    target = target_knowing(3, 7, 12)
    found, clean = read(target, cell, "3 7"), read(target, "7 12 3", "3 7")
    assert (found.values.tolist(), found.hints) == (clean.values.tolist(), [])


def test_long_numbers_and_letter_case_keep_labels_apart():
    cell = "9007199254740992 9007199254740993 a", "A"
    values = read(target_knowing("a", "A"), *cell).values
    assert len(set(values[values != 0])) == 4


def test_a_missing_list_is_refused_unless_it_is_a_label():
    with pytest.raises(BadInput, match="2 rows have no prediction"):
        read(target_knowing("a", "b"), "a", "", "None")
    assert read(target_knowing("a", "None"), "a", "None").values[:, 0].all()


@pytest.mark.parametrize(
    ("cell", "hint"),
    [
        ("a b c d", "the rest were ignored in 5 rows"),
        ("0 1 2", "such as “0”, “1” and “2”, are not among"),
        ("a a b", "repeat a label"),
        ("a", "No list has 3 labels"),
    ],
)
def test_a_slip_gets_a_hint(cell, hint):
    (found,) = read(target_knowing("a b", "c d"), "b", *[cell] * 5).hints
    assert hint in found


def test_the_references_beat_the_sample_files_commonest_labels():
    split = split_of(baskets(600), score=SCORE)
    outcome = split.outcomes(split.test_positions())
    predicted = [predict_reference(r, split) for r in references_for(split.spec, split)]
    scores = [split.metric.row_values(outcome, own).mean() for own in predicted]
    assert min(scores[1:]) > 1.5 * scores[0]
    sample = read_predictions(write_file(split, "sample_submission.csv"), split.expected())
    assert (sample.values == predicted[0]).all()


def test_the_constant_lists_single_labels_by_their_counts():
    table = pd.DataFrame({"x": range(400), "y": [5, 5, 5, 5, 5, 5, 9, 9, 9, 1] * 40})
    split = split_of(table, score={**SCORE, "k": 5})
    assert set(download(split, "sample_submission.csv").y) == {"5 9 1"}


def test_a_vote_favours_early_places():
    target, total = target_knowing("a b c d"), None
    for cell in ("a b c", "b d a", "b c d"):
        total = target.add_entry(total, read(target, cell, "d").values)
    assert target.combined(total, 3)[0, :2].tolist() == read(target, "b a").values[0, :2].tolist()


def test_an_outcome_can_be_corrected_to_a_list_with_new_labels():
    split = split_of(baskets(100), score=SCORE)
    name = download(split, "test.csv").id[0]
    solution = download(corrected(split, {name: "new, newer"}), "solution.csv")
    assert solution.set_index("id").y[name] == "new newer"


def test_a_list_of_numbers_is_not_read_as_one_number_with_spaces():
    table = read_source(b"x,y\n1,101 202\n2,303\n3,404 505 606\n4,NA\n", define(score=SCORE))
    assert table.frame.y.dropna().tolist() == ["101 202", "303", "404 505 606"]


@pytest.mark.parametrize(
    ("outcomes", "problem"),
    [
        (["New York", "New Jersey", "Ohio", "Utah"], "labels with spaces in them"),
        (["a", "b", "c", " ".join(map(str, range(1001)))], "a list of 1,001 labels"),
    ],
)
def test_outcomes_that_are_no_lists_are_refused(outcomes, problem):
    with pytest.raises(BadInput, match=problem):
        split_of(pd.DataFrame({"x": range(40), "y": outcomes * 10}), score=SCORE)


def test_an_input_that_gives_the_lists_away_is_a_leak():
    table = baskets(400)
    assert find_leaks(table, split_of(table, score=SCORE)) == []
    table["y"] = table.kind.map({"a": "tea milk", "b": "tea", "c": "rum"})
    (leak,) = find_leaks(table, split_of(table, {"inputs": ["x", "kind"]}, score=SCORE))
    assert "“kind”" in leak.message


def test_lists_with_commas_are_not_taken_for_names_and_are_handed_out_with_spaces():
    table = pd.DataFrame({"x": range(40), "y": ["tea, milk", "rum, lime"] * 20})
    assert set(download(split_of(table, score=SCORE), "train.csv").y) == {"tea milk", "rum lime"}


def test_an_accent_is_the_same_however_it_is_encoded():
    values = read(target_knowing("a", "b"), "caf\u00e9", "cafe\u0301").values
    assert values[0, 0] == values[1, 0]
