import numpy as np
import pytest

from tests.support.tables import line_predictions, line_table

TABLE = line_table(300).assign(year=np.repeat([1, 2, 3], 100), site=[*range(100), *range(200)])
TESTS = [{"name": "again", "where": {"year": 2}}, {"name": "new", "where": {"year": 3}}]
SITES, SHARED = {"name": "site", "column": "site"}, {"share_solution": True}


@pytest.mark.parametrize(
    ("sections", "at_once"),
    [
        ({"unit": SITES, "rules": SHARED}, ["new"]),
        ({"unit": SITES}, []),
        ({"rules": SHARED}, []),
        ({"unit": SITES, "rules": SHARED | {"feedback": "ladder"}}, []),
        ({"unit": SITES, "rules": SHARED, "split": {"kind": "time", "column": "x"}}, []),
        ({"split": {"kind": "per_team"}}, ["again", "new"]),
    ],
)
def test_an_extra_tests_score_comes_at_once_only_where_it_cannot_leak(room, sections, at_once):
    data = {"outcome": "y", "inputs": ["x"], "where": {"year": 1}}
    room.open(TABLE, data=data, extra_tests=TESTS, **{"split": {"hidden": 40}} | sections)
    ada = room.student("ada")
    ada.download("train.csv")
    for test in TESTS:
        name, rows = test["name"], TABLE[TABLE.year == test["where"]["year"]]
        sent = ada.submit(line_predictions(ada.download(f"test_{name}.csv")), test=name)
        page = ada.pages.get("/c/line/submit/").text
        assert (sent["status"], sent["private"], sent["overall"]) == ("scored", None, None)
        assert (f"on 100 rows of test_{name}.csv" in page) == (name in at_once)
        assert (f"test_{name}.csv (unranked; scored at once)" in page) == (name in at_once)
        if name not in at_once:
            assert sent["public"] is None
            continue
        exact = ((rows.y - 2 * rows.x) ** 2).mean()
        assert 0 < abs(sent["public"]["score"] - exact) < sent["public"]["se"] / 10
        wild = ada.submit(ada.download(f"test_{name}.csv")[["id"]].assign(y=1e9), test=name)
        assert (wild["public"], wild["far_off"]) == (None, True)
    assert all(row["reference"] for row in ada.board()["rows"])
