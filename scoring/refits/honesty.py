"""Which refits to doubt. Students know the training outcomes, so a refit is self-reported."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from statistics import median

from scoring.inference.entries import BoardConfig
from scoring.inference.extremes import BEYOND_REFERENCE, FEWEST_UNITS, implausibly_good
from scoring.inference.flags import Flag
from scoring.inference.tally import Score, Tally
from scoring.inference.tuning.over_tuning import LEVEL, tested_alone
from scoring.metrics import PLAIN_MEAN
from scoring.refits.results import CrossValidated, RefitEntry
from scoring.wording import count_of, format_score, plural

NEXT_TO_NONE = 0.01  # of the best reference's errors
SHORT = 1.5  # standard errors from a perfect score
BEYOND_DOUBT = 4.0  # standard deviations
FIT_INSIDE = (
    "Do everything that looks at outcomes inside fit_predict, on the rows that it is given: "
    "choosing inputs, tuning and fitting."
)


def implausible(
    teams: Sequence[RefitEntry], references: Sequence[RefitEntry], config: BoardConfig
) -> set[int]:
    """The keys of the refits that are all but perfect, or `implausibly_good` among the others."""
    best = min((one.cv for one in references), key=lambda cv: cv.tally.loss, default=None)
    found, rest = set(), {}
    for team in teams:
        reference = team.baseline.cv if team.baseline else best
        if _all_but_perfect(team.cv, reference, config):
            found.add(team.key)
        else:
            rest[team.key] = team.cv.tally, reference.tally if reference else None
    if rest:
        # The boards' own constant depends on the public rows.
        config = replace(config, constant=median(team.cv.constant for team in teams))
        found.update(compress(rest, implausibly_good([*rest.values()], config)))
    return found


def _all_but_perfect(
    cv: CrossValidated, reference: CrossValidated | None, config: BoardConfig
) -> bool:
    units = cv.tally.units
    loss = reference.tally.loss - reference.tally.least if reference else cv.constant
    bar = NEXT_TO_NONE * min(reference.error if reference else 1, 1)
    by_luck = _luck_could_hide(loss, units, config)
    if reference and config.metric.order_only:  # an AUC near 1 can still mean many rows in error
        by_luck &= (
            config.metric.shortfall(config.metric.sign * loss) < SHORT * reference.tally.score.se
        )
    return units >= FEWEST_UNITS and cv.error < bar and not by_luck


def _luck_could_hide(loss: float, units: int, config: BoardConfig) -> bool:
    """Whether a method with this loss errs so seldom that it might get so many units all right."""
    metric = config.metric
    return metric.shortfall(metric.sign * loss) < 2 * metric.unseen_loss(units)


def confirmed(team: RefitEntry, references: Sequence[RefitEntry], config: BoardConfig) -> bool:
    """Whether the hidden rows bear out checked rows that seemed implausibly good."""
    if team.revealed is None:
        return False
    others, hidden = [team.baseline] if team.baseline else references, team.revealed.hidden
    usual = min([1.0, *(other.cv.error for other in others)])
    as_good = team.revealed.error <= max(2 * team.cv.error, BEYOND_REFERENCE * usual)
    return as_good or _luck_could_hide(hidden.loss - hidden.least, team.cv.tally.units, config)


def leaks(
    teams: Sequence[RefitEntry], references: Sequence[RefitEntry], config: BoardConfig
) -> dict[int, bool]:
    """The refits whose checked rows look easier than the hidden ones, and whether beyond doubt.

    All have the same folds.
    """
    own, others = _sides(teams), _sides(sorted(references, key=lambda one: one.cv.tally.loss))
    if not own:
        return {}
    plain = replace(config, metric=PLAIN_MEAN, weighted=False)
    found = zip(own, tested_alone([*own.values()], [*others.values()], plain), strict=True)
    return {key: excess > BEYOND_DOUBT for key, (p_value, excess) in found if p_value <= LEVEL}


def _sides(entries: Sequence[RefitEntry]) -> dict[int, tuple[Tally, Tally]]:
    return {one.key: one.revealed.sides for one in entries if one.revealed and one.revealed.sides}


def leak_flag(cv: Score, hidden: Score, certain: bool, unit: str) -> Flag:
    """`refit_leaks`."""
    odds = (
        "That is beyond luck, so it has no rank."
        if certain
        else "Luck alone does that about 2 times in 100."
    )
    return Flag(
        "refit_leaks",
        f"This refit did better on the checked {plural(unit)} than on the hidden ones, after "
        f"allowing for which were hard. It scored {format_score(cv.score, cv.se)} and "
        f"{format_score(hidden.score, hidden.se)}. {odds}",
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
