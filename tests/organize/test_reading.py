"""How a table was read: the form's panel, the API's `read_as`, and rows kept from a release."""

import io
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from competition.core.models import Job, subject_of
from competition.core.storage import load, store
from competition.definition.hidden import split_of
from competition.definition.models import Competition, KeptRows, Table, TypedTable
from competition.definition.source import KEPT, source_of
from competition.organize.housekeeping.backup import back_up
from competition.organize.housekeeping.tidying import Tidier
from competition.organize.running.actions import clone, delete
from scoring.splits import making, read_source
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


def test_stating_the_layout_that_was_detected_keeps_the_names_typed_beside_it(room):
    page = upload(room, CSV.partition("\n")[2])
    named = correct(room, page, header="none", separator="commas", name_0="height")
    assert entries(named)["reading-name_0"] == ["height"]
    assert entries(correct(room, named, header="2"))["reading-name_0"] != ["height"]


def test_the_form_offers_a_header_under_fifty_comments(room):
    page = correct(room, upload(room, "# A comment\n" * 50 + "a,b\n" + CSV), header="52")
    assert "The table starts in row 52." in page.text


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


ODD = pd.DataFrame(
    {
        "__index_level_0__": range(200),
        "code": [f"{n}.0" for n in range(200)],
        "number": range(200, 0, -1),
        "name": [f"n{n}" for n in range(200)],
        "padded": [f"{n:03}" for n in range(200)],
        "zip": ["01234", "NA", "", "Ünïcode\nlines"] * 50,
        "gaps": ["1", "", "-0.0", "1e300"] * 50,
        "empty": "",
        "day": ["2020-01-31 10:00:00.123456", "", "1500-02-01", "2020-02-01"] * 50,
        "either": ["03/04/2020", "04/05/2020"] * 100,
        "unclear": ["1,234", "1.234,5", "1,234.5", "2"] * 50,
    }
)
ODD_CSV = "A title\n\n" + line_table()[["x", "y"]].join(ODD).to_csv(index=False)


@pytest.fixture
def parses(monkeypatch):
    """A list that grows each time that a split reads a table's file."""
    calls, read = [], making.read_and_record
    monkeypatch.setattr(
        making, "read_and_record", lambda *args, **more: calls.append(1) or read(*args, **more)
    )
    return calls


def assert_reads_as_its_file(competition):
    ours = source_of(competition, competition.spec)
    fresh = read_source(load(competition.table.file), competition.spec)
    pd.testing.assert_frame_equal(ours.frame, fresh.frame, check_exact=True)
    assert vars(ours) | {"frame": None} == vars(fresh) | {"frame": None}
    assert competition.solution.preview.read_as == fresh.notes


@pytest.mark.parametrize(
    ("answers", "again"),
    [
        ({}, 0),
        ({"data_id": "number"}, 0),
        ({"data_id": "name"}, 0),
        ({"data_id": "code"}, 1),
        ({"data_id": "padded"}, 1),
        ({"data_date_order": "month_first"}, 1),
    ],
)
def test_the_split_reads_the_file_again_only_if_an_answer_changes_how(room, parses, answers, again):
    send(room, upload(room, ODD_CSV), data_outcome="y", inputs=["x"], **answers)
    assert len(parses) == again
    assert_reads_as_its_file(Competition.objects.get())


def test_the_split_uses_the_form_s_table_only_under_the_same_reading(room, parses):
    first = upload(room, ODD_CSV)
    corrected = correct(room, first, type_0="text")
    send(room, corrected, slug="corrected", data_outcome="y", inputs=["x"])
    assert (len(parses), TypedTable.objects.count()) == (0, 1)
    send(room, first, slug="first", data_outcome="y", inputs=["x"])
    assert len(parses) == 1
    for slug in ("first", "corrected"):
        assert_reads_as_its_file(Competition.objects.get(slug=slug))


@pytest.mark.parametrize("left", [None, 0, 1000], ids=["missing", "empty", "cut short"])
def test_a_damaged_copy_of_the_form_s_table_is_passed_over(room, left):
    page, file = upload(room, ODD_CSV), TypedTable.objects.get().file
    content = load(file)
    default_storage.delete(file)
    if left is not None:
        default_storage.save(file, io.BytesIO(content[:left]))
    send(room, page, data_outcome="y", inputs=["x"])
    assert_reads_as_its_file(Competition.objects.get())


def test_the_form_s_table_goes_with_its_upload_or_after_a_day(room):
    send(room, upload(room, CSV), title="Line", data_outcome="y", inputs=["x"])
    upload(room, CSV)
    used, unused = TypedTable.objects.order_by("pk").values_list("file", flat=True)
    delete(actor=room.organizer.user, competition=Competition.objects.get(), typed_name="Line")
    Tidier().tidy()
    assert (default_storage.exists(used), default_storage.exists(unused)) == (False, True)
    TypedTable.objects.update(made_at=timezone.now() - timedelta(hours=25))
    Tidier().tidy()
    assert not default_storage.exists(unused)


def test_a_backup_misses_no_file_after_an_upload_that_was_no_table(room, tmp_path):
    page = upload(room, b"%PDF-1.7")
    assert "a PDF" in page.text
    assert back_up(tmp_path / "all.zip") == []
    assert "a PDF" in room.organizer.pages.get(page.wsgi_request.path).text


def test_a_deleted_table_leaves_none_of_its_rows_in_the_jobs_that_read_it(room):
    send(room, upload(room, CSV), title="Line", data_outcome="y", inputs=["x"])
    upload(room, CSV)
    delete(actor=room.organizer.user, competition=Competition.objects.get(), typed_name="Line")
    assert Job.objects.get(kind="read_table").subject == subject_of(Table.objects.get())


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
