"""Which reference models each team has reached."""

from competition.definition.models import Scored, Solution
from competition.leaderboard.content import Standings
from scoring.inference.similarity import ROUNDING, originals
from scoring.inference.tally import Tally

FIELDS = ("sketch", "public", "private")


def references_reached(solution: Solution, standings: Standings) -> dict[int, set[str]]:
    """By team: the references that it beats, or equals up to rounding in score or predictions."""
    sign, original = solution.metric.sign, _originals(solution, standings)
    references = [row for row in standings.final_rows if row.reference]
    return {
        team.key: {
            reference.team
            for reference in references
            if sign * (team.score - reference.score) <= ROUNDING * reference.se
            or original[team.key] == original[reference.key]
        }
        for team in standings.final_rows
        if not team.reference
    }


def _originals(solution: Solution, standings: Standings) -> dict[int, int]:
    """By key on the board, a number that entries with the same predictions share."""
    fits = solution.referencefits.only("solution", "position", *FIELDS)
    stored = {fit.key: vars(fit) for fit in fits}
    if not stored:
        return {}
    results = solution.results.filter(submission__in=standings.entries.values())
    by_submission = {found["submission"]: found for found in results.values("submission", *FIELDS)}
    stored |= {key: dict(by_submission[pk]) for key, pk in standings.entries.items()}
    sketches = [Scored.read_sketch(found["sketch"]) for found in stored.values()]
    tallies = [Tally.from_bytes(found["private"] or found["public"]) for found in stored.values()]
    return dict(zip(stored, originals(sketches, tallies, ROUNDING).tolist(), strict=True))
