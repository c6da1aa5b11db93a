"""Each of several outcomes by itself: the rows that have it, and its own score."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from scoring.arrays import Values
from scoring.debrief.disclosure import FEWEST_UNITS
from scoring.inference.evaluation import Hidden
from scoring.inference.tally import Part, Score, score_own
from scoring.targets import Target

ScoresByOutcome = dict[str, Score]  # by outcome


def by_outcome(
    target: Target, part: Part, predicted: Values
) -> Iterator[tuple[Target, Part, Values]]:
    """Each outcome's target, the part's rows that have it, and its predictions for every row.

    It gives nothing where there is only one outcome.
    """
    if len(target.parts) > 1:
        each = zip(target.each_outcome(part.outcome), target.apart(predicted), strict=True)
        for (member, known, outcome), own in each:
            yield member, replace(part.only(known), outcome=outcome), own


def own_scores(
    target: Target, part: Part, predicted: Values, fewest_units: int = 1
) -> ScoresByOutcome:
    """Each outcome's score, or none if any rests on too few units.

    Leaving out only that one wouldn't do, since the mean and the others would give it back.
    """
    scores = {}
    for member, own, said in by_outcome(target, part, predicted):
        if np.count_nonzero(np.bincount(own.units, own.weights)) < fewest_units:
            return {}
        scores[member.outcome] = score_own(member.metric, own, own.own(said))[0]
    return scores


def discreet_scores(
    target: Target, hidden: Hidden, predicted: Values
) -> dict[str, ScoresByOutcome]:
    """The `own_scores` of the parts public, private and overall, as far as they tell no outcome.

    Any two parts give the third. But what is public never depends on the private rows.
    """
    parts = {"public": hidden.public, "private": hidden.private, "overall": hidden.overall}
    found = {
        name: own_scores(target, part, predicted, FEWEST_UNITS)
        for name, part in parts.items()
        if part and len(part.rows)
    }
    return found if all(found.values()) else {"public": found.get("public", {})}
