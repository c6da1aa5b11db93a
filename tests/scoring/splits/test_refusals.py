import numpy as np
import pytest

from scoring.errors import BadInput
from scoring.splits import make_split, read_source
from tests.scoring.definitions import define, points, split_of

BY_PART = {"split": {"kind": "column", "column": "part"}}
PARTS = ["Train", "Train", "Public", "Private"] * 10


@pytest.mark.parametrize(
    ("columns", "definition", "message"),
    [
        ({}, {"data": {"inputs": ["X"]}}, "data.inputs names “X”.*Did you mean “x”"),
        ({}, {"data": {"where": {"label": "maybe"}}}, "No row matches data.where"),
        ({}, {"data": {"where": {"label": ["yes", "on"]}}}, "data.where lists “on”.*“label”"),
        ({}, {"data": {"where": {"x": "high"}}}, "data.where gives “x” a value of another type"),
        ({}, {"data": {"outcome": "label"}}, "“label” holds text"),
        ({}, {"data": {"id": "label"}}, "data.id “label” must differ"),
        ({}, {"data": {"truth": "label"}}, "data.truth “label” holds text"),
        ({}, {"split": {"hidden": 40}}, "split.hidden = 40 leaves none for training"),
        ({}, {"split": {"hidden": 0.001}}, "leaves none hidden"),
        ({}, {"split": {"hidden": 1}}, "public part empty"),
        ({}, {"split": {"public": 0.99}}, "private part empty"),
        ({}, {"split": {"kind": "time", "column": "label"}}, "“label” must hold dates or numbers"),
        ({}, {"references": [{"name": "N", "model": "knn", "k": 29}]}, "“N” has k = 29"),
        ({}, {"extra_tests": [{"name": "a", "where": {"label": "no"}}]}, "competition's own rows"),
        ({"y": np.nan}, {}, "“y” is missing in every row"),
        ({"y": [1, 1, 1, np.inf] * 10, "part": PARTS}, BY_PART, "“y” holds inf"),
        ({"y": "same"}, {"metric": "accuracy"}, "only one class in the training rows"),
        ({"y": list("abcd") * 10}, {"metric": "average_precision"}, "takes two"),
        (
            {"y": [0, 1, 0, 1] * 10, "part": PARTS},
            {"metric": "auc", **BY_PART},
            "one class in the public",
        ),
        (
            {"y": [0, 1, 0, 2] * 10, "part": PARTS},
            {"metric": "auc", **BY_PART},
            "third class in the private",
        ),
        ({"y": ["de", "en", "fr", "id"] * 10}, {"metric": "brier"}, "class named as the id column"),
        ({"y": 1e-200 * np.arange(40)}, {"metric": "r2"}, "only one value"),
        ({"y": 0.1}, {"metric": "r2"}, "only one value"),
        ({"part": ["Train", "Dev"] * 20}, BY_PART, "“part” must hold .* “Dev”"),
        ({"part": ["Train", "Private"] * 20}, BY_PART, "as Public"),
        ({"z": [None, *range(39)]}, {"unit": {"column": "z"}}, "unit.column “z” is empty in 1"),
        ({"z": 1}, {"split": {"kind": "time", "column": "z"}}, "only one time"),
    ],
)
def test_a_split_that_cannot_be_scored_names_the_cause(columns, definition, message):
    with pytest.raises(BadInput, match=message):
        split_of(points(40).assign(**columns), **definition)


def test_a_measurement_is_not_taken_for_classes():
    with pytest.raises(BadInput, match="set score.metric to mse"):
        split_of(points(400), metric="accuracy")


def test_an_unsettled_date_order_is_asked_for_and_then_followed():
    cells = [f"{day}/{month}/2020" for month in range(1, 11) for day in range(1, 11)]
    data = ("day,x,y\n" + "".join(f"{cell},{n},{n}\n" for n, cell in enumerate(cells))).encode()

    def hidden_rows(**order):
        spec = define(order, split={"kind": "time", "column": "day", "hidden": 10})
        return sorted(make_split(read_source(data, spec).frame, spec, 1).test_rows().x)

    with pytest.raises(BadInput, match="“day” .* data.date_order"):
        hidden_rows()
    assert hidden_rows(date_order="day_first") == list(range(90, 100))
    assert hidden_rows(date_order="month_first") == list(range(9, 100, 10))
