"""What a rescore of a whole, or of one round, means for the other rounds."""

from collections.abc import Mapping

from competition.core.errors import Conflict
from competition.definition.hidden import solution_of, split_of
from competition.definition.models import Competition
from competition.definition.rounds.family import rounds_after
from scoring.spec import Scoring
from scoring.splits.layout import ID, ROW


def require_score_of_whole(competition: Competition, wanted: Scoring) -> None:
    """Rounds are pooled, so they share one score."""
    whole = competition.whole
    if whole and wanted not in (competition.spec.score, whole.spec.score):
        raise Conflict(f"All rounds share one score. Change it in “{whole.title}”.")


def corrections_to_pass_on(
    competition: Competition, by_row: Mapping[str, str]
) -> tuple[Competition, dict[str, str]] | None:
    """The next round, if it has opened, and these outcomes by its ids. A draft takes them later."""
    for following in rounds_after(competition)[:1]:
        if by_row and following.published:
            frame = split_of(solution_of(following)).frame
            rows = frame[frame[ROW].isin([int(row) for row in by_row])]
            ids = zip(rows[ID], rows[ROW], strict=True)
            if outcomes := {name: by_row[str(row)] for name, row in ids}:
                return following, outcomes
    return None
