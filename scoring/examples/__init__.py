"""Ready-made competitions, each with a table and a point for the debrief to make."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from scoring.examples import tables

SEMINAR = {"daily_limit": 0, "share_solution": True}
MEAN = {"name": "Training mean", "model": "constant"}
LINE = {"name": "Straight line", "model": "linear"}


class Example:
    """`table` takes a seed. `fields` are a definition, but for its course and slug."""

    def __init__(
        self, title: str, summary: str, table: Callable[[int | None], pd.DataFrame], **fields: Any
    ) -> None:
        self.title, self.summary, self.table = title, summary, table
        self.fields = {"title": title, "rules": SEMINAR, **fields}


def _neighbors(k: int, **more: Any) -> dict[str, Any]:
    return {"name": f"{k} nearest neighbor{'s' * (k > 1)}", "model": "knn", "k": k, **more}


def _polynomial(degree: int, suffix: str = "", **more: Any) -> dict[str, Any]:
    return {"name": f"Degree {degree}{suffix}", "model": "polynomial", "degree": degree, **more}


GAPMINDER = Example(
    "Life expectancy in 2007",
    "Predict 42 countries from 100. So few rows show how much of a ranking is luck.",
    tables.gapminder,
    description=(
        "How long do people live in a country, given how rich it is? You have 100 countries in "
        "2007. Predict life expectancy at birth, in years, for 42 others.\n\n"
        "`lgdp` is the base-10 logarithm of GDP per person: 3 is $1,000 and 4 is $10,000. "
        "Start with a straight line, then try nearest neighbors. Which k would you choose, "
        "and would you choose it again with another 42 countries?\n\n"
        "`test_1997.csv` has all 142 countries ten years earlier. Does your model hold there?"
    ),
    data={
        "where": {"year": 2007},
        "outcome": "lifeExp",
        "inputs": ["lgdp", "continent"],
        "groups": ["continent"],
        "train_only": ["country"],
        "known_because": {
            "lgdp": "National accounts are compiled without counting deaths.",
            "continent": "A country's continent doesn't change.",
        },
        "credit": "Gapminder Foundation (CC BY 3.0); excerpt by Jennifer Bryan (CC0).",
        "can_be_looked_up": True,
    },
    unit={"name": "country", "column": "country"},
    split={"hidden": 42},
    references=[
        MEAN,
        {**LINE, "inputs": ["lgdp"]},
        *(_neighbors(k, inputs=["lgdp"]) for k in (1, 2, 3, 5, 10, 25, 50)),
    ],
    extra_tests=[{"name": "1997", "where": {"year": 1997}}],
)

RIDE_WAITS = Example(
    "How long until the ride comes?",
    "Simulated waits in four neighbourhoods. A good average score hides who is served badly.",
    tables.ride_waits,
    description=(
        "A ride service tells each customer how many minutes they will wait. Predict `wait` "
        "from the hour of the day (0 to 23) and the neighbourhood. The rides are simulated.\n\n"
        "Fit the hour alone first, and look at your errors in each neighbourhood. Then add the "
        "neighbourhood. The score improves, but what has the model learned about the city, "
        "and is an accurate promise of a long wait the same as fair service?"
    ),
    data={
        "outcome": "wait",
        "inputs": ["hour", "neighbourhood"],
        "groups": ["neighbourhood"],
        "known_because": {
            "hour": "It is the time of the request.",
            "neighbourhood": "The customer gives a pickup point with the request.",
        },
    },
    unit={"name": "ride"},
    split={"hidden": 1_000},
    references=[
        MEAN,
        *(_polynomial(degree, " in the hour", inputs=["hour"]) for degree in (1, 4, 15)),
        _polynomial(15, " with the neighbourhood"),
    ],
)

SINE = Example(
    "A curve in the noise",
    "One input and a known truth, so each model's error splits into bias², variance and noise.",
    tables.sine,
    description=(
        "Each `y` is a smooth function of `x` plus random noise. Predict `y` at new values of "
        "`x`. The points are simulated, so the debrief can show the true curve's own score.\n\n"
        "Try models from stiff to flexible. Training error keeps falling as they bend more. "
        "Where does the hidden error stop following it, and how low could it ever go?"
    ),
    data={
        "outcome": "y",
        "inputs": ["x"],
        "truth": "truth",
        "known_because": {"x": "It is drawn first, and y is then drawn from it."},
    },
    unit={"name": "point"},
    split={"hidden": 400},
    references=[
        MEAN,
        *(_polynomial(degree) for degree in (1, 3, 5, 9)),
        *(_neighbors(k) for k in (1, 3, 10, 25, 50)),
    ],
)

DIGITS = Example(
    "Handwritten digits",
    "Name the digit in an 8 × 8 image. Good models differ by a few images: is that real?",
    tables.digits,
    description=(
        "Each row is a handwritten digit, shrunk to 8 × 8 pixels. `pixel_2_5` is the ink in row 2 "
        "and column 5, counted from 0, on a scale of 0 to 16. Predict `digit`, from 0 to 9.\n\n"
        "Most sensible models are right more than nine times in ten. When yours beats another by "
        "two images, what would convince you that it is better?"
    ),
    data={
        "outcome": "digit",
        "inputs": tables.PIXELS,
        "groups": ["digit"],
        "known_because": dict.fromkeys(tables.PIXELS, "It is part of the image to be read."),
        "credit": (
            "E. Alpaydin and C. Kaynak, Optical Recognition of Handwritten Digits, "
            "UCI Machine Learning Repository, as shipped with scikit-learn."
        ),
        "can_be_looked_up": True,
    },
    unit={"name": "image"},
    score={"metric": "accuracy"},
    split={"hidden": 600},
    references=[
        {"name": "Commonest class", "model": "constant"},
        {"name": "Logistic regression", "model": "linear"},
        *(_neighbors(k) for k in (1, 5, 25, 100)),
    ],
)

CARD_FRAUD = Example(
    "Which payments are fraud?",
    "One simulated payment in fifty is fraud. “Always no” is 98% accurate, and finds none.",
    tables.card_fraud,
    description=(
        "Say whether each card payment is `fraud`: yes or no. `distance` is in kilometres from "
        "the holder's home, and `recent` counts the card's payments in the hour before. The "
        "payments are simulated.\n\n"
        "The score is F1, with accuracy beside it. Fit a model for the probability of fraud, and "
        "say yes above one half. Then lower that threshold. What happens to each score, and how "
        "many frauds, not payments, does your error bar rest on?"
    ),
    data={
        "outcome": "fraud",
        "inputs": ["amount", "hour", "distance", "recent", "channel"],
        "groups": ["channel"],
        "known_because": {
            "amount": "It is part of the request to pay.",
            "hour": "It is the time of the request.",
            "distance": "The request says where it comes from.",
            "recent": "It counts only earlier payments.",
            "channel": "The request says how it was made.",
        },
    },
    unit={"name": "payment"},
    score={"metric": "f1", "positive": "yes", "also": ["accuracy"]},
    split={"kind": "stratified", "hidden": 5_000},
    references=[
        {"name": "Commonest class", "model": "constant"},
        {"name": "Logistic regression", "model": "linear"},
        {"name": "Boosting", "model": "boosting"},
    ],
)

HOUSE_PRICES = Example(
    "What will the house fetch?",
    "Give each price a 95% interval. One width for every house keeps the promise only on average.",
    tables.house_prices,
    description=(
        "Predict `price`, in thousands, from a house's `area` in square metres, its `age` in years "
        "and its district. Give a 95% prediction interval and, if you like, your best guess. "
        "The sales are simulated.\n\n"
        "An interval pays for its width, and 40 times over for the distance by which it misses. "
        'Start with `predict(lm(...), test, interval = "prediction")` in R, or the starter code. '
        "Which houses does it miss, and where is it wider than it need be? Then try the log of "
        "the price, and a spread for each district."
    ),
    data={
        "outcome": "price",
        "inputs": ["area", "age", "district"],
        "groups": ["district"],
        "known_because": dict.fromkeys(["area", "age", "district"], "It is in the listing."),
    },
    unit={"name": "house"},
    score={"metric": "interval", "level": 0.95, "also": ["rmse"]},
    split={"hidden": 1_000},
    references=[
        {"name": "Training interval", "model": "constant"},
        {"name": "Linear model", "model": "linear"},
        *(_neighbors(k) for k in (10, 50, 200)),
    ],
)

BREAD_SALES = Example(
    "How much bread will sell?",
    "Forecast three bakeries' next 20 weeks. Feedback covers only the first ten.",
    tables.bread_sales,
    description=(
        "Forecast how many `loaves` each `shop` sells on each `date`. The sales are simulated.\n\n"
        "Plot each shop's sales first. Can you beat the same day of the last week, and then a "
        "trend with seasons? The board scores the first ten weeks and the result is decided on "
        "the ten after them, so test your method as it will be judged: stop the training rows "
        "early, and forecast 20 weeks ahead."
    ),
    data={
        "outcome": "loaves",
        "inputs": ["date", "shop"],
        "groups": ["shop"],
        "known_because": {"date": "It is in the calendar.", "shop": "The shops stay open."},
    },
    unit={"name": "shop", "column": "shop"},
    score={"metric": "mae"},
    # Each block is then a whole week, so that no weekend passes for noise.
    split={"kind": "time", "column": "date", "last": "20 weeks"},
)

BREAD_ROUNDS = Example(
    "Bread sales, month by month",
    "Forecast the bakeries in three rounds. The winner of one month may not win the next.",
    tables.bread_sales,
    description=(
        "Forecast how many `loaves` each `shop` sells on each `date` of the coming month. The "
        "sales are simulated. After each reveal, that month joins the training rows."
    ),
    **{key: BREAD_SALES.fields[key] for key in ("data", "unit", "score")},
    split={"kind": "time", "column": "date"},
    rounds=[
        {"name": "oct", "after": "2024-09-30"},
        {"name": "nov", "after": "2024-10-31"},
        {"name": "dec", "after": "2024-11-30"},
    ],
)

EXAMPLES = {
    "gapminder": GAPMINDER,
    "ride-waits": RIDE_WAITS,
    "sine": SINE,
    "digits": DIGITS,
    "house-prices": HOUSE_PRICES,
    "card-fraud": CARD_FRAUD,
    "bread-sales": BREAD_SALES,
    "bread-rounds": BREAD_ROUNDS,
}
