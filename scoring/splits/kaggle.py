"""A Kaggle-style set (train, test and solution) as one table, to be split by its Usage column."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
from pandas.api.types import is_numeric_dtype

from scoring.errors import BadInput
from scoring.splits.weights import WEIGHT_NAMES
from scoring.tables.grid import name_key
from scoring.tables.labels import as_labels
from scoring.tables.reading import read_table

USAGE = "Usage"
ROW_WEIGHT = "Row weight"


@dataclass(frozen=True)
class KaggleSet:
    table: pd.DataFrame
    id: str
    outcomes: list[str]
    inputs: list[str]
    usage: str
    weight: str | None
    train_only: list[str]  # the weight, where the class had it for the training rows alone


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

    def holds_values(self, name: str) -> bool:
        """Whether it has such a column, with more in it than a placeholder."""
        own = self.find(name)
        return own is not None and self.rows[own].nunique() > 1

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
    weight = next((name for name in keys[::-1] if name_key(name) in WEIGHT_NAMES), None)
    weight = weight if len(keys) > 2 else None  # else it is what is predicted
    keys = [name for name in keys if name != weight]
    if len(keys) < 2:
        raise BadInput(
            f"The solution file must have an id, an outcome and {USAGE}, "
            f"but has the columns {', '.join(answers.rows.columns[:10])}."
        )
    key = min(keys, key=lambda name: testing.find(name) is None)
    if not (id_column := testing.find(key)):
        raise BadInput(f"The test file has no column “{key}”, which the solution has as its id.")
    outcomes = _outcomes(training, testing, answers, [name for name in keys if name != key])
    others = (id_column, *map(testing.find, outcomes), testing.find(USAGE))
    inputs = [name for name in testing.rows.columns if name not in others]
    if absent := [name for name in inputs if not training.find(name)]:
        raise BadInput(f"The train file has no column “{absent[0]}”, which the test file has.")

    # What is a number in one file and text in another is text in both.
    text = {id_column}
    text |= {n for n in inputs if _differ(training.rows[str(training.find(n))], testing.rows[n])}
    text |= {n for n, own in outcomes.items() if _differ(training.rows[n], answers.rows[own])}
    in_training = {n: own for n in (id_column, *inputs, *outcomes) if (own := training.find(n))}
    in_solution = {id_column: key, **outcomes} | ({USAGE: usage} if usage else {})
    if weight:
        in_solution[ROW_WEIGHT] = weight
    tests = testing.columns({name: name for name in (id_column, *inputs)}, text)
    hidden = _joined(tests, answers.columns(in_solution, text), id_column)
    if weight:
        # An input or an outcome of that name may be another thing, such as a person's weight.
        same = next((n for n in (*inputs, *outcomes) if n.lower() == weight.lower()), None)
        if same is None:
            hidden = hidden.rename(columns={ROW_WEIGHT: weight})
            in_training |= {weight: own} if (own := training.find(weight)) else {}
        else:
            weight = same if hidden[same].eq(hidden[ROW_WEIGHT]).all() else ROW_WEIGHT
    known = _with_own_ids(training.columns(in_training, text), hidden[id_column])
    parts = [
        known.assign(**{USAGE: "Train"}),
        hidden if usage else hidden.assign(**{USAGE: "Test"}),
    ]
    columns = list(dict.fromkeys(filter(None, [id_column, *inputs, *outcomes, weight, USAGE])))
    table = pd.concat(parts, ignore_index=True)[columns].infer_objects()
    train_only = [weight] if weight and weight in in_training and weight not in inputs else []
    return KaggleSet(table, id_column, list(outcomes), inputs, USAGE, weight, train_only)


def _outcomes(training: _File, testing: _File, answers: _File, names: list[str]) -> dict[str, str]:
    """From each outcome's name in the train file to its name in the solution."""
    # Beside its outcomes, a solution may repeat inputs. A test file may have empty outcomes.
    names = [n for n in names if not testing.holds_values(n)] or names[-1:]
    found = {own: name for name in names if (own := training.find(name))}
    if len(found) == len(names):
        return found
    # Solutions often call it Expected; it is then the one column that only training rows have.
    extra = [
        name for name in training.rows.columns if not testing.find(name) and not answers.find(name)
    ]
    absent = [name for name in names if name not in found.values()]
    if len(extra) != 1 or len(absent) != 1:
        whose = "the solution's outcome" if len(names) == 1 else "one of the solution's outcomes"
        raise BadInput(f"The train file has no column “{absent[0]}”, {whose}.")
    return {training.find(name) or extra[0]: name for name in names}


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
