"""Outcomes that arrive later, for each kind of prediction."""

import numpy as np
import pandas as pd
import pytest

from scoring.errors import BadInput
from scoring.leaks import find_leaks
from scoring.preview.summary import preview
from scoring.spec import validate_spec
from scoring.splits import later, make_split, write_file
from scoring.splits.layout import ROW, UPLOADED
from scoring.splits.outcome_file import read_outcomes
from tests.support.tables import as_csv, baskets, definition, line_table

LINE = line_table(120).assign(id=range(120), day=np.arange(120) // 2, w=[1, 2, 3] * 40)
LINE["part"] = ["Train"] * 80 + ["Public", "Private"] * 20
CLASSES = LINE.assign(y=np.where(LINE.y > 10, "high", "low"))
BY_TIME = {"kind": "time", "column": "day", "after": 39}
CASES = {
    "weighted": (LINE, {"metric": "mse", "also": ["r2"]}, {"weight": "w"}, BY_TIME),
    "interval": (LINE, {"metric": "interval"}, {}, {"kind": "column", "column": "part"}),
    "classes": (CLASSES, {"metric": "auc", "also": ["f1"]}, {}, BY_TIME),
    "numbered": (LINE.assign(y=(LINE.y > 10) * 1), {"metric": "accuracy"}, {}, BY_TIME),
    "lists": (LINE.assign(y=baskets(120).y), {"metric": "map_at_k", "k": 3}, {}, BY_TIME),
    "several": (LINE.assign(z=LINE.x**2), {"metric": "r2"}, {"outcome": ["y", "z"]}, BY_TIME),
}


def waiting(table, score, data, design):
    data = {"outcome": "y", "inputs": ["x"], "id": "id"} | data
    spec = validate_spec(
        definition(data=data, score=score, split=design | {"outcomes_later": True})
    )
    known = table.assign(**{name: table[name][:80] for name in spec.data.outcomes})
    return known, make_split(known, spec, 1)


@pytest.mark.parametrize("name", CASES)
def test_uploaded_in_parts_they_score_as_if_they_had_been_in_the_table(name):
    table = CASES[name][0]
    known, split = waiting(*CASES[name])
    said, names = np.repeat(split.constant[None], 40, axis=0), split.spec.data.outcomes
    find_leaks(known, split)
    assert preview(split, {"constant": said}).references == []
    assert split.expected().required.all()
    for at, rows in enumerate((table[100:], table[80:110])):
        assert split.hidden().evaluate(said).overall.score.n == 20 * at
        split = later.with_outcomes(split, read_outcomes(as_csv(rows[["id", *names]]), split, at))
        preview(split, {"constant": said})
    assert later.uploads_in(split) == [(0, 20), (1, 20)]
    whole = make_split(table, split.spec, 1)
    kept = split.frame.set_index(ROW)[[*names, UPLOADED]][80:]
    again = make_split(later.filled(known, kept), split.spec, 1)
    for own in (split, again):
        assert (
            own.hidden().evaluate(said).private.score == whole.hidden().evaluate(said).private.score
        )
        assert write_file(own, "train.csv") == write_file(whole, "train.csv")


def test_dates_that_are_hidden_rows_either_way_are_not_guessed():
    days = pd.date_range("2023-10-01", "2024-03-31")
    table = pd.DataFrame({"day": days, "y": np.where(days.year == 2023, days.day, np.nan)})
    design = {"kind": "time", "column": "day", "after": "2023-12-31", "outcomes_later": True}
    data = {"outcome": "y", "inputs": ["day"], "id": "day"}
    split = make_split(table, validate_spec(definition(data=data, split=design)), 1)
    with pytest.raises(BadInput, match="day first or month first"):
        read_outcomes(b"day,y\n01/02/2024,5\n", split, 0)
    found = read_outcomes(b"day,y\n01/02/2024,5\n13/02/2024,6\n", split, 0)
    assert table.day[found.index].astype(str).tolist() == ["2024-02-01", "2024-02-13"]
    for saved in (
        b"day,y\n45323,5\n45335,6\n",  # a spreadsheet's serial numbers
        b"day,y,\n2024-02-01,5,\n2024-02-13,6,\n",
        b"Date,Actual,\n2024-02-01,5,\n2024-02-13,6,\n",
        b"Date,Actual,Remarks\n2024-02-01,5,\n2024-02-13,6,\n",
    ):
        assert read_outcomes(saved, split, 0).equals(found), saved
    parts = [window.part for window in preview(split, {}).series.planned]
    assert (len(parts), [*dict.fromkeys(parts)]) == (len(days), ["Train", "Public", "Private"])
