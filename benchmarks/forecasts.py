"""How often rank ranges by time hold where errors persist, and what allowing for that costs.

    python -m benchmarks.forecasts [--runs 400] [--bikes hour.csv]

Two forecasts lie 0.3 standard deviations of the errors above and below the true mean, so under MSE
they are equally good. `hour.csv` is that of UCI's Bike Sharing data. The second table sets other
pairs against each other, with the whole widening and with the pair's own.
"""

import argparse
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.signal import lfilter

from scoring.arrays import Floats
from scoring.grading.boards import TalliedBoard
from scoring.inference.boards import ranked
from scoring.inference.entries import BoardConfig, Entry
from scoring.inference.ranking import clearly_ahead
from scoring.inference.similarity import sketch
from scoring.inference.tally import Tally, tally
from scoring.metrics import METRICS
from scoring.spec import validate_spec
from scoring.splits import Split, make_split
from scoring.splits.timeline import trend_terms

APART = 0.3
LEAD = 3.15  # standard errors, which a t-test on ten independent blocks finds 4 times in 5
DESIGNS = ((671, 60), (551, 180), (140, 60))  # training and hidden days
Errors = Callable[[Generator, int], Floats]  # with an sd of 1: a row for each shop, by day


class Rates(NamedTuple):
    unwidened: float  # how often both keep first place, with the blocks taken as independent
    held: float  # and on the real board
    unwidened_power: float  # how often one that leads by `LEAD` is alone first
    power: float
    widening: float  # the median


def ar1(likeness: float, rng: Generator, days: int, shops: int = 1) -> Floats:
    shocks = rng.normal(size=(shops, days))
    shocks[:, 1:] *= np.sqrt(1 - likeness**2)
    return np.asarray(lfilter([1], [1, -likeness], shocks))


def wandering_slope(rng: Generator, days: int, hidden: int = 60) -> Floats:
    """Noise on a trend whose slope is a random walk, less the line that it is on at the cut."""
    slope = np.cumsum(rng.normal(0, 0.003, days))
    trend = np.cumsum(slope - slope[-hidden - 1])
    return np.asarray(trend - trend[-hidden - 1] + rng.normal(size=(1, days)))


ERRORS: dict[str, Errors] = {
    "independent": partial(ar1, 0),
    "AR(1), 0.5": partial(ar1, 0.5),
    "AR(1), 0.8": partial(ar1, 0.8),
    "AR(1), 0.95": partial(ar1, 0.95),
    "ten shops with a shared drift": lambda *run: 0.6 * ar1(0.9, *run) + 0.8 * ar1(0.3, *run, 10),
}


def table_of(errors: Floats, growth: float = 1.0) -> pd.DataFrame:
    """Daily sales with a trend and a busy weekend. They also grow by a factor over the table."""
    shop, day = np.indices(errors.shape).reshape(2, -1)
    mean = 20 * growth ** (day / errors.shape[1]) + 5 * shop + day / 200 + 2 * (day % 7 > 4)
    date = pd.Timestamp("2021-01-04") + pd.to_timedelta(day, "D")
    return pd.DataFrame({"t": date, "shop": shop, "mean": mean, "y": mean + errors.ravel()})


def split_by_time(table: pd.DataFrame, hidden_times: int, **split: str) -> Split:
    hidden = int(table["t"].isin(np.unique(table["t"])[-hidden_times:]).sum())
    definition = {
        "course": "trial",
        "slug": "trial",
        "title": "Trial",
        "data": {"outcome": "y", "inputs": ["t", "shop"], "train_only": ["mean"]},
        "split": {"kind": "time", "column": "t", "hidden": hidden, **split},
        "score": {"metric": "mse"},
    }
    return make_split(table, validate_spec(definition), 0)


def contenders(tallies: Iterable[Tally], config: BoardConfig) -> int:
    """How many could be first."""
    scored = [(Entry(k, "", sketch(np.full(1, k)), own), own) for k, own in enumerate(tallies, 1)]
    return sum(row.could_be_first for row in ranked(scored, config).rows)


def rates(tables: Iterable[pd.DataFrame], hidden_times: int, **design: str) -> Rates:
    """On the private rows, which are half of the hidden ones."""
    found, lead = [], LEAD / np.sqrt(hidden_times / 2)
    for table in tables:
        split = split_by_time(table, hidden_times, **design)
        part, mean = split.hidden().private, split.test_rows()["mean"].to_numpy()
        assert part
        config = BoardConfig(split.metric, split.unit_name, 0)
        counts = [
            contenders((tally(split.metric, own, mean + off + d) for d in (-APART, APART)), config)
            for off in (0, lead)
            for own in (replace(part, persistence=None), part)
        ]
        found.append([*np.equal(counts, [2, 2, 1, 1]), part.widening])
    *shares, widening = np.transpose(found)
    return Rates._make([*np.mean(shares, axis=1), np.median(widening)])


def pairs(rng: Generator, rows: pd.DataFrame, metric: str) -> dict[str, tuple[Floats | float, ...]]:
    """What two forecasts add to the true mean. The first four are equally good."""
    errors, (noise, daily) = (rows["y"] - rows["mean"]).to_numpy(), rng.normal(size=(2, len(rows)))
    weekend = pd.to_datetime(rows["t"]).dt.day_of_week > 4
    week = np.where(weekend, 5, -2) / np.sqrt(10)  # its sd is 1
    missed = 0.798 if metric == "mae" else 0.954  # with noise of 0.3, this loses as the errors do
    return {
        "high, low": (APART, -APART),
        "high, noisy": (1, noise * (1.067 if metric == "mae" else 1)),  # as for normal errors
        "weekends high, low": (APART * week, -APART * week),
        "high but follows the errors, true": (errors + missed + 0.3 * noise, 0),
        "true, noisy": (0, np.sqrt(8) * noise),
        "true, constant": (0, 1 + np.sqrt(3.5) * (week + daily)),
        "true, weekends off": (0, 2 * week),
        "true, weekends off and high": (0, 2 * week + 1),
    }


def told_apart(
    tables: Iterable[pd.DataFrame], hidden_times: int, metrics: Iterable[str]
) -> pd.DataFrame:
    """How often one of each of the `pairs` is clearly ahead, and the second is not within noise."""
    found, rng = [], np.random.default_rng(0)
    for table in tables:
        split = split_by_time(table, hidden_times)
        part, rows = split.hidden().private, split.test_rows()
        assert part
        for metric in metrics:
            for name, added in pairs(rng, rows, metric).items():
                own = [tally(METRICS[metric], part, rows["mean"].to_numpy() + off) for off in added]
                whole = [replace(one, profile=np.zeros(0)) for one in own]
                found.append([metric, name, *_verdicts(*whole), *_verdicts(*own)])
    columns = ["metric", "pair", "clear, whole", "graded, whole", "clear", "graded"]
    return pd.DataFrame(found, columns=columns).groupby(columns[:2], sort=False).mean()


def _verdicts(a: Tally, b: Tally) -> tuple[bool, bool]:
    graded = TalliedBoard.of({1: (sketch(np.ones(1)), b)}, {"a": (sketch(np.zeros(1)), a)}, 1)
    return clearly_ahead(a, b) or clearly_ahead(b, a), not graded.within_noise("a")[0]


def simulated(errors: str, days: int, runs: int, growth: float = 1.0) -> Iterator[pd.DataFrame]:
    rngs = map(np.random.default_rng, range(runs))
    return (table_of(ERRORS[errors](rng, days), growth) for rng in rngs)


def rentals(path: str, days: int, runs: int) -> Iterator[pd.DataFrame]:
    """The errors are the daily rentals over a log-linear trend with seasons, in circular shifts."""
    counts = pd.read_csv(path).groupby("dteday")["cnt"].sum().to_numpy()
    terms = trend_terms(np.arange(len(counts)), len(counts), [7, 365.25])
    ratios = counts / np.exp(terms @ np.linalg.lstsq(terms, np.log(counts))[0])
    errors = (ratios - ratios.mean()) / ratios.std()
    for shift in np.unique(np.arange(runs) * len(counts) // runs):
        yield table_of(np.roll(errors, shift)[None, :days])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--bikes")
    options = parser.parse_args()
    sources = {name: partial(simulated, name) for name in ERRORS}
    for name in ("independent", "AR(1), 0.8"):
        sources[f"{name}, tenfold growth"] = partial(simulated, name, growth=10)
    if options.bikes:
        sources["daily bike rentals"] = partial(rentals, options.bikes)
    print("Errors | Training, hidden | Held, unwidened | Held | Power, unwidened | Power | Widened")
    for name, tables in sources.items():
        for training, hidden in DESIGNS:
            found = rates(tables(training + hidden, options.runs), hidden)
            shares = (f"{share:.1%}" for share in found[:4])
            print(name, f"{training}, {hidden}", *shares, f"{found.widening:.1f}", sep=" | ")
    rngs = map(np.random.default_rng, range(options.runs))
    print("wandering slope", rates((table_of(wandering_slope(rng, 731)) for rng in rngs), 60))
    for name in filter(sources.__contains__, ["AR(1), 0.8", "AR(1), 0.95", "daily bike rentals"]):
        shares = told_apart(sources[name](731, options.runs), 60, ["mse", "rmse", "mae"])
        print(name, (100 * shares).round().to_string(), sep="\n")


if __name__ == "__main__":
    main()
