"""Which refits to doubt. Students know the training outcomes, so a refit is self-reported."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from scoring.inference.entries import BoardConfig
from scoring.inference.extremes import BEYOND_REFERENCE, FEWEST_UNITS, implausibly_good
from scoring.inference.flags import Flag
from scoring.inference.tuning.over_tuning import LEVEL, flattery_p_value
from scoring.metrics import METRICS
from scoring.refits.results import CrossValidated, RefitEntry
from scoring.wording import count_of, format_score, plural

PLAIN_MEAN = METRICS["mae"]  # for values that are no metric's
NEXT_TO_NONE = 0.01  # of the best reference's errors
BEYOND_DOUBT = 0.001  # a p-value
FIT_INSIDE = (
    "Do everything that looks at outcomes inside fit_predict, on the rows that it is given: "
    "choosing inputs, tuning and fitting."
)


def too_good(entry: RefitEntry, references: Sequence[RefitEntry], config: BoardConfig) -> bool:
    """Whether one refit's checked rows are implausibly good, with no class to go by."""
    return implausible([entry], references, config)[0]


def implausible(
    teams: Sequence[RefitEntry], references: Sequence[RefitEntry], config: BoardConfig
) -> list[bool]:
    """For each refit, whether it is all but perfect, or `implausibly_good` among the others."""
    best = min((one.cv for one in references), key=lambda cv: cv.tally.loss, default=None)
    pairs = [(team.cv, team.baseline.cv if team.baseline else best) for team in teams]
    found = [_all_but_perfect(*pair, config) for pair in pairs]
    if rest := [place for place, perfect in enumerate(found) if not perfect]:
        # The boards' own constant depends on the public rows.
        config = replace(config, constant=median(team.cv.constant for team in teams))
        tallies = [(cv.tally, other and other.tally) for cv, other in (pairs[p] for p in rest)]
        for place, flag in zip(rest, implausibly_good(tallies, config), strict=True):
            found[place] = flag is not None
    return found


def _all_but_perfect(
    cv: CrossValidated, reference: CrossValidated | None, config: BoardConfig
) -> bool:
    """Unless the reference errs so seldom that luck could do it."""
    metric, units = config.metric, cv.tally.units
    loss = reference.tally.loss - reference.tally.least if reference else cv.constant
    by_luck = metric.capped and metric.shortfall(metric.sign * loss) < 2 * metric.unseen_loss(units)
    bar = NEXT_TO_NONE * min(reference.error if reference else 1, 1)
    return units >= FEWEST_UNITS and not by_luck and cv.error < bar


def confirmed(team: RefitEntry, references: Sequence[RefitEntry]) -> bool:
    """Whether the hidden rows bear out checked rows that seemed implausibly good."""
    others = [team.baseline] if team.baseline else references
    usual = min([1.0, *(other.cv.error for other in others)])
    bar = max(2 * team.cv.error, NEXT_TO_NONE * usual)
    return team.revealed is not None and team.revealed.error <= min(bar, 2 * BEYOND_REFERENCE)


def leak_p_value(team: RefitEntry, references: Sequence[RefitEntry], config: BoardConfig) -> float:
    """How often luck alone makes checked rows look this much easier than hidden ones."""
    sides = team.revealed and team.revealed.sides
    if not sides or min(side.units for side in sides) < 2:
        return 1.0
    strongest = sorted(
        [team.baseline] if team.baseline else references, key=lambda r: r.cv.tally.loss
    )
    others = [one.revealed.sides for one in strongest if one.revealed and one.revealed.sides]
    return flattery_p_value(sides, others, replace(config, metric=PLAIN_MEAN, weighted=False))


def leak_flag(team: RefitEntry, p_value: float, unit: str) -> Flag | None:
    """`refit_leaks`, if the p-value is small enough."""
    if p_value > LEVEL or not team.revealed:
        return None
    cv, hidden = team.cv.tally.score, team.revealed.hidden.score
    odds = (
        "under 1 time in 1,000, so it has no rank" if p_value <= BEYOND_DOUBT else "1 time in 100"
    )
    return Flag(
        "refit_leaks",
        f"This refit did better on the checked {plural(unit)} than on the hidden ones, after "
        f"allowing for which were hard. It scored {format_score(cv.score, cv.se)} and "
        f"{format_score(hidden.score, hidden.se)}. Luck alone does that {odds}.",
        f"The checked rows may have had a say in the model. {FIT_INSIDE}",
    )


def implausible_flag(team: RefitEntry, unit: str) -> Flag:
    """`implausibly_good` for a refit."""
    return Flag(
        "implausibly_good",
        f"On the {count_of(team.cv.tally.units, unit)} that it checked, this refit's errors are "
        "far too small to believe. It has no rank, unless the hidden rows bear it out.",
        f"A model that was fitted on the rows that it checks scores like this. {FIT_INSIDE}",
    )


def self_reported(unit: str) -> Flag:
    """The board's flag until the reveal."""
    return Flag(
        "self_reported",
        f"These scores are self-reported: they come from the training {plural(unit)}, whose "
        "outcomes every team knows.",
        f"At the reveal the hidden {plural(unit)} join in, and check each refit.",
    )
