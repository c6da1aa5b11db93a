"""How a table was read: the form's panel, the API's `read_as`, and rows kept from a release."""

import io

import numpy as np
import pandas as pd
import pytest

from competition.core.storage import load, store
from competition.definition.hidden import split_of
from competition.definition.models import Competition, KeptRows
from competition.definition.source import KEPT
from competition.organize.running.actions import clone
from scoring.splits.layout import ROW
from tests.support.classroom import work
from tests.support.html_forms import entries
from tests.support.tables import competition_files, definition, line_table, named

CSV = line_table()[["x", "y"]].round(3).to_csv(index=False)
DATA = {"outcome": "y", "inputs": ["x"]}


def upload(room, text):
    files = {"files": named("t.csv", text if isinstance(text, bytes) else text.encode())}
    page = room.organizer.pages.post("/courses/stats/new/", files, follow=True)
    work()
    return room.organizer.pages.get(page.wsgi_request.get_full_path(), follow=True)


def send(room, page, **changes):
    address = page.wsgi_request.get_full_path()
    answer = room.organizer.pages.post(address, entries(page) | changes, follow=True)
    work()
    return room.organizer.pages.get(answer.wsgi_request.get_full_path(), follow=True)


def correct(room, page, **changes):
    return send(
        room, page, read_again="1", **{f"reading-{key}": new for key, new in changes.items()}
    )


def test_columns_are_named_and_coded_on_the_form_and_that_stays_in_the_definition(room):
    page = upload(room, "1.5,-999\n" + CSV.partition("\n")[2])
    assert "its first row is data" in page.text
    page = correct(room, page, name_0="x", name_1="y", missing_1="-999")
    assert "In “y”, “-999” counts as missing." in page.text
    send(room, page, slug="line", data_outcome="y", inputs=["x"])
    competition = Competition.objects.get()
    corrections = competition.spec.reading.model_dump(exclude_defaults=True)
    assert corrections == {"names": ["x", "y"], "missing": {"y": ["-999"]}}
    assert competition.solution.preview.read_as[-1] == "Left out 1 row without an outcome."

    page = correct(room, room.organizer.pages.get("/c/line/manage/edit/"), type_0="text")
    assert not Competition.objects.get().spec.reading.types
    send(room, page)
    competition = Competition.objects.get()
    assert competition.spec.reading.names == ["x", "y"]
    assert split_of(competition.solution).frame["x"].dtype == "str"


def test_a_file_that_fails_at_first_shows_its_lines_and_can_be_corrected(room):
    page = upload(room, "one,two\n" * 70 + "a,b,c\n")
    assert "Row 70 has 3 fields" in page.text
    assert "<code>one,two</code>" in page.text
    assert "t.csv, as it was read" in correct(room, page, separator="semicolons").text


def test_a_workbook_with_two_tables_asks_which(room):
    with pd.ExcelWriter(saved := io.BytesIO()) as book:
        for name in ("spring", "fall"):
            line_table().add_prefix(name).to_excel(book, sheet_name=name, index=False)
    page = upload(room, saved.getvalue())
    assert "“spring” and “fall”" in page.text
    assert "fallx" in correct(room, page, sheet="fall").text


def test_the_api_says_what_was_left_out_and_takes_corrections(room):
    table, fields = f"Heights\n\n{CSV}7,-1\n".encode(), definition(data=DATA)
    made = room.organizer.post("/competitions", competition_files(table, fields))
    titles = "The table starts in row 3. Left out 1 row above it, starting with “Heights”."
    assert made.json()["read_as"] == [titles]
    changed = room.organizer.redefine(fields | {"reading": {"missing": [-1]}})
    assert changed.json()["read_as"][:2] == [titles, "In “y”, “-1” counts as missing."]


def rows_of(competition):
    frame = split_of(Competition.objects.get(pk=competition.pk).solution).frame
    return frame.set_index(ROW)[["x", "y"]]


@pytest.mark.parametrize(
    "today",
    [
        lambda table: table.to_csv(index=False) + "4,4\n",  # a row that was dropped as a total
        lambda table: table.assign(y=table.y / 1000).to_csv(index=False),
        lambda table: table.to_csv(index=False, header=["1.5", "2.5"]),
        lambda table: table.to_csv(index=False),
    ],
    ids=["a row more", "other values", "no header", "the same"],
)
def test_a_competition_of_the_first_release_keeps_its_rows_in_a_new_split_and_a_clone(room, today):
    table = pd.DataFrame({"x": np.arange(60) % 7 + 0.5, "y": np.arange(60) * 37 % 61 * 100 + 1001})
    competition = room.open(table, data=DATA, split={"hidden": 30})
    before, solution = rows_of(competition), competition.solution
    KeptRows.objects.create(
        competition=competition, split_file=solution.split_file, definition=solution.definition
    )
    # The same bytes under another reader are other bytes under this one.
    differs = load(competition.table.file) != (data := today(table).encode())
    competition.table.file = store("tables", data)
    competition.table.save()

    answer = room.organizer.redefine(definition(data=DATA, split={"hidden": 20})).json()
    assert answer["read_as"] == [KEPT] * differs
    pd.testing.assert_frame_equal(rows_of(competition), before, check_dtype=False)
    assert (KEPT in room.organizer.pages.get("/c/line/manage/edit/").text) == differs
    original, actor = Competition.objects.get(), room.organizer.user
    copy = clone(actor=actor, original=original, course=original.course, slug="b", fresh_split=True)
    work()
    pd.testing.assert_frame_equal(rows_of(copy), before, check_dtype=False)
