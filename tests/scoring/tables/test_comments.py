"""Lines that start with #: comments, numpy's header, and cells that merely look like either."""

import io

import numpy as np
import pandas as pd
import pytest

from scoring.errors import BadInput
from scoring.spec import Reading
from scoring.tables.reading import read_and_record

WEATHER = pd.DataFrame({"day": range(120), "rain": np.arange(120) + 0.5, "wind": 7})
PROSE = ["Rain and wind as they were measured, day by day", "Ask the office for more", "Thanks"]


def read(text, **corrections):
    table = read_and_record(text.encode(), Reading(**corrections))
    return table.frame.to_dict("list"), table


@pytest.mark.parametrize("separator", [" ", ",", "\t"])
@pytest.mark.parametrize("lines", [3, 25, 70, 1000])
@pytest.mark.parametrize(("mark", "before_header"), [("# ", ""), ("# ", "# "), ("#", "")])
def test_comments_above_the_table_are_left_out(mark, before_header, lines, separator):
    comments = "".join(f"{mark}{PROSE[n % 3]}\n" for n in range(lines))
    columns, table = read(comments + before_header + WEATHER.to_csv(sep=separator, index=False))
    assert columns == WEATHER.to_dict("list")
    assert f"Left out {lines:,} comments" in " ".join(table.notes)
    assert table.header_row == lines + 1


@pytest.mark.parametrize("separator", [" ", ",", ";", "\t"])
@pytest.mark.parametrize(
    "top",
    [
        "# Rain\n\n# Measured at noon\n# Ask the office, today\n# Ask for more\n\n",
        "#Rain\n#Source: Office, Harbor, 2014\n#Units: mm\n",
        '# Pipes, "as built\n',
        '# 12" pipes, "as is\n# ok\n',
        "# site,Oslo\n# year,2020\n",
    ],
)
def test_what_a_comment_holds_changes_nothing_and_its_row_can_be_stated(top, separator):
    text = top + WEATHER.to_csv(sep=separator, index=False)
    columns, table = read(text)
    assert columns == WEATHER.to_dict("list")
    assert table.header_row == top.count("\n") + 1
    assert read(text, header=table.header_row)[0] == columns


@pytest.mark.parametrize("names", [["label", "text"], ["cap", "odor", "class"]])
def test_a_comment_is_no_header_of_a_table_of_words(names):
    frame = pd.DataFrame({name: [f"{name} {word}" for word in "abc"] for name in names})
    assert read("# Mushrooms, from UCI\n" + frame.to_csv(index=False))[0] == frame.to_dict("list")


@pytest.mark.parametrize("separator", [" ", ",", "\t"])
@pytest.mark.parametrize("under_names", ["", "\n", "\n-----", "\nmade on a Monday in May"])
def test_numpy_s_names_outlast_the_comments_under_them(under_names, separator):
    header = separator.join(WEATHER) + under_names
    np.savetxt(file := io.StringIO(), WEATHER, delimiter=separator, header=header)
    assert read(file.getvalue())[0] == WEATHER.to_dict("list")


def test_numpy_s_title_and_footer_are_no_cells():
    np.savetxt(file := io.StringIO(), [[1.5, 2], [3.5, 4]], header="Run one of two", footer="End")
    columns, table = read(file.getvalue())
    assert columns == {"column_1": [1.5, 3.5], "column_2": [2, 4]}
    assert "“# Run one of two”" in table.notes[1]
    assert "“# End”" in table.notes[2]


def test_a_comment_can_be_stated_to_be_the_header():
    assert read("# x,y\n# m,kg\n1,2\n3,4\n", header=1)[0] == {"x": [1, 3], "y": [2, 4]}


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("under", ["", "Source: the office\n"])
@pytest.mark.parametrize(
    "columns",
    [
        {"#": ["#1", "#2", "#3"], "name": ["Li, Al", "Bo", "Cy"], "y": [1, 2, 4]},
        {"#": ["#", "2a", "3a"], "name": ["Al", "Bo", "Cy"], "y": [1, 2, 4]},
        {"#id": ["#ff0000", "#00ff00", "none"], "x": [5, 1, 9], "y": [1, 2, 4]},
        {"# beds": [1, 2, 4], "# baths": [2, 1, 2], "y": [3.5, 4.5, 7]},
        {"# of rooms": [1, 2, 4], "area": [20, 51, 72], "y": [3.5, 4.5, 7]},
    ],
)
def test_names_and_ids_may_start_with_the_mark(columns, under, separator):
    found, _ = read(pd.DataFrame(columns).to_csv(sep=separator, index=False) + under)
    assert {name: cells[:3] for name, cells in found.items()} == columns


@pytest.mark.parametrize("separator", [" ", ",", "\t"])
@pytest.mark.parametrize("comment", ["seed~42", "9~9.5", "Elevation:~94", "Station: Oslo~Norway"])
def test_a_comment_as_wide_as_the_table_is_no_row(comment, separator):
    rows = "1~2.5\n3~4.5\n".replace("~", separator)
    comment = f"# {comment}\n".replace("~", separator)
    assert read(f"# x{separator}y\n{comment}{rows}")[0] == {"x": [1, 3], "y": [2.5, 4.5]}
    assert read(comment * 2 + rows)[0] == {"column_1": [1, 3], "column_2": [2.5, 4.5]}


@pytest.mark.parametrize("separator", [" ", ",", "\t"])
@pytest.mark.parametrize("names", [list(WEATHER), ["rain"]])
def test_blocks_that_numpy_appends_are_one_table(names, separator):
    file, header = io.StringIO(), separator.join(names)
    for block in (WEATHER[names][:5], WEATHER[names][5:]):
        np.savetxt(file, block, delimiter=separator, header=header, footer='End of "a", at noon')
    columns, table = read(file.getvalue())
    assert columns == WEATHER[names].to_dict("list")
    assert "Left out 3 comments" in " ".join(table.notes)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("# Source,Office\n# Year,2021\nplace,2019\nA,2.5\n", {"place": ["A"], "2019": [2.5]}),
        ("# name, kind\nAl,cat\nBo,dog\n", {"name": ["Al", "Bo"], "kind": ["cat", "dog"]}),
        ("# x, y, z\n1,2,\n5,4,\n9,6,7\n", {"x": [1, 5, 9], "y": [2, 4, 6]}),
        ("# of rooms,price,\n1,2,a\n3,4,b\n", {"# of rooms": [1, 3], "column_3": ["a", "b"]}),
        ('#,"price\n(USD)"\n1,2\n2,4\n', {"#": [1, 2], "price\n(USD)": [2, 4]}),
        ('# Reviews, of inns\ntext,label\n"good, yes",pos\nbad,neg\n', {"label": ["pos", "neg"]}),
        ("# Title\ny\n1.5\n2.5\n", {"y": [1.5, 2.5]}),
        ("#id\tage\n#types\tnumeric\ns1\t3\ns2\t4\n", {"#id": ["s1", "s2"], "age": [3, 4]}),
    ],
)
def test_the_header_is_told_from_the_comments_around_it(text, columns):
    found, _ = read(text)
    assert {name: found[name] for name in columns} == columns


@pytest.mark.parametrize("top", ["", "# Made today\n"])
@pytest.mark.parametrize(
    "cells", [["#cats", "#dogs"], ["#ff0000", "#00ff00"], ["oak", "# of elms"], ["a\n# b\nc", "d"]]
)
def test_cells_that_start_with_the_mark_stay_text(cells, top):
    frame = pd.DataFrame({"tag": cells, "n": [5, 2]})
    assert read(top + frame.to_csv(index=False))[0] == frame.to_dict("list")


def test_a_row_that_starts_like_a_comment_keeps_its_quoted_lines():
    frame = pd.DataFrame({"#id": ["oak", "# one"], "text": ["c", "a\n#\nb"], "y": [5, 2]})
    assert read(frame.to_csv(index=False))[0] == frame.to_dict("list")


def test_too_many_comments_are_refused():
    with pytest.raises(BadInput, match="more than 1,000 comments"):
        read("# some words, here\n" * 1_200 + "x,y\n1,2\n3,4\n")
