"""Which attached files give hidden outcomes away."""

import gzip
import io
import tarfile
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from scoring.files.limits import TABLE_LIMITS
from scoring.leaks import attached
from scoring.leaks.attached_tables import contents_of
from scoring.spec import validate_spec
from scoring.splits import make_split, write_file
from scoring.tables.reading import read_table
from tests.support.tables import as_csv, definition, zipped

ROWS = 400


def customers(seed=0):
    rng = np.random.default_rng(seed)
    age, visits = rng.integers(18, 80, ROWS), rng.poisson(4, ROWS)
    online, store = (np.abs(age / 2 + rng.normal(0, 9, ROWS)).round(2) for _ in range(2))
    table = pd.DataFrame({"customer": rng.permutation(ROWS) + 1, "age": age, "visits": visits})
    return table.assign(
        region=rng.choice(["north", "south", "east"], ROWS),
        member=rng.integers(0, 2, ROWS),
        online=online,
        store=store,
        spend=(online + store).round(2),
        left=np.where(visits + rng.normal(0, 2, ROWS) < 3, "yes", "no"),
    )


def split_for(table, outcome="spend", inputs=("age", "visits", "region", "member"), **data):
    fields = definition(
        data={"outcome": outcome, "inputs": list(inputs), **data},
        score={"metric": "accuracy" if outcome == "left" else "rmse"},
        split={"hidden": 150},
        references=[],
    )
    return make_split(read_table(as_csv(table)), validate_spec(fields), 7)


def handed_out(split, name):
    return pd.read_csv(io.BytesIO(write_file(split, name)))


def leaks(file, split, **others):
    return attached.find(io.BytesIO(as_csv(file)), split, others.items())


def disguised(table):
    shuffled = table.sample(frac=1, random_state=0)
    return shuffled.set_axis([f"v{n}" for n in range(table.shape[1])], axis=1).iloc[:, ::-1]


def orders_of(table, seed=0):
    rng = np.random.default_rng(seed)
    orders = table.loc[table.index.repeat(table.visits), ["customer", "spend"]]
    return pd.DataFrame(
        {
            "order": np.arange(len(orders)) + 1,
            "customer": orders.customer,
            "amount": (orders.spend * rng.uniform(0.1, 1.5, len(orders))).round(2),
            "items": rng.integers(1, 5, len(orders)),
            "returned": rng.choice(["yes", "no"], len(orders)),
        }
    )


@pytest.mark.parametrize("outcome", ["spend", "left"])
@pytest.mark.parametrize("own_id", [None, "customer"])
def test_outcomes_are_found_under_any_name_and_in_any_order(outcome, own_id):
    table = customers()
    split = split_for(table, outcome, id=own_id)
    solution = handed_out(split, "solution.csv").drop(columns="Usage")
    by_inputs = handed_out(split, "test.csv").merge(solution).iloc[:, 1:]
    recoded = solution[outcome] == "yes" if outcome == "left" else (solution.spend * 1.17).round(1)
    files = {
        "the source": table,
        "disguised": disguised(table),
        "by id": disguised(solution),
        "by inputs": disguised(by_inputs),
        "a part": solution.head(5 if outcome == "spend" else 40),
        "with gaps": solution.assign(**{outcome: solution[outcome].mask(solution.index % 2 == 0)}),
        "in the order of test.csv": solution[[outcome]],
        "recoded": solution.assign(**{outcome: recoded * 1}),
        "among other years": pd.concat([solution, solution.assign(**{outcome: "unknown"})]),
    }
    assert [n for n, file in files.items() if not leaks(file, split)] == []
    [leak] = leaks(solution, split)
    key = split.spec.id_column
    assert leak.message == (
        f"The file gives away “{outcome}” for 150 hidden rows, in “{outcome}”. "
        f"Students can join it on “{key}”."
    )


@pytest.mark.parametrize("outcome", ["spend", "left"])
@pytest.mark.parametrize("own_id", [None, "customer"])
def test_honest_side_tables_are_no_leak(outcome, own_id):
    table, rng = customers(), np.random.default_rng(1)
    split = split_for(table, outcome, id=own_id)
    last_year = table[["customer"]].assign(
        spend=(table.spend + rng.normal(0, 4, ROWS)).round(2),
        left=table.left.mask(rng.random(ROWS) < 0.2, "no"),
    )
    files = {
        "orders": orders_of(table),
        "a strong input": last_year,
        "other customers": customers(seed=1),
        "regions": table.groupby("region", as_index=False).spend.mean(),
        "a codebook": b"# Columns\n\nage: in years, at the start\nleft: yes, or no\n",
        "a notebook": b'{"cells": [], "nbformat": 4}',
        **{name: handed_out(split, name) for name in split.student_files},
    }
    assert {n: found for n, file in files.items() if (found := leaks(file, split))} == {}


def test_parts_of_the_outcome_a_list_of_one_class_and_coarse_inputs():
    table = customers()
    [parts] = leaks(table[["customer", "online", "store"]], split_for(table, id="customer"))
    assert parts.columns == ["online", "store"]
    left = table.loc[table.left == "yes", ["customer"]]
    assert "which rows it lists" in leaks(left, split_for(table, "left", id="customer"))[0].message
    coarse = split_for(table, "left", ["region", "member"])
    assert leaks(table, coarse) and leaks(disguised(table), coarse)
    assert not leaks(handed_out(coarse, "train.csv"), coarse)


def test_every_sheet_and_every_member_is_searched():
    table = customers()
    split, book, packed = split_for(table), io.BytesIO(), io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        orders_of(table).to_excel(writer, sheet_name="Orders", index=False)
        table.to_excel(writer, sheet_name="Raw", index=False)
        writer.book["Raw"].sheet_state = "hidden"
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        about = tarfile.TarInfo("all.parquet")
        about.size = len(parquet := table.to_parquet())
        tar.addfile(about, io.BytesIO(parquet))
    inner = {"book.xlsx": book.getvalue(), "notes.pdf": b"%PDF-1.7", "t.tgz": packed.getvalue()}
    found = leaks(zipped({"a/inner.zip": zipped(inner), "orders.csv": orders_of(table)}), split)
    assert [leak.message.partition(" gives")[0] for leak in found] == [
        "“Raw” in “book.xlsx” in “a/inner.zip”",
        "“all.parquet” in “t.tgz” in “a/inner.zip”",
    ]


def test_training_rows_can_give_away_those_of_another_competition():
    split = split_for(customers())
    [leak] = leaks(handed_out(split, "train.csv"), split, Resit=split.resplit(8))
    assert leak.kind == attached.OTHERS and "hidden rows of “Resit”" in leak.message


def test_what_cannot_be_opened_is_not_passed_as_clean():
    split, nested = split_for(customers()), b"a,b\n1,2\n"
    for _ in range(6):
        nested = gzip.compress(nested)
    whole, odd = zipped({"a.csv": customers()}), io.BytesIO()
    with zipfile.ZipFile(odd, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.csv", "a,b\n1,2\n")
    for file in (b"ARROW1\0\0", nested, whole[:-40], odd.getvalue()):
        assert [leak.kind for leak in leaks(file, split)] == [attached.UNCHECKED]
    bomb = io.BytesIO(zipped({"a.csv": b"0,0\n" * 10**5}))
    [content] = contents_of(bomb, limits=replace(TABLE_LIMITS, unpacked_bytes=10**5))
    assert content.problem == "Unpacked, the file is larger than the limit of 0.1 MB."
