import gzip
import io
import json
import zipfile

import pandas as pd
import pyreadstat
import pytest
import rdata

from scoring.errors import BadInput
from scoring.files.limits import Limits
from scoring.spec import Reading
from scoring.tables.opening import is_small
from scoring.tables.reading import read_and_record, read_table

SMALL = Limits(upload_bytes=200_000, unpacked_bytes=1_000_000, rows=1_000, columns=10)
FRAME = pd.DataFrame({"x": [1.5, None, 3.25], "kind": ["né", "b c", "né"]})


def saved(tmp_path, write):
    write(str(tmp_path / "table"))
    return (tmp_path / "table").read_bytes()


def labelled(write):
    def save(frame, path):
        coded = frame.assign(kind=frame["kind"].map({"né": 1, "b c": 2}))
        write(coded, path, variable_value_labels={"kind": {1: "né", 2: "b c"}})

    return save


def text(make):
    def save(frame, path):
        with open(path, "w", encoding="utf-8") as file:  # noqa: PTH123
            file.write(make(frame))

    return save


def as_arff(frame):
    rows = frame.to_csv(header=False, index=False, na_rep="?").replace("b c", "'b c'")
    return f"% notes\n@RELATION r\n@attribute x real\n@attribute kind {{né,'b c'}}\n@data\n{rows}"


def for_r(frame):
    return frame.assign(kind=pd.Categorical(frame["kind"].astype(object)))


WRITERS = {
    "Stata": labelled(pyreadstat.write_dta),
    "SPSS": labelled(pyreadstat.write_sav),
    "rds": lambda frame, path: rdata.write_rds(path, for_r(frame)),
    "rda": lambda frame, path: rdata.write_rda(path, {"d": for_r(frame)}, compression="xz"),
    "ARFF": text(as_arff),
    "JSON Lines": text(lambda frame: frame.to_json(orient="records", lines=True)),
    **{
        f"JSON {way}": text(lambda frame, way=way: frame.to_json(orient=way))
        for way in ("records", "columns", "split")
    },
}


@pytest.mark.parametrize("form", WRITERS)
def test_each_format_gives_its_values_and_labels_under_the_same_limits(form, tmp_path):
    data = saved(tmp_path, lambda path: WRITERS[form](FRAME, path))
    pd.testing.assert_frame_equal(read_table(data), FRAME)
    long = pd.concat([FRAME] * 334, ignore_index=True)
    with pytest.raises(BadInput, match="limit of 1,000"):
        read_table(saved(tmp_path, lambda path: WRITERS[form](long, path)), limits=SMALL)


@pytest.mark.parametrize("data", [b'{"a": [1, 2], "b": [1]}', b'[{"a": [1]}, {"a": "x"}]'])
def test_json_that_is_no_table_is_not_called_damaged(data):
    with pytest.raises(BadInput, match="holds no table"):
        read_table(data)


def test_one_of_several_data_frames_is_chosen(tmp_path):
    frames = {"a": FRAME[["x"]], "b": FRAME[["x"]] * 2}
    data = saved(tmp_path, lambda path: rdata.write_rda(path, frames))
    with pytest.raises(BadInput, match="“a” and “b”"):
        read_table(data)
    table = read_and_record(data, Reading(sheet="b"))
    assert (table.frame["x"][0], table.notes[0]) == (3, "Read “b”, and left out “a”.")


def zipped(members):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return saved.getvalue()


def test_an_ods_cell_that_repeats_too_often_is_refused():
    cell = '<table:table-cell table:number-columns-repeated="9000" office:value="1"/>'
    rows = f'<table:table-row table:number-rows-repeated="900000">{cell}</table:table-row>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    content = f'<table:table table:name="s">{rows}</table:table>'
    members = {"mimetype": kind, "META-INF/manifest.xml": "<a/>", "content.xml": content}
    with pytest.raises(BadInput, match="too large"):
        read_table(zipped(members), limits=SMALL)


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (b"# Lab 3\nimport pandas as pd\nf(a, b, c)\n", "a Python script"),
        (b"library(tidyverse)\nfit <- lm(y ~ x, d)\n", "an R script"),
        (b'train <- read.csv("train.csv")\n', "an R script"),
        (b"---\ntitle: Lab\n---\n", "R Markdown or Quarto"),
        (json.dumps({"cells": [{"cell_type": "code", "x": "y" * 300_000}]}).encode(), "notebook"),
        (b"%PDF-1.7" + b"\0" * 300_000, "a PDF"),
        (zipped({"word/document.xml": ""}), "a Word document"),
        (zipped({"lab.py": "import os\n"}), "a Python script"),
        (b"\x80\x04\x95", "a Python pickle"),
    ],
    ids=range(9),
)
def test_another_kind_of_file_is_named_whatever_its_size(data, kind):
    with pytest.raises(BadInput, match=kind):
        read_table(data, limits=SMALL)


def test_a_table_about_code_is_still_a_table():
    assert len(read_table(b'import,code\n1,"import os\nlibrary(x)"\n2,x <- 1\n')) == 2


def test_only_text_that_is_small_once_unpacked_counts_as_small():
    assert is_small(b"a,b\n1,2\n")
    assert is_small(gzip.compress(b"a,b\n1,2\n"))
    assert not is_small(gzip.compress(b"a,b\n" + b"1,2\n" * 10**6))
    assert not is_small(FRAME.to_parquet())
