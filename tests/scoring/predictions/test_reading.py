import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.errors import BadInput
from scoring.predictions import limits_for, read_predictions
from tests.scoring import definitions

IDS = ["99999", "100000", "7"]
VALUES = [1.5, -20.25, 3.0]


def expect(ids=IDS, **options):
    return definitions.expect(ids, **options)


def read(text, ids=IDS, **options):
    return read_predictions(text.encode(), expect(ids, **options)).values.tolist()


def rejection(text, ids=IDS, **options):
    with pytest.raises(BadInput) as caught:
        read(text, ids, **options)
    return caught.value


def file(header, row):
    """The usual predictions, with each row written by a pattern."""
    rows = [row.format(n=n, id=IDS[n], y=VALUES[n], r=n + 1) for n in range(3)]
    return "\n".join([header, *rows]) + "\n"


@pytest.mark.parametrize(
    "text",
    [
        "y,ID\n3,7\n-20.25,1e+05\n1.5,99999.0\n",
        'id,y\n"99,999",1.5\n"100,000",-20.25\n007,3\n',
        "id;y\n99.999;1,5\n100.000;-20,25\n7;3\n",
        "0,1\n99999,1.5\n100000,-20.25\n7,3\n",
        file("", "{id},{y}"),
        file("", "{n},{y},{id}"),
        file(",y", "{id},{y}"),
        file("id,", "{id},{y}"),
        file("key,X1", "{id},{y}"),
        file(",Unnamed: 0,id,0", "{n},{n},{id},{y}"),
        file('"","X","id",".pred"', '"{r}",{r},{id},{y}'),
        file('"id" "y"', '"{r}" {id} {y}'),
        file("id\ty", "{r}\t{id}\t{y}"),
        file("# id y", "{id} {y:.18e}"),
        file("Ada, model 2\nid,y", "{id},{y}"),
        file("id,Living.Area,X2020,guess", "{id},5{n},6{n},{y}"),
        file("id,y,year,profit", "{id},{y},202{n},{n}.5"),
        file("id,model,name", "{id},{y},knn"),
        file("id,fit,lwr,upr", "{id},{y},-99,99"),
        file("id,y,pred", "{id},NA,{y}"),
        file("id,id,y,pred", "{id},{id},{y},{y}"),
        file('"id", "y"', '"{id}", "{y}"'),
        file("id,y", "{id},[[{y}]]"),
        file("id,y", "{id},np.float64({y})"),
        file("id,y", "{id},{y},,\n ,"),
    ],
)
def test_a_file_that_reads_one_way_gives_the_clean_values(text):
    assert read(text, inputs=["Living Area", "2020"]) == VALUES


@pytest.mark.parametrize(
    ("text", "cause", "mention"),
    [
        (file("y", "{y}"), "no ids", "row.names = FALSE"),
        (file('"","x"', '"{r}",{y}'), "no ids", "only row numbers"),
        (file("id,age", "{id},{y}"), "no prediction column", "“y”"),
        (file("id,knn,line", "{id},{y},{n}.5"), "several prediction columns", "“knn” and “line”"),
        (file("id,y,y_hat", "{id},{y},{n}.5"), "several prediction columns", "“y_hat”"),
        (file("id,y,knn", "{id},0,{y}"), "several prediction columns", "“knn”"),
        (file("id,y,", "{id},{n},{r}5"), "several prediction columns", "column 3"),
        (file("id,y", "{id},{n},5"), "more fields than the header", "decimal commas"),
        (file("key;y", "{id};{y};0.{r}"), "more fields than the header", "3 fields"),
        (file("id;y", "{id};{y};{r}.5"), "unknown ids", "“1.5”"),
        (file("id,y", '{id},"{r},234"'), "ambiguous numbers", "1234 or 1.234"),
        (file("id,y", "{id},{r}5%"), "not numbers", "“15%” in row 1"),
        (file("id,y", "{id},[1 2]"), "not numbers", "“[1 2]”"),
        (file("id,y", "{id},-{r}e30"), "infinite or huge values", "2 rows"),
        ("id,y\n1,0\n2,0\n", "training ids", "train.csv"),
        ("id,y\n", "empty file", "no rows"),
    ],
)
def test_a_file_that_cannot_be_scored_is_rejected_with_its_cause(text, cause, mention):
    error = rejection(text, inputs=["age"], training_ids=["1", "2", "5"])
    assert cause in error.causes
    assert mention in str(error)


def test_every_problem_is_listed_at_once():
    error = rejection("id,y\n7,NA\n7,Inf\n8,high\n100000,1\n")
    assert error.causes == [
        *("missing ids", "repeated ids", "unknown ids"),
        *("missing values", "not numbers", "infinite or huge values"),
    ]
    mentions = ["“99999”", "“7”", "“8”", "“NA” in row 1", "“high” in row 3 (id “8”)", "“Inf”"]
    assert all(word in line for word, line in zip(mentions, error.problems, strict=True))


def test_a_long_list_of_ids_is_counted_and_cut_short():
    error = rejection("id,y\nid_0,1\n", [f"id_{n}" for n in range(2001)])
    assert "2,000 ids (“id_1”, “id_2”, “id_3”, “id_4”, “id_5” and 1,995 more)" in str(error)


def test_row_names_are_not_ids_even_where_the_ids_run_from_one():
    assert rejection('"","x"\n"1",5\n"2",6\n"3",7\n', ["3", "1", "2"]).causes == ["no ids"]
    assert read('"","id","x"\n"1",3,5\n"2",1,6\n"3",2,7\n', ["3", "1", "2"]) == [5, 6, 7]


@pytest.mark.parametrize(
    ("ids", "written"),
    [
        (["NA", "id_x"], [" NA", "ID_X"]),
        (["007", "7"], ["007", "7"]),
        (["a", "A"], ["a", "A"]),
        (["1.10", "2.5"], ["1.1", "2.50"]),
        (["9007199254740993", "9007199254740992"], ["9007199254740993", "9007199254740992"]),
        (["x" * 70 + "a", "x" * 70 + "b"], ["x" * 70 + "a", "x" * 70 + "b"]),
        (["2024-01-02", "2024-01-03"], ["1/2/24", "1/3/24"]),
        (["2024-01-02", "2024-01-03"], ["02.01.2024", "03.01.2024"]),
        (["2024-01-02", "2024-01-03"], ["2024-01-02 00:00:00", "3 Jan 2024"]),
    ],
)
def test_ids_match_in_any_spelling_that_keeps_them_apart(ids, written):
    assert read(f"id,y\n{written[1]},2\n{written[0]},1\n", ids) == [1, 2]


@pytest.mark.parametrize(
    ("ids", "written", "cause"),
    [
        (["2024-01-02", "2024-02-01"], ["1/2/2024", "2/1/2024"], "ambiguous dates"),
        (["007", "7"], ["7", "7"], "repeated ids"),
        (["id_abcde", "id_fghij"], ["id_fghij", "id_abcdef"], "unknown ids"),
        (["1", "2"], ["2", "1.4"], "unknown ids"),
    ],
)
def test_ids_that_are_only_alike_do_not_match(ids, written, cause):
    assert cause in rejection(f"id,y\n{written[0]},1\n{written[1]},2\n", ids).causes


@pytest.mark.parametrize("pattern", ["id_{:07x}", "row {}", "{}", "{}000003"])
def test_many_shuffled_ids_are_all_found(pattern):
    rows = np.random.default_rng(0).permutation(20_000)
    text = "id,y\n" + "".join(f"{pattern.format(row)},{row}\n" for row in rows)
    assert read(text, [pattern.format(row) for row in range(20_000)]) == list(range(20_000))


def test_optional_rows_may_be_absent_or_empty_but_others_may_not():
    optional = np.array([True, True, False])
    assert read("id,y\n7,3\n99999,NA\n", optional=optional) == [0, 0, 3]
    assert rejection("id,y\n99999,1\n", optional=optional).causes == ["missing ids"]


def test_limits_leave_room_for_the_inputs_and_refuse_far_more():
    assert limits_for(10**6, 10, 0).upload_bytes > 10**6 * 12 * 2 * 25
    assert rejection("id,y\n" + "1,1\n" * 20_000).causes == ["too large"]


ID_KINDS = {
    "opaque": lambda n: f"id_k{n:x}",
    "number": lambda n: n * 500,
    "date": lambda n: str(np.datetime64("2024-01-01") + n),
}


@st.composite
def predictions(draw):
    numbers = draw(st.lists(st.integers(0, 400), min_size=2, max_size=8, unique=True))
    kind = ID_KINDS[draw(st.sampled_from(list(ID_KINDS)))]
    value = st.floats(-1e9, 1e9) | st.integers(-5_000, 50_000).map(lambda n: n / 1000)
    frame = pd.DataFrame({"id": map(kind, numbers), "y": [draw(value) for _ in numbers]})
    return frame.assign(age=np.arange(len(frame)) + 0.5)


def saved_as_text(draw, frame, *, header):
    separator = draw(st.sampled_from(",;\t"))
    text = frame.to_csv(
        sep=separator,
        decimal=draw(st.sampled_from(".,")),
        index=draw(st.booleans()),
        header=header,
        float_format=draw(st.sampled_from([None, "%.17e"])),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL])),
    )
    above = draw(st.sampled_from(["", "Prévisions\n", f"sep={separator}\n", f"{separator}\n"]))
    text = (above + text).replace(
        "\n", draw(st.sampled_from(["\n", "\r\n", "\r", "\r\r\n", "\n\n"]))
    )
    data = text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))
    return gzip.compress(data) if draw(st.booleans()) else data


@settings(derandomize=True, deadline=None, max_examples=250)
@given(predictions(), st.data())
def test_any_way_of_saving_gives_the_same_values_or_names_an_ambiguity(clean, data):
    draw = data.draw
    columns = draw(st.permutations(["id", "y", *["age"] * draw(st.booleans())]))
    frame = clean.iloc[draw(st.permutations(range(len(clean))))][columns].reset_index(drop=True)
    frame = frame.rename(columns={"y": draw(st.sampled_from(["y", " Y", ".pred"]))})
    header = draw(st.booleans())
    saved = saved_as_text(draw, frame, header=header)
    try:
        values = read_predictions(
            saved, expect(clean["id"].astype(str).tolist(), inputs=["age"])
        ).values
    except BadInput as error:
        assert not header or error.causes == ["ambiguous numbers"]
    else:
        assert values.tolist() == clean["y"].tolist()


def test_parquet_is_read_with_its_ids_in_the_index():
    saved = pd.DataFrame({"id": ["b", "a"], "y": [0.1, 2]}).set_index("id").to_parquet()
    assert read_predictions(saved, expect(["a", "b"])).values.tolist() == [2, 0.1]


def test_a_workbook_with_date_ids_is_read():
    days = pd.to_datetime(["2024-02-01", "2024-01-02"])
    pd.DataFrame({"id": days, "y": [0.1, 2]}).to_excel(saved := io.BytesIO())
    expected = expect(["2024-01-02", "2024-02-01"])
    assert read_predictions(saved.getvalue(), expected).values.tolist() == [2, 0.1]
