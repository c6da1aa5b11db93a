"""Refits as a student makes them: from the downloads, with pandas."""

import numpy as np
import pandas as pd

from tests.support.tables import as_csv, named


def nearest(k):
    """A method for `line_table`: the mean y of the k nearest x."""

    def fit_predict(train, test):
        distances = np.abs(test.x.to_numpy()[:, None] - train.x.to_numpy())
        return train.y.to_numpy()[distances.argsort(kind="stable")[:, :k]].mean(axis=1)

    return fit_predict


def line(train, test):
    return np.polyval(np.polyfit(train.x, train.y, 1), test.x)


def refitted(download, fit_predict):
    """The table that is sent. `download` gives a competition's file by its name."""
    train, test, folds = map(download, ("train.csv", "test.csv", "folds.csv"))
    pieces = []
    for number in range(1, folds.shape[1]):
        role = folds.set_index("id")[f"split_{number}"][train.id].to_numpy()
        rows = pd.concat([train[role == "check"], test])
        said = fit_predict(train[role == "fit"], rows)
        pieces.append(pd.DataFrame({"split": number, "id": rows.id.to_numpy(), "y": said}))
    return pd.concat(pieces, ignore_index=True)


def upload_refit(person, predictions, slug="line", **fields):
    """`predictions` is a method, a table or a file's bytes."""
    if callable(predictions):
        predictions = refitted(lambda name: person.download(name, slug), predictions)
    file = named("refit.csv", as_csv(predictions))
    return person.post(f"/competitions/{slug}/refits", {"file": file, **fields})


def refit(person, predictions, slug="line", **fields):
    """The refit, once scored."""
    from tests.support.worker import work

    response = upload_refit(person, predictions, slug, **fields)
    assert response.status_code == 202, response.content
    work()
    return person.get(f"/refits/{response.json()['id']}").json()
