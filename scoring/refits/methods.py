"""A student's own methods side by side, on the training rows alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from scoring.inference.boards import SAME_FIT
from scoring.inference.entries import BoardConfig
from scoring.inference.flags import Flag
from scoring.inference.ranking import clearly_ahead, paired
from scoring.inference.tally import Tally
from scoring.refits.averaging import for_comparing
from scoring.refits.honesty import implausible, implausible_flag
from scoring.refits.results import CrossValidated, RefitEntry
from scoring.wording import format_score


@dataclass(frozen=True)
class Lead:
    lead: float  # positive where the first scores better
    se: float
    clear: bool

    @property
    def size(self) -> str:
        """Such as “0.12 ± 0.05 better”."""
        if not self.lead:
            return "the same"
        return f"{format_score(abs(self.lead), self.se)} {'better' if self.lead > 0 else 'worse'}"

    @property
    def verdict(self) -> str:
        if not self.clear:
            return "within noise"
        return "clearly better" if self.lead > 0 else "clearly worse"


@dataclass(frozen=True)
class MethodRow:
    key: int
    name: str
    cv: CrossValidated
    flags: list[Flag]
    best: bool  # of the student's plausible methods
    versus_best: Lead | None
    versus_references: list[tuple[str, Lead]]  # with their names, the strongest first


def lead(a: Tally, b: Tally) -> Lead:
    """How much better `a` is than `b`, paired by unit."""
    ahead, se = paired(b, a)
    if max(abs(ahead), se) <= SAME_FIT * min(a.score.se, b.score.se):  # two fits of one model
        return Lead(0.0, 0.0, False)
    better, worse = map(for_comparing, (a, b) if ahead > 0 else (b, a))
    return Lead(ahead, se, clearly_ahead(better, worse))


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
            one.cv,
            [implausible_flag(one, config.unit)] * (one.key in doubted),
            one is best,
            lead(one.cv.tally, best.cv.tally) if best and one is not best else None,
            _leads_over(references, one) if one.key > 0 else [],
        )
        for one in ordered
    ]


def _leads_over(references: Sequence[RefitEntry], method: RefitEntry) -> list[tuple[str, Lead]]:
    leads = [(one.name, lead(method.cv.tally, one.cv.tally)) for one in references]
    return sorted(leads, key=lambda named: named[1].lead)
