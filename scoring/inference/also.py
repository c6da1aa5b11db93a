"""The scores that are shown beside the ranked one, as students see them before the reveal."""

from dataclasses import replace

from scoring.inference.entries import BoardConfig
from scoring.inference.extremes import is_far_off
from scoring.inference.tally import Also, Score


def also_as_feedback(also: Also, config: BoardConfig) -> Also:
    """Each rounded by its own standard error, and left out if it is far off by its own constant.

    One wild prediction can leave an absolute error plausible, yet spell an outcome when squared.
    """
    shown: Also = {}
    for name, estimate in also.items():
        metric, constant = config.also[name]
        if not is_far_off(estimate["score"], replace(config, metric=metric, constant=constant)):
            rounded = Score(estimate["score"], estimate["se"], 0).rounded()
            shown[name] = {"score": rounded.score, "se": rounded.se}
    return shown
