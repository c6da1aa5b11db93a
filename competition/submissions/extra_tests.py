"""Which extra tests show their score before the reveal."""

from competition.definition.hidden import solution_of
from competition.definition.models import Competition


def scored_at_once(competition: Competition) -> list[str]:
    """Their uploads use no attempt, so a team could read their outcomes from enough scores.

    Under per_team no outcome is a secret, and other competitions' checks count these as given out.
    Otherwise a test must be known to share no unit with the hidden rows, and its solution must be
    shared anyway. In a forecast, other units at the same time would tell of the hidden ones.
    """
    spec, rules = competition.spec, competition.rules
    if not spec.extra_tests or rules.feedback in ("blind", "ladder"):
        return []
    if competition.per_team:
        return [test.name for test in spec.extra_tests]
    if spec.split.kind == "time" or not rules.share_solution:
        return []
    sizes = solution_of(competition).facts.sizes
    return [test.name for test in sizes.extra_tests if test.units_hidden == 0]
