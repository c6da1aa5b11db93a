"""A Kaggle-style set (train, test and solution) as one table, to be split by its Usage column."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
from pandas.api.types import is_numeric_dtype

from scoring.errors import BadInput
from scoring.tables import as_labels, read_table

USAGE = "Usage"


@dataclass(frozen=True)
class KaggleSet:
    table: pd.DataFrame
    id: str
    outcome: str
    inputs: list[str]
    usage: str


class _File:
    """One of the three, with columns found in any letter case."""

    def __init__(self, role: str, data: bytes) -> None:
        self.role, self.data = role, data
        self.rows = self._read(())

    def _read(self, text_columns: Sequence[str]) -> pd.DataFrame:
        try:
            return read_table(self.data, text_columns=text_columns)
        except BadInput as error:
            raise BadInput(*(f"In the {self.role} file: {p}" for p in error.problems)) from None

    def find(self, name: str) -> str | None:
        alike = [column for column in self.rows.columns if column.lower() == name.lower()]
        return name if name in alike else next(iter(alike), None)

    def columns(self, names: dict[str, str], text: set[str]) -> pd.DataFrame:
        """`names` leads from a name in the combined table to the name here."""
        rows = self._read([own for name, own in names.items() if name in text])
        return pd.DataFrame({name: rows[own] for name, own in names.items()})


def combine(train: bytes, test: bytes, solution: bytes) -> KaggleSet:
    """Join Kaggle-style train, test and solution files into one table that marks their parts."""
    training, testing = _File("train", train), _File("test", test)
    answers = _File("solution", solution)
    usage = answers.find(USAGE)
    keys = [name for name in answers.rows.columns if name != usage]
    if len(keys) != 2:
        raise BadInput(
            f"The solution file must have an id, one outcome and {USAGE}, "
            f"but has the columns {', '.join(answers.rows.columns[:10])}."
        )
    key, answer = sorted(keys, key=lambda name: testing.find(name) is None)
    if not (id_column := testing.find(key)):
        raise BadInput(f"The test file has no column “{key}”, which the solution has as its id.")
    outcome = _outcome(training, testing, answer)
    others = (id_column, testing.find(outcome), testing.find(USAGE))
    inputs = [name for name in testing.rows.columns if name not in others]
    if absent := [name for name in inputs if not training.find(name)]:
        raise BadInput(f"The train file has no column “{absent[0]}”, which the test file has.")

    # What is a number in one file and text in another is text in both.
    text = {id_column}
    text |= {n for n in inputs if _differ(training.rows[str(training.find(n))], testing.rows[n])}
    text |= {outcome} if _differ(training.rows[outcome], answers.rows[answer]) else set()
    in_training = {n: own for n in (id_column, *inputs, outcome) if (own := training.find(n))}
    in_solution = {id_column: key, outcome: answer} | ({USAGE: usage} if usage else {})
    tests = testing.columns({name: name for name in (id_column, *inputs)}, text)
    hidden = _joined(tests, answers.columns(in_solution, text), id_column)
    known = _with_own_ids(training.columns(in_training, text), hidden[id_column])
    parts = [
        known.assign(**{USAGE: "Train"}),
        hidden if usage else hidden.assign(**{USAGE: "Test"}),
    ]
    table = pd.concat(parts, ignore_index=True)[[id_column, *inputs, outcome, USAGE]]
    return KaggleSet(table.infer_objects(), id_column, outcome, inputs, USAGE)


def _outcome(training: _File, testing: _File, answer: str) -> str:
    """Solutions often call it Expected; it is then the one column that only training rows have."""
    if same := training.find(answer):
        return same
    extra = [name for name in training.rows.columns if not testing.find(name)]
    if len(extra) != 1:
        raise BadInput(f"The train file has no column “{answer}”, the solution's outcome.")
    return extra[0]


def _differ(one: pd.Series, other: pd.Series) -> bool:
    numbers = all(is_numeric_dtype(c) and c.dtype.kind != "b" for c in (one, other))
    return not numbers and one.dtype.kind != other.dtype.kind


def _joined(tests: pd.DataFrame, answers: pd.DataFrame, id_column: str) -> pd.DataFrame:
    ids = {"test": tests[id_column], "solution": answers[id_column]}
    problems = []
    for role, other in (("test", "solution"), ("solution", "test")):
        for fault, wrong in (
            ("more than once", ids[role].duplicated()),
            (f"that the {other} file lacks", ~ids[role].isin(ids[other])),
        ):
            if wrong.any():
                first = ", ".join(as_labels(ids[role][wrong]).fillna("(empty)").head(3))
                problems.append(f"The {role} file has ids in “{id_column}” {fault}: {first[:200]}.")
    if problems:
        raise BadInput(*problems)
    return tests.merge(answers, on=id_column)


def _with_own_ids(known: pd.DataFrame, hidden_ids: pd.Series) -> pd.DataFrame:
    """Training rows may have no ids, or count from 1 as the test rows do."""
    name = str(hidden_ids.name)
    if name not in known.columns:
        return known.assign(**{name: "train_" + (known.index + 1).astype("str")})
    if known[name].isin(hidden_ids).any():
        return known.assign(**{name: "train_" + known[name]})
    return known
