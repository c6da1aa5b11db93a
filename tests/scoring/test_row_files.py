"""Zips as people make them, and what the files could give away."""

import io
import stat
import zipfile
from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from scoring.errors import BadInput
from scoring.leaks import row_files as leaks
from scoring.row_files import archive as limits
from scoring.row_files.archive import Archive
from scoring.row_files.matching import match
from scoring.row_files.own_table import table_in_zip
from scoring.row_files.student_zips import with_file_names, write_zip
from scoring.row_files.thumbnails import thumbnails
from scoring.spec import validate_spec
from scoring.splits import make_split
from scoring.splits.layout import ROW
from tests.support.zips import zipped

CLUTTER = ["top/", "__MACOSX/top/._a.jpg", "top/.DS_Store", "top/Thumbs.db", "top/.git/a.jpg"]


def opened(names):
    return Archive(io.BytesIO(zipped({name: name.encode() for name in names})))


def matched(cells, archive):
    members, notes = match(pd.Series(cells, name="f", dtype="str"), range(len(cells)), archive)
    return [member.path for member in members], notes[1:]


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["a.jpg", "b.jpg"], ["top/a.jpg", "top/b.jpg"]),
        (["A.JPG", "b"], ["a.jpg", "B.png"]),
        (["a.jpg", "A.jpg"], ["a.jpg", "A.jpg"]),
        (["cat\\1.jpg", "./dog/1"], ["top/cat/1.jpg", "top/dog/1.jpg"]),
        (["C:\\me\\cat\\1.jpg", "C:\\me\\dog\\1.jpg"], ["cat/1.jpg", "dog/1.jpg"]),
        (["cat.1", "scan"], ["cat.1.jpg", "scan.nii.gz"]),
    ],
)
def test_names_find_their_files(cells, names):
    assert matched(cells, opened([*CLUTTER, *names])) == (names, [])


def test_names_from_macos_and_windows():
    name = normalize("NFD", "crème/猫.jpg").encode()
    unflagged = zipped({"x" * len(name): b"", "top\\b.jpg": b""}).replace(b"x" * len(name), name)
    found = matched(["crème/猫.jpg", "b.jpg"], Archive(io.BytesIO(unflagged)))
    assert found == (["crème/猫.jpg", "top/b.jpg"], [])


def test_repeated_and_unused_files_get_a_sentence():
    assert matched(["a.jpg", "a"], opened(["a.jpg", "old/a.jpg"]))[1] == [
        "Copied 1 file that more than one row names: “a.jpg”.",
        "Left out 1 file that no row names: “old/a.jpg”.",
    ]


@pytest.mark.parametrize(
    ("cells", "problem"),
    [
        (["cat/1.jpg", "dog/2.jpg"], "1 file missing from the zip: “dog/2.jpg”"),
        (["dog/1.jpg", "dog/2.jpg"], "1 file missing from the zip: “dog/2.jpg”"),
        (["1.jpg"], "“1.jpg” fits “cat/1.jpg” and “dog/1.jpg”"),
        (["2.jpg", None], "is empty in 1 row"),
    ],
)
def test_no_row_gets_another_rows_file(cells, problem):
    with pytest.raises(BadInput, match=problem):
        matched(cells, opened(["cat/1.jpg", "cat/2.jpg", "dog/1.jpg"]))


def test_unsafe_zips_are_refused_by_their_directory(monkeypatch):
    link = zipfile.ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    encrypted = bytearray(zipped({"a": b"a"}))
    encrypted[encrypted.index(b"PK\x01\x02") + 8] |= 1
    monkeypatch.setattr(limits, "HARMLESS_BYTES", 10**5)
    monkeypatch.setattr("scoring.files.archives.MAX_DIRECTORY_BYTES", 1_000)
    for problem, content in [
        *(("outside", zipped({name: b""})) for name in ("a/../../b", "/b", "C:\\b", "..\\b")),
        ("symbolic link", zipped({link: b"elsewhere"})),
        ("encrypted", encrypted),
        ("unusual compression", zipped({"a": b"a"}, zipfile.ZIP_BZIP2)),
        ("Unpacked", zipped({"a": bytes(10**6)})),
        ("more files", zipped({str(n): b"" for n in range(30)})),
        ("cut short", zipped({"a": b"a"})[:-30]),
        ("no files", zipped({".DS_Store": b""})),
    ]:
        with pytest.raises(BadInput, match=problem):
            Archive(io.BytesIO(content))
    damaged = Archive(io.BytesIO(zipped({"a": b"good"}, 0).replace(b"good", b"evil")))
    with pytest.raises(BadInput, match="“a” is damaged"):
        list(damaged.chunks(damaged.members[0]))


def test_folders_make_a_table():
    names = ["x/train/cat/1.csv", "x/val/dog/more/1.csv", "x/test/dog/1.csv", "x/test/9.csv"]
    assert table_in_zip(opened(["README", *names]))[1].decode().split() == [
        "file,label,part",
        "x/test/dog/1.csv,dog,Test",
        "x/train/cat/1.csv,cat,Train",
        "x/val/dog/more/1.csv,dog,Train",
    ]
    assert table_in_zip(opened([*names, "x/all.csv"])) == ("all.csv", b"x/all.csv")
    for problem, names in {"neither": ["a/1", "a/2"], "several": ["a.csv", "b.csv"]}.items():
        with pytest.raises(BadInput, match=problem):
            table_in_zip(opened(names))


def test_a_students_zip_depends_only_on_the_new_names_and_the_bytes():
    dated = zipfile.ZipInfo("cat/a.TXT", (2020, 2, 2, 2, 2, 2))
    dated.comment, dated.extra, dated.external_attr = b"cat", b"\xca\xfe\x03\x00cat", 0o755 << 16
    written = set()
    for content, names in (
        (zipped({dated: b"one", "dog/b.txt": b"two"}), ["2.txt", "1.txt"]),
        (zipped({"x.txt": b"two", "y.txt": b"one"}, zipfile.ZIP_STORED), ["1.txt", "2.txt"]),
    ):
        archive, sink = Archive(io.BytesIO(content)), io.BytesIO()
        write_zip(sink, archive, dict(zip(names, archive.members, strict=True)))
        written.add(sink.getvalue())
    assert len(written) == 1


LABELS = np.repeat(["cat", "dog", "eel"], 40)


def split_with(name=lambda n: f"{n}.jpg", content=lambda n: b"%3d" % n + bytes(n % 7), **data):
    names = [name(n) for n in range(len(LABELS))]
    table = pd.DataFrame({"f": names, "y": LABELS, "path": [f"photos/{own}" for own in names]})
    data = {"outcome": "y", "files": "f", **data}
    fields = {"course": "c", "slug": "s", "title": "T", "score": {"metric": "accuracy"}}
    split = make_split(table, validate_spec({**fields, "data": data}), 1)
    archive = Archive(io.BytesIO(zipped({own: content(n) for n, own in enumerate(names)})))
    return table, split, archive, match(table.f, split.frame[ROW].tolist(), archive)[0]


@pytest.mark.parametrize(
    ("kinds", "changes"),
    [
        ([], {}),
        ([], {"name": lambda n: f"{n}.{'jpg' if n % 2 else 'png'}"}),
        ([], {"name": lambda n: f"{n}.{'jpg' if n < 40 else 'JPG'}"}),  # all become .jpg
        ([], {"name": lambda n: f"{n * 47 % 120}.jpg", "id": "f"}),
        (["file_type_predicts_outcome"], {"name": lambda n: f"{n}.{'png' if n < 40 else 'jpg'}"}),
        (["file_size_predicts_outcome"], {"content": lambda n: bytes(n)}),
        (["duplicate_files"], {"content": lambda n: b"%3d" % (n // 2)}),
        (["file_names_kept"], {"inputs": ["path"]}),
        (["file_names_kept"], {"name": lambda n: f"{n * 47 % 120}{LABELS[n]}.jpg", "id": "f"}),
    ],
)
def test_leaks(kinds, changes):
    found = leaks.find(*(made := split_with(**changes)))
    assert [leak.kind for leak in found] == kinds
    for fix in filter(None, (leak.fix for leak in found)):
        data = fix.applied_to(made[1].spec).data
        assert (data.inputs, data.id) == ([], None)


def test_a_kept_id_must_be_fit_to_name_a_file():
    _, split, _, members = split_with(id="path")
    with pytest.raises(BadInput, match="“photos/0.jpg” can't name a file"):
        with_file_names(split, members)


def test_only_pixels_become_thumbnails():
    Image.fromarray(np.full((20, 10), 4000, np.uint16)).save(scan := io.BytesIO(), "PNG")
    files = {
        "scan.txt": scan.getvalue(),
        "cut.png": scan.getvalue()[:45],
        "drawing.png": b"<svg xmlns='http://www.w3.org/2000/svg'/>",
        "page.html": b"<html>",
    }
    shown = thumbnails(io.BytesIO(zipped(files)), list(files))
    assert [address[:15] for address in shown] == ["data:image/jpeg", "", "", ""]
