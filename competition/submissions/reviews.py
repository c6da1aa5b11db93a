"""A team's history on the public rows, and the final entries that follow from it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from django.db.models import OuterRef, Subquery

from competition.definition.hidden import config_of
from competition.definition.models import Scored, Solution
from competition.submissions.models import Result, Submission
from scoring.inference.entries import BoardConfig
from scoring.inference.tally import Tally
from scoring.inference.tuning.history import History, Look, review_history


@dataclass(frozen=True)
class Review:
    """What a team sent on time, or on one day late."""

    looks: list[int]  # the submissions that count, in order
    history: History
    latest: list[int]  # the same, the last sent first. Sending predictions again moves them up.
    days_late: int
    later: tuple["Review", ...] = ()

    @property
    def days(self) -> tuple["Review", ...]:
        return (self, *self.later)

    def chosen(self, choices: Sequence[int], places: int) -> list[int]:
        """The team's choices that stand."""
        return [pk for pk in choices if pk in self.looks][:places]

    def final_entries(self, choices: Sequence[int], places: int) -> list[int]:
        """Its choices, and then the best scores as it was shown them, and then its latest."""
        entries = [*self.chosen(choices, places), self.history.best]
        if places > 1:
            usable, sign = self.history.usable, self.history.config.metric.sign
            shown = [look for look in usable if not look.withheld]
            shown.sort(key=lambda look: sign * look.public.score.rounded().score)
            withheld = [look for look in reversed(usable) if look.withheld]
            entries += [*(look.id for look in shown + withheld), *self.latest]
        return list(dict.fromkeys(entries))[:places]


def review_teams(solution: Solution, teams: Collection[int]) -> dict[int, Review]:
    """For each of these teams that has a submission on the board. It reads no private row.

    A review is of the team's earliest day, which the boards show, and holds those of later days.
    """
    # By team and days late. Each day's looks are by id, in the order last sent.
    looks: dict[int, dict[int, dict[int, Look]]] = defaultdict(dict)
    # As a join, SQLite would start from the results of the whole class.
    result = Result.objects.filter(submission=OuterRef("pk"), solution=solution)
    stored = {name: Subquery(result.values(name)) for name in ("public", "sketch")}
    sent = Submission.objects.filter(teams__in=teams).annotate(**stored).order_by("pk")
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
    config, reviews = config_of(solution), {}
    if solution.facts.waits_for("public"):
        config = replace(config, feedback="blind")
    for team, days in looks.items():
        first, *rest = (_review(days[day], day, config, solution) for day in sorted(days))
        reviews[team] = replace(first, later=tuple(rest))
    return reviews


def _review(
    looks: dict[int, Look], days_late: int, config: BoardConfig, solution: Solution
) -> Review:
    ids, latest = sorted(looks), list(reversed(looks))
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
    return Review(ids, history, latest, days_late)
