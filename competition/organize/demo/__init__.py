"""A simulated class. Its models are really fitted, and its files take the real way to the board."""

from typing import Any

import pandas as pd

from competition.core.web import public_url
from competition.courses.actions import create_course, create_user, issue_sign_in_link, join_course
from competition.courses.models import Course, User
from competition.definition.access import access_to
from competition.definition.folds import refit_splits
from competition.definition.hidden import solution_of
from competition.definition.models import Competition
from competition.definition.states import open_draft
from competition.organize.creating.actions import create_from_rows
from competition.organize.demo import methods
from competition.organize.demo.teams import SEED, Downloads, SimulatedTeam
from competition.refits.references import refit_missing
from competition.submissions.deadlines import reveal
from scoring.examples import EXAMPLES, MEAN

COURSE = "simulated-class"
RIDES = "demo-ride-waits"
SIMULATED = "**This class is simulated.** Its teams are scikit-learn models, not people."


def start_demo() -> list[str]:
    """Make what is missing of the demo, and return the lines that invite people into it."""
    organizer = _user("Demo organizer", may_create_courses=True)
    course = Course.objects.filter(slug=COURSE).first() or create_course(
        actor=organizer, slug=COURSE, name="Statistics 101 (a simulated class)"
    )
    students = [_user("Demo student"), *(_user(f"Simulated student {n}") for n in range(1, 13))]
    for student in students:
        if not course.memberships.filter(user=student).exists():
            join_course(user=student, code=course.join_code)
    for year in (2002, 2007):
        slug = f"demo-life-expectancy-{year}"
        if not Competition.objects.filter(slug=slug).exists():
            competition = _open_gapminder(organizer, course, slug, year)
            _run_gapminder(_teams(students, slug), finished=year == 2002)
            if year == 2002:
                reveal(actor=organizer, competition=competition)
    if not Competition.objects.filter(slug=RIDES).exists():
        _open_rides(organizer, course)
        for team, method in zip(_teams(students, RIDES), methods.for_rides(), strict=False):
            team.follow([method])
    for competition in Competition.objects.filter(course=course, slug__startswith="demo-"):
        if splits := refit_splits(competition):  # now, so that no board opens half done
            refit_missing(solution_of(competition), splits, lambda progress, step: None)
    return [
        "The demo has two open competitions and a finished one. Each link signs in once:",
        f"  as its organizer  {public_url(issue_sign_in_link(user=organizer))}",
        f"  as a student      {public_url(issue_sign_in_link(user=students[0]))}",
    ]


def _user(name: str, may_create_courses: bool = False) -> User:
    known = User.objects.filter(added_as=name).first()
    return known or create_user(name=name, may_create_courses=may_create_courses)


def _teams(students: list[User], slug: str) -> list[SimulatedTeam]:
    accesses = [access_to(student, slug) for student in students]
    downloads = Downloads(accesses[0])
    return [SimulatedTeam(access, downloads) for access in accesses]


def _open_gapminder(organizer: User, course: Course, slug: str, year: int) -> Competition:
    example = EXAMPLES["gapminder"]
    fields = example.fields
    description = (
        fields["description"].replace("2007", str(year)).replace("ten years earlier", "in 1997")
    )
    own = {
        "slug": slug,
        "title": f"Life expectancy in {year}",
        "description": description,
        "data": {**fields["data"], "where": {"year": year}},
        "split": {**fields["split"], "seed": SEED + year},
    }
    return _open(organizer, course, "gapminder", example.table(None), **fields | own)


def _open_rides(organizer: User, course: Course) -> None:
    """Many training rows and few hidden ones, so that refits tell apart what the board can't."""
    example = EXAMPLES["ride-waits"]
    own = {"slug": RIDES, "split": {"hidden": 120, "seed": SEED}, "references": [MEAN]}
    _open(organizer, course, "rides", example.table(SEED), **example.fields | own)


def _open(
    organizer: User, course: Course, name: str, rows: pd.DataFrame, **fields: Any
) -> Competition:
    fields["description"] = f"{SIMULATED}\n\n{fields['description']}"
    draft = create_from_rows(actor=organizer, course=course, name=name, rows=rows, fields=fields)
    # The same table may have been used in another course of the demo's organizer.
    open_draft(actor=organizer, competition=draft, accept=["already_given_out"])
    return draft


def _run_gapminder(teams: list[SimulatedTeam], *, finished: bool) -> None:
    *honest, climber = teams
    for number, (team, plan) in enumerate(zip(honest, methods.for_gapminder(), strict=True)):
        team.follow(plan, by_cross_validation=number % 2 == 0)
        if finished:
            team.submit(plan[-1], test="1997")
    climber.climb(methods.straight_line(), looks=100 if finished else 20)
