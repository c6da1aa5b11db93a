import numpy as np
import pytest

from scoring.errors import BadInput
from scoring.predictions import read_predictions
from tests.scoring.definitions import expect

BINARY, WORDS, THREE = ("0", "1"), ("no", "yes"), ("cat", "sea lion", "lion")


def read(predicts, classes, header, first, second):
    expected = expect(["a", "b"], predicts=predicts, classes=classes)
    return read_predictions(f"id,{header}\nb,{second}\na,{first}\n".encode(), expected).values


@pytest.mark.parametrize(
    ("classes", "header", "first", "second"),
    [
        (BINARY, "y", "0.0", "1.0"),
        (BINARY, "x", "FALSE", "True"),
        (BINARY, "", "[0]", "[1]"),
        (("FALSE", "TRUE"), "y", "0", "1"),
        (WORDS, "y", " No", "['yes']"),
        (("EU", "NA"), "y", "EU", "NA"),
        (("A", "a"), "y", "A", "a"),
        (WORDS, ".pred_class,.pred_no,.pred_yes", "no,0.8,0.2", "yes,0.3,0.7"),
    ],
)
def test_labels_are_read_in_any_spelling(classes, header, first, second):
    assert read("label", classes, header, first, second).tolist() == [0, 1]


@pytest.mark.parametrize(("classes", "label"), [(BINARY, "0.7"), (WORDS, "1"), (WORDS, "maybe")])
def test_a_label_that_the_training_rows_lack_is_rejected(classes, label):
    with pytest.raises(BadInput, match=f"none of the outcome's classes: “{label}” in row 2"):
        read("label", classes, "y", label, classes[0])


@pytest.mark.parametrize(
    ("classes", "header", "first", "second"),
    [
        (BINARY, "y", "0.25", "1"),
        (BINARY, "X1", "25%", "100%"),
        (BINARY, "1,0", "0.25,0.75", "1,0"),
        (BINARY, "prob_0", "0.75", "0"),
        (BINARY, "x0,x1,y", "5,6,0.25", "7,8,1"),
        (WORDS, ".pred_no", "0.75", "0"),
        (WORDS, "P(no)", "0.75", "0"),
        (WORDS, "y,no_prob,yes_prob", "no,0.75,0.25", "yes,0,1"),
    ],
)
def test_two_classes_take_either_probability_or_both(classes, header, first, second):
    assert read("probability", classes, header, first, second).tolist() == [[0.75, 0.25], [0, 1]]


@pytest.mark.parametrize(
    "header", ["lion,cat,sea lion", "Lion,Cat,sea.lion", "p_lion,p_cat,p_sea_lion"]
)
def test_many_classes_are_matched_by_name_and_rounding_is_made_up(header):
    values = read("probability", THREE, header, "0.5,0.2,0.3", "0.33,0.33,0.33")
    np.testing.assert_allclose(values, [[0.2, 0.3, 0.5], [1 / 3] * 3])


@pytest.mark.parametrize(
    ("classes", "header", "row", "mention"),
    [
        (BINARY, "y", "1.2", "outside 0 to 1"),
        (BINARY, "0", "0.2", "either class"),
        (("1", "2"), "pred_1", "0.2", "either class"),
        (WORDS, "0,1", "0.2,0.8", "only the probability of “yes”"),
        (("1", "2", "3"), "0,1,2", "0.2,0.3,0.5", "none for “3”"),
        (THREE, "cat,sea lion,lion", "0.5,0.5,0.5", "don't add up to 1: “1.5”"),
    ],
)
def test_unclear_or_impossible_probabilities_are_rejected(classes, header, row, mention):
    with pytest.raises(BadInput, match=mention):
        read("probability", classes, header, row, row)


@pytest.mark.parametrize(("classes", "columns"), [(WORDS, ["y"]), (THREE, list(THREE))])
def test_the_sample_has_one_column_unless_there_are_many_classes(classes, columns):
    expected = expect(["a"], predicts="probability", classes=classes)
    assert expected.format.columns == columns


@pytest.mark.parametrize("classes", [WORDS, THREE, ("1", "2"), ("1", "2", "3")])
def test_labels_in_place_of_probabilities_are_named(classes):
    with pytest.raises(BadInput, match="class labels such as.*predict_proba") as refusal:
        read("probability", classes, "y", classes[0], classes[1])
    assert refusal.value.causes == ["labels instead of probabilities"]
