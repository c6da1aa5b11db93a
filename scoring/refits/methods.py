"""A student's own methods side by side, on the training rows alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from scoring.inference.boards import SAME_FIT
from scoring.inference.entries import BoardConfig
from scoring.inference.flags import Flag
from scoring.inference.ranking import clearly_ahead, paired, t_quantile
from scoring.inference.tally import Score, Tally
from scoring.refits.averaging import SHARED_FITS, for_comparing
from scoring.refits.honesty import implausible, implausible_flag
from scoring.refits.results import RefitEntry


@dataclass(frozen=True)
class Lead:
    lead: float  # positive where the first scores better
    se: float
    margin: float  # half the width of its 95% interval
    clear: bool


@dataclass(frozen=True)
class MethodRow:
    key: int
    name: str
    reference: bool
    score: Score
    split_scores: list[float | None]
    split_sd: float | None
    flags: list[Flag]
    best: bool  # of the student's plausible methods
    versus_best: Lead | None
    versus_references: dict[str, Lead]  # by name


def lead(a: Tally, b: Tally) -> Lead:
    """How much better `a` is than `b`, paired by unit."""
    ahead, se = paired(b, a)
    if max(abs(ahead), se) <= SAME_FIT * min(a.score.se, b.score.se):  # two fits of one model
        return Lead(0.0, 0.0, 0.0, False)
    margin = t_quantile(len(a.sums)) * se * SHARED_FITS
    better, worse = map(for_comparing, (a, b) if ahead > 0 else (b, a))
    return Lead(ahead, se, margin, clearly_ahead(better, worse))


def side_by_side(
    methods: Sequence[RefitEntry], references: Sequence[RefitEntry], config: BoardConfig
) -> list[MethodRow]:
    """Methods and references from the best down, and then the implausibly good methods."""
    doubted = implausible(methods, references, config)
    ordered = sorted(
        (*methods, *references), key=lambda one: (one.key in doubted, one.cv.tally.loss, one.key)
    )
    best = next((one for one in ordered if one.key > 0 and one.key not in doubted), None)
    return [
        MethodRow(
            one.key,
            one.name,
            one.key < 0,
            one.cv.tally.score,
            one.cv.split_scores,
            one.cv.split_sd,
            [implausible_flag(one, config.unit)] * (one.key in doubted),
            one is best,
            lead(one.cv.tally, best.cv.tally) if best and one is not best else None,
            {r.name: lead(one.cv.tally, r.cv.tally) for r in references if one.key > 0},
        )
        for one in ordered
    ]
