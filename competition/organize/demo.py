"""A simulated class. Its models are really fitted, and its files take the real way to the board."""

import io
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from django.core.files.base import ContentFile
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from competition.core.storage import load
from competition.core.web import public_url
from competition.courses.actions import create_course, create_user, issue_sign_in_link, join_course
from competition.courses.models import Course, User
from competition.definition import actions as definition
from competition.definition.access import CompetitionAccess, access_to
from competition.definition.models import Competition
from competition.definition.states import open_draft
from competition.submissions.actions import submit
from competition.submissions.deadlines import reveal
from competition.submissions.models import Team
from competition.submissions.queries import visible_scores
from competition.submissions.tasks import score
from scoring.arrays import Floats
from scoring.examples import EXAMPLES
from scoring.spec import validate_spec
from scoring.tables import write_csv

COURSE = "simulated-class"
SEED = 2007
SIMULATED = "**This class is simulated.** Its teams are scikit-learn models, not people."


@dataclass(frozen=True)
class Attempt:
    note: str
    model: Any
    with_continent: bool = False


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
            _simulate([access_to(student, slug) for student in students], finished=year == 2002)
            if year == 2002:
                reveal(actor=organizer, competition=competition)
    return [
        "The demo has an open competition and a finished one. Each link signs in once:",
        f"  as its organizer  {public_url(issue_sign_in_link(user=organizer))}",
        f"  as a student      {public_url(issue_sign_in_link(user=students[0]))}",
    ]


def _user(name: str, may_create_courses: bool = False) -> User:
    known = User.objects.filter(added_as=name).first()
    return known or create_user(name=name, may_create_courses=may_create_courses)


def _open_gapminder(organizer: User, course: Course, slug: str, year: int) -> Competition:
    example = EXAMPLES["gapminder"]
    fields, content = example.fields, write_csv(example.table(None))
    description = (
        fields["description"].replace("2007", str(year)).replace("ten years earlier", "in 1997")
    )
    spec = validate_spec(
        {
            **fields,
            "course": course.slug,
            "slug": slug,
            "title": f"Life expectancy in {year}",
            "description": f"{SIMULATED}\n\n{description}",
            "data": {**fields["data"], "where": {"year": year}},
            "split": {**fields["split"], "seed": SEED + year},
        }
    )
    table = definition.add_table(
        course=course, name="gapminder.csv", content=content, size=len(content)
    )
    competition, _ = definition.create_competition(actor=organizer, table=table, spec=spec)
    # The same table may have been used in another course of the demo's organizer.
    open_draft(actor=organizer, competition=competition, accept=["already_given_out"])
    return competition


def _plans() -> Iterator[list[Attempt]]:
    """What each honest team tries, in order."""

    def neighbors(k: int, continent: bool = False) -> Attempt:
        model = make_pipeline(StandardScaler(), KNeighborsRegressor(k))
        return Attempt(
            f"Nearest neighbors, k = {k}{', with the continent' * continent}", model, continent
        )

    def curve(degree: int) -> Attempt:
        model = make_pipeline(StandardScaler(), PolynomialFeatures(degree), LinearRegression())
        return Attempt(f"A polynomial of degree {degree} in lgdp", model)

    def tree(depth: int | None) -> Attempt:
        model = DecisionTreeRegressor(max_depth=depth, random_state=0)
        return Attempt(f"A tree of depth {depth}" if depth else "A fully grown tree", model, True)

    forest = RandomForestRegressor(30, min_samples_leaf=4, random_state=0)
    yield [neighbors(1), neighbors(50), neighbors(10), neighbors(7, continent=True)]
    yield [curve(1), Attempt("A line for each continent", LinearRegression(), True)]
    yield [curve(1), curve(2), curve(3)]
    yield [neighbors(1), neighbors(2)]
    yield [neighbors(3), neighbors(15), neighbors(20)]
    yield [tree(None), tree(3)]
    yield [Attempt("A random forest", forest, True)]
    yield [Attempt("Support vectors", make_pipeline(StandardScaler(), SVR(C=20)), True)]
    yield [Attempt(f"Ridge regression, penalty {a}", Ridge(a), True) for a in (100, 30, 10)]
    yield [curve(12), curve(7)]
    yield [tree(5)]
    yield [tree(1)]


def _simulate(accesses: list[CompetitionAccess], *, finished: bool) -> None:
    files = accesses[0].solution.files
    train, test, earlier = (
        pd.read_csv(io.BytesIO(load(files[name])))
        for name in ("train.csv", "test.csv", "test_1997.csv")
    )

    def predict(attempt: Attempt, rows: pd.DataFrame) -> Floats:
        def inputs(frame: pd.DataFrame) -> Floats:
            continents = sorted(set(train["continent"])) if attempt.with_continent else []
            return np.column_stack([frame["lgdp"], *(frame["continent"] == c for c in continents)])

        return np.asarray(attempt.model.fit(inputs(train), train["lifeExp"]).predict(inputs(rows)))

    *honest, climber = accesses
    for access, plan in zip(honest, _plans(), strict=True):
        for attempt in plan:
            _send(access, test, predict(attempt, test), attempt.note)
        if finished:
            _send(access, earlier, predict(plan[-1], earlier), plan[-1].note, test="1997")
        _describe(access, f"We tried: {'; '.join(attempt.note for attempt in plan)}.")
    _climb(
        climber, test, predict(Attempt("", LinearRegression()), test), looks=100 if finished else 20
    )
    _describe(
        climber, "A straight line. Then we nudged it at random, and kept each nudge that helped."
    )


def _climb(access: CompetitionAccess, rows: pd.DataFrame, best: Floats, looks: int) -> None:
    """Over-tuning, with nothing but the feedback that any student gets."""
    rng = np.random.default_rng(SEED)
    to_beat = _send(access, rows, best, "A straight line")
    for look in range(1, looks):
        nudged = best + rng.normal(scale=1.5, size=len(best))
        if (shown := _send(access, rows, nudged, f"Random nudge {look}")) < to_beat:
            best, to_beat = nudged, shown


def _send(
    access: CompetitionAccess, rows: pd.DataFrame, predicted: Floats, note: str, test: str = ""
) -> float:
    content = write_csv(rows[["id"]].assign(lifeExp=predicted))
    upload = ContentFile(content, name="predictions.csv")
    submission = submit(access=access, upload=upload, note=note, test=test)
    while submission.queued:
        score(submission.pk)  # a worker may claim it first, but none need be running
        submission.refresh_from_db()
        time.sleep(0.002 * submission.queued)
    public = visible_scores(access, [submission])[0].public
    return public.score if public else np.inf


def _describe(access: CompetitionAccess, method: str) -> None:
    own = Team.objects.filter(competition=access.competition, members__membership=access.membership)
    own.update(method=method)
