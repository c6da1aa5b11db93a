from collections import Counter
from dataclasses import dataclass

from django.http import HttpRequest
from ninja import Router
from pydantic import BaseModel

from competition.courses.access import user_of
from competition.debrief.queries import Debrief
from competition.definition.access import access_to
from scoring.debrief.groups import GroupScore

router = Router()


class ResplitScores(BaseModel):
    model: str
    mean: float
    sd: float
    win_share: float
    kind_win_share: float


@dataclass(frozen=True)
class EntryGroupScore(GroupScore):
    team: str
    reference: bool
    column: str


class BestSetting(BaseModel):
    name: str
    value: int | float
    teams: int


class DebriefNumbers(BaseModel):
    pending: int
    problems: list[str]
    missing_outcomes: int  # hidden rows that are left out for want of one
    resplits: list[ResplitScores]
    groups: list[EntryGroupScore]
    settings: list[BestSetting]


@router.get("/competitions/{slug}/debrief", response=DebriefNumbers)
def debrief(request: HttpRequest, slug: str) -> DebriefNumbers:
    """Ask again until `pending` is 0. A part that couldn't be computed is named in `problems`."""
    found = Debrief(access_to(user_of(request), slug))
    settings = found.of_methods.content.settings
    best = Counter((name, x) for name in settings for team in settings[name] for x in team.best)
    return DebriefNumbers(
        pending=found.pending,
        problems=[problem for job in found.jobs for problem in job.problems]
        + [flag.message for flag in found.missing if found.waits],
        missing_outcomes=found.solution.facts.missing_outcomes,
        resplits=[ResplitScores(**vars(model)) for model in found.of_references.content.models],
        groups=[EntryGroupScore(**row) for name in found.groups for row in found.group_rows(name)],
        settings=[BestSetting(name=name, value=x, teams=best[name, x]) for name, x in sorted(best)],
    )
