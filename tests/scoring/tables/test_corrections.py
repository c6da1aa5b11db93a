"""What the reader says that it decided, and how an organizer overrules it."""

import pandas as pd
import pytest

from scoring.errors import BadInput
from scoring.spec import Reading
from scoring.tables.reading import read_and_record, read_cells


def read(text, **corrections):
    table = read_and_record(text.encode(), Reading(**corrections))
    frame = table.frame.astype(object).where(table.frame.notna(), None)
    return frame.to_dict("list"), " ".join(table.notes)


def test_a_plain_file_needs_no_note():
    assert read("a,b\n1,x\n2.5,y\n") == ({"a": [1, 2.5], "b": ["x", "y"]}, "")


@pytest.mark.parametrize(
    ("last", "rows"),
    [("Total,12,7", 3), ("Average,4,2.33", 3), ("Total,11,7", 4), ("Average,4,2", 4)],
)
def test_a_row_is_a_total_only_if_it_adds_up(last, rows):
    text = f"rating,a,b\nGood,1,2\nPoor,2,4\nGood,9,1\n{last}\n"
    columns, notes = read(text)
    assert len(columns["a"]) == rows
    assert notes.startswith("Left out the row" if rows == 3 else "Kept the row")
    assert len(read(text, keep_all_rows=True)[0]["a"]) == 4


def test_a_last_row_without_numbers_adds_nothing_up():
    columns, notes = read("rating,a\nGood,1\nPoor,2\nGood,9\nAverage,\n")
    assert (columns["rating"][-1], notes) == ("Average", "")
    assert read("n,a\n1,1\n2,2\n3,9\nTotal,\n")[0]["n"] == [1, 2, 3]


def test_a_guessed_encoding_is_said():
    text = "name,y\nZoë,1\n"
    assert "cp1252" in read_and_record(text.encode("cp1252")).notes[0]
    assert not read_and_record(text.encode("utf-16")).notes


@pytest.mark.parametrize(
    "text",
    [
        "5.1,3,fir\n4.9,2,fir\n6.2,7,yew\n",
        "M,0.45,15\nF,0.35,7\nM,0.53,9\n",
        "p,x,s\ne,x,y\np,b,s\n",
        "ham\tsee you\nspam\twin now\nham\tyes\n",
        '18.0   8   307.0\t"a b"\n15.0   8   ?\t"c"\n16.0   6   304.0\t"d"\n',
    ],
)
def test_a_first_row_of_data_stays_data(text):
    columns, notes = read(text)
    assert len(columns["column_1"]) == 3
    assert "no header" in notes
    assert list(read(text, names=["first"])[0])[:2] == ["first", "column_2"]
    assert len(next(iter(read(text, header=1)[0].values()))) == 2


@pytest.mark.parametrize("header", ["land,2019,2020", "0,1,2", "land,2015-01,2015-02"])
def test_years_and_counts_can_be_names(header):
    assert list(read(f"{header}\n7,3.5,4\n8,1.5,9\n")[0]) == header.split(",")


def test_titles_over_years_are_left_out_and_said():
    text = '"Source","Bank",\n\n"Saved","2020-02-15",\n\n"Land","Code","2001","2002",\n'
    text += '"A","a","5","",\n"B","b","7","8",\n'
    columns, notes = read(text)
    assert columns == {"Land": ["A", "B"], "Code": ["a", "b"], "2001": [5, 7], "2002": [None, 8]}
    assert notes == (
        "The table starts in row 5. Left out 2 rows above it, starting with “Source”. "
        "Left out 1 column with no name and no cell filled."
    )
    assert read(text, header=5)[0] == columns
    with pytest.raises(BadInput, match="row 4, which is empty"):
        read(text, header=4)


def test_the_separator_and_the_lack_of_a_header_can_be_stated():
    assert read("a b\nc d\n", separator=" ", header="none")[0] == {
        "column_1": ["a", "c"],
        "column_2": ["b", "d"],
    }


@pytest.mark.parametrize("separator", [" ", "\t", ";"])
def test_a_header_without_a_field_for_the_row_names_reads_as_in_r(separator):
    columns, notes = read("x y\noak 1 2.5\nfir 3 4.5\n\n".replace(" ", separator))
    assert columns == {"column_1": ["oak", "fir"], "x": [1, 3], "y": [2.5, 4.5]}
    assert "one name too few" in notes


def test_a_first_row_of_r_s_that_counts_up_is_no_header():
    columns, _ = read('"x" "y"\n"1" 2 3\n"2" 4 5\n"3" 7 9\n')
    assert columns == {"column_1": [1, 2, 3], "x": [2, 4, 7], "y": [3, 5, 9]}


def test_a_remark_or_a_blank_beside_the_table_shifts_no_column():
    assert read("x;y\n1;5;\xa0\n3;4;\xa0\n")[0] == {"x": [1, 3], "y": [5, 4]}
    with pytest.raises(BadInput, match="Row 2 has 3 fields"):
        read("x;y\n1,5;2;\n2,5;4;check this\n3,5;7;\n")


def test_a_roster_with_a_field_too_many_is_refused():
    with pytest.raises(BadInput, match="Row 1 has 3 fields"):
        read_cells(b"Username;Name\nal;Lee;Ann\nbo;Ng;Bo\n")


def test_a_description_with_commas_above_columns_between_spaces_is_left_out():
    about = "Rain, wind and sun, by month\nin tenths, rounded; 1960 to 1964\nfrom the office\n\n"
    text = about + "rain   wind\n" + "".join(f"{n}    {2 * n}\n" for n in range(60))
    columns, notes = read(text)
    assert columns == {"rain": [*range(60)], "wind": [*range(0, 120, 2)]}
    assert "Left out 3 rows above it" in notes


@pytest.mark.parametrize("between", ["\n", "#3,0\n"])
def test_a_table_s_first_rows_are_no_description(between):
    text = "a,b\n" + "1,\n" * 5 + between + "2,3\n" * 5
    assert read(text)[0]["b"][:5] == [None] * 5


@pytest.mark.parametrize("about", ["", "Measured by the office\n" * 30 + "\n"])
def test_a_summary_under_the_table_does_not_take_its_place(about):
    rows = "".join(f"{n},{n}.5,7\n" for n in range(8))
    columns, _ = read(f"{about}day,rain,wind\n{rows}\nMean,4\nSD,2.4\nMin,0.5\nMax,7.5\n")
    assert columns["rain"][:8] == [n + 0.5 for n in range(8)]


def test_counts_under_a_roster_do_not_take_its_place():
    people = "".join(f"{name},Li,{name}@x.edu\n" for name in ("Al", "Bo", "Cy"))
    roster = read_cells(f"First,Last,Email\n{people}\nA,1\nB,1\nC,1\nAll,3\n".encode())
    assert roster["Email"].tolist()[:3] == ["Al@x.edu", "Bo@x.edu", "Cy@x.edu"]


def test_short_rows_above_an_empty_one_are_no_description():
    columns, _ = read("a,b,c\n" + "1,2\n" * 5 + "\n" + "3,9,5\n" * 5)
    assert columns["c"] == [None] * 5 + [5] * 5


def test_a_row_of_units_between_comments_and_an_empty_row_is_no_header():
    columns, _ = read("# By the office\n" * 9 + "rain,wind,sun\nmm,kn,h\n\n" + "1,9,3\n" * 5)
    assert columns == {"rain": [1] * 5, "wind": [9] * 5, "sun": [3] * 5}


def test_an_empty_line_inside_a_description_is_not_its_end():
    about = "Rain\n\n" + "Measured at noon\nby the office of the harbor\nThanks\n" * 3
    columns, _ = read(about + "rain wind\n" + "2.5 7\n" * 60, header=12)
    assert columns == {"rain": [2.5] * 60, "wind": [7] * 60}


def test_commas_in_comments_do_not_choose_the_separator():
    columns, _ = read("# Rain, by day\n" * 15 + "day;rain;wind\n" + "1;2,5;7\n" * 70)
    assert columns == {"day": [1] * 70, "rain": [2.5] * 70, "wind": [7] * 70}


@pytest.mark.parametrize(
    ("rows", "notes"),
    [
        (30, "Measured at noon, by the office\nAsk for more\nThanks to all\n" * 4),
        (30, "Source: the office 1998\n"),
        (70, "Source: the office 1998\n"),
    ],
)
def test_notes_under_the_table_do_not_choose_the_separator(rows, notes):
    columns, _ = read("day\train\n" + "1\t2.5\n" * rows + "\n" + notes)
    assert columns == {"day": [1] * rows, "rain": [2.5] * rows}


def test_quoted_names_between_tabs_may_head_columns_between_spaces():
    columns, _ = read('"mpg"\t"hp"\t"name"\n' + '18.0   130\t"ford torino"\n' * 5)
    assert columns == {"mpg": [18] * 5, "hp": [130] * 5, "name": ["ford torino"] * 5}


@pytest.mark.parametrize("code", ["-99.9", "-99,9"])
@pytest.mark.parametrize("mark", ".,")
def test_a_missing_code_matches_under_either_decimal_mark(code, mark):
    columns, _ = read("x;y\n1;2.5\n2;-99.90\n3;4.25\n".replace(".", mark), missing=[code])
    assert columns["y"] == [2.5, None, 4.25]


def test_bare_quotes_between_tabs_are_text():
    columns, _ = read('kind\ttext\na\t"So" she said\nb\t"open\nc\tend\n')
    assert columns["text"] == ['"So" she said', '"open', "end"]


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["007", "12"], "number", [7, 12]),
        (["1.5", "about 2"], "number", [1.5, None]),
        (['"1,3"', '"2,3"'], "number", [1.3, 2.3]),
        (["1.50", "NA"], "text", ["1.50", "NA"]),
        (["Yes", "yes"], "text", ["Yes", "yes"]),
        (["20240131", "soon"], "date", [pd.Timestamp("2024-01-31"), None]),
        (["1999", "2001"], "date", [pd.Timestamp("1999"), pd.Timestamp("2001")]),
    ],
)
def test_a_stated_type_is_followed_and_what_does_not_fit_is_said(cells, kind, values):
    columns, notes = read("n,x\n" + "".join(f"1,{cell}\n" for cell in cells), types={"x": kind})
    assert columns["x"] == values
    assert (f"“{cells[1]}” counts as missing" in notes) == (values[1] is None)


def test_codes_for_missing_values_hold_for_all_columns_or_for_one():
    text = "a,b,c\n-999.0,-999,?\n1.5,2,x\n"
    assert read(text, missing=[-999, "?"])[0] == {
        "a": [None, 1.5],
        "b": [None, 2],
        "c": [None, "x"],
    }
    columns, notes = read(text, missing={"a": [-999], "z": [0]})
    assert columns == {"a": [None, 1.5], "b": [-999, 2], "c": ["?", "x"]}
    assert "“z” match no column" in notes
    assert "In “a”, “-999.0” counts as missing." in notes


def test_an_unclear_comma_waits_for_the_organizer_unless_the_file_shows_its_meaning():
    text = 'n,views\n1,"2,045"\n2,"3,123"\n'
    assert "could mean 2045 or 2.045" in read_and_record(text.encode()).undecided["views"]
    assert read(text, decimal=".")[0]["views"] == [2045, 3123]
    assert read(text, decimal=",")[0]["views"] == [2.045, 3.123]
    assert read(text.replace("1,", '"1,300",', 1))[0]["views"] == [2045, 3123]


@pytest.mark.parametrize("separator", [",", "\t", "|"])
def test_a_decimal_comma_never_changes_a_point_beside_it(separator):
    text = 'a y p\n"0,5" 7.297 1.250%\n"12,25" 1.508 2.500%\n'.replace(" ", separator)
    columns, notes = read(text)
    assert columns == {"a": [0.5, 12.25], "y": [7.297, 1.508], "p": [0.0125, 0.025]}
    assert ("In “y”, the point is a decimal mark" in notes) == (separator == "\t")


def test_keep_all_rows_keeps_empty_rows_and_repeated_headers():
    text = "a,b\nx,y\n,\na,b\n\nz,w\n"
    assert read(text)[0]["a"] == ["x", "z"]
    assert read(text, keep_all_rows=True) == (
        {"a": ["x", None, "a", "z"], "b": ["y", None, "b", "w"]},
        "",
    )


@pytest.mark.parametrize(
    "month", ["2015-01", "2015/01", "01/2015", "Jan 2015", "2015 Jan", "2015M01"]
)
def test_months_are_dates(month):
    assert read(f"month,y\n{month},1\n")[0]["month"] == [pd.Timestamp("2015-01-01")]


def test_labels_that_differ_in_letter_case_stay_apart_and_that_is_said():
    assert read("n,x\n1,Yes\n2,no\n3,yes\n") == (
        {"n": [1, 2, 3], "x": ["Yes", "no", "yes"]},
        "In “x”, “Yes” and “yes” are different labels.",
    )


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n1,2\n,\n3,4\n , \n",
        "a,b\n1,2\n,,,\n\n3,4\n,\n",
        '[{"a": 1, "b": 2}, {}, {"a": 3, "b": 4}, {"a": null}]',
    ],
)
def test_rows_with_no_cell_filled_are_counted(text):
    assert read(text) == ({"a": [1, 3], "b": [2, 4]}, "Left out 2 rows with no cell filled.")


def test_seasons_are_not_months():
    assert read("season,y\n2008-09,1\n2009-10,2\n")[0]["season"] == ["2008-09", "2009-10"]


def test_a_table_can_have_ten_thousand_columns():
    header = ",".join(f"gene{n}" for n in range(10_000))
    assert len(read(f"{header}\n{'1,' * 9_999}2\n")[0]) == 10_000
    with pytest.raises(BadInput, match="limit of 10,000"):
        read(f"{header},more\n")
