"""Simulated teams, which are honest or which tune to the public rows."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import nnls
from sklearn.tree import DecisionTreeRegressor

from benchmarks.simulated_worlds import INPUTS, Table, World
from scoring.arrays import Floats, Values
from scoring.inference.entries import Entry, FinalEntry
from scoring.inference.similarity import sketch
from scoring.inference.tally import Tally, tally
from scoring.inference.tuning.history import Look, beats_ladder, early_look, review_history
from scoring.inference.tuning.over_tuning import chosen_losses

KS = (1, 2, 3, 4, 5, 7, 10, 15, 20, 25, 35, 50, 75)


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
        config, predicted = self.world.config, self.world.encoding.predictions(numbers)
        public = tally(config.metric, self.world.public, predicted)
        ladder = config.feedback == "ladder"
        if ladder:
            improved = beats_ladder(public, self.best)
        else:
            improved = self.best is None or public.loss < self.best.loss
        withheld = ladder and not improved
        self.looks.append(Look(len(self.looks), public, sketch(predicted), withheld))
        self.files.append(predicted)
        if improved:
            self.best = public
        return improved

    def private(self, look: int) -> Tally:
        return tally(self.world.metric, self.world.private, self.files[look])

    def final_entry(self, key: int) -> FinalEntry:
        world, history = self.world, review_history(self.looks, self.world.config)
        best, choices = self.looks[history.best], history.choices(history.best)
        early = early_look(range(history.looks), best.id)
        needed = {0, early or 0, best.id, *(look for choice in choices for look in choice[:2])}
        pairs = {look: (self.looks[look].public, self.private(look)) for look in needed}
        return FinalEntry(
            Entry(key, str(key), best.sketch, best.public, history.looks, history.risk),
            pairs[best.id][1],
            tally(world.metric, world.overall, self.files[best.id]),
            first=pairs[0] if best.id else None,
            early=pairs[early] if early else None,
            chosen=chosen_losses(choices, pairs, world.config),
        )


Behaviour = Callable[[Team], object]


def play(world: World, behaviour: Behaviour) -> Team:
    team = Team(world)
    behaviour(team)
    return team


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


def climber(looks: int, real_steps: int = 0, careless: float = 0) -> Behaviour:
    """After its real improvements, adds noise to its best and keeps what scores better.

    On a share `careless` of its looks it does the opposite.
    """

    def behave(team: Team) -> None:
        world = team.world
        error = world.noise(0.5)
        for scale in np.linspace(1, 3, real_steps + 1)[::-1]:
            best = world.truth + scale * error
            team.submit(best)
        base = team.looks[-1]
        while len(team.looks) < looks:
            attempt = best + world.noise(1.2 / np.sqrt(len(world.public.rows)))
            improved = team.submit(attempt)
            if careless:  # its base need not be its best
                gained = team.looks[-1].public.loss < base.public.loss
                improved = gained != (world.rng.random() < careless)
            if improved:
                best, base = attempt, team.looks[-1]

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


def decoder(team: Team) -> None:
    """Has read the public outcomes to within a twentieth of their noise, and sends them back."""
    world = team.world
    predicted = world.reference()
    team.submit(predicted.copy())
    known = world.outcome + world.noise(0.05)
    if world.encoding.certain:
        known = world.encoding.certain(world.outcome)
    predicted[world.public.rows] = known[world.public.rows]
    team.submit(predicted)


def creeper(team: Team) -> None:
    """Moves 6% of the way toward the public outcomes on each of 12 submissions."""
    world, rows = team.world, team.world.public.rows
    predicted = world.truth + world.noise(0.5)
    for _ in range(12):
        team.submit(predicted.copy())
        predicted[rows] += 0.06 * (world.outcome - predicted)[rows]


def ideas(count: int) -> Behaviour:
    """Each idea removes an error of sd 0.3 or adds one. The team knows which to keep."""

    def behave(team: Team) -> None:
        world = team.world
        helps = world.rng.random(count) < 0.5
        errors = np.array([world.noise(0.3) for _ in helps])
        best = world.truth + world.noise(0.3) + errors[helps].sum(axis=0)
        team.submit(best)
        for error, good in zip(errors, helps, strict=True):
            team.submit(attempt := best - error if good else best + error)
            best = attempt if good else best

    return behave


def climbs_at_last(team: Team) -> None:
    """Honest work, then 30 looks of climbing from its best."""
    ideas(29)(team)
    best = team.files[int(np.argmin([look.public.loss for look in team.looks]))]
    for _ in range(30):
        attempt = best + team.world.noise(1.2 / np.sqrt(len(team.world.public.rows)))
        best = attempt if team.submit(attempt) else best


def tree(table: Table, columns: list[int], **options: object) -> Floats:
    model = DecisionTreeRegressor(**options).fit(table.train[:, columns], table.known)
    return np.asarray(model.predict(table.hidden[:, columns]))


def neighbors(team: Team) -> None:
    team.submit(team.table.neighbors([0, 1, 2])(int(team.world.rng.integers(3, 16)))[0])


def three_models(team: Team) -> None:
    team.submit(team.table.reference())
    team.submit(tree(team.table, [0, 1, 2], max_depth=4, random_state=0))
    neighbors(team)


def grid_of_k(team: Team) -> None:
    fit = team.table.neighbors([0, 1, 2])
    for k in _in_any_order(team, np.array(KS)):
        team.submit(fit(k)[0])


def grid_of_penalties(team: Team) -> None:
    for penalty in _in_any_order(team, np.geomspace(0.1, 1000, 20)):
        team.submit(team.table.ridge(list(range(INPUTS)), penalty)[0])


def _in_any_order(team: Team, grid: Values) -> Values:
    """Rising, falling or shuffled."""
    rng = team.world.rng
    return (grid, grid[::-1], rng.permutation(grid))[int(rng.integers(3))]


def cross_validator(team: Team) -> None:
    """Submits 30 inputs in turn, and keeps those that help on the training rows."""
    table, kept, least = team.table, [], np.inf
    for column in table.rng.permutation(30).tolist():
        fit = table.ridge([*kept, column])
        team.submit(fit[0])
        if (loss := table.cross_validated(fit)) < least:
            kept, least = [*kept, column], loss


def searcher(team: Team) -> None:
    """Changes the penalty or one input of 12, 30 times, and keeps what cross-validation likes."""
    table, rng = team.table, team.world.rng
    best, least = ({0}, 30.0), np.inf
    for _ in range(30):
        columns, penalty = best
        if rng.random() < 0.4:
            penalty *= float(rng.lognormal())
        else:
            columns = columns ^ {int(rng.integers(1, 12))}
        fit = table.ridge(sorted(columns), penalty)
        team.submit(fit[0])
        if (loss := table.cross_validated(fit)) < least:
            best, least = (columns, penalty), loss


def stacker(team: Team) -> None:
    """Submits a model and 20 variants, then the blend of them that cross-validates best."""
    table = team.table
    fits = [table.ridge([0]), *(table.ridge([0, column]) for column in range(1, 21))]
    hidden, left_out = (np.array(side) for side in zip(*fits, strict=True))
    weights = nnls((left_out[1:] - left_out[0]).T, table.known - left_out[0])[0]
    for predicted in (*hidden, hidden[0] + weights @ (hidden[1:] - hidden[0])):
        team.submit(predicted)


def input_hunter(team: Team) -> None:
    """Tries each useless input in its regression, and keeps those that help the public score."""
    kept = [0, 1, 2]
    team.submit(team.table.reference())
    for column in range(3, INPUTS):
        if team.submit(team.table.ridge([*kept, column])[0]):
            kept.append(column)


def tree_stacker(team: Team) -> None:
    """Mixes a little of one random tree after another into its best, and keeps what helps."""
    best = team.table.reference()
    team.submit(best)
    for seed in range(29):
        guess = tree(team.table, [3 + seed], splitter="random", max_features=1, random_state=seed)
        attempt = best + (guess - guess.mean()) * 0.8 / np.sqrt(len(team.world.public.rows))
        if team.submit(attempt):
            best = attempt


Kinds = dict[str, tuple[type[World], Behaviour]]
# These fit models to a table, so they can also play on a real one.
HONEST_FITTERS: Kinds = {
    "13 values of k": (Table, grid_of_k),
    "20 ridge penalties": (Table, grid_of_penalties),
    "30 inputs by cross-validation": (Table, cross_validator),
    "search by cross-validation": (Table, searcher),
    "blend by cross-validation": (Table, stacker),
}
HONEST: Kinds = {
    "one submission": (World, improver(np.ones(1), 0)),
    "5 real steps": (World, improver(np.linspace(3, 0.7, 5), 0.1)),
    "30 small real steps": (World, improver(np.linspace(3, 0.6, 30), 0.03)),
    "14 real ideas": (World, ideas(14)),
    "29 real ideas": (World, ideas(29)),
    "three models": (Table, three_models),
    **HONEST_FITTERS,
}
TUNERS: Kinds = {
    "picker": (World, picker),
    "climber, 15 looks": (World, climber(15)),
    "climber, 30 looks": (World, climber(30)),
    "climber, 100 looks": (World, climber(100)),
    "late climber, 30 looks": (World, climber(30, real_steps=3)),
    "careless climber, 30 looks": (World, climber(30, careless=0.1)),
    "29 real ideas, then climbs": (World, climbs_at_last),
    "blender": (World, blender),
    "input hunter": (Table, input_hunter),
    "tree stacker": (Table, tree_stacker),
    "creeper": (World, creeper),
    "decoder": (World, decoder),
}
