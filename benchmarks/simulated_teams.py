"""Simulated competitions, and teams that are honest or that tune to the public rows."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from scoring.arrays import Floats, Values
from scoring.boards import Entry, FinalEntry, sketch
from scoring.history import Look, Setting, beats_ladder, early_looks, review_history
from scoring.metrics import METRICS
from scoring.tally import Part, Tally, tally

TRAINING_ROWS = 150
INPUTS = 40  # the first three matter


def heavy_noise(rng: np.random.Generator, rows: int) -> Floats:
    """Student's t with 4 degrees of freedom, scaled to a standard deviation of 1."""
    return np.asarray(rng.standard_t(4, rows) / np.sqrt(2))


class World:
    """One competition: the outcome is a truth of sd 1.5 plus heavy-tailed noise of sd 1."""

    def __init__(
        self,
        rng: np.random.Generator,
        public: int,
        private: int,
        metric: str = "mse",
        feedback: Literal["score", "ladder"] = "score",
        unit_rows: int = 1,
    ) -> None:
        """`public` and `private` count units, which have from 1 to `unit_rows` rows each."""
        sizes = rng.integers(1, unit_rows + 1, public + private)
        self.units = np.repeat(np.arange(public + private), sizes)
        self.rng, self.rows = rng, len(self.units)
        self.setting = Setting(METRICS[metric], "row", 0, feedback)
        self.truth = self.draw_truth()
        outcome = self.truth + heavy_noise(rng, public + private)[self.units]
        known = outcome if self.setting.metric.predicts == "number" else (outcome > 0).astype(int)
        is_public = self.units < public
        self.public, self.private, self.overall = (
            Part.of(np.flatnonzero(chosen), known, self.units, 0)
            for chosen in (is_public, ~is_public, self.units >= 0)
        )

    def draw_truth(self) -> Floats:
        return self.noise(1.5)

    def reference(self) -> Floats:
        return self.truth + self.noise(0.4)

    def noise(self, sd: float) -> Floats:
        """A unit's rows share their noise: the worst case for a method that counts rows."""
        return np.take(self.rng.normal(0, sd, int(self.units[-1]) + 1), self.units)

    def as_predictions(self, numbers: Floats) -> Values:
        """Where the outcome is a class, it is whether the number is above 0."""
        if self.setting.metric.predicts == "number":
            return numbers
        if self.setting.metric.predicts == "label":
            return (numbers > 0).astype(int)
        chance = (1 + np.tanh(numbers)) / 2
        return np.column_stack([1 - chance, chance])

    def play(self, behaviour: "Behaviour", key: int) -> FinalEntry:
        team = Team(self)
        behaviour(team)
        return team.final_entry(key)


class Table(World):
    """A competition with inputs and training rows, for real scikit-learn models."""

    def draw_truth(self) -> Floats:
        inputs = self.rng.normal(size=(TRAINING_ROWS + self.rows, INPUTS))
        truth: Floats = inputs[:, 0] + 1.4 * np.sin(2 * inputs[:, 1]) + 0.5 * inputs[:, 2]
        self.train, self.hidden = inputs[:TRAINING_ROWS], inputs[TRAINING_ROWS:]
        self.known = truth[:TRAINING_ROWS] + heavy_noise(self.rng, TRAINING_ROWS)
        return truth[TRAINING_ROWS:]

    def reference(self) -> Floats:
        return self.fit(Ridge(), [0, 1, 2])

    def fit(
        self, model: Ridge | KNeighborsRegressor | DecisionTreeRegressor, columns: list[int]
    ) -> Floats:
        model.fit(self.train[:, columns], self.known)
        return np.asarray(model.predict(self.hidden[:, columns]))


class Team:
    def __init__(self, world: World) -> None:
        self.world = world
        self.files: list[Values] = []
        self.looks: list[Look] = []
        self.best: Tally | None = None

    @property
    def table(self) -> Table:
        assert isinstance(self.world, Table)
        return self.world

    def submit(self, numbers: Floats) -> bool:
        """Whether the feedback showed an improvement."""
        setting, predicted = self.world.setting, self.world.as_predictions(numbers)
        public = tally(setting.metric, self.world.public, predicted)
        ladder = setting.feedback == "ladder"
        if ladder:
            improved = beats_ladder(public, self.best)
        else:
            improved = self.best is None or public.loss < self.best.loss
        self.looks.append(Look(len(self.looks), public, withheld=ladder and not improved))
        self.files.append(predicted)
        if improved:
            self.best = public
        return improved

    def final_entry(self, key: int) -> FinalEntry:
        world, metric = self.world, self.world.setting.metric
        history = review_history(self.looks, world.setting)
        chosen, public = self.files[history.best], self.looks[history.best].public
        early = [
            (self.looks[look].public, tally(metric, world.private, self.files[look]))
            for look in early_looks(range(history.looks), history.best)
        ]
        entry = Entry(key, str(key), sketch(chosen), public, history.looks, history.risk)
        private = tally(metric, world.private, chosen)
        return FinalEntry(entry, private, tally(metric, world.overall, chosen), early)


Behaviour = Callable[[Team], object]


def reference(team: Team) -> None:
    team.submit(team.world.reference())


def improver(scales: Floats, fresh: float) -> Behaviour:
    """Shrinks its one error of sd 0.5 through the given scales."""

    def behave(team: Team) -> None:
        world, error = team.world, team.world.noise(0.5)
        for scale in scales:
            team.submit(world.truth + scale * error + world.noise(fresh))

    return behave


def picker(team: Team) -> None:
    model = team.world.truth + team.world.noise(0.5)
    for _ in range(30):
        team.submit(model + team.world.noise(0.3))


def climber(looks: int, real_steps: int = 0) -> Behaviour:
    """After its real improvements, adds noise to its best and keeps what scores better."""

    def behave(team: Team) -> None:
        world = team.world
        error = world.noise(0.5)
        for scale in np.linspace(1, 3, real_steps + 1)[::-1]:
            best = world.truth + scale * error
            team.submit(best)
        while len(team.looks) < looks:
            attempt = best + world.noise(1.2 / np.sqrt(len(world.public.rows)))
            if team.submit(attempt):
                best = attempt

    return behave


def blender(team: Team) -> None:
    """The probes' scores are enough to solve for this blend; least squares is the short cut."""
    world, public = team.world, team.world.public
    model = world.truth + world.noise(0.5)
    probes = np.array([world.noise(0.3) for _ in range(28)])
    for predicted in (model, *(model + probes)):
        team.submit(predicted)
    weights = np.linalg.lstsq(probes.T[public.rows], public.outcome - model[public.rows])[0]
    team.submit(model + weights @ probes)


def neighbors(team: Team) -> None:
    k = int(team.world.rng.integers(3, 16))
    team.submit(team.table.fit(KNeighborsRegressor(k), [0, 1, 2]))


def three_models(team: Team) -> None:
    for model in (Ridge(), DecisionTreeRegressor(max_depth=4, random_state=0)):
        team.submit(team.table.fit(model, [0, 1, 2]))
    neighbors(team)


def input_hunter(team: Team) -> None:
    """Tries each useless input in its regression, and keeps those that help the public score."""
    kept = [0, 1, 2]
    team.submit(team.table.fit(Ridge(), kept))
    for column in range(3, INPUTS):
        if team.submit(team.table.fit(Ridge(), [*kept, column])):
            kept.append(column)


def tree_stacker(team: Team) -> None:
    """Mixes a little of one random tree after another into its best, and keeps what helps."""
    best = team.table.reference()
    team.submit(best)
    for seed in range(29):
        tree = DecisionTreeRegressor(splitter="random", max_features=1, random_state=seed)
        guess = team.table.fit(tree, [3 + seed])
        attempt = best + (guess - guess.mean()) * 0.8 / np.sqrt(len(team.world.public.rows))
        if team.submit(attempt):
            best = attempt


Kinds = dict[str, tuple[type[World], Behaviour]]
HONEST: Kinds = {
    "one submission": (World, improver(np.ones(1), 0)),
    "5 real steps": (World, improver(np.linspace(3, 0.7, 5), 0.1)),
    "30 small real steps": (World, improver(np.linspace(3, 0.6, 30), 0.03)),
    "scikit-learn: three models": (Table, three_models),
}
TUNERS: Kinds = {
    "picker": (World, picker),
    "climber, 30 looks": (World, climber(30)),
    "climber, 100 looks": (World, climber(100)),
    "late climber, 30 looks": (World, climber(30, real_steps=3)),
    "blender": (World, blender),
    "scikit-learn: input hunter": (Table, input_hunter),
    "scikit-learn: tree stacker": (Table, tree_stacker),
}
