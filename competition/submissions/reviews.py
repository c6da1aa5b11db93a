"""A team's history on the public rows, and the final entries that follow from it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from django.db.models import OuterRef, Subquery

from competition.definition.hidden import config_of
from competition.definition.models import Scored, Solution
from competition.submissions.models import Result, Submission, Team
from scoring.inference.entries import BoardConfig
from scoring.inference.tally import Tally
from scoring.inference.tuning.history import History, Look, review_history


@dataclass(frozen=True)
class Review:
    """What a team sent on time, or on one day late."""

    looks: list[int]  # the submissions that count, in order
    history: History
    days_late: int
    chosen: list[int]  # the team's choices that stand
    final_entries: list[int]  # those, and the defaults that fill the other places


def review_team(solution: Solution, team: Team | None) -> list[Review]:
    """As `review_teams`, and empty if nothing of the team's is on the board."""
    return review_teams(solution, {team.pk: team.chosen}).get(team.pk, []) if team else []


def review_teams(solution: Solution, choices: Mapping[int, list[int]]) -> dict[int, list[Review]]:
    """For each team in `choices` that has a submission on the board. It reads no private row.

    A team has a review for each day. The first is of its earliest, which the boards show.
    """
    # By team and days late. Each day's looks are by id, in the order last sent.
    looks: dict[int, dict[int, dict[int, Look]]] = defaultdict(dict)
    # As a join, SQLite would start from the results of the whole class.
    result = Result.objects.filter(submission=OuterRef("pk"), solution=solution)
    stored = {name: Subquery(result.values(name)) for name in ("public", "sketch")}
    sent = Submission.objects.filter(teams__in=choices).annotate(**stored).order_by("pk")
    fields = ("teams", "pk", "days_late", "counts", "excluded_because", "repeat_of", "withheld")
    for row in sent.values_list(*fields, *stored):
        team, pk, days_late, counts, excluded, original, withheld, public, sketch = row
        if public is None:
            continue
        if counts and not excluded:
            look = Look(pk, Tally.from_bytes(public), Scored.read_sketch(sketch), withheld)
            looks[team].setdefault(days_late, {})[pk] = look
        elif original in (own := looks.get(team, {}).get(days_late, {})):
            own[original] = own.pop(original)
    config = config_of(solution)
    if solution.facts.waits_for("public"):
        config = replace(config, feedback="blind")
    return {
        team: [_review(days[day], day, choices[team], config, solution) for day in sorted(days)]
        for team, days in looks.items()
    }


def _review(
    looks: dict[int, Look], day: int, choices: list[int], config: BoardConfig, solution: Solution
) -> Review:
    ids, latest = sorted(looks), list(reversed(looks))  # sending predictions again moves them up
    history = review_history([looks[pk] for pk in ids], config)
    if config.feedback == "blind":
        history = replace(history, best=latest[0])
    elif solution.spec.split.outcomes_later:
        missing, hidden = solution.facts.rows_of("hidden")
        in_table = hidden - missing - sum(rows for _, rows in solution.facts.uploads)
        history = replace(history, could_tune=in_table > 0)
        # A newer forecast has the public score of the one that stands in for it.
        best = looks[history.best].public.score
        history = replace(history, best=max(pk for pk in ids if looks[pk].public.score == best))
    places = solution.competition.rules.final_entries
    chosen = [pk for pk in choices if pk in looks][:places]
    # Its choices, and then the best scores as it was shown them, and then its latest.
    entries = [*chosen, history.best]
    if places > 1:
        shown = [look for look in history.usable if not look.withheld]
        shown.sort(key=lambda look: config.metric.sign * look.public.score.rounded().score)
        withheld = [look for look in reversed(history.usable) if look.withheld]
        entries += [*(look.id for look in shown + withheld), *latest]
    return Review(ids, history, day, chosen, list(dict.fromkeys(entries))[:places])
