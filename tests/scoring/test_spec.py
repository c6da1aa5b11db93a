from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.errors import BadInput
from scoring.spec import read_spec, validate_spec, write_spec
from tests.scoring.definitions import define

HEAD = 'course = "stats"\nslug = "trial"\ntitle = "Trial"\n'
BASE = HEAD + '[data]\noutcome = "y"\ninputs = ["x"]\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD, "data is missing."),
        (
            BASE + "[split]\nhiden = 3",
            "split.hiden is not a key of a definition. Did you mean hidden?",
        ),
        (BASE + 'metric = "mae"', "It belongs under [score]."),
        (BASE + '[score]\nmetric = "f2"', "score.metric must be 'mse', "),
        (BASE + "[split]\nhidden = 1.5", "split.hidden must be a whole number"),
        (BASE + "[split]\nhidden = 1.0", "split.hidden must be a whole number"),
        (BASE + "[split]\nhidden = nan", "split.hidden must be a whole number"),
        (BASE + "[split]\npublic = 0", "split.public must be greater than 0."),
        (BASE + '[split]\nkind = "time"', "needs split.column"),
        (BASE + '[split]\ncolumn = "x"', "split.column has no use"),
        (BASE + '[split]\nkind = "column"\ncolumn = "x"', "which rows are public"),
        (BASE + "[rules]\ndaily_limit = true", "rules.daily_limit can't be true or false."),
        (BASE + "[rules]\ncloses = 2030", "rules.closes must be a date"),
        (BASE + "[rules]\nopens = 2030-02-01\ncloses = 2030-01-01", "rules.closes can't be before"),
        (BASE + "where = { year = { from = 1 } }", "data.where must give each column a value"),
        (BASE + 'truth = "x"', "The truth “x” can't also be in data.inputs"),
        (BASE + 'id = "y"', "The outcome “y” can't also be data.id"),
        (BASE + 'known_because = { w = "It is." }', "data.known_because explains “w”"),
        (BASE + '[[references]]\nname = "N"\nmodel = "knn"', "“N” needs the key k."),
        (BASE + '[[references]]\nname = "N"\nmodel = "knn"\nk = 0', "references[1].k must be"),
        (BASE + '[[references]]\nname = "N"\nmodel = "linear"\ninputs = ["y"]', "“N” uses “y”"),
        (BASE.replace('["x"]', '["x", "y"]'), "The outcome “y” can't also be in data.inputs"),
        (BASE.replace('["x"]', '["x", "x"]'), "data.inputs names “x” more than once."),
        (BASE.replace('["x"]', '["ID"]'), "“ID” would clash"),
        (BASE.replace('["x"]', '"x"'), "data.inputs must be a list"),
        (BASE.replace('"trial"', '"My Trial"'), "slug can hold only lowercase letters"),
        (BASE.replace('"Trial"', '" "'), "title can't be empty."),
        (BASE.replace('"Trial"', '"a\\u0000"'), "title can't hold a NUL"),
        (BASE + "groups = ", "not valid TOML"),
        pytest.param("a = " + "[" * 100_000, "nested too deeply", id="deep"),
        pytest.param("#" * 2_000_001, "larger than 2 MB", id="large"),
    ],
)
def test_a_bad_definition_is_refused_by_key(text, message):
    with pytest.raises(BadInput) as refusal:
        read_spec(text.encode())
    assert message in str(refusal.value)


def test_a_definition_must_be_utf8():
    with pytest.raises(BadInput, match="UTF-8"):
        read_spec(BASE.encode("utf-16"))


def test_every_problem_is_its_own_sentence():
    with pytest.raises(BadInput) as refusal:
        define({"inputs": ["y"]}, split={"kind": "time"})
    assert len(refusal.value.problems) == 2


def test_times_stay_naive_and_a_closing_day_lasts_to_its_end():
    times = "opens = 2030-05-01\ncloses = 2030-05-17\nreveals = 2030-05-18T09:00:00Z"
    rules = read_spec(f"{BASE}[rules]\n{times}".encode()).rules
    assert rules.opens == datetime(2030, 5, 1)
    assert rules.closes == datetime(2030, 5, 17, 23, 59, 59, 999_999)
    assert rules.reveals == datetime(2030, 5, 18, 9, tzinfo=UTC)
    assert define(rules={"closes": "2030-05-17"}).rules.closes == rules.closes
    assert define(rules={"closes": "2030-05-17T00:00"}).rules.closes == datetime(2030, 5, 17)


def test_a_split_for_each_team_has_no_private_rows():
    assert define(split={"kind": "per_team", "public": 0.5}).split.public == 1.0


def test_an_export_reads_back_the_same_but_for_the_seed():
    sections = {"rules": {"closes": "2030-05-17"}, "references": []}
    where = {"where": {"year": [2002, 2007]}}
    exported = write_spec(define(where, split={"hidden": 42, "seed": 7}, **sections))
    assert read_spec(exported.encode()) == define(where, split={"hidden": 42}, **sections)


KEYS = [
    (section, key)
    for section, fields in define().model_dump().items()
    for key in (None, *(fields if isinstance(fields, dict) else ()))
]
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.dates()
VALUES = st.recursive(
    SCALARS | st.times(),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.sampled_from(KEYS), VALUES)
def test_any_value_is_refused_or_survives_an_export(place, value):
    fields, (section, key) = define().model_dump(), place
    fields[section] = {**fields[section], key: value} if key else value
    try:
        spec = validate_spec(fields)
    except BadInput as refusal:
        assert all(problem.endswith((".", "?")) for problem in refusal.problems)
    else:
        assert write_spec(read_spec(write_spec(spec).encode())) == write_spec(spec)
