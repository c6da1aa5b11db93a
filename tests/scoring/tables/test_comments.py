"""Lines that start with #: comments, numpy's header, and cells that merely look like either."""

import io

import numpy as np
import pandas as pd
import pytest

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
