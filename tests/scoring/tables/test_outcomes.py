import pandas as pd
import pytest

from scoring.tables.labels import as_labels, class_codes, classes_of


def test_a_label_has_one_spelling_and_a_gap_stays_a_gap():
    labels = as_labels(pd.Series([1.0, 2.5, None, -0.0], index=[9, 8, 7, 6]))
    assert labels.dropna().to_dict() == {9: "1", 8: "2.5", 6: "0"}


@pytest.mark.parametrize(
    ("values", "classes"),
    [
        ([10, 2, -1, None], ("-1", "2", "10")),
        (["Yes", "no"], ("no", "Yes")),
        ([True, False], ("FALSE", "TRUE")),
        (["class10", "class2"], ("class2", "class10")),
    ],
)
def test_classes_come_in_natural_order(values, classes):
    assert classes_of(pd.Series(values)) == classes


def test_a_class_that_the_training_rows_lack_is_minus_one():
    assert class_codes(pd.Series([1.0, 7.0, 0.0]), ("0", "1")).tolist() == [1, -1, 0]
