"""A team's submissions in order: which is its best, what each showed, and what is unproven.

Everything here comes from public rows alone, and from no score that was withheld.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from scoring import flags
from scoring.entries import Setting as Setting
from scoring.flags import Flag
from scoring.ranking import TIE, ceiling, clearly_ahead, paired
from scoring.tally import Tally
from scoring.wording import count_of, format_to

MANY_LOOKS = 8
MATTERS = 0.25  # of the score's standard error


@dataclass(frozen=True)
class Look:
    id: int
    public: Tally
    withheld: bool = False


@dataclass(frozen=True)
class Verdict:
    kind: Literal["first", "gain", "noise", "worse"]
    message: str


@dataclass(frozen=True)
class History:
    best: int
    looks: int
    verdicts: dict[int, Verdict]  # none for a withheld score
    risk: Flag | None


def beats_ladder(new: Tally, shown: Tally | None) -> bool:
    """Whether a score beats the last one shown by more than a paired standard error."""
    if shown is None:
        return True
    gain, se = paired(shown, new)
    # A change in one unit alone gains exactly one standard error. Rounding must not decide that
    # case, and mending one wild prediction must get through.
    return gain > se * (1 + 1e-9) or shown.floor > ceiling(new)


def early_looks(ids: Sequence[int], entry: int) -> list[int]:
    """The first submission and the one an eighth of the way in, where they precede the entry."""
    place = ids.index(entry) if entry in ids else 0
    return [ids[early] for early in sorted({0, len(ids) // 8}) if early < place]


def review_history(looks: Sequence[Look], setting: Setting) -> History:
    """Review a team's counted submissions, of which there is at least one."""
    shown = [(place, look) for place, look in enumerate(looks) if not look.withheld]
    if setting.feedback == "blind" or not shown:
        return History(looks[-1].id, len(looks), {}, None)
    place, best = shown[0]
    verdicts = {best.id: Verdict("first", "Your first score. Later ones are compared with it.")}
    records = [place]
    for place, look in shown[1:]:
        verdicts[look.id] = _verdict(look.public, best.public, setting.unit)
        to_beat = best.public.loss
        # Under a ladder this is the last one shown, unless two teams' histories were merged.
        if look.public.loss < to_beat - TIE * abs(to_beat):
            best = look
            records.append(place)
    earlier = [(len(looks) - 1 - place, looks[place].public) for place in records[:-1]]
    return History(best.id, len(looks), verdicts, _risk(best.public, earlier, setting.unit))


def _decimals(*tallies: Tally) -> int:
    """No finer than any of these scores is shown, or their difference would leak more digits."""
    return min((t.score.decimals for t in tallies if t.score.score or t.score.se), default=0)


def _verdict(new: Tally, best: Tally, unit: str) -> Verdict:
    gain, se = paired(best, new)
    decimals, rows = _decimals(new, best), count_of(new.units, unit)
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


def _risk(best: Tally, earlier: Sequence[tuple[int, Tally]], unit: str) -> Flag | None:
    """`earlier` holds each former best, oldest first, with the number of looks since."""
    for looks, former in earlier:
        gain, se = paired(former, best)
        by_chance = (math.sqrt(looks) / 2 + 1) * se
        unproven = MATTERS * best.score.se < gain < by_chance and former.floor <= ceiling(best)
        if looks >= MANY_LOOKS and unproven:
            decimals = _decimals(best, former)
            return flags.tuning_risk(looks, gain, by_chance, decimals, best.units, unit)
    return None
