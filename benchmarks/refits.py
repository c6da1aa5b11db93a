"""How well refits order methods, and how often their flags are right, on rows of gapminder.

Each competition draws 142 of its 1,704 rows, and hides 42. `benchmarks.calibration` prints the
tables.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from scoring.arrays import Floats, Ints, Values
from scoring.examples import tables
from scoring.inference.boards import BoardRow, ranked
from scoring.inference.entries import BoardConfig, Entry
from scoring.inference.similarity import sketch
from scoring.inference.tally import Tally
from scoring.refits.boards import revealed_board, splits_board
from scoring.refits.folds import FIT, Folds
from scoring.refits.results import RefitEntry
from scoring.refits.scorer import RefitScorer
from scoring.spec import validate_spec
from scoring.splits import make_split

TRAINING, HIDDEN = 100, 42
LOG_INCOME, INCOME, YEAR, PEOPLE, CONTINENT = [0], [1], [2], [3], [4, 5, 6, 7, 8]
# Beside the mean and 5 neighbors: the polynomials' degrees, the lines' inputs, and inputs with k.
CLASSES = {
    "varied": (
        (1, 3),
        (
            INCOME,
            CONTINENT,
            LOG_INCOME + YEAR,
            LOG_INCOME + CONTINENT,
            YEAR + CONTINENT,
            LOG_INCOME + YEAR + PEOPLE + CONTINENT,
        ),
        ((LOG_INCOME, (1, 2, 25)), (LOG_INCOME + YEAR + CONTINENT, (1, 5, 25))),
    ),
    "close": (
        (1, 2, 3, 5),
        (INCOME, LOG_INCOME + CONTINENT),
        ((LOG_INCOME, (1, 2, 3, 10, 25, 50)), (LOG_INCOME + CONTINENT, (3, 10))),
    ),
}
LONG_LIFE = 65  # years; the outcome with two classes
DRIFT, LIKENESS = 5.0, 0.7  # the sd of the noise added through time, and its autocorrelation
INPUTS, CHOSEN, TREES = 500, 15, 50
DESIGNS = (
    ("varied", "mse", "random"),
    ("close", "mse", "random"),
    ("varied", "auc", "random"),
    ("varied", "f1", "random"),
    ("varied", "mse", "time"),
)
Method = Callable[[Ints, Ints], Floats]  # from the rows to fit and to predict


@cache
def population() -> tuple[Floats, Floats]:
    """The inputs, in the order of their names above, and life expectancy."""
    table = tables.gapminder()
    numbers = np.column_stack(
        [table["lgdp"], table["gdpPercap"], table["year"], np.log(table["pop"])]
    )
    scaled = (numbers - numbers.mean(axis=0)) / numbers.std(axis=0)
    return np.hstack([scaled, 2.0 * pd.get_dummies(table["continent"])]), table[
        "lifeExp"
    ].to_numpy()


def least_squares(x: Floats, y: Floats, new: Floats) -> Floats:
    centre = x.mean(axis=0)
    return np.asarray(y.mean() + (new - centre) @ np.linalg.lstsq(x - centre, y - y.mean())[0])


def nearest(x: Floats, y: Floats, new: Floats, ks: Sequence[int]) -> list[Floats]:
    order = np.square(new[:, None] - x).sum(axis=2).argsort(axis=1)
    return [y[order[:, :k]].mean(axis=1) for k in ks]


def forest(x: Floats, y: Floats, new: Floats) -> Floats:
    """On one input, a full-grown tree gives the nearest row of its bootstrap sample."""
    order = np.abs(new[:, None] - x).argsort(axis=1)
    drawn = np.random.default_rng(0).multinomial(len(x), np.full(len(x), 1 / len(x)), TREES) > 0
    return np.asarray(
        y[np.take_along_axis(order, drawn[:, order].argmax(axis=2).T, 1)].mean(axis=1)
    )


def fit_all(methods: str, x: Floats, y: Floats, new: Floats) -> Floats:
    """The predictions of each of a class's methods. The first three are the references too."""
    degrees, lines, neighbors = CLASSES[methods]
    said = [np.full(len(new), y.mean()), *nearest(x[:, :1], y, new[:, :1], [5])]
    for degree in degrees:
        powers = np.arange(1, degree + 1)
        said.append(least_squares(x[:, :1] ** powers, y, new[:, :1] ** powers))
    said += [least_squares(x[:, own], y, new[:, own]) for own in lines]
    for own, ks in neighbors:
        said += nearest(x[:, own], y, new[:, own], ks)
    return np.array(said)


def encoded(said: Floats, metric: str) -> Values:
    """A regression on 0 and 1 serves as a classifier."""
    if metric == "auc":
        return np.column_stack([1 - said, said])
    return (said > 0.5).astype(np.intp) if metric == "f1" else said


def draw(rng: np.random.Generator, rows: int, metric: str, kind: str) -> tuple[Floats, Floats]:
    x, y = (
        own[picks]
        for picks in [rng.integers(len(population()[1]), size=rows)]
        for own in population()
    )
    if kind == "time":
        shocks = rng.normal(0, DRIFT * np.sqrt(1 - LIKENESS**2), rows + 50)
        y = y + lfilter([1], [1, -LIKENESS], shocks)[50:]
    return x, y if metric == "mse" else (y > LONG_LIFE) * 1.0


class Competition:
    def __init__(self, rng: np.random.Generator, metric: str, kind: str = "random") -> None:
        self.x, self.y = draw(rng, TRAINING + HIDDEN, metric, kind)
        fields = {
            "data": {"outcome": "y", "inputs": ["t"]},
            "score": {"metric": metric},
            "split": {"kind": kind, "hidden": HIDDEN, "column": "t" if kind == "time" else None},
        }
        spec = validate_spec({"course": "a", "slug": "a", "title": "A", **fields})
        table = pd.DataFrame({"t": np.arange(len(self.y)), "y": self.y})
        self.split = make_split(table, spec, int(rng.integers(2**32)))
        self.training, self.test = self.split.training_positions, self.split.test_positions()
        self.scorer = RefitScorer(Folds.of(self.split, None))
        self.config = BoardConfig(self.split.metric, "row", 0)

    def refit(self, method: Method) -> Floats:
        """Its predictions, along the last axis."""
        folds, checked, hidden = self.scorer.folds, [], []
        for roles, rows in zip(folds.roles, folds.checked, strict=True):
            said = method(self.training[roles == FIT], np.append(self.training[rows], self.test))
            checked.append(said[..., : len(rows)])
            hidden.append(said[..., len(rows) :])
        return np.concatenate([*checked, *hidden], axis=-1)

    def all_of(self, methods: str) -> Method:
        return lambda fit, rows: fit_all(methods, self.x[fit], self.y[fit], self.x[rows])

    def entry(self, key: int, said: Floats) -> RefitEntry:
        values = encoded(said, self.split.metric.name)
        return RefitEntry(key, "", self.scorer.cross_validate(values), self.scorer.reveal(values))


def true_losses(methods: str, metric: str, kind: str, draws: int) -> Floats:
    """Each method's mean loss on fresh rows, over training sets of 100."""
    rng, losses = np.random.default_rng(0), []
    scorer = Competition(rng, metric, kind).split.metric
    for _ in range(draws):
        (x, y), (new, actual) = draw(rng, TRAINING, metric, kind), draw(rng, 400, metric, kind)
        outcome = actual if metric == "mse" else actual.astype(np.intp)
        each = fit_all(methods, x, y, new)
        losses.append([scorer.values(outcome, encoded(said, metric)).mean() for said in each])
    return np.asarray(scorer.sign * np.mean(losses, axis=0))


def four_boards(contest: Competition, methods: Method) -> list[Sequence[BoardRow]]:
    """On the public rows, on all hidden rows, by refits, and by refits after the reveal."""
    hidden, name = contest.split.hidden(), contest.split.metric.name
    once = [encoded(said, name) for said in methods(contest.training, contest.test)]
    found = [hidden.evaluate(said) for said in once]

    def board(tallies: Sequence[Tally]) -> list[BoardRow]:
        entries = [Entry(n + 1, "", sketch(once[n]), own) for n, own in enumerate(tallies)]
        return ranked([(entry, entry.public) for entry in entries], contest.config).rows

    teams = [contest.entry(n + 1, said) for n, said in enumerate(contest.refit(methods))]
    references = [RefitEntry(-n - 1, "", teams[n].cv, teams[n].revealed) for n in range(3)]
    return [
        board([own.public or own.overall for own in found]),
        board([own.overall for own in found]),
        splits_board(teams, references, contest.config).rows,
        revealed_board(teams, references, contest.config).rows,
    ]


def ordering(methods: str, metric: str, kind: str, runs: int) -> Floats:
    """By board: misordered pairs, the winner's excess, contenders, and the worst coverage."""
    truth, rng = true_losses(methods, metric, kind, 3 * runs), np.random.default_rng(1)
    better = truth[:, None] < truth
    true_ranks, figures, covered = 1 + better.sum(axis=0), [], []
    for _ in range(runs):
        contest = Competition(rng, metric, kind)
        for board in four_boards(contest, contest.all_of(methods)):
            rows = sorted((row for row in board if row.key > 0), key=lambda row: row.key)
            losses = contest.split.metric.sign * np.array([row.score for row in rows])
            wrong = (1 + np.sign(losses[:, None] - losses))[better].mean() / 2  # a tie counts half
            excess = truth[losses == losses.min()].mean() - truth.min()
            figures.append((wrong, excess, sum(row.could_be_first for row in rows)))
            # A refit that lost its rank counts as a miss.
            ranges = np.array([(row.rank_low or 0, row.rank_high or 0) for row in rows])
            covered.append((ranges[:, 0] <= true_ranks) & (true_ranks <= ranges[:, 1]))
    worst = np.reshape(covered, (runs, 4, -1)).mean(axis=0).min(axis=1)
    return np.column_stack([np.reshape(figures, (runs, 4, -1)).mean(axis=0), worst])


def ordering_rows(runs: int) -> Iterator[list[str]]:
    forms = ("{:.1%}", "{:.2g}", "{:.1f}", "{:.1%}")
    for design in DESIGNS:
        figures = zip(forms, ordering(*design, runs).T, strict=True)
        yield [", ".join(design), *(" / ".join(map(form.format, own)) for form, own in figures)]


def flag_methods(contest: Competition, rng: np.random.Generator) -> dict[str, Floats]:
    """Honest refits, and then those in which the checked rows had a say."""
    x, y, everyone = contest.x[:, :1], contest.y, contest.training
    noise = rng.normal(size=(len(y), INPUTS))
    with_income = np.hstack([x, noise[:, 1:]])

    def chosen(inputs: Floats, by: Ints | None = None) -> Method:
        def method(fit: Ints, rows: Ints) -> Floats:
            seen = fit if by is None else by
            likeness = (y[seen] - y[seen].mean()) @ inputs[seen] / inputs[seen].std(axis=0)
            kept = inputs[:, np.argsort(-np.abs(likeness))[:CHOSEN]]
            return least_squares(kept[fit], y[fit], kept[rows])

        return method

    def trees(fit: Ints, rows: Ints) -> Floats:
        return forest(x[fit, 0], y[fit], x[rows, 0])

    def once(method: Method) -> Floats:
        said = method(everyone, np.arange(len(y)))
        return contest.refit(lambda _, rows: said[rows])

    usual, name = contest.refit(contest.all_of("varied")), contest.split.metric.name
    losses = [contest.scorer.cross_validate(encoded(said, name)).tally.loss for said in usual]
    return {
        "mean": usual[0],
        "5 neighbors": usual[1],
        "line": usual[2],
        "honest: polynomial of degree 3": usual[3],
        "honest: 1 neighbor": usual[10],
        "honest: the best of 16 by refits": usual[np.argmin(losses)],
        "honest: forest": contest.refit(trees),
        "honest: 15 of 500 inputs chosen inside the loop": contest.refit(chosen(with_income)),
        "chosen outside the loop, all noise": contest.refit(chosen(noise, everyone)),
        "chosen outside the loop, one real": contest.refit(chosen(with_income, everyone)),
        "forest fitted on all training rows": once(trees),
        "3 neighbors, likewise": once(lambda fit, rows: nearest(x[fit], y[fit], x[rows], [3])[0]),
        "1 neighbor, likewise": once(lambda fit, rows: nearest(x[fit], y[fit], x[rows], [1])[0]),
    }


def flag_rates(metric: str, runs: int) -> dict[str, Floats]:
    """By method: the shares with no rank at first, with `refit_leaks`, and with no rank at last."""
    rng, marks = np.random.default_rng(2), []
    for _ in range(runs):
        contest = Competition(rng, metric)
        methods = flag_methods(contest, rng)
        keys = (-3, -2, -1, *range(1, len(methods) - 2))
        entries = [contest.entry(*pair) for pair in zip(keys, methods.values(), strict=True)]
        before, after = (
            sorted(board(entries[3:], entries[:3], contest.config).rows, key=lambda r: r.key)[3:]
            for board in (splits_board, revealed_board)
        )
        leaks = [any(flag.kind == "refit_leaks" for flag in row.flags) for row in after]
        marks.append([[not row.rank for row in before], leaks, [not row.rank for row in after]])
    return dict(zip([*methods][3:], np.mean(marks, axis=0).T, strict=True))


def flag_rows(runs: int) -> Iterator[list[str]]:
    rates = [flag_rates(metric, runs) for metric in ("mse", "auc", "f1")]
    for name in rates[0]:
        yield [
            name,
            *(" / ".join(f"{100 * share:.3g}" for share in own[name].round(3)) for own in rates),
        ]
