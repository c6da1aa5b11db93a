"""The slides in their order. Each maker yields none where its panel doesn't apply."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from competition.core.errors import Refusal
from competition.debrief.content import MOST_OUTCOMES
from competition.debrief.queries import Debrief
from competition.debrief.slides import (
    bias,
    choosing,
    classes,
    coverage,
    crowd,
    extra_tests,
    forecasts,
    groups,
    outcomes,
    own_splits,
    pair,
    references,
    refits,
    reveal,
    settings,
    tuning,
)
from competition.debrief.slides.slide import Slide
from scoring.targets import Target

Maker = Callable[[Debrief], Iterator[Slide]]

MAKERS: dict[str, Maker] = {
    "own-splits": own_splits.own_splits,
    "reveal": reveal.reveal,
    "ranks": reveal.another_winner,
    "same-team": refits.same_team,
    "pair": pair.pair,
    "forecasts": forecasts.over_time,
    "horizon": forecasts.by_horizon,
    "outcomes": outcomes.outcomes,
    "quantiles": coverage.quantiles,
    "coverage": coverage.ranges,
    "path": tuning.path,
    "gaps": tuning.gaps,
    "choosing": choosing.choosing,
    "setting": settings.same_setting,
    "movement": refits.movement,
    "resplits": references.resplits,
    "flexibility": references.flexibility,
    "bias-variance": bias.bias_and_variance,
    "bayes-error": bias.bayes_error,
    "confusion": classes.confusion,
    "calibration": classes.calibration,
    "groups": groups.groups,
    "hardest": crowd.hardest,
    "crowd": crowd.crowd,
    "elsewhere": extra_tests.extra_tests,
}
FOR_EACH_OUTCOME = ("quantiles", "coverage", "confusion", "calibration")


def _makers(debrief: Debrief) -> dict[str, Maker]:
    """Of several outcomes, the first few each have the slides of their own kind."""
    parts, makers = debrief.target.parts, dict[str, Maker]()
    for name, make in () if debrief.waits else MAKERS.items():
        if name in FOR_EACH_OUTCOME and parts[1:]:
            for number, part in enumerate(parts[:MOST_OUTCOMES], 1):
                makers[f"{name}-{number}"] = partial(_of_outcome, make, part, number)
        else:
            makers[name] = make
    return makers


def _of_outcome(make: Maker, part: Target, number: int, debrief: Debrief) -> Iterator[Slide]:
    for slide in make(debrief.of_outcome(part)):
        yield replace(
            slide,
            title=f"{slide.title} {part.outcome}",
            chart=replace(slide.chart, name=f"{slide.name}-{number}"),
            method=f"{slide.method} Rows without “{part.outcome}” are left out.",
        )


def all_slides(debrief: Debrief) -> list[Slide]:
    return [slide for make in _makers(debrief).values() for slide in make(debrief)]


def slide_called(debrief: Debrief, name: str) -> Slide:
    makers = _makers(debrief)
    make = makers.get(name) or makers.get(name.rstrip("-0123456789"))
    for slide in make(debrief) if make else ():
        if slide.name == name:
            return slide
    raise Refusal("This debrief has no such slide at present. Reload the page.")
