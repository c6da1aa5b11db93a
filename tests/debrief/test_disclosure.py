"""Unless the solution is shared, the debrief gives no row's outcome."""

import io
import re

import numpy as np
import pandas as pd
import pytest

from scoring.debrief.disclosure import single_out_a_row
from tests.support.finished import SHARED, answer_to, line_class, reveal, slides_of
from tests.support.tables import line_table


def everything_for(person):
    paths = [f"numbers.csv?{slide.query}" for slide in slides_of(person).values()]
    files = [person.pages.get(f"/c/line/debrief/{path}") for path in ("", "offline.html", *paths)]
    text = b"".join(file.getvalue() for file in files).decode() + str(answer_to(person))
    return re.sub(r"base64,[^\"]*", "", text)


@pytest.mark.parametrize("shared", [False, True])
def test_no_number_is_a_rows_outcome_error_or_part_of_a_lead(room, shared):
    table = line_table().assign(town=lambda t: t.kind.where(t.index % 20 > 0, t.index.astype(str)))
    table["name"] = [f"Place{number}x" for number in table.index]
    data = {"outcome": "y", "inputs": ["x"], "groups": ["town"]}
    room.open(table, data=data, unit={"column": "name"}, **{"rules": SHARED} if shared else {})
    students, entries = line_class(room)
    reveal(room)
    outcome = entries[0][["id"]].merge(room.organizer.download("solution.csv")).y
    errors = [outcome - entry.y for entry in entries]
    secrets = {
        "outcome": outcome,
        "error": errors[0],
        "part": (errors[1] ** 2 - errors[0] ** 2) / 40,
    }
    for person in (students[0], room.organizer):
        text = everything_for(person)
        numbers = np.array(re.findall(r"\d+\.\d{7,}", text), float)
        for kind, values in secrets.items():
            assert np.isclose(numbers[:, None], values.abs().to_numpy(), 1e-8, 0).any() == shared, (
                kind
            )
        assert bool(re.search(r"Place\d+x", text)) == shared
    groups = pd.DataFrame(answer_to(students[0])["groups"]).query("not reference")
    assert set(groups.groupby("team").n.sum()) == {80}  # nothing is left to find by subtraction
    assert (groups.n.min() >= 5) != shared
    if not shared:
        misses = (sum(errors) / 3).abs()
        share = misses.nlargest(16).sum() / misses.sum()
        assert (
            f"16 of 80 hidden names account for {share:.0%}"
            in slides_of(person)["hardest"].sentence
        )
        csv = person.pages.get("/c/line/debrief/numbers.csv?slide=pair").getvalue()
        *sides, whole = pd.read_csv(io.BytesIO(csv))["Part of A's lead"]
        assert (len(sides), sum(sides)) == (2, pytest.approx(whole))


def test_a_group_with_one_outcome_is_pooled_and_so_is_no_column_that_singles_out_a_row(room):
    table = line_table().assign(y=lambda t: np.where((t.y > 10) | (t.kind == "a"), "yes", "no"))
    table["use"] = ["Train", "Public", "Private", "Train"] * 50
    table["half"] = table.index < 100
    table["nearly"] = table.half | (table.index == 101)
    data = {"outcome": "y", "inputs": ["x"], "groups": ["kind", "half", "nearly"]}
    room.open(
        table, data=data, score={"metric": "accuracy"}, split={"kind": "column", "column": "use"}
    )
    reveal(room)
    groups = pd.DataFrame(answer_to(room.student("ada"))["groups"])
    assert set(groups.column) == {"kind", "half"}
    assert set(groups.query("column == 'kind'").value) in ({"a + b", "c"}, {"a + c", "b"})


def test_a_row_is_singled_out_just_where_it_lies_in_the_span_of_the_groups():
    rng, found = np.random.default_rng(0), []
    for _ in range(100):
        divisions = list(rng.integers(3, size=(3, 11)))
        groups = np.array([codes == code for codes in divisions for code in range(3)], float)
        rank = np.linalg.matrix_rank(groups)
        found.append(any(np.linalg.matrix_rank([*groups, row]) == rank for row in np.eye(11)))
        assert single_out_a_row(divisions) == found[-1]
    assert 10 < sum(found) < 90
