from dataclasses import astuple

from scoring.preview.columns import describe_columns
from scoring.tables.reading import read_table


def test_each_column_is_described_by_its_kind_gaps_and_examples():
    table = read_table(
        b"y,sex,name,day,when\n1.5,m,Al,2024-01-31,1/2/24\nNA,m,Bo,2024-02-01,1/3/24\n"
        b"2,f,Cy,2024-02-01,1/4/24\n"
    )
    assert [astuple(column)[:7] for column in describe_columns(table)] == [
        ("y", "number", 1, 2, ["1.5", "2"], False, False),
        ("sex", "category", 0, 2, ["m", "f"], False, False),
        ("name", "text", 0, 3, ["Al", "Bo", "Cy"], False, False),
        ("day", "date", 0, 2, ["2024-01-31", "2024-02-01"], False, False),
        ("when", "date", 0, 3, ["1/2/24", "1/3/24", "1/4/24"], True, False),
    ]
