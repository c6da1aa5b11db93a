"""The slides in their order. Each maker yields none where its panel doesn't apply."""

from competition.core.errors import Refusal
from competition.debrief.queries import Debrief
from competition.debrief.slides import (
    bias,
    classes,
    coverage,
    crowd,
    extra_tests,
    groups,
    own_splits,
    pair,
    references,
    reveal,
    tuning,
)
from competition.debrief.slides.slide import Slide

MAKERS = {
    "own-splits": own_splits.own_splits,
    "reveal": reveal.reveal,
    "ranks": reveal.another_winner,
    "pair": pair.pair,
    "quantiles": coverage.quantiles,
    "coverage": coverage.ranges,
    "path": tuning.path,
    "gaps": tuning.gaps,
    "refits": references.refits,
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


def all_slides(debrief: Debrief) -> list[Slide]:
    return [slide for make in MAKERS.values() for slide in make(debrief)]


def slide_called(debrief: Debrief, name: str) -> Slide:
    make = MAKERS.get(name.rstrip("-0123456789"))
    for slide in make(debrief) if make else ():
        if slide.name == name:
            return slide
    raise Refusal("This debrief has no such slide at present. Reload the page.")
