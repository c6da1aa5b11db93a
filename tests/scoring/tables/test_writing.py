import csv
import io

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.tables.writing import write_csv


def test_each_type_is_written_plainly():
    frame = pd.DataFrame(
        {
            "a b": ["Zoë", "it's"],
            "n": [1.0, None],
            "day": pd.to_datetime(["2024-01-31", None]),
            "at": pd.to_datetime(["2024-01-31 00:00", "2024-01-31 13:05"]),
            "ok": [True, False],
            "kind": pd.Categorical(["x", None]),
        }
    )
    assert write_csv(frame).decode() == (
        "a b,n,day,at,ok,kind\n"
        "Zoë,1,2024-01-31,2024-01-31 00:00:00,TRUE,x\n"
        "it's,,,2024-01-31 13:05:00,FALSE,\n"
    )


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.text('ab,"\n\r é'), st.floats(allow_nan=False)), min_size=1))
def test_text_and_floats_read_back_exactly(rows):
    written = write_csv(pd.DataFrame(rows, columns=["text", "x"])).decode()
    _, *read = csv.reader(io.StringIO(written, newline=""))
    assert [(text, float(number)) for text, number in read] == rows
