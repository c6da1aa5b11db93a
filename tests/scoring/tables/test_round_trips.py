"""Whatever frame pandas writes comes back the same. R's are in integration/test_r_tables.py."""

import csv

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.tables.reading import read_table
from scoring.tables.writing import write_csv

WORDS = [
    "oak",
    "Oak",
    "Average",
    "a, b",
    'say "x"',
    "two\nlines",
    "p;q",
    "é ü",
    "x|y",
    "#1",
    "it's",
]
CELLS = {
    "whole": st.integers(-(10**12), 10**12),
    "small": st.integers(0, 30),
    "float": st.floats(-1e12, 1e12),
    "three decimals": st.integers(1_000, 9_999).map(lambda n: n / 1000),
    "words": st.sampled_from(WORDS),
    "choices": st.sampled_from(["1,3", "2,3", "1,2,4", "3,1"]),
    "lists": st.sampled_from(["12 7 31", "4 5 60"]),
    "codes": st.integers(0, 999).map("0{:04}".format),
    "dates": st.dates(pd.Timestamp("1900-01-01").date(), pd.Timestamp("2100").date()).map(
        pd.Timestamp
    ),
}


@st.composite
def frames(draw):
    rows = draw(st.integers(3, 8))
    columns = {"y": draw(st.lists(CELLS["three decimals"], min_size=rows, max_size=rows))}
    for name in draw(st.lists(st.sampled_from(list(CELLS)), min_size=1, max_size=4, unique=True)):
        later = st.lists(CELLS[name] | st.none(), min_size=rows - 1, max_size=rows - 1)
        columns[draw(st.sampled_from([name, f"{name}, net"]))] = [draw(CELLS[name]), *draw(later)]
    return pd.DataFrame(columns)[draw(st.permutations(list(columns)))]


def values(frame):
    return {name: [None if pd.isna(v) else v for v in column] for name, column in frame.items()}


WRITERS = [
    lambda frame: frame.to_csv(index=False).encode(),
    lambda frame: frame.to_csv(index=False, sep="\t").encode(),
    lambda frame: frame.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC).encode(),
    lambda frame: frame.to_csv(index=False, sep=" ", quoting=csv.QUOTE_NONNUMERIC).encode(),
    lambda frame: frame.to_parquet(),
    write_csv,
]


@settings(derandomize=True, deadline=None, max_examples=120)
@given(frames(), st.sampled_from(WRITERS))
def test_a_frame_comes_back_the_same(frame, write):
    assert values(read_table(write(frame))) == values(frame)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(frames())
def test_each_column_of_a_plain_csv_reads_as_it_would_alone(frame):
    whole = values(read_table(frame.to_csv().encode()))
    for name in frame:
        assert values(read_table(frame[[name]].to_csv().encode()))[name] == whole[name]


def test_lists_of_numbers_between_tabs_stay_lists():
    frame = pd.DataFrame({"user": [1, 2, 3], "items": ["12 7 31", "4 5 60", "8 9 1"]})
    assert values(read_table(frame.to_csv(index=False, sep="\t").encode())) == values(frame)


@pytest.mark.parametrize("separator", [" ", "\t", ",", ";"])
@pytest.mark.parametrize("rows", [3, 59, 159])
@pytest.mark.parametrize(
    "text", ['He said "hi, there"', 'a 12" pipe, bent', 'a pipe of 12", bent', "Hello, you\nbye"]
)
def test_text_comes_back_as_write_table_quotes_it(text, rows, separator):
    cell = text.replace('"', '\\"')
    lines = ['"y"~"text"', *(f'"{n}"~{n}.5~"{cell}"' for n in range(1, rows + 1))]
    frame = read_table("\n".join(lines).replace("~", separator).encode())
    assert frame["text"].tolist() == [text] * rows
    assert frame["y"].tolist() == [n + 0.5 for n in range(1, rows + 1)]


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC])
@pytest.mark.parametrize("last", ["elm", "p;q", "a, b", "a\tb c", "Steps\n# one"])
def test_text_between_spaces_comes_back_whole(last, quoting):
    frame = pd.DataFrame({"y": [1.5, 2.5, 3.5], "text, as sent": ["oak", last, last]})
    text = frame.to_csv(index=False, sep=" ", quoting=quoting)
    assert values(read_table(text.encode())) == values(frame)


@pytest.mark.parametrize("separator", [" ", "\t", ",", ";"])
def test_a_cell_may_end_in_a_backslash(separator):
    frame = pd.DataFrame(
        {"from": ["C:\\", "a,b\\"], "to": ['{"a": "\\"x\\""}', "D:\\"], "y": [1, 2]}
    )
    text = frame.to_csv(index=False, sep=separator, quoting=csv.QUOTE_NONNUMERIC)
    assert values(read_table(text.encode())) == values(frame)
