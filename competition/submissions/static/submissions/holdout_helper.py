"""Holdout's helper for Python. It needs pandas and requests.

train, test = connect(address)   the competition's data
refit(fit_predict, k=5)          run your method on the shared splits; it uses no attempt
submit(fit_predict, k=5)         submit its predictions for test.csv, and refit it too
"""

from __future__ import annotations

import io
import json
import os
import re
import tempfile
import time
import zipfile
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from getpass import getpass
from typing import Any

import numpy as np
import pandas as pd
import requests

Method = Callable[..., Any]
WAIT_SECONDS = 120
PICTURE = re.compile(r"\.(jpe?g|png|gif|webp|bmp|tiff?)$", re.IGNORECASE)


class HoldoutError(Exception):
    """Something that you can put right. The message says what."""


class _Competition:
    def __init__(self, address: str) -> None:
        self.site, _, slug = address.rstrip("/").rpartition("/c/")
        self.page, self.path = f"{self.site}/c/{slug}", f"/competitions/{slug}"
        self.token = (os.environ.get("HOLDOUT_TOKEN") or getpass("Your Holdout token: ")).strip()
        about = self.call("GET", f"{self.path}/columns").json()
        self.id, self.kinds, self.outcomes = about["id"], about["kinds"], about["outcomes"]
        self.score = about["score"]
        self.files = _RowFiles(self, about["files_column"], about["zips"])
        self.train, self.test = self.download("train.csv"), self.download("test.csv")

    def call(self, verb: str, path: str, **options: Any) -> requests.Response:
        url, headers = f"{self.site}/api/v1{path}", {"Authorization": f"Bearer {self.token}"}
        response = requests.request(verb, url, headers=headers, timeout=300, **options)
        if not response.ok and "json" in response.headers.get("Content-Type", ""):
            raise HoldoutError(response.json()["detail"])
        response.raise_for_status()
        return response

    def download(self, name: str) -> pd.DataFrame:
        content = io.BytesIO(self.call("GET", f"{self.path}/files/{name}").content)
        # Read as text first, so that an id such as 007 and a class called NA stay as they are.
        table = pd.read_csv(content, dtype=str, keep_default_na=False, na_values=[""])
        for column in table:
            if self.kinds.get(column) in ("number", "numbered class"):
                table[column] = pd.to_numeric(table[column])
            elif self.kinds.get(column) == "date":
                table[column] = pd.to_datetime(table[column], format="ISO8601")
        return table

    def send(self, what: str, table: pd.DataFrame, **fields: Any) -> Any:
        """The submission or refit, once scored. None if it was refused."""
        file = (f"{what}.csv", table.to_csv(index=False))
        try:
            sent = self.call("POST", f"{self.path}/{what}s", files={"file": file}, data=fields)
        except HoldoutError as refusal:
            print(f"The {what} was refused: {refusal}")
            return None
        result, give_up = sent.json(), time.time() + WAIT_SECONDS
        while result["status"] == "queued" and time.time() < give_up:
            time.sleep(0.2)
            result = self.call("GET", f"/{what}s/{result['id']}").json()
        return result

    def report(self, what: str, result: Any, scores: dict[str, Any], page: str) -> None:
        about = [result["note"], *(f"{key} = {value}" for key, value in result["settings"].items())]
        print(f"{what} ({', '.join(filter(None, about)) or 'no note'}): {result['status']}.")
        for name, score in scores.items():
            if score:
                print(f"{name} {self.score}: {score['score']:.7g} +/- {score['se']:.3g}")
        if result.get("no_private_because"):
            print(result["no_private_because"])
        elif result["status"] == "scored" and not any(scores.values()):
            print("Its score is withheld until the reveal.")
        print(*result["problems"], *result.get("hints", []), f"{self.page}/{page}/", sep="\n")


class _RowFiles:
    """The zips with a file for each row. They are fetched when a file is first read."""

    def __init__(self, competition: _Competition, column: str | None, zips: list[str]) -> None:
        self.competition, self.column, self.zips = competition, column, zips
        self.described: dict[str, Any] = {}

    @cached_property
    def members(self) -> dict[str, tuple[zipfile.ZipFile, str]]:
        found, bare = {}, {}
        for name in self.zips:
            file = tempfile.TemporaryFile()  # noqa: SIM115 (it is read for the whole session)
            path = f"{self.competition.path}/files/{name}"
            file.writelines(self.competition.call("GET", path, stream=True).iter_content(2**20))
            archive = zipfile.ZipFile(file)
            for member in archive.namelist():  # an id names its file without the extension
                found[member] = bare[re.sub(r"\.\w+(\.gz)?$", "", member)] = archive, member
        return {**bare, **found}

    @cached_property
    def words(self) -> list[str] | None:
        """The commonest in up to 1,000 training files. None if those are pictures."""
        train = self.competition.train[self.column]
        names = train.iloc[:: 1 + len(train) // 1000]
        if np.mean([bool(PICTURE.search(self.members[name][1])) for name in names]) > 0.5:
            return None
        counts = Counter(word for name in names for word in sorted(_word_counts(name)))
        return [word for word, _ in counts.most_common(min(200, 1 + len(train) // 5))]

    def numbers(self, names: pd.Series) -> pd.DataFrame:
        for name in set(names) - self.described.keys():
            if self.words is None:
                self.described[name] = _colors(name)
            else:
                counts = _word_counts(name)
                self.described[name] = np.log1p([counts[word] for word in self.words])
        table = pd.DataFrame(np.array([self.described[name] for name in names]), columns=self.words)
        return table.add_prefix(f"{self.column}: ")


def _word_counts(name: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]+", read_text(name)[:100_000].lower()))


def _colors(name: str) -> Any:
    try:
        return np.asarray(read_picture(name).convert("RGB").resize((4, 4)), float).ravel()
    except OSError:
        print(f"{name} can't be read as a picture, so it counts as missing.")
        return np.full(48, np.nan)


_connected: list[_Competition] = []


def _current() -> _Competition:
    if not _connected:
        raise HoldoutError("Run connect(...) first.")
    return _connected[0]


def connect(address: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Work on the competition whose page is at this address. Gives its `train` and `test`."""
    _connected[:] = [competition := _Competition(address)]
    return competition.train.copy(), competition.test.copy()


def download(name: str) -> pd.DataFrame:
    """One of the competition's tables, such as sample_submission.csv."""
    return _current().download(name)


def read_bytes(name: str) -> bytes:
    """A row's file, by the name that train or test gives it."""
    if name not in (members := _current().files.members):
        raise HoldoutError(f"No row has a file called {name!r}.")
    archive, member = members[name]
    return archive.read(member)


def read_text(name: str) -> str:
    """A row's file, as UTF-8 text."""
    return read_bytes(name).decode("utf-8-sig", "replace")


def read_picture(name: str) -> Any:
    """A row's file, as an image of the package Pillow."""
    from PIL import Image

    return Image.open(io.BytesIO(read_bytes(name)))


def submit(
    method: Any, /, *, note: str = "", test: str = "", refits: bool = True, **settings: Any
) -> None:
    """Submit `method(train, test, **settings)`, then refit it, so that the two are linked.

    `refits=False` only submits. `test='1997'` predicts test_1997.csv instead.
    In place of a function you can give predictions that you have already made.
    """
    competition, test = _current(), str(test)
    rows = competition.download(f"test_{test}.csv") if test else competition.test
    if callable(method):
        table = _run(method, competition.train, rows, settings, "on all the training rows")
    else:
        table = _as_table(method, competition.train, rows)
    fields = _fields(method, note, settings)
    result = competition.send("submission", table, test=test, **fields)
    if result:
        scores = {f"test_{test}.csv" if test else "public": result["public"]}
        competition.report("Submission", result, scores | {"private": result["private"]}, "submit")
    if refits and callable(method) and not test and not (result and result["problems"]):
        _refit(method, settings, fields | {"submission": result and result["id"]})


def refit(method: Method, /, *, note: str = "", **settings: Any) -> None:
    """Run `method(train, test, **settings)` on each shared split, and print its score."""
    if not callable(method):
        raise HoldoutError("Give refit the function itself, as in refit(fit_predict, k=5).")
    if not _refit(method, settings, _fields(method, note, settings)):
        print("This competition has refits turned off. Use submit(...) instead.")


def _fields(method: Any, note: str, settings: dict[str, Any]) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        value = value.tolist() if isinstance(value, (np.generic, np.ndarray)) else value
        try:
            json.dumps(value, allow_nan=False)
        except (TypeError, ValueError):  # such as a model, or infinity
            return str(getattr(value, "__name__", value))[:100]
        return value

    shown = json.dumps({name: plain(value) for name, value in settings.items()})
    return {"note": note or getattr(method, "__name__", ""), "settings": shown}


def _refit(method: Method, settings: dict[str, Any], fields: dict[str, Any]) -> bool:
    competition = _current()
    about = competition.call("GET", f"{competition.path}/columns").json()
    if not about["refit_splits"]:
        return False
    train, test, tables = competition.train, competition.test, []
    folds = competition.download("folds.csv").set_index(competition.id).loc[train[competition.id]]
    count = folds.shape[1]
    try:
        for number in range(1, count + 1):
            bar = "#" * (20 * number // count)
            print(f"\r[{bar:<20}] split {number} of {count}", end="", flush=True)
            role = folds[f"split_{number}"].fillna("").to_numpy()
            # The checked rows come without their outcomes, as the hidden rows do.
            rows = pd.concat([train.loc[role == "check", test.columns], test], ignore_index=True)
            table = _run(method, train[role == "fit"], rows, settings, f"on split {number}")
            table.insert(0, about["split_column"], number)
            tables.append(table)
    finally:
        print()
    if result := competition.send("refit", pd.concat(tables), **fields):
        competition.report("Refit", result, {"cross-validated": result["cv"]}, "refits")
    return True


def _run(
    method: Method, train: pd.DataFrame, test: pd.DataFrame, settings: dict[str, Any], where: str
) -> pd.DataFrame:
    """The method gets copies, so nothing that it does to them reaches another split."""
    name, key = getattr(method, "__name__", "Your function"), _current().id
    given = test.copy()
    try:
        answer = method(train.reset_index(drop=True).copy(), given, **settings)
    except Exception as error:
        said = f"{type(error).__name__}: {str(error).rstrip().rstrip('.')}."
        hint = _likely_cause(str(error), train, test)
        raise HoldoutError(f"{name} failed {where}, with {said}{hint}") from error
    if not given.index.equals(test.index) or (key in given and not given[key].equals(test[key])):
        raise HoldoutError(
            f"{name} changed the rows of test {where}, so its predictions can't be matched to "
            "them. Don't sort test or drop its rows in place."
        )
    try:
        return _as_table(answer, train, test)
    except HoldoutError as error:
        raise HoldoutError(f"{name} went wrong {where}. {error}") from None


def _likely_cause(error: str, train: pd.DataFrame, test: pd.DataFrame) -> str:
    for column in train:
        if column not in test and repr(column) in error:
            return f" Only train has the column {column!r}: test doesn't."
    for column in test.columns.drop(_current().id):
        for value in set(train[column].dropna()) ^ set(test[column].dropna()):
            if isinstance(value, str) and re.search(rf"[_'.]{re.escape(value)}(?!\w)", error):
                return (
                    f" The category {value!r} of {column!r} is in only one of train and test here. "
                    "as_numbers(train[inputs], test[inputs]) gives both the same 0/1 columns."
                )
    return ""


def _as_table(answer: Any, train: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    """Predictions in any usual form, as the ids and the columns that the server reads."""
    key, outcomes = _current().id, _current().outcomes
    if outcomes[1:] and isinstance(answer, dict):
        parts = []
        for outcome in outcomes:
            if (name := outcome["name"]) not in answer:
                raise HoldoutError(f"There are no predictions for {name!r}.")
            part = _named(_in_order(answer[name], test), outcome, train)
            parts.append(
                part.add_prefix(f"{name}_") if part.shape[1] > 1 else part.set_axis([name], axis=1)
            )
        table = pd.concat(parts, axis=1)
    elif outcomes[1:]:
        columns = [column for outcome in outcomes for column in outcome["columns"]]
        table = _named(_in_order(answer, test), {"columns": columns}, train)
    else:
        table = _named(_in_order(answer, test), outcomes[0], train)
    if missing := int(table.isna().any(axis=1).sum()):
        raise HoldoutError(f"The prediction is missing (NaN) for {missing} of {len(test)} rows.")
    return pd.concat([test[key], table], axis=1)


def _in_order(answer: Any, test: pd.DataFrame) -> pd.DataFrame:
    """A row for each row of test. Columns that had no names are numbered."""
    key = _current().id
    try:
        table = pd.DataFrame(answer.rename(0) if isinstance(answer, pd.Series) else answer)
    except (TypeError, ValueError):
        table = pd.DataFrame()
    if table.empty:
        what = "nothing. Is a return missing?" if answer is None else f"a {type(answer).__name__}."
        raise HoldoutError(f"It must give a prediction for each row of test, but gave {what}")
    if len(table) != len(test):
        raise HoldoutError(
            f"There are {len(table)} predictions for {len(test)} rows. Predict every row of the "
            "test that the function is given, which differs from split to split."
        )
    if key in table:
        table, ids = table.set_index(table[key].astype(str)), test[key].astype(str)
        if set(table.index) != set(ids):
            raise HoldoutError(f"The column {key!r} doesn't hold the ids of test.")
        table = table.loc[ids]
    elif set(table.index) == set(test[key]):
        table = table.loc[test[key]]
    elif set(table.index) == set(test.index):
        table = table.loc[test.index]
    wanted = {column for outcome in _current().outcomes for column in outcome["columns"]}
    inputs = [column for column in test if column in table and column not in wanted]
    return table.drop(columns=inputs).reset_index(drop=True)


def _named(table: pd.DataFrame, outcome: Any, train: pd.DataFrame) -> pd.DataFrame:
    columns, classes, width = outcome["columns"], outcome.get("classes"), table.shape[1]
    unnamed = table.columns.equals(pd.RangeIndex(width))
    if classes and width > 1:
        seen = set(train[outcome["name"]].dropna())
        present = [label for label in classes if label in seen]
        if unnamed and width in (len(present), len(classes)):
            labels = present if width == len(present) else classes
            if labels != sorted(labels):
                raise HoldoutError(
                    "It isn't clear which column is which class. Name them, as in "
                    "pd.DataFrame(model.predict_proba(x), columns=model.classes_)."
                )
            table, unnamed = table.set_axis(labels, axis=1), False
        if set(present) <= set(table.columns) <= set(classes):  # a split can lack a rare class
            return table.reindex(columns=classes, fill_value=0)
    if not unnamed:
        return table
    if width > 1 and _current().kinds.get(outcome.get("name")) == "text":  # lists of labels
        return pd.DataFrame(
            {columns[0]: [" ".join(row.dropna().astype(str)) for _, row in table.iterrows()]}
        )
    if width != len(columns):
        raise HoldoutError(
            f"Each row has {width} values, and needs {len(columns)}: {', '.join(columns)}."
        )
    return table.set_axis(columns, axis=1)


def as_numbers(train: pd.DataFrame, test: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both tables with numbers alone, by rules that are learned from `train`.

    Numbers and dates are standardized, and a missing one becomes the mean.
    Each of the 30 commonest categories but the first gets a 0/1 column, if it is in two rows.
    A row's picture becomes the colors of a 4 by 4 grid, and its text counts of common words.
    """
    both, columns = pd.concat([train, test], ignore_index=True), {}
    if _connected and (files := _current().files).column in both:
        both = both.drop(columns=files.column).join(files.numbers(both[files.column]))
    for name, values in both.items():
        if values.dtype.kind == "M":
            values = (values - values.min()).dt.total_seconds()
        known = values.iloc[: len(train)]
        if values.dtype.kind in "biuf":
            spread = known.std(ddof=0)
            columns[str(name)] = (
                (values - known.mean()) / (spread if spread > 0 else np.nan)
            ).fillna(0)
        else:
            counts = known.value_counts(dropna=False).iloc[:30]
            repeated = counts.index[counts > 1]
            for level in repeated[1:] if len(repeated) > 1 else counts.index[:1]:
                columns[f"{name} = {level}"] = values.isin([level])
    x = pd.DataFrame(columns, dtype=float)
    return x.iloc[: len(train)].set_axis(train.index), x.iloc[len(train) :].set_axis(test.index)


def best_labels(
    model: Any, x_train: Any, y: pd.Series, x_test: Any, score: str, classes: list[Any]
) -> Any:
    """A fitted classifier's labels, with rare classes favored as much as scores best in training.

    For "f1", `classes` starts with the class to find. For "quadratic_kappa" they are in order.
    """
    known, chances = (
        pd.DataFrame(model.predict_proba(x), columns=model.classes_)
        .reindex(columns=classes, fill_value=0)
        .to_numpy()
        for x in (x_train, x_test)
    )
    size, actual = len(classes), pd.Index(classes).get_indexer(y)
    boost = len(y) / np.bincount(actual, minlength=size).clip(min=1)
    if score == "f1":
        boost[1:] = 1

    def score_at(power: float) -> float:
        said = (known * boost**power).argmax(axis=1)
        table = known.T @ np.eye(size)[said]  # expected counts, which are steadier than actual ones
        return _label_score(score, table / len(y))

    power = max(np.linspace(0, 2, 21), key=score_at)  # 0 picks the likeliest class
    return np.array(classes)[(chances * boost**power).argmax(axis=1)]


def _label_score(name: str, shares: Any) -> float:
    """From the share of rows with each actual class (down) and each answer (across)."""
    right, actual, said, tiny = shares.diagonal(), shares.sum(axis=1), shares.sum(axis=0), 1e-15
    f1, places = 2 * right / (actual + said + tiny), np.arange(len(right))
    apart = np.subtract.outer(places, places) ** 2
    scores = {
        "f1": f1[0],
        "macro_f1": f1.mean(),
        "balanced_accuracy": (right / (actual + tiny)).mean(),
        "mcc": (right - actual * said).sum()
        / np.sqrt(abs((1 - actual @ actual) * (1 - said @ said)) + tiny),
        "quadratic_kappa": 1 - (apart * shares).sum() / (actual @ apart @ said + tiny),
    }
    return float(scores[name])
