import io
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest

from scoring.errors import BadInput
from scoring.tables.dates import ambiguous_dates
from scoring.tables.reading import read_cells, read_table

CLEAN = (
    "name,day,price,count\nZoë,2024-01-31,1263.5,1200\nLi,2024-02-01,-72.25,3\nAl,2024-03-05,,17\n"
)
TABLE = pd.DataFrame(
    {
        "name": ["Zoë", "Li", "Al"],
        "day": pd.to_datetime(["2024-01-31", "2024-02-01", "2024-03-05"]).as_unit("us"),
        "price": [1263.5, -72.25, np.nan],
        "count": [1200, 3, 17],
    }
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def column(*cells, separator=";", **options):
    rows = "".join(f"{number}{separator}{cell}\n" for number, cell in enumerate(cells))
    values = read_table(f"n{separator}x\n{rows}".encode(), **options)["x"]
    return [None if pd.isna(value) else value for value in values]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        GERMAN,
        "sep=;\r\n" + GERMAN,
        "# " + CLEAN,
        "Sales\n\n" + CLEAN,
        "Sales, by day\n" + CLEAN,
        "Source,shop,,\nSaved,2024-04-01,,\n,,,\n" + CLEAN,
        "```csv\n" + CLEAN + "```\n",
        CLEAN + ",,,\n\nTotal,,1191.25,1220\nSource: the shop\n",
        CLEAN.replace("count\n", "count\n,,EUR,-\n"),
        CLEAN.replace("Li,", "name,day,price,count\nLi,"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", ",,\r"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "|"),
        CLEAN.replace("ë", "e\u0308"),
        CLEAN.replace("-72", "−72"),
        CLEAN.replace("-72.25", "(72.25)"),
        CLEAN.replace("1263.5,1200", '"$1,263.50","1,200"'),
        CLEAN.replace(",,17", ",#DIV/0!,17.0"),
        GERMAN.replace("1263,5;1200", "1.263,5;1.200"),
        GERMAN.replace("1263,5;1200", "1\xa0263,5;1 200"),
    ],
)
def test_a_table_reads_the_same_however_it_is_written(text):
    pd.testing.assert_frame_equal(read_table(text.encode()), TABLE)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_table_reads_the_same_in_each_encoding(encoding):
    pd.testing.assert_frame_equal(read_table(CLEAN.encode(encoding)), TABLE)


@pytest.mark.parametrize("word", ["−", "é", "№ 9 ℃", "各簧", "§¶±×÷"])
def test_short_utf8_is_never_taken_for_cp1252(word):
    assert column(f"a{word}", "b") == [f"a{word}", "b"]


def test_a_table_survives_parquet_both_ways():
    stored = read_table(CLEAN.encode()).to_parquet()
    pd.testing.assert_frame_equal(pd.read_parquet(io.BytesIO(stored)), TABLE)
    pd.testing.assert_frame_equal(read_table(stored), TABLE)


def test_a_workbook_is_read_past_its_margins_title_and_notes_sheet():
    book = openpyxl.Workbook()
    book.active["A1"] = "Read me first"
    sheet = book.create_sheet("data")
    sheet["C3"] = "Sales"
    sheet.append([None, None, *TABLE.columns])
    sheet.append([None, None, "Zoë", date(2024, 1, 31), 1263.5, 1200])
    sheet.append([None, None, "Li", date(2024, 2, 1), -72.25, 3])
    sheet.append([None, None, "Al", date(2024, 3, 5), "#N/A", 17])
    book.save(saved := io.BytesIO())
    pd.testing.assert_frame_equal(read_table(saved.getvalue()), TABLE)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["007", "12", ""], ["007", "12", None]),
        (["0", "0.5", "NA"], [0, 0.5, None]),
        (["9007199254740993", "1"], [9007199254740993, 1]),
        (["9007199254740993", ""], ["9007199254740993", None]),
        (["12%", "7,5 %"], [0.12, 0.075]),
        (["1.5", "Inf", "?"], [1.5, None, None]),
        (["1,234", "5,678"], [1.234, 5.678]),
        (["1,234", ".", "0,5"], [1.234, None, 0.5]),
        (["1.5", "about 2"], ["1.5", "about 2"]),
        (["EU", "NA", "AS"], ["EU", "NA", "AS"]),
        (["male", "NA", "female"], ["male", None, "female"]),
        (["YES", "NA", "NO"], ["YES", None, "NO"]),
        (["paved", "NA", ""], ["paved", "NA", None]),
        (["None", "mild"], ["None", "mild"]),
        (["Yes", "yes", "NO", "No"], ["Yes", "yes", "NO", "No"]),
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
    ],
)
def test_cells_become_the_values_that_a_person_would_read(cells, values):
    assert column(*cells) == values


def test_the_bare_na_of_r_is_missing_even_among_codes():
    table = read_table(b'"state","y"\n"CA",1\nNA,2\n"NY",3\n')
    assert table["state"].isna().tolist() == [False, True, False]


def test_text_columns_stay_as_written():
    assert column("1.50", "NA", "1e3", "", text_columns=["x"]) == ["1.50", "NA", "1e3", None]


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        *[
            (cell, "2024-01-31")
            for cell in (
                *("2024/1/31", "31/01/2024", "1/31/24", "31.1.2024", "31-Jan-24", "31JAN2024"),
                *("January 31, 2024", "Wed, 31st Jan 2024"),
            )
        ],
        ("Sept 2024", "2024-09-01"),
        ("1/31/2024 12:05 AM", "2024-01-31 00:05"),
        ("1/31/2024 1:05:09 PM", "2024-01-31 13:05:09"),
        ("2024-01-31T13:05:00.25-02:30", "2024-01-31 15:35:00.25"),
    ],
)
def test_dates_are_read_in_common_spellings(cell, moment):
    assert column(cell, "NA") == [pd.Timestamp(moment), None]


def test_an_impossible_date_leaves_its_column_as_text():
    assert column("2024-01-31", "2023-02-29") == ["2024-01-31", "2023-02-29"]


def test_an_unsettled_day_and_month_are_asked_for():
    data = b"when,y\n01/02/2024,1\n,2\n03/04/2024,3\n"
    assert ambiguous_dates(read_table(data)) == ["when"]
    assert read_table(data, date_order="day_first")["when"][0] == pd.Timestamp("2024-02-01")
    assert read_table(data, date_order="month_first")["when"][0] == pd.Timestamp("2024-01-02")


def test_one_late_row_settles_the_order_whatever_was_asked_for():
    dates = column(*["01/02/2024"] * 500, "13/02/2024", date_order="month_first")
    assert dates[0] == pd.Timestamp("2024-02-01")


def test_repeated_and_absent_names_are_made_distinct():
    assert list(read_table(b",a,a,a_2\n0,1,2,3\n")) == ["column_1", "a", "a_3", "a_2"]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_first_row_without_values_is_not_taken_for_the_header(gap):
    table = read_table(gap.join(["name,score", "Ann,?", "Bob,3", "Cy,4", "Di Lee,"]).encode())
    assert table["name"].tolist() == ["Ann", "Bob", "Cy", "Di Lee"]


def test_cells_may_hold_line_breaks_and_separators():
    assert column('"a;\nb"', '"say ""c"""') == ["a;\nb", 'say "c"']


@pytest.mark.parametrize(
    ("data", "mention"),
    [
        (b"", "empty"),
        (b"a,b\n", "no rows"),
        (b'a,b\nx,"1,234"\ny,"5,678"\n', "could mean 1234 or 1.234"),
        (b'a,b\n1,"open\n2,x\n3,y\n', "line 2 on.*never closed"),
        (b"a,b\n1,x\n2,y,z\n", "Row 2 has 3 fields"),
    ],
)
def test_an_unclear_table_is_refused_with_the_cause(data, mention):
    with pytest.raises(BadInput, match=mention):
        read_table(data)


def test_a_blackboard_roster_is_read_as_text():
    text = '"Last Name"\t"Username"\t"Student ID"\r\n"Müller"\t"NA"\t"007"\r\n"Li"\t"li"\t""\r\n'
    assert read_cells(text.encode("utf-16")).to_dict("list") == {
        "Last Name": ["Müller", "Li"],
        "Username": ["NA", "li"],
        "Student ID": ["007", ""],
    }


def test_a_canvas_roster_keeps_its_header_above_the_rows_that_canvas_adds():
    roster = read_cells(
        b"Student,ID,SIS User ID,SIS Login ID,Section,Quiz (1),Exam (2)\n"
        b",,,,,Manual Posting,Manual Posting\n    Points Possible,,,,,10.00,20.00\n"
        b'"Doe, Jane",11,0042,jdoe,A,9.00,18.00\n'
    )
    assert list(roster)[:2] == ["Student", "ID"]
    assert roster.iloc[-1].tolist()[:3] == ["Doe, Jane", "11", "0042"]


@pytest.mark.parametrize("title", ["", "Statistics 101\n", "Course,Statistics\n\n"])
def test_a_roster_of_words_alone_finds_its_header(title):
    roster = read_cells(f"{title}First,Last,Email\nAl,Li,a@x.edu\nBo,Wu,b@x.edu\n".encode())
    assert roster["First"].tolist() == ["Al", "Bo"]


def test_a_list_of_full_names_is_one_column():
    assert read_cells(b"Full name\nAl Li\nBo Wu\n")["Full name"].tolist() == ["Al Li", "Bo Wu"]
