"""Scores too bad to print, and scores too good to believe. No private outcome enters either.

The digits of a huge score spell out which rows are public and what their outcomes are, and a team
that has read them can then score all but perfectly.
"""

from collections.abc import Sequence
from statistics import median
from typing import TYPE_CHECKING

import numpy as np

from scoring.arrays import Floats, Values
from scoring.inference import flags
from scoring.inference.entries import BoardConfig
from scoring.inference.flags import Flag
from scoring.inference.ranking import ceiling
from scoring.inference.tally import Part, Tally, mean_and_se
from scoring.metrics import Metric

if TYPE_CHECKING:  # targets bring pandas, which building a board doesn't need
    from scoring.targets import Target

# Sizes of error, as multiples of another's.
FAR_OFF = 10  # of the constant's
BEYOND_REFERENCE = 1 / 5
BEYOND_CONSTANT = 1 / 30  # where no reference model has learned anything
BEYOND_CLASS = 1 / 2
LEARNED = 0.9  # of the constant's

FAR_OFF_FLAG = flags.far_off(FAR_OFF)
FEWEST_UNITS = 8
CLASS = 3  # teams, from which their median says what is typical


def constant_loss(
    target: "Target", training: Values, public: Part, weights: Floats | None = None
) -> float:
    """The loss of the training rows' best constant, on them or on the public rows if that is more.

    A few public rows can all lie near the constant by luck. `weights` are the training rows'.
    """
    metric, constant = target.metric, target.constant(training)

    def loss(outcome: Values, weights: Floats | None) -> float:
        predicted = np.broadcast_to(constant, (len(outcome), *constant.shape))
        if metric.unanchored:  # the losses' size stands in for a distance from the best score
            return float(np.abs(metric.values(outcome, predicted)).mean())
        score = float(metric.row_values(outcome, predicted, weights).mean())
        return metric.sign * score - metric.least_loss(outcome, weights)

    if not len(public.rows):
        return loss(training, weights)
    return max(loss(training, weights), loss(public.outcome, public.weights))


def is_far_off(score: float, config: BoardConfig) -> bool:
    """Whether a public score's errors are over FAR_OFF times the size of the constant's."""
    metric = config.metric
    if metric.bounded or config.constant is None:
        return False
    return 0 < FAR_OFF * _size(config.constant, metric) < metric.error_size(score)


def implausibly_good(
    teams: Sequence[tuple[Tally, Tally | None]], config: BoardConfig
) -> list[Flag | None]:
    """For each team, an `implausibly_good` flag or None.

    `teams` pairs each team's public tally with its reference model's. The upper confidence bound of
    the team's errors must be under a fifth of the reference's (a thirtieth of the constant's, if
    the reference has learned nothing) and, from three teams up, under half the median team's.
    """
    metric = config.metric
    if config.constant is None or metric.unanchored:
        return [None] * len(teams)
    constant = _size(config.constant, metric)
    # Every far-off score counts the same.
    sizes = [min(_size(team.loss - team.least, metric), constant) for team, _ in teams]
    typical = median(sizes) if len(teams) >= CLASS else np.inf

    def flag(team: Tally, reference: Tally | None) -> Flag | None:
        model = _size(reference.loss - reference.least, metric) if reference else constant
        learned = model < LEARNED * constant
        bar = BEYOND_REFERENCE * model if learned else BEYOND_CONSTANT * constant
        bar = min(bar, BEYOND_CLASS * typical)
        if team.units < FEWEST_UNITS or _size(team.loss - team.least, metric) >= bar:
            return None
        # With no spread, the standard error is itself an allowance for the unseen loss.
        bound = ceiling(team) if mean_and_se(team.sums, team.sizes)[1] else team.loss
        if _size(bound - team.least + metric.unseen_loss(team.units), metric) >= bar:
            return None
        return flags.implausibly_good(learned, team.units, config.unit)

    return [flag(*pair) for pair in teams]


def _size(loss: float, metric: Metric) -> float:
    return metric.error_size(metric.sign * loss)
