"""A refit's file, made as a student would from the downloads."""

import io

import pandas as pd

from tests.scoring.definitions import download


def refit_frame(folds, predict):
    """`predict(fit, rows)` gives a column of predictions, or a frame of them."""
    split, name = folds.split, folds.split.spec.id_column
    train, test = download(split, "train.csv"), download(split, "test.csv")
    roles = pd.read_csv(io.BytesIO(folds.to_csv())).set_index(name).loc[train[name]]
    pieces = []
    for number, (_, role) in enumerate(roles.items(), 1):
        rows = pd.concat([train[role.to_numpy() == "check"], test], ignore_index=True)
        said = predict(train[role.to_numpy() == "fit"], rows)
        if not isinstance(said, pd.DataFrame):
            said = pd.DataFrame({split.target.columns[0]: said}, index=rows.index)
        pieces.append(pd.DataFrame({folds.split_column: number, name: rows[name]}).join(said))
    return pd.concat(pieces, ignore_index=True)


def refit_file(folds, predict):
    return refit_frame(folds, predict).to_csv(index=False).encode()
