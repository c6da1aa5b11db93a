"""What a rule may ask of a board. Another kind of board is a subclass of `GradedBoard`."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from scoring.arrays import Bools, Floats, Ints
from scoring.grading.clearly_worse import clearly_worse, teams_clearly_ahead
from scoring.inference.boards import BoardRow
from scoring.inference.entries import Sketched
from scoring.inference.persistence import pair_widenings
from scoring.inference.ranking import (
    LEVEL,
    TIE,
    beyond_noise,
    ceiling_of,
    compared,
    drawn_losses,
    evened,
    rank_ranges,
    ranks_of,
)
from scoring.inference.similarity import ROUNDING, originals
from scoring.inference.tally import profiles_of
from scoring.spec.grading import Bar


@dataclass(frozen=True)
class GradedBoard(ABC):
    """Its arrays have the teams and then the reference models. Its answers have the teams."""

    sign: float  # the metric's
    teams: list[int]  # their keys
    references: list[str]
    losses: Floats
    ses: Floats

    @cached_property
    def place_of(self) -> dict[int, int]:
        return {team: place for place, team in enumerate(self.teams)}

    @property
    def team_losses(self) -> Floats:
        return self.losses[: len(self.teams)]

    def place_of_reference(self, name: str) -> int:
        return len(self.teams) + self.references.index(name)

    def bar(self, bar: Bar) -> tuple[float, float]:
        """The loss to reach, and its standard error."""
        if not isinstance(bar, str):
            return self.sign * bar, 0.0
        place = self.place_of_reference(bar)
        return float(self.losses[place]), float(self.ses[place])

    def reached(self, bar: Bar) -> Bools:
        """Who is at least as good as the bar, or equal to it up to rounding."""
        loss, se = self.bar(bar)
        return self.team_losses - loss <= max(ROUNDING * se, TIE * abs(loss))

    @abstractmethod
    def within_noise(self, bar: Bar) -> Bools | None:
        """Who is not clearly worse than the bar. None if this board can't tell."""

    @property
    @abstractmethod
    def ranks(self) -> Ints:
        """Teams that tie share the best rank that they span."""

    @property
    @abstractmethod
    def best_ranks(self) -> Ints:
        """The better end of each team's range of ranks."""

    @property
    def work(self) -> int:
        """How many numbers a redraw goes through."""
        return len(self.losses)

    def redrawn(self, seed: Sequence[int]) -> Self:
        """On a bootstrap resample of its units, where it has them."""
        return self


@dataclass(frozen=True)
class ShownBoard(GradedBoard):
    """Rows of a board as someone was shown them. It tells them nothing new."""

    rows: list[BoardRow]  # the teams'

    @classmethod
    def of(cls, rows: Sequence[BoardRow], sign: float) -> Self:
        """Rows whose score is withheld are left out."""
        scored = sorted((row for row in rows if row.score is not None), key=lambda r: r.reference)
        teams = [row for row in scored if not row.reference]
        return cls(
            sign,
            [row.key for row in teams],
            [row.team for row in scored if row.reference],
            sign * np.array([row.score for row in scored]),
            np.array([row.se for row in scored]),
            teams,
        )

    def within_noise(self, bar: Bar) -> None:
        """A paired comparison needs each unit's loss, which no board shows."""

    @property
    def ranks(self) -> Ints:
        return np.array([row.rank for row in self.rows], np.intp)

    @property
    def best_ranks(self) -> Ints:
        return np.array([row.rank_low for row in self.rows], np.intp)


@dataclass(frozen=True)
class TalliedBoard(GradedBoard):
    """Entries with their losses by block, on the same rows."""

    sums: Floats
    sizes: Floats
    floors: Floats
    units: int
    widening: float
    rooted: bool
    profiles: Floats
    same: Ints  # a number that entries with the same predictions share
    ranked_as: Ints  # for each team, the best team with the same predictions

    @classmethod
    def of(
        cls, teams: Mapping[int, Sketched], references: Mapping[str, Sketched], sign: float
    ) -> Self:
        """It needs at least one team. Their ranks and ranges are those of `final_board`."""
        keys = sorted(teams, key=lambda key: (teams[key][1].loss, key))
        own = [teams[key] for key in keys]
        tallies = [tally for _, tally in (*own, *references.values())]
        return cls(
            sign,
            keys,
            list(references),
            losses=np.array([tally.loss for tally in tallies]),
            ses=np.array([tally.score.se for tally in tallies]),
            sums=np.array([tally.sums for tally in tallies]),
            sizes=tallies[0].sizes,
            floors=np.array([tally.floor for tally in tallies]),
            units=tallies[0].units,
            widening=tallies[0].widening,
            rooted=tallies[0].rooted,
            profiles=profiles_of(tallies),
            same=np.roll(_originals([*references.values(), *own]), -len(references)),
            ranked_as=_originals(own),
        )

    def reached(self, bar: Bar) -> Bools:
        """A reference's own predictions, rounded, reach it too."""
        reached = super().reached(bar)
        if isinstance(bar, str):
            reached |= self.same[: len(self.teams)] == self.same[self.place_of_reference(bar)]
        return reached

    def within_noise(self, bar: Bar) -> Bools:
        """Against a number, it is a one-sample test. As in `clearly_ahead`, a wild entry fails."""
        (loss, se), teams = self.bar(bar), slice(len(self.teams))
        sums, profile = loss * self.sizes, np.zeros(0)
        if isinstance(bar, str):
            place = self.place_of_reference(bar)
            sums, profile = self.sums[place], self.profiles[place]
        wild = self.floors[teams] > ceiling_of(loss, se, self.units)
        excess = self._compared(self.sums[teams]) - self._compared(sums)
        widening = pair_widenings(self.widening, profile[None], self.profiles[teams])[0]
        worse = beyond_noise(evened(excess, self.sizes, self.widening), LEVEL, widening)
        return ~(worse | clearly_worse(self._for_caps(excess), LEVEL, widening) | wild)

    def _compared(self, sums: Floats) -> Floats:
        return compared(sums, self.sizes, self.widening, self.rooted)

    def _for_caps(self, sums: Floats) -> Floats:
        """In place of `evened`, through which one spoiled block would move all the others."""
        return sums / self.sizes if self.widening > 1 else sums

    @cached_property
    def ranks(self) -> Ints:
        distinct, groups, copies = self._distinct
        return ranks_of(self.losses[distinct], copies)[groups]

    @cached_property
    def best_ranks(self) -> Ints:
        distinct, groups, copies = self._distinct
        level = LEVEL / max(len(distinct) - 1, 1)
        ceilings = ceiling_of(self.losses[distinct], self.ses[distinct], self.units, level)
        sums, order = self._compared(self.sums[distinct]), np.argsort(self.losses[distinct])
        widening, profiles = self.widening, self.profiles[distinct]
        even = evened(sums, self.sizes, widening)
        best = rank_ranges(even, copies, self.floors[distinct], ceilings, widening, profiles)[0]
        # One spoiled row widens a range, and must not buy a better band.
        ahead = teams_clearly_ahead(
            self._for_caps(sums[order]), copies[order], widening, profiles[order]
        )
        best[order] = np.maximum(best[order], 1 + ahead)
        return best[groups]

    @property
    def _distinct(self) -> tuple[Ints, Ints, Ints]:
        return np.unique(self.ranked_as, return_inverse=True, return_counts=True)

    @property
    def work(self) -> int:
        return self.sums.size

    def redrawn(self, seed: Sequence[int]) -> Self:
        """The standard errors are those of `mean_and_se`, and the draws of `resampled_losses`."""
        blocks = len(self.sizes)
        picks = np.random.default_rng(seed).integers(blocks, size=blocks)
        sums, sizes = self.sums.take(picks, axis=1), self.sizes[picks]
        losses = sums.sum(axis=1) / sizes.sum()
        if self.widening > 1:
            counts = np.bincount(picks, minlength=blocks).astype(np.float64)
            drawn = drawn_losses(
                counts, self.sums, self.sizes, self.widening, self.rooted, self.profiles
            )
            if self.rooted:  # it is squared again, which would turn the order of negative ones
                drawn = np.maximum(drawn, self.floors)
            losses, sums = drawn, sums + (drawn - losses)[:, None] * sizes
        spread = np.linalg.norm(sums - losses[:, None] * sizes, axis=1)
        ses = self.widening * spread * math.sqrt(blocks / max(blocks - 1, 1)) / sizes.sum()
        # A third of the draws leave out any one row, which must not redeem a wild entry.
        losses = np.maximum(losses, self.floors)
        return replace(self, losses=losses, ses=ses, sums=sums, sizes=sizes)


def _originals(entries: Sequence[Sketched]) -> Ints:
    return originals([sketch for sketch, _ in entries], [tally for _, tally in entries], ROUNDING)
