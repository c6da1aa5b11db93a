"""Whether the public rows flattered an entry, confirmed on the private rows.

Chance divides the hidden units into public and private, so without feedback an entry's losses are
exchangeable between the two. A regression takes out the luck of hard rows, and a permutation test
asks whether what is left is lower on the public side. It asks the same of the changes that the
team chose, less those that it dropped.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtr

from scoring.arrays import Bools, Floats
from scoring.inference import flags
from scoring.inference.entries import BoardConfig, FinalEntry
from scoring.inference.flags import Flag
from scoring.inference.tally import Tally
from scoring.inference.tuning.history import Choice
from scoring.wording import format_score

LEVEL = 0.01
CLUMP = 3  # this many teams with like residuals may be sharing one piece of luck
CLUMP_LEVEL = 0.001
ALIKE = 0.5  # correlation
PARTS_LEVEL = 0.05
PERMUTATIONS = 1999
WORTH_TESTING = 1.5  # standard deviations; a smaller gap is not worth permuting
MATTERS = 0.1  # of the public score's standard error
BLOCKS_PER_COVARIATE = 3
CHUNK = 25_000  # blocks of the teams whose regressions fit in the processor's cache together
NEGLIGIBLE = 1e-5  # of a row of losses, which are stored to about six digits

Pair = tuple[Tally, Tally]


@dataclass(frozen=True)
class Gap:
    gap: float  # positive where the public score flattered
    se: float
    over_tuned: bool


@lru_cache(maxsize=2)  # a competition's board is rebuilt many times from one seed
def _shuffles(public: int, private: int, seed: int) -> NDArray[np.float32]:
    """Random divisions, one a row: 1 marks a private block."""
    keys = np.random.default_rng(seed).random((PERMUTATIONS, public + private), np.float32)
    keys[:] = keys >= np.partition(keys, public, axis=1)[:, public, None]
    return keys


class Division:
    """The public blocks followed by the private ones, each scaled to the variance of one unit."""

    def __init__(self, public: Tally, private: Tally, config: BoardConfig) -> None:
        self.seed, self.rooted = config.seed, config.metric.rooted
        self.estimated = config.weighted or (config.metric.linearized and config.metric.bounded)
        self.counts = len(public.sums), len(private.sums)
        self.blocks = sum(self.counts)
        units = np.array([public.units, private.units])
        self.scale = np.repeat(np.sqrt(self.counts / units), self.counts)
        self.sizes = np.concatenate([public.sizes, private.sizes]) * self.scale
        self.private_sizes = self.sizes * np.repeat([0, 1], self.counts)
        contrast = np.repeat(np.array([-1, 1]) / units, self.counts) / self.scale
        self.contrast: Floats = contrast / np.linalg.norm(contrast)

    def losses(self, pairs: Sequence[Pair | None]) -> Floats:
        """A row of scaled losses by block for each pair of tallies; zeros for None."""
        joined = np.zeros((len(pairs), self.blocks))
        for row, pair in zip(joined, pairs, strict=True):
            if pair:
                np.concatenate(_unrooted(pair) if self.rooted else [t.sums for t in pair], out=row)
        joined *= self.scale
        return joined

    def p_values(self, *statistics: Floats) -> Floats:
        """For each row, the permutation p-value of private losses exceeding public ones.

        It is (1 + b) / (1 + PERMUTATIONS), where b random divisions have as large an excess
        (Phipson and Smyth, 2010). Given several arrays, the largest excess among their rows counts.
        """
        observed = np.max([self.excess(rows) for rows in statistics], axis=0)
        tested = observed * np.sqrt(self.blocks) > WORTH_TESTING
        p_values = np.ones(len(observed))
        if tested.any():
            as_large = np.zeros((PERMUTATIONS, tested.sum()), bool)
            bar = (observed[tested] - 1e-5) * np.sqrt(np.prod(self.counts) / self.blocks)
            for rows in statistics:
                own = rows[tested]
                directions = _unit_length(own - own.mean(axis=1, keepdims=True)).astype(np.float32)
                used = directions.any(axis=1)
                shuffled = _shuffles(*self.counts, self.seed) @ directions[used].T
                as_large[:, used] |= shuffled >= bar[used].astype(np.float32)
            p_values[tested] = (1 + as_large.sum(axis=0)) / (1 + PERMUTATIONS)
            if self.estimated:
                p_values[tested] = _allowing_for_few(p_values[tested], statistics[0][tested])
        return p_values

    def excess(self, rows: Floats) -> Floats:
        """Each row's correlation with being private."""
        means = rows.mean(axis=1)
        squares = np.vecdot(rows, rows) - self.blocks * means * means
        excess: Floats = rows @ self.contrast / np.sqrt(np.maximum(squares, np.finfo(float).tiny))
        return excess


def _allowing_for_few(p_values: Floats, rows: Floats) -> Floats:
    """P-values where a few rows can carry the spread: heavy ones, or a rare class under AUC or F1.

    Such row values are centred on each side's own score, so a permutation takes their spread as
    known. The normal deviate is read as Student's t instead, with Satterthwaite's degrees of
    freedom for the variance of the centred values r: 2 (Σ r²)² / Σ (r² − mean r²)².
    """
    squares = np.square(_unit_length(rows - rows.mean(axis=1, keepdims=True)))
    freedom = 2 / np.maximum(rows.shape[1] * squares.var(axis=1), NEGLIGIBLE)
    return np.asarray(stdtr(freedom, ndtri(p_values)))


def chosen_losses(
    choices: Sequence[Choice], pairs: Mapping[int, Pair], config: BoardConfig
) -> Floats | None:
    """By block, the losses that a team's chosen changes added, less those of the ones it dropped.

    Each change is scaled to unit length. `pairs` has the public and private tally of the
    submissions that `choices` names, where there are private rows.
    """
    choices = [choice for choice in choices if choice[0] in pairs and choice[1] in pairs]
    if not choices:
        return None
    own, parents, weights = zip(*choices, strict=True)
    division = Division(*pairs[own[0]], config)
    after, before = (division.losses([pairs[look] for look in side]) for side in (own, parents))
    changes = _without(after - before, _basis(division.sizes[None]))
    changes[np.vecdot(changes, changes) <= NEGLIGIBLE**2 * np.vecdot(after, after)] = 0
    chosen: Floats = np.array(weights) @ _unit_length(changes)
    return chosen


def gaps(
    teams: Sequence[FinalEntry], references: Sequence[FinalEntry], config: BoardConfig
) -> list[Gap]:
    """How much each team's public score flattered it, and whether that is beyond chance.

    The gap is the coefficient g in a least-squares regression over blocks:

        loss = a + b · covariates + g · (the block is private)

    The covariates are the losses of the reference models, of the team's starting point and of the
    median of the other teams. A team is over-tuned if `Division.p_values` is at most `LEVEL` and g
    is over `MATTERS` standard errors of its score. The list is empty if a side has under two units.
    """
    pairs = _pairs(teams)
    if not pairs or min(side.units for side in pairs[0]) < 2:
        return []
    division = Division(*pairs[0], config)
    losses = division.losses(pairs)
    own_covariates = any(team.first for team in teams) + (len(teams) > 1)
    room = division.blocks // BLOCKS_PER_COVARIATE - 1
    strongest = sorted(_pairs(references), key=lambda pair: pair[0].loss + pair[1].loss)
    shared = _basis(
        np.vstack([division.sizes, division.losses(strongest[: max(room - own_covariates, 0)])])
    )
    middle = np.sort(losses, axis=0)[max(len(teams) - 2, 0) // 2 :][:3].copy()
    estimates: list[tuple[float, float]] = []
    step = CHUNK // division.blocks + 1
    for start in range(0, len(teams), step):
        chunk, own = teams[start : start + step], losses[start : start + step]
        covariates = [_median_of_others(own, middle, len(teams))] if len(teams) > 1 else []
        if any(team.first for team in chunk):
            covariates.append(division.losses([_starting_point(team) for team in chunk]))
        own[:], gap, se = _regress(own, shared, covariates[: max(room, 0)], division)
        estimates += zip(gap.tolist(), se.tolist(), strict=True)
    chosen = np.zeros_like(losses)
    for row, team in zip(chosen, teams, strict=True):
        if team.chosen is not None:
            row[:] = team.chosen
    surprising = _surprising(losses, chosen, division).tolist()
    return [
        Gap(gap, se, flagged and gap > MATTERS * public.score.se)
        for (gap, se), flagged, (public, _) in zip(estimates, surprising, pairs, strict=True)
    ]


def tested_alone(
    pairs: Sequence[Pair], references: Sequence[Pair], config: BoardConfig
) -> list[tuple[float, float]]:
    """The test of `gaps` with only the references as covariates, so no team affects another's.

    Each gets its p-value, and its excess in standard deviations, which has no floor as that has.
    """
    division = Division(*pairs[0], config)
    room = max(division.blocks // BLOCKS_PER_COVARIATE - 1, 0)
    shared = _basis(np.vstack([division.sizes, division.losses(references[:room])]))
    residuals = _without(division.losses(pairs), shared)
    excess = division.excess(residuals) * np.sqrt(division.blocks)
    return list(zip(division.p_values(residuals).tolist(), excess.tolist(), strict=True))


def _starting_point(team: FinalEntry) -> Pair | None:
    """The team's first submission, or an early one whose gain on it the private rows confirm.

    Any other has seen feedback, and would explain away what the feedback bought.
    """
    if team.first and team.early:
        public, private = (a.loss - b.loss for a, b in zip(team.first, team.early, strict=True))
        if private > abs(public) / 2:
            return team.early
    return team.first


def _surprising(residuals: Floats, chosen: Floats, division: Division) -> Bools:
    """The class's median cannot remove the luck of a minority's model, so a clump needs more."""
    p_values = division.p_values(residuals, chosen)
    surprising = p_values <= LEVEL
    borderline = surprising & (p_values > CLUMP_LEVEL)
    likeness = _unit_length(residuals[borderline]) @ _unit_length(residuals[surprising]).T
    surprising[borderline] = (likeness > ALIKE).sum(axis=1) < CLUMP
    return surprising


def differing_parts(
    teams: Sequence[FinalEntry], references: Sequence[FinalEntry], config: BoardConfig
) -> Flag | None:
    """A flag where models that had no feedback already score differently on the two parts."""
    names, pairs = [reference.entry.name for reference in references], _pairs(references)
    if not pairs:
        pairs = [team.first for team in teams if team.first]
        pairs += _pairs([team for team in teams if team.entry.submissions == 1])
        pairs = sorted(pairs, key=lambda pair: pair[0].loss + pair[1].loss)[len(pairs) // 2 :][:1]
        names = ["a typical first submission"]
    if not pairs:
        return None
    division = Division(*pairs[0], config)
    residuals = _without(division.losses(pairs), _basis(division.sizes[None]))
    p_values = np.minimum(division.p_values(residuals), division.p_values(-residuals))
    if p_values.min() > PARTS_LEVEL / 2 / len(pairs):
        return None
    clearest = int(p_values.argmin())
    scores = (format_score(side.score.score, side.score.se) for side in pairs[clearest])
    return flags.parts_differ(names[clearest], *scores)


def _pairs(entries: Sequence[FinalEntry]) -> list[Pair]:
    return [(final.entry.public, final.private) for final in entries if final.private]


def _unrooted(pair: Pair) -> list[Floats]:
    """RMSE scales each side's rows by that side's own score, which makes them not exchangeable.

    These are the squared errors on one scale, on which the sides' means differ as their RMSEs do.
    """
    both = pair[0].loss + pair[1].loss
    return [(2 * side.sums - side.loss * side.sizes) * (side.loss / (both or 1)) for side in pair]


def _median_of_others(own: Floats, middle: Floats, teams: int) -> Floats:
    """`middle` holds the central values of all teams' losses; leaving one out shifts by a place."""
    median: Floats = np.where(own > middle[0], middle[0], middle[1])
    if teams % 2:
        median = (median + np.where(own > middle[1], middle[1], middle[2])) / 2
    return median


def _without(rows: Floats, shared: Floats, own: Sequence[Floats] = ()) -> Floats:
    """What is left of each row outside the shared directions and its own; 0 if only rounding."""
    left = rows - (rows @ shared.T) @ shared
    for direction in own:
        left -= np.vecdot(left, direction)[:, None] * direction
    left[np.vecdot(left, left) <= NEGLIGIBLE**2 * np.vecdot(rows, rows)] = 0
    return left


def _unit_length(rows: Floats) -> Floats:
    lengths = np.sqrt(np.vecdot(rows, rows))
    rows *= (1 / np.where(lengths > 0, lengths, 1))[:, None]
    return rows


def _basis(rows: Floats) -> Floats:
    basis = rows[:0]
    for row in rows:
        basis = np.vstack([basis, _unit_length(_without(row[None], basis))])
    return basis[basis.any(axis=1)]


def _regress(
    losses: Floats, shared: Floats, covariates: Sequence[Floats], division: Division
) -> tuple[Floats, Floats, Floats]:
    """Residuals; and the coefficient, with its standard error, that "is private" would add."""
    own: list[Floats] = []
    for covariate in covariates:
        own.append(_unit_length(_without(covariate, shared, own)))
    residuals = _without(losses, shared, own)
    side = division.private_sizes
    unexplained = np.full(len(losses), side @ side - np.square(shared @ side).sum())
    freedom = np.full(len(losses), float(division.blocks - len(shared) - 1))
    for direction in own:
        unexplained -= np.square(direction @ side)
        freedom -= np.vecdot(direction, direction)
    unexplained = np.maximum(unexplained, NEGLIGIBLE**2 * (side @ side))
    gap = residuals @ side / unexplained
    variance = np.maximum(np.vecdot(residuals, residuals) - gap * gap * unexplained, 0) / freedom
    return residuals, gap, np.sqrt(variance / unexplained)
