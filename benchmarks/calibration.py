"""How often the boards' flags and rank ranges are right, on simulated competitions.

Run `python -m benchmarks.calibration`. It is seeded, and prints Markdown tables.
"""

import argparse
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Literal

import numpy as np

from benchmarks import error_bars, refits
from benchmarks import simulated_teams as simulated
from benchmarks.encodings import MANY_CLASSES, SEVERAL_OUTCOMES, encoding_for, target_of
from benchmarks.simulated_teams import Behaviour, play
from benchmarks.simulated_worlds import (
    Table,
    Weigh,
    World,
    heavy_noise,
    holiday_weights,
    real_table,
    uneven_weights,
)
from scoring.arrays import Floats, Values
from scoring.inference.boards import BoardRow, final_board, public_board
from scoring.inference.entries import BoardConfig, Entry, FinalEntry
from scoring.inference.extremes import implausibly_good
from scoring.inference.similarity import sketch
from scoring.inference.tally import Part, tally
from scoring.inference.tuning.selection_bias import flattery
from scoring.metrics import METRICS, metrics_for

SIZES = ((21, 21), (100, 100), (300, 700))
REAL = (
    ("gapminder", "mse"),
    ("diabetes", "mae"),
    ("breast cancer", "accuracy"),
    ("breast cancer", "log_loss"),
    ("breast cancer", "auc"),
)
SLOW = {"tree stacker": 2, "climber, 100 looks": 4, "creeper": 4, "decoder": 4}  # fewer runs
CLASS_SIZE = 30
# These get the longer tables. Those called “scores” and “rare” have every metric.
COMMON = [METRICS[n] for n in ("mse", "rmse", "mae", "r2", "accuracy", "log_loss", "brier", "auc")]
RARE = 0.02
WEIGHED = ("mae", "rmse", "f1", "auc")
MIXED_ERRORS = np.array([0.3, 0.3, 0.3, 0.3, 0.45, 0.6, 0.9, 1.5])
MIXED_HONEST = ("5 real steps", "14 real ideas", "13 values of k", "search by cross-validation")
TEAM_ERRORS = {
    "spread out": np.linspace(0.3, 0.9, 20),
    "ten tied": np.concatenate([np.full(10, 0.3), np.linspace(0.36, 0.9, 10)]),
}
Noise = Callable[[np.random.Generator, int], Floats]
NOISES: dict[str, Noise] = {
    "normal": lambda rng, rows: rng.normal(size=rows),
    "t(4)": heavy_noise,
    # A log-normal less its mean, over its standard deviation.
    "skewed": lambda rng, rows: (rng.lognormal(size=rows) - np.e**0.5) / (np.e**2 - np.e) ** 0.5,
}


@dataclass(frozen=True)
class Rates:
    z_test: float
    over_tuned: float
    tuning_risk: float
    implausibly_good: float
    gap: float  # mean of private less public loss, less the reference's


def flagged(row: BoardRow, kind: str) -> bool:
    return any(flag.kind == kind for flag in row.flags)


def reference_in(world: World) -> FinalEntry:
    return play(world, simulated.reference).final_entry(-1)


def flag_rates(
    kind: str,
    size: tuple[int, int],
    runs: int,
    metric: str = "mse",
    feedback: Literal["score", "ladder"] = "score",
    unit_rows: int = 1,
    table: str | None = None,
    positives: float = 0.5,
    weigh: Weigh | None = None,
) -> Rates:
    """One team of this kind and one reference model in each of `runs` competitions."""
    make_world, behaviour = (simulated.HONEST | simulated.TUNERS)[kind]
    make_world = real_table(table) if table else make_world
    rng = np.random.default_rng([*size, *(kind + metric).encode()])
    results = []
    for _ in range(runs):
        world = make_world(rng, *size, metric, feedback, unit_rows, positives, weigh)
        team, reference = play(world, behaviour).final_entry(1), reference_in(world)
        assert team.private and reference.private
        (row,) = (r for r in final_board([team], [reference], world.config).rows if r.key > 0)
        gap = team.private.loss - team.entry.public.loss
        se = np.hypot(team.private.score.se, team.entry.public.score.se)
        tuned, risk = flagged(row, "over_tuned"), flagged(row, "tuning_risk")
        luck = reference.private.loss - reference.entry.public.loss
        z_test = gap > NormalDist().inv_cdf(0.99) * se
        against = [(team.entry.public, reference.entry.public)]
        marked = any(implausibly_good(against, world.config))
        results.append((z_test, tuned, risk, marked, gap - luck))
    return Rates(*np.mean(results, axis=0).tolist())


def shared_error(world: World) -> Behaviour:
    """Teams with one kind of model: most of their error is the same."""
    common = world.truth + world.noise(0.8)
    return lambda team: team.submit(common + world.noise(0.15))


CLASSES: dict[str, tuple[type[World], Callable[[World], Behaviour]]] = {
    "one shared error": (World, shared_error),
    "nearest neighbors": (Table, lambda world: simulated.neighbors),
}


def flagged_per_class(kind: str, size: tuple[int, int], runs: int) -> list[int]:
    """How many honest teams with like models are called over-tuned, in each of `runs` classes."""
    make_world, make_behaviour = CLASSES[kind]
    rng = np.random.default_rng([*size, *kind.encode()])
    counts = []
    for _ in range(runs):
        world = make_world(rng, *size)
        behaviour = make_behaviour(world)
        teams = [play(world, behaviour).final_entry(key + 1) for key in range(CLASS_SIZE)]
        board = final_board(teams, [reference_in(world)], world.config)
        counts.append(sum(flagged(row, "over_tuned") for row in board.rows))
    return counts


def rank_ranges(teams: str, noise: str, rows: int, runs: int) -> tuple[float, float]:
    """The worst team's share of ranges that hold its true rank, and the mean number of ranks.

    A tied team's range must hold every rank that the tie spans.
    """
    errors = TEAM_ERRORS[teams]
    rng = np.random.default_rng([rows, *(teams + noise).encode()])
    config, every = BoardConfig(METRICS["mse"], "row", 0), np.arange(rows)
    ranges = []
    for _ in range(runs):
        truth = rng.normal(0, 1.5, rows)
        part = Part.of(every, truth + NOISES[noise](rng, rows), every)
        # Skewed errors make a team look better than it is on most draws: the hardest case.
        draw_error = NOISES["skewed" if noise == "skewed" else "normal"]
        files = (truth + error * draw_error(rng, rows) for error in errors)
        ranges.append(ranges_on(part, files, config))
    return coverage(ranges, errors)


def ranges_on(part: Part, files: Iterable[Values], config: BoardConfig) -> list[tuple[Any, Any]]:
    entries = [
        Entry(key + 1, str(key), sketch(predicted), tally(config.metric, part, predicted))
        for key, predicted in enumerate(files)
    ]
    board = sorted(public_board(entries, [], config).rows, key=lambda row: row.key)
    return [(row.rank_low, row.rank_high) for row in board]


def coverage(ranges: list[list[tuple[Any, Any]]], true_losses: Floats) -> tuple[float, float]:
    ascending = np.sort(true_losses)
    lowest = 1 + np.searchsorted(ascending, true_losses, "left")
    highest = np.searchsorted(ascending, true_losses, "right")
    low, high = np.moveaxis(np.array(ranges), 2, 0)
    held = (low <= lowest) & (highest <= high)
    return float(held.mean(axis=0).min()), float((high - low + 1).mean())


def metric_ranges(
    metric: str, rows: int, runs: int, positives: float = 0.5, weigh: Weigh | None = None
) -> tuple[float, float]:
    """As `rank_ranges`, for any metric. The true ranks are those on 400,000 rows."""
    rng, encoding = np.random.default_rng([rows, *metric.encode()]), encoding_for(metric, positives)
    config = BoardConfig(target_of(metric).metric, "row", 0)

    def draw(rows: int) -> tuple[Floats, Part]:
        truth, every = rng.normal(0, 1.5, rows), np.arange(rows)
        outcome = encoding.outcomes(truth + rng.normal(size=rows))
        weights = weigh(rng, rows) if weigh else None
        return truth, Part.of(every, outcome, every, weights)

    truth, everyone = draw(error_bars.EVERYONE)
    noise = rng.normal(size=len(truth))
    losses = {
        error: tally(config.metric, everyone, encoding.predictions(truth + error * noise)).loss
        for error in set(MIXED_ERRORS)
    }
    ranges: list[list[tuple[Any, Any]]] = []
    while len(ranges) < runs:
        truth, part = draw(rows)
        if config.metric.defined_on(part.outcome):
            files = (encoding.predictions(rng.normal(truth, error)) for error in MIXED_ERRORS)
            ranges.append(ranges_on(part, files, config))
    return coverage(ranges, np.array([losses[error] for error in MIXED_ERRORS]))


def show(title: str, header: str, rows: Iterable[Iterable[object]]) -> None:
    print(f"\n## {title}\n\n| {header} |\n|{' --- |' * (header.count('|') + 1)}")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)


def flag_rows(runs: int) -> Iterator[list[str]]:
    for kind in simulated.HONEST | simulated.TUNERS:
        honest = kind in simulated.HONEST
        # False alarms are rare, so they take more runs to measure.
        own_runs = max(runs * (2 if honest else 1) // SLOW.get(kind, 1), 1)
        found = [flag_rates(kind, size, own_runs) for size in SIZES]
        shares = (
            " / ".join(f"{100 * getattr(rates, name):.1f}" for rates in found)
            for name in ("tuning_risk", "over_tuned", "z_test", "implausibly_good")
        )
        yield [f"honest, {kind}" if honest else kind, f"{own_runs:,}", *shares]


def design_rows(runs: int) -> Iterator[list[str]]:
    designs = [(metric.label, metric.name, (50, 50), 1) for metric in COMMON]
    designs += [("MSE, 1 to 9 rows a unit", "mse", (50, 50), 9), ("MSE", "mse", (200, 5000), 1)]
    for label, metric, size, unit_rows in designs:
        rates = (
            flag_rates(kind, size, own_runs, metric, unit_rows=unit_rows).over_tuned
            for kind, own_runs in (("one submission", 2 * runs), ("climber, 100 looks", runs // 5))
        )
        yield [label, f"{size[0]:,}/{size[1]:,}", *(f"{rate:.1%}" for rate in rates)]


def kind_rows(
    runs: int, designs: dict[str, dict[str, Any]], size: tuple[int, int], fitted: bool
) -> Iterator[list[str]]:
    """For each design, `tuning_risk` on its worst honest kind and a tuner, and the other flags."""
    kinds = simulated.HONEST_FITTERS if fitted else [*simulated.HONEST_FITTERS, "29 real ideas"]
    for label, design in designs.items():
        honest = [flag_rates(kind, size, runs, **design) for kind in kinds]
        tuner = flag_rates("input hunter" if fitted else "climber, 30 looks", size, runs, **design)
        shares = (
            np.mean([rates.tuning_risk for rates in honest]),
            max(rates.tuning_risk for rates in honest),
            tuner.tuning_risk,
            np.mean([rates.over_tuned for rates in honest]),
            np.mean([rates.implausibly_good for rates in honest]),
            flag_rates("decoder", size, runs // 4 + 1, **design).implausibly_good,
        )
        yield [label, f"{size[0]}/{size[1]}", *(f"{share:.1%}" for share in shares)]


def metric_rows(runs: int) -> Iterator[list[str]]:
    designs: dict[str, dict[str, Any]] = {m.label: {"metric": m.name} for m in COMMON}
    designs |= {"MSE, 1 to 9 rows a unit": {"unit_rows": 9}, "MSE, ladder": {"feedback": "ladder"}}
    return kind_rows(runs, designs, (100, 100), fitted=False)


def real_rows(runs: int) -> Iterator[list[str]]:
    for table, metric in REAL:
        designs = {f"{table}, {METRICS[metric].label}": {"table": table, "metric": metric}}
        for size in SIZES[:2]:
            yield from kind_rows(runs, designs, size, fitted=True)


def flattery_rows(runs: int) -> Iterator[list[str]]:
    """The estimate, and the best entry's private less public loss, less the same for the first."""
    for kind in ("13 values of k", "picker", "climber, 30 looks"):
        make_world, behaviour = (simulated.HONEST | simulated.TUNERS)[kind]
        cells = []
        for public, _ in SIZES:
            rng, found = np.random.default_rng([public, *kind.encode()]), []
            for _ in range(runs):
                team = play(make_world(rng, public, 700), behaviour)
                scores = [look.public for look in team.looks]
                best = int(np.argmin([score.loss for score in scores]))
                # The first is chosen by no score, so it shows the luck of the rows alone.
                gap, luck = (team.private(at).loss - scores[at].loss for at in (best, 0))
                found.append((flattery(scores, scores[best], 0), gap - luck))
            cells.append("{:.2f}, {:.2f}".format(*np.mean(found, axis=0)))
        yield [kind, *cells]


def class_rows(runs: int) -> Iterator[list[str]]:
    for kind, (world, _) in CLASSES.items():
        for size in SIZES:
            counts = flagged_per_class(kind, size, runs // (5 if world is Table else 2))
            share = f"{np.mean(counts) / CLASS_SIZE:.1%}"
            yield [kind, f"{size[0]}/{size[1]}", str(len(counts)), share, str(max(counts))]


def ladder_rows(runs: int) -> Iterator[list[str]]:
    for size in SIZES:
        modes: tuple[Literal["score", "ladder"], ...] = ("score", "ladder")
        gaps = (flag_rates("climber, 100 looks", size, runs, feedback=mode).gap for mode in modes)
        yield [f"{size[0]}/{size[1]}", *(f"{gap:.2f}" for gap in gaps)]


def range_rows(runs: int) -> Iterator[list[str]]:
    for rows in (21, 42, 300, 3000):
        for teams in TEAM_ERRORS:
            found = (rank_ranges(teams, noise, rows, runs) for noise in NOISES)
            yield [f"{rows:,}", teams, *(f"{held:.1%}, {width:.1f}" for held, width in found)]


def score_rows(runs: int, names: Iterable[str], rows: int, **design: Any) -> Iterator[list[str]]:
    for name in names:
        held, width = metric_ranges(name, rows, 2 * runs, **design)
        *honest, tuner = (
            flag_rates(kind, (rows, rows), max(runs // 4, 1), name, **design)
            for kind in (*MIXED_HONEST, "climber, 30 looks")
        )
        alarms = (
            f"{np.mean([getattr(rates, flag) for rates in honest]):.1%}"
            for flag in ("tuning_risk", "over_tuned", "implausibly_good")
        )
        once = flag_rates("one submission", (rows, rows), 4 * runs, name, **design)
        shares = (f"{once.over_tuned:.1%}", *alarms, f"{tuner.tuning_risk:.0%}")
        label = "`{}`{}{}".format(*name.partition(","))
        yield [label, f"{held:.1%}, {width:.1f}", *shares]


OF_CLASSES = [metric.name for kind in ("label", "probability") for metric in metrics_for(kind)]
SCORE_HEADER = (
    "Metric | Ranges: coverage, width | One submission: `over_tuned` | Honest: `tuning_risk` | "
    "Honest: `over_tuned` | Honest: `implausibly_good` | Climber: `tuning_risk`"
)
KIND_HEADER = (
    "Design | Units | Honest: `tuning_risk` | Its worst kind | Tuner: `tuning_risk` | "
    "Honest: `over_tuned` | Honest: `implausibly_good` | Decoder: `implausibly_good`"
)
# By name: a title, a header, and the rows from a number of runs.
TABLES: dict[str, tuple[str, str, Callable[[int], Iterator[list[str]]]]] = {
    "teams": (
        "Percent flagged, on 21 / 100 / 300 public rows",
        "Team | Runs | `tuning_risk` | `over_tuned` | z-test | `implausibly_good`",
        flag_rows,
    ),
    "metrics": ("The commonest metrics", KIND_HEADER, lambda runs: metric_rows(runs // 4)),
    "scores": (
        "Rank ranges and false alarms of every metric, on 200 rows",
        SCORE_HEADER,
        lambda runs: score_rows(runs, METRICS, 200),
    ),
    "rare": (
        f"The same with {RARE:.0%} positives, on 500 rows",
        SCORE_HEADER,
        lambda runs: score_rows(runs, OF_CLASSES, 500, positives=RARE),
    ),
    "weights": (
        "The same with weights, on 200 rows",
        SCORE_HEADER,
        lambda runs: score_rows(runs, WEIGHED, 200, weigh=holiday_weights),
    ),
    "heavy": (
        "The same with very uneven weights, on 200 rows",
        SCORE_HEADER,
        lambda runs: score_rows(runs, WEIGHED, 200, weigh=uneven_weights),
    ),
    "many": (
        "The same with many classes or several outcomes, on 300 rows",
        SCORE_HEADER,
        lambda runs: score_rows(runs, MANY_CLASSES | SEVERAL_OUTCOMES, 300),
    ),
    "uneven": (
        "Standard errors under uneven weights: their ratio to the truth, and coverage",
        "Metric | sd of log weights: 1 | 2 | 3",
        lambda runs: error_bars.weight_rows(10 * runs),
    ),
    "few": (
        "Standard errors with few positives: their ratio to the truth, and coverage",
        "Metric | True AUC | 6 positives | 10 | 20 | 50 | 200",
        lambda runs: error_bars.rare_rows(10 * runs),
    ),
    "real": ("Real tables", KIND_HEADER, lambda runs: real_rows(runs // 4)),
    "designs": (
        "`over_tuned` with other metrics and designs",
        "Design | Units | Honest, one submission | Climber, 100 looks",
        design_rows,
    ),
    "classes": (
        f"Classes of {CLASS_SIZE} honest teams with one kind of model",
        "Model | Rows | Classes | `over_tuned` | Most in one class",
        class_rows,
    ),
    "flattery": (
        "How much the best of many flatters (MSE): the estimate, and the truth",
        "Team | 21 rows | 100 rows | 300 rows",
        lambda runs: flattery_rows(runs // 2),
    ),
    "ladder": (
        "What a climber with 100 looks gains on the public rows alone (MSE)",
        "Rows | `score` | `ladder`",
        lambda runs: ladder_rows(runs // 5),
    ),
    "ranges": (
        "Rank ranges of 20 teams: the worst team's coverage, and the mean width",
        f"Rows | Teams | {' | '.join(NOISES)}",
        lambda runs: range_rows(runs * 5 // 2),
    ),
    "refits": (
        "Sixteen methods on 21 public rows / 42 hidden rows / refits / refits after the reveal",
        "Class | Pairs misordered | The winner's excess | Could be first | Worst coverage",
        refits.ordering_rows,
    ),
    "leaks": (
        "Percent of refits with no rank before the reveal / `refit_leaks` / no rank after it",
        "Method | MSE | AUC | F1",
        lambda runs: refits.flag_rows(2 * runs),
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200, help="competitions for a typical figure")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    options = parser.parse_args()
    for name in options.tables:
        title, header, rows = TABLES[name]
        show(title, header, rows(max(options.runs, 5)))


if __name__ == "__main__":
    main()
