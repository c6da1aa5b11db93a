"""A refit's scores on hidden rows, cut to the digits of feedback while the outcomes stay hidden.

Refits use no attempt, and the exact scores of two that differ in a row give its outcome. So do
those of two splits in one refit.
"""

from dataclasses import replace

from scoring.inference.entries import BoardConfig
from scoring.inference.extremes import is_far_off
from scoring.inference.tally import Score
from scoring.refits.boards import SplitsRow


def scores_as_feedback(
    hidden: Score, overall: Score, config: BoardConfig
) -> tuple[Score, Score] | None:
    """Both rounded, or None if either is far off."""
    if is_far_off(hidden.score, config) or is_far_off(overall.score, config):
        return None
    return hidden.rounded(), overall.rounded()


def row_as_feedback(row: SplitsRow, config: BoardConfig) -> SplitsRow:
    """A row of the revealed board. A far-off one keeps one digit, which shows why it is last."""
    if row.hidden is None:
        return row
    overall = Score(row.score or 0.0, row.se or 0.0, row.n or 0)
    shown = scores_as_feedback(row.hidden, overall, config)

    def cut(value: float) -> float:
        return round(value, overall.decimals) + 0.0 if shown else float(f"{value:.0e}")

    return replace(
        row,
        score=row.score and cut(row.score),
        se=row.se and cut(row.se),
        baseline=row.baseline and cut(row.baseline),
        versus=row.versus and cut(row.versus),
        versus_se=row.versus_se and cut(row.versus_se),
        split_sd=row.split_sd and cut(row.split_sd),
        split_scores=[score and cut(score) for score in row.split_scores],
        first_share=row.first_share and round(row.first_share, 3),
        hidden=shown[0]
        if shown
        else Score(cut(row.hidden.score), cut(row.hidden.se), row.hidden.n),
    )
