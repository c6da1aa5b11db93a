import contextlib
import gzip
import io
import sys
import tarfile
import zipfile
from dataclasses import replace

import openpyxl
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.errors import BadInput
from scoring.files.limits import TABLE_LIMITS, Limits
from scoring.predictions import read_predictions
from scoring.preview.columns import describe_columns
from scoring.spec import Reading
from scoring.tables import delimited
from scoring.tables.reading import read_and_record, read_cells, read_table
from tests.scoring.definitions import expect
from tests.support.server import eventually

SMALL = Limits(upload_bytes=100_000, unpacked_bytes=1_000_000, rows=1_000, columns=10)
CSV = b"id,y\n1,0.5\n2,0.25\n"


def zipped(members):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return saved.getvalue()


def tarred(data):
    with tarfile.open(fileobj=(saved := io.BytesIO()), mode="w:gz") as archive:
        (member := tarfile.TarInfo("p.csv")).size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return saved.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    for cells in sheets:
        sheet = book.create_sheet()
        for place, value in cells.items():
            sheet[place] = value
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def parquet(**columns):
    pq.write_table(pa.table(columns), saved := io.BytesIO(), compression="zstd")
    return saved.getvalue()


def with_shared_text(text, uses):
    with zipfile.ZipFile(io.BytesIO(workbook())) as book:
        members = {name: book.read(name) for name in book.namelist()}
    rows = '<row><c t="s"><v>0</v></c></row>' * uses
    members["xl/worksheets/sheet1.xml"] = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
    members["xl/sharedStrings.xml"] = f"<sst><si><t>{text}</t></si></sst>"
    return zipped(members)


CELLS = {"A1": "id", "B1": "y", "A2": 1, "B2": 0.5, "A3": 2, "B3": 0.25}
FORMS = {
    "csv": CSV,
    "gzip": gzip.compress(CSV, mtime=0),
    "zip from a Mac": zipped({"a/": "", "a/p.csv": CSV, "__MACOSX/a/._p.csv": "\0"}),
    "xlsx": workbook(CELLS),
    "zipped xlsx": zipped({"p.xlsx": workbook(CELLS)}),
    "Parquet": parquet(id=[1, 2], y=[0.5, 0.25]),
    "Parquet with lists of one": parquet(id=[1, 2], y=[[0.5], [0.25]]),
    "Parquet with an index": pd.DataFrame(
        {"y": [0.5, 0.25]}, pd.RangeIndex(1, 3, name="id")
    ).to_parquet(),
}
TOO_LARGE = {
    "upload": (b"a\n" * 60_000, "limit of 0.1 MB"),
    "rows": (b"a,b\n" + b"1,2\n" * 1_001, "limit of 1,000"),
    "uneven rows": (b"a,b\n1,2\n" + b"1\n" * 1_000, "limit of 1,000"),
    "columns": (b"a," * 11 + b"\n", "limit of 10"),
    "gzip": (gzip.compress(b"1" * 2_000_000), "Unpacked"),
    "zip": (zipped({"a": b"1" * 2_000_000}), "Unpacked"),
    "zip members": (
        gzip.compress(zipped({f".{n}": "" for n in range(2_000)} | {"a": CSV})),
        "2,000",
    ),
    "Parquet rows": (parquet(a=[0] * 1_001), "limit of 1,000"),
    "Parquet text": (parquet(a=["x" * 5_000] * 1_000), "Unpacked"),
    "Parquet lists": (parquet(a=[["x" * 5_000]] * 1_000), "Unpacked"),
    "workbook text": (with_shared_text("x" * 5_000, 1_000), "Unpacked"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_kind_of_file_is_known_by_its_content(form):
    assert read_table(FORMS[form]).to_dict("list") == {"id": [1, 2], "y": [0.5, 0.25]}


@pytest.mark.parametrize("form", TOO_LARGE)
def test_a_file_past_a_limit_is_refused_with_that_limit(form):
    data, mention = TOO_LARGE[form]
    with pytest.raises(BadInput, match=mention) as refusal:
        read_table(data, limits=SMALL)
    assert refusal.value.causes == ["too large"]


def test_the_child_ends_with_its_parent():
    script = (
        "import time\nfrom scoring.files import child_process, limits\n"
        "child_process.open_in_child(time.sleep, 60, limits.TABLE_LIMITS)"
    )
    with psutil.Popen([sys.executable, "-c", script]) as parent:
        [child] = eventually(parent.children)
        eventually(lambda: child.num_threads() > 1, seconds=30)
        parent.kill()

    def has_ended():
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    eventually(has_ended, seconds=10)


def test_a_large_text_is_read_in_pieces_up_to_the_limit(monkeypatch):
    monkeypatch.setattr(delimited, "WHOLE_BYTES", 10)
    data = b"a,b\n" + b"1,2\n" * 300_000 + b",\n"
    assert read_table(data, limits=replace(TABLE_LIMITS, rows=300_000))["b"].sum() == 600_000
    with pytest.raises(BadInput, match="more rows"):
        read_table(data, limits=replace(TABLE_LIMITS, rows=299_999))


def test_endless_blank_lines_among_uneven_rows_are_refused():
    with pytest.raises(BadInput, match="more rows"):
        read_table(b"a,b\n1,2\n1\n" + b"\n" * 1_200_000, limits=replace(TABLE_LIMITS, rows=10))


@pytest.mark.parametrize("corner", ["XFD1048576", "CA1000000"])
def test_a_far_cell_is_refused(corner):
    with pytest.raises(BadInput, match="limit"):
        read_table(workbook(CELLS | {corner: 1}), limits=SMALL)


def test_a_hidden_sheet_is_left_out_and_said_unless_it_is_chosen():
    book = openpyxl.load_workbook(io.BytesIO(workbook(CELLS, CELLS | {"B2": 9})))
    book["Sheet2"].sheet_state = "hidden"
    book.save(saved := io.BytesIO())
    table = read_and_record(saved.getvalue())
    assert table.notes == ["Read “Sheet1”, and left out “Sheet2” (hidden)."]
    assert read_table(saved.getvalue(), Reading(sheet="Sheet2"))["y"][0] == 9


@pytest.mark.parametrize(
    ("data", "mention"),
    [
        (zipped({"a.csv": CSV, "b.csv": CSV}), "“a.csv” and “b.csv”"),
        (gzip.compress(gzip.compress(gzip.compress(CSV))), "inside an archive"),
        (gzip.compress(CSV)[:-9], "damaged"),
        (workbook(CELLS, CELLS), "sheets “Sheet1” and “Sheet2”"),
        (b"%PDF-1.7", "a PDF"),
        (tarred(CSV), "a tar archive"),
        (b"\x89PNG\r\n\x1a\n\0\0", "a picture"),
        (b"\1\2\0\0", "isn't a table"),
    ],
    ids=range(8),
)
def test_a_file_that_is_not_one_table_says_what_it_is(data, mention):
    with pytest.raises(BadInput, match=mention):
        read_table(data)


PIECES = [
    *(bytes([letter]) for letter in b',,;\t\n\n\n\r" #.-[]%(0112\0\xe9'),
    *(b"id", b"y", b"NA", b"1e400", b"1/2/2024", b"31 Jan 99", b"sep=", b"\xef\xbb\xbf", b"1,234"),
    *(b"id,y\n", b"1,0.5\n", b"2,1\n", b"\xff\xfe", b"Total", "²".encode()),
]
EXPECTED = [
    expect(ids, predicts=predicts, classes=classes)
    for ids, predicts, classes in [
        (["1", "2"], "number", ()),
        (["1", "y"], "label", ("0", "1")),
        (["1", "2"], "probability", ("0", "1")),
        (["2024-01-02", "2024-02-01"], "probability", ("0", "1", "2")),
    ]
]


@st.composite
def damaged_files(draw):
    data = bytearray(FORMS[draw(st.sampled_from(list(FORMS)))])
    for _ in range(draw(st.integers(1, 3))):
        data[draw(st.integers(0, 10**6)) % len(data)] = draw(st.integers(0, 255))
    return bytes(data)


@settings(derandomize=True, deadline=None, max_examples=12)  # most start a child process
@given(damaged_files())
def test_a_damaged_file_gives_a_table_or_bad_input(data):
    with contextlib.suppress(BadInput):
        assert read_table(data, limits=SMALL).columns.is_unique


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.binary() | st.lists(st.sampled_from(PIECES), max_size=30).map(b"".join))
def test_any_bytes_give_a_whole_result_or_bad_input(data):
    with contextlib.suppress(BadInput):
        assert read_cells(data, SMALL).columns.is_unique
        table = read_table(data, limits=SMALL)
        assert len(describe_columns(table)) == table.shape[1]
    for expected in EXPECTED:
        with contextlib.suppress(BadInput):
            assert len(read_predictions(data, expected).values) == 2
