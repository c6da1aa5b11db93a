"""Daily electricity load, of which April's isn't known when the competition opens."""

import numpy as np
import pandas as pd

from tests.support.tables import as_csv, named
from tests.support.worker import work

DAYS = pd.date_range("2024-01-01", "2024-04-30")
NOISE = np.random.default_rng(0).normal(0, 3, len(DAYS))
LOAD = pd.DataFrame(
    {
        "date": DAYS.strftime("%Y-%m-%d"),
        "load": (100 - 20 * (DAYS.day_of_week > 4) + NOISE).round(1),
    }
)
FUTURE, PUBLIC_DAYS = LOAD[-30:].reset_index(drop=True), 15


def open_future(room, **sections):
    return room.open(
        LOAD.assign(load=LOAD.load[:-30]),
        data={"outcome": "load", "inputs": ["date"], "id": "date"},
        split={
            "kind": "time",
            "column": "date",
            "after": "2024-03-31",
            "outcomes_later": True,
            "seed": 1,
        },
        score={"metric": "mae"},
        references=[{"name": "Last value", "model": "last"}],
        **sections,
    )


def forecast(noise, seed=0):
    return FUTURE.assign(load=FUTURE.load + np.random.default_rng(seed).normal(0, noise, 30))


def upload(room, outcomes):
    file = named("outcomes.csv", as_csv(outcomes))
    response = room.organizer.post("/competitions/line/outcomes", {"file": file})
    assert response.status_code == 200, response.content
    work()
    return response
