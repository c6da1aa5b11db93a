"""Read, check and score a refit of 20 splits on 10,000 rows, and build the board across splits."""

import io
import time
from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import mean_squared_error, roc_auc_score

from benchmarks.speed import inputs
from benchmarks.speed.measure import medians, report
from scoring.inference.boards import public_board
from scoring.inference.entries import BoardConfig, Entry
from scoring.references import references_for
from scoring.refits.boards import revealed_board, splits_board
from scoring.refits.folds import Folds
from scoring.refits.reading import RefitReader
from scoring.refits.results import RefitEntry
from scoring.refits.scorer import RefitScorer, refit_reference
from scoring.spec import validate_spec
from scoring.splits import make_split, write_file

ROWS, HIDDEN, TEAMS = 10_000, 3_000, 300


def script(data, outcomes, score):
    """Each split's score on its checked and its hidden rows. The outcomes are in memory."""
    rows = pd.read_csv(io.BytesIO(data)).merge(outcomes, on="id", suffixes=("", "_true"))
    if score is not mean_squared_error:
        return [score(own["y_true"], own["y"]) for _, own in rows.groupby(["hidden", "split"])]
    rows["loss"] = (rows["y"] - rows["y_true"]) ** 2
    by_row = rows.groupby(["hidden", "id"])["loss"].mean().groupby("hidden").agg(["mean", "sem"])
    return by_row, rows.groupby(["hidden", "split"])["loss"].mean()


def ours(data, reader, scorer):
    values = reader.read(data).values
    return scorer.cross_validate(values).to_bytes(), scorer.reveal(values).to_bytes()


def main():
    for metric, score in (("mse", mean_squared_error), ("auc", roc_auc_score)):
        for ids in ("opaque", "numeric"):
            table, fields = (
                inputs.table(ROWS),
                inputs.definition("a", HIDDEN, numeric_ids=ids == "numeric"),
            )
            if metric == "auc":
                table["y"] = (table["y"] > 0).astype(int)
            split = make_split(table, validate_spec(fields | {"score": {"metric": metric}}), 1)
            train, test, solution = (
                pd.read_csv(io.BytesIO(write_file(split, f"{name}.csv")))
                for name in ("train", "test", "solution")
            )
            folds = Folds.of(split, None)
            pieces = [
                inputs.predictions(pd.concat([train.iloc[own], test])) for own in folds.checked
            ]
            file = pd.concat(pieces, keys=range(1, 21), names=["split"]).reset_index("split")
            outcomes = pd.concat([train.assign(hidden=False), solution.assign(hidden=True)])
            data, reader, scorer = (
                inputs.SAVED_BY["clean"](file),
                RefitReader(folds),
                RefitScorer(folds),
            )
            times = medians(
                partial(ours, data, reader, scorer),
                partial(script, data, outcomes[["id", "y", "hidden"]], score),
                rounds=21,
            )
            report(f"{len(file):,} predictions, {metric}, {ids} ids", *times, "pandas", faster=True)
        if metric == "mse":
            boards(scorer, reader.read(data).values)


def boards(scorer, values):
    def entry(key, values):
        return RefitEntry(key, str(key), scorer.cross_validate(values), scorer.reveal(values))

    split, started = scorer.folds.split, time.process_time()
    models = enumerate(references_for(split.spec, split), 1)
    references = [entry(-key, refit_reference(model, scorer.folds)) for key, model in models]
    print(f"  The four references on 20 splits take {time.process_time() - started:.1f} s")
    spreads = np.linspace(0.1, 0.5, TEAMS)
    teams = [entry(n, inputs.rng.normal(values, sd)) for n, sd in enumerate(spreads, 1)]
    config = BoardConfig(split.metric, "row", 0, constant=teams[0].cv.constant)
    plain = [
        [Entry(e.key, e.name, e.cv.sketch, e.cv.tally) for e in own] for own in (teams, references)
    ]
    for when, board in (("before", splits_board), ("after", revealed_board)):
        times = medians(
            partial(board, teams, references, config),
            partial(public_board, *plain, config),
            rounds=7,
        )
        report(f"The board of {TEAMS} teams, {when} the reveal", *times, "the public board")
