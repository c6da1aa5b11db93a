"""A team's submissions in order: which is its best, what each showed, and how it chose.

Everything here comes from public rows alone, and from no score that was withheld or is far off.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from scoring.arrays import Floats
from scoring.inference.entries import BoardConfig
from scoring.inference.extremes import is_far_off
from scoring.inference.flags import Flag
from scoring.inference.ranking import TIE, ceiling, clearly_ahead, paired
from scoring.inference.tally import Tally, mean_and_se
from scoring.inference.tuning.changes import FEWEST, PredictionChanges
from scoring.inference.tuning.following import (
    blends_what_gained,
    gains_in_se,
    keeps_what_gained,
    keeps_what_was_shown,
)
from scoring.inference.tuning.selection_bias import best_of_many, shared_decimals, unproven_gain
from scoring.wording import count_of, format_to

MANY_LOOKS = 8
MOST_COMPARED = 500  # the latest looks, each of which is set against every other

Choice = tuple[int, int, float]  # a submission, its parent, and the weight of that change


@dataclass(frozen=True)
class Look:
    id: int
    public: Tally
    sketch: Floats
    withheld: bool = False


@dataclass(frozen=True)
class Verdict:
    kind: Literal["first", "gain", "noise", "worse"]
    message: str


@dataclass(frozen=True)
class History:
    """What costs time is worked out when it is first asked for."""

    best: int
    ids: Sequence[int]
    config: BoardConfig
    usable: Sequence[Look] = ()  # all but the far off; none under blind feedback
    records: Sequence[Look] = ()  # each was the best so far
    could_tune: bool = True  # not if every prediction that counts came before its row's outcome

    @property
    def looks(self) -> int:
        return len(self.ids)

    @cached_property
    def verdicts(self) -> dict[int, Verdict]:
        """Each shown score against the best before it."""
        if not self.records:
            return {}
        best, records = self.records[0], {look.id for look in self.records}
        found = {best.id: Verdict("first", "Your first score. Later ones are compared with it.")}
        for look in self._shown[1:]:
            found[look.id] = _verdict(look.public, best.public, self.config.unit)
            best = look if look.id in records else best
        return found

    @cached_property
    def advice(self) -> list[Flag]:
        """For the team alone: how far to trust its best score."""
        if len(self._shown) < 2:
            return []
        since = {look_id: count for count, look_id in enumerate(reversed(self.ids))}
        *earlier, (_, best) = [(since[look.id], look.public) for look in self.records]
        found = (
            unproven_gain(best, [old for old in earlier if old[0] >= MANY_LOOKS], self.config.unit),
            best_of_many([look.public for look in self._shown], best, self.config),
        )
        return [advice for advice in found if advice]

    @cached_property
    def risk(self) -> Flag | None:
        """`tuning_risk`, where the team follows the board."""
        if not self.could_tune or not self._changes or not self.records:
            return None
        if self.config.feedback == "ladder" or len(self._shown) < len(self.usable):
            return keeps_what_was_shown(self._changes, self._ladder_gains())
        sums = np.array([look.public.sums for look in self._compared])
        gains = gains_in_se(sums, sums[self._changes.parents], self.records[0].public.sizes)
        follows = keeps_what_gained(self._changes, gains, ties=self.config.metric.of_labels)
        return follows or blends_what_gained(self._changes, gains, self._place(self.best))

    def choices(self, entry: int) -> list[Choice]:
        """The changes that the team took or dropped on its way to this entry."""
        if not self._changes:
            return []
        ids, weights = (
            [look.id for look in self._compared],
            self._changes.choices(self._place(entry)),
        )
        changes = zip(ids, self._changes.parents.tolist(), weights.tolist(), strict=True)
        return [(own, ids[parent], weight) for own, parent, weight in changes if weight]

    @cached_property
    def _shown(self) -> list[Look]:
        return [look for look in self.usable if not look.withheld]

    @property
    def _compared(self) -> Sequence[Look]:
        return self.usable[-MOST_COMPARED:]

    def _place(self, look_id: int) -> int:
        return next((at for at, look in enumerate(self._compared) if look.id == look_id), 0)

    @cached_property
    def _changes(self) -> PredictionChanges | None:
        if len(self.usable) <= FEWEST:
            return None
        sketches = [look.sketch for look in self._compared]
        return PredictionChanges.of(sketches, labels=self.config.metric.of_labels)

    def _ladder_gains(self) -> Floats:
        """A ladder sets each score against the last one shown, and a withheld one is not read."""
        gains = {look.id: 0.0 for look in self._shown}
        for before, look in pairwise(self.records):
            gain, se = _ladder_step(before.public, look.public)
            gains[look.id] = gain / se if se else 0.0
        return np.array([gains.get(look.id, -1.0) for look in self._compared])


def beats_ladder(new: Tally, shown: Tally | None) -> bool:
    """Whether a score beats the last one shown by more than a paired standard error.

    This is the parameter-free rule of Blum and Hardt (2015), "The Ladder: A Reliable Leaderboard
    for Machine Learning Competitions". A score that mends a wild prediction passes too.
    """
    if shown is None:
        return True
    gain, se = _ladder_step(shown, new)
    # A change in one unit alone gains exactly one standard error. Rounding must not decide that
    # case, and mending one wild prediction must get through.
    return gain > se * (1 + 1e-9) or shown.floor > ceiling(new)


def _ladder_step(shown: Tally, new: Tally) -> tuple[float, float]:
    """As `paired`, never widened: a ladder guards against fitting these rows, not other periods."""
    return mean_and_se(shown.sums - new.sums, new.sizes)


def early_look(ids: Sequence[int], entry: int) -> int | None:
    """The submission an eighth of the way in, if it lies between the first and the entry."""
    place = len(ids) // 8
    return ids[place] if 0 < place < ids.index(entry) else None


def review_history(looks: Sequence[Look], config: BoardConfig) -> History:
    """Review a team's counted submissions, of which there is at least one.

    With no score to go by, the latest stands as the best: which far-off score is the least is as
    secret as its digits.
    """
    ids = [look.id for look in looks]
    if config.feedback == "blind":
        return History(ids[-1], ids, config)
    usable = [
        look for look in looks if look.withheld or not is_far_off(look.public.score.score, config)
    ]
    records: list[Look] = []
    for look in usable:
        to_beat = records[-1].public.loss if records else None
        # Under a ladder that is the last one shown, unless two teams' histories were merged.
        if not look.withheld and (
            to_beat is None or look.public.loss < to_beat - TIE * abs(to_beat)
        ):
            records.append(look)
    best = (records or [look for look in looks if not look.withheld] or looks)[-1]
    return History(best.id, ids, config, usable, records)


def _verdict(new: Tally, best: Tally, unit: str) -> Verdict:
    gain, se = paired(best, new)
    decimals, rows = shared_decimals(new, best), count_of(new.units, unit)
    change = (
        f"{'Better' if gain > 0 else 'Worse'} than your earlier best by "
        f"{format_to(abs(gain), decimals)} ± {format_to(se, decimals)}"
    )
    # Short of about two standard errors, only the bound on wild predictions makes a change clear.
    why = (
        f"beyond the noise of {rows}" if abs(gain) > 1.9 * se else "as the errors differ so vastly"
    )
    if clearly_ahead(new, best):
        return Verdict("gain", f"{change}: a real gain, {why}.")
    if clearly_ahead(best, new):
        return Verdict("worse", f"{change}: a real loss, {why}.")
    if not round(gain, decimals):
        return Verdict("noise", "The same score as your earlier best.")
    return Verdict("noise", f"{change}: within the noise of {rows}.")
