import io
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

from scoring.errors import BadInput
from scoring.leaks import find_leaks
from scoring.predictions import read_predictions
from scoring.spec import Spec, read_spec, write_spec
from scoring.splits import make_split, read_source, write_file
from tests.scoring.definitions import dealt, define, points, split_of

HOURS = pd.date_range("2012-01-01", "2012-11-30 23:00", freq="6h")


def cut(times, name="day", unit=None, **keys):
    table = points(len(times)).assign(**{name: times}, town=np.arange(len(times)) % 10)
    design = {"kind": "time", "column": name, **keys}
    return split_of(table, {"inputs": [name]}, split=design, unit={"column": unit})


def spans(split):
    times = dealt(split).groupby("Usage")[split.spec.split.column]
    return {usage: (str(own.min())[:13], str(own.max())[:13]) for usage, own in times}


def test_the_public_period_ends_before_the_private_one_and_both_are_in_blocks():
    split = cut(HOURS, after=date(2012, 8, 31), until=date(2012, 10, 30))
    assert spans(split) == {
        "Train": ("2012-01-01 00", "2012-08-31 18"),
        "Public": ("2012-09-01 00", "2012-09-30 18"),
        "Private": ("2012-10-01 00", "2012-10-30 18"),
    }
    assert split.periods[0] == "2012-09-01 00:00:00 to 2012-09-30 18:00:00"
    hidden = split.hidden()
    assert [part.unit_sizes.tolist() for part in (hidden.public, hidden.private)] == [[12] * 10] * 2
    assert (len(split.frame), split.left_out) == (304 * 4, 0)


@pytest.mark.parametrize(
    ("times", "name", "keys", "first_hidden"),
    [
        (HOURS, "day", {"last": "the last 3 months"}, "2012-09-01 00"),
        (HOURS, "day", {"last": "quarter"}, "2012-09-01 00"),
        (HOURS, "day", {"last": "2 weeks"}, "2012-11-17 00"),
        (HOURS, "day", {"last": "24 hours"}, "2012-11-30 00"),
        (HOURS, "day", {"last": "1 month", "until": "2012-02-29"}, "2012-02-01 00"),
        (HOURS, "day", {"after": datetime(2012, 9, 30)}, "2012-09-30 06"),
        (HOURS, "day", {"after": "2012-09-30T08:00:00+03:00"}, "2012-09-30 06"),
        (pd.date_range("2001", periods=48, freq="MS"), "day", {"last": "year"}, "2004-01-01"),
        (pd.date_range("2001", periods=48, freq="ME"), "day", {"after": 2002}, "2003-01-31"),
        (range(1950, 2010), "year", {"after": 1999}, "2000"),
        (range(1950, 2010), "year", {"last": "8 years"}, "2002"),
        (range(-20, 20), "step", {"after": 0}, "1"),
    ],
)
def test_where_a_cut_falls(times, name, keys, first_hidden):
    split = cut(times, name, **keys)
    assert spans(split)["Public"][0] == first_hidden
    assert Spec.model_validate_json(split.spec.model_dump_json()) == split.spec
    assert read_spec(write_spec(split.spec).encode()).split == split.spec.split


@pytest.mark.parametrize(
    ("times", "keys", "message"),
    [
        (HOURS, {"after": date(2012, 11, 30)}, "nothing hidden: “day” runs from 2012-01-01"),
        (HOURS, {"last": "999999 years"}, "split.last leaves nothing for training"),
        (HOURS, {"until": date(2011, 1, 1)}, "split.until leaves no rows"),
        (HOURS, {"after": 12}, "must be a day such as"),
        (HOURS, {"after": "soon"}, "split.after must be a day"),
        (HOURS, {"last": "a while"}, "split.last must be a number of hours"),
        (HOURS, {"after": 2011, "hidden": 20}, "both say where to cut"),
        (HOURS, {"after": 2011, "kind": "stratified"}, "split.after has no use"),
        (range(50), {"after": date(2012, 1, 1)}, "holds numbers, from 0 to 49"),
        (range(50), {"last": "3 months"}, "holds plain numbers"),
    ],
)
def test_a_cut_that_cannot_be_made_says_why(times, keys, message):
    with pytest.raises(BadInput, match=message):
        cut(times, **keys)


def test_two_hidden_years_are_divided_by_year_and_one_by_unit():
    years = np.repeat(range(2000, 2010), 10)
    two, one = (cut(years, unit="town", after=after) for after in (2007, 2008))
    assert (two.periods, two.unit_name, two.sizes.private.units) == (("2008", "2009"), "town", 10)
    assert (one.periods, one.sizes.private.units) == (None, 5)


@pytest.mark.parametrize("written", ["%Y-%m-%d", "%d.%m.%Y", "%b %d %Y %H:%M"])
def test_a_table_of_only_a_date_and_an_outcome_can_go_by_its_dates(written):
    times = pd.date_range("2020-01-01", periods=200, freq="12h" if ":" in written else "D")
    data = pd.DataFrame({"day": times.strftime(written), "y": range(200)}).to_csv(index=False)
    spec = define({"inputs": [], "id": "day"}, split={"kind": "time", "column": "day"})
    table = read_source(data.encode(), spec).frame
    split = make_split(table, spec, 1)
    assert find_leaks(table, split) == []
    test = pd.read_csv(io.BytesIO(write_file(split, "test.csv")), parse_dates=["day"])
    assert list(test) == ["day"]
    assert sorted(test.day) == list(times[140:])
    for spelling in (written, "%m/%d/%Y %H:%M", "%d %B %Y %H:%M", "%Y-%m-%dT%H:%M:%SZ"):
        sent = pd.DataFrame({"day": times.strftime(spelling), "y": range(200)})[140:]
        read = read_predictions(sent.to_csv(index=False).encode(), split.expected())
        assert split.hidden().evaluate(read.values).overall.score.score == 0


def test_a_visit_that_spans_two_rounds_cut_is_hidden_by_the_later_one_alone():
    table = points(300).assign(day=np.arange(300), visit=np.arange(300) // 5)
    fields = {"unit": {"column": "visit"}, "split": {"kind": "time", "column": "day"}}
    rounds = [{"name": "a", "after": 99}, {"name": "b", "after": 202}]
    whole = define({"inputs": ["day"]}, rounds=rounds, **fields)
    a, b = (make_split(table, whole.of_round(n), 1).test_rows().day for n in (0, 1))
    assert (a.min(), a.max(), b.min(), b.max()) == (100, 199, 200, 299)
