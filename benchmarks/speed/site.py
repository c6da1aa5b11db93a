"""A real server, and classes put straight into its database so that set-up takes seconds."""

import hashlib
import io
import json
import os
import tempfile
from contextlib import contextmanager

import django
import pandas as pd
import tomli_w

from benchmarks.speed import inputs
from benchmarks.speed.measure import Connection, multipart
from tests.support.server import Server


@contextmanager
def running_site(*arguments, **settings):
    with tempfile.TemporaryDirectory() as folder, Server(folder, *arguments, **settings) as server:
        os.environ.update(server.env, DJANGO_SETTINGS_MODULE="competition.site.settings")
        django.setup()
        yield Site(server)
        assert "Traceback" not in server.log.read_text(), server.log.read_text()


class Site:
    def __init__(self, server):
        from competition.courses.actions import create_course, create_user

        self.server = server
        self.teacher = create_user(name="teacher", may_create_courses=True)
        self.course = create_course(actor=self.teacher, slug="stats", name="Statistics")
        self.organizer = self.connect(self.teacher)
        self.students = []

    def connect(self, user):
        """With both a token and a session."""
        from django.test import Client

        from competition.courses.actions import issue_token

        browser = Client()
        browser.force_login(user)
        headers = {
            "Authorization": f"Bearer {issue_token(user=user, label='benchmark')}",
            "Cookie": "; ".join(f"{key}={morsel.value}" for key, morsel in browser.cookies.items()),
        }
        return Connection(self.server.port, headers)

    def enrol(self, count):
        """The first `count` students' memberships."""
        from competition.courses.actions import create_user, join_course

        while len(self.students) < count:
            user = create_user(name=f"student {len(self.students)}")
            self.students.append(join_course(user=user, code=self.course.join_code))
        return self.students[:count]

    def competition_form(self, slug, hidden, training=1000, numeric_ids=False):
        spec = tomli_w.dumps(inputs.definition(slug, hidden, numeric_ids=numeric_ids)).encode()
        return multipart(spec=spec, data=inputs.SAVED_BY["clean"](inputs.table(hidden + training)))

    def open(self, slug, hidden, **options):
        """Gives test.csv as a table, and solution.csv as bytes."""
        made = self.organizer.api("/competitions", *self.competition_form(slug, hidden, **options))
        if leaks := made["leaks"]:
            body, headers = json.dumps({"accept": leaks}), {"Content-Type": "application/json"}
            self.organizer.api(f"/competitions/{slug}/open", body, headers)
        test, solution = (
            self.organizer.call(f"/api/v1/competitions/{slug}/files/{name}.csv")
            for name in ("test", "solution")
        )
        return pd.read_csv(io.BytesIO(test)), solution

    def fill(self, slug, test, *, teams, each, distinct=None):
        """Really scored submissions. `distinct` bounds how many different files they share."""
        from django.db import transaction

        from competition.core.storage import store
        from competition.definition.hidden import hidden_of, scored_fields
        from competition.definition.models import Competition
        from competition.submissions.models import Result, Submission, Team, TeamMember

        competition = Competition.objects.get(slug=slug)
        hidden, files = hidden_of(competition.solution), []
        for _ in range(distinct or min(teams * each, 4000)):
            frame = inputs.predictions(test)
            content, values = inputs.SAVED_BY["clean"](frame), frame["y"].to_numpy()
            stored = {
                "file": store("uploads", content),
                "file_digest": hashlib.sha256(content).hexdigest(),
                "predictions_digest": hashlib.sha256(values.tobytes()).hexdigest(),
            }
            files.append((stored, scored_fields(hidden, values)))
        for student in self.enrol(teams):
            own = [files[pick] for pick in inputs.rng.choice(len(files), each, replace=False)]
            with transaction.atomic():
                team = Team.objects.create(competition=competition)
                TeamMember.objects.create(team=team, competition=competition, membership=student)
                made = Submission.objects.bulk_create(
                    Submission(
                        competition=competition,
                        author=student,
                        status="scored",
                        counts=True,
                        **file,
                    )
                    for file, _ in own
                )
                team.history.add(*made)
                Result.objects.bulk_create(
                    Result(submission=submission, solution=competition.solution, **fields)
                    for submission, (_, fields) in zip(made, own, strict=True)
                )
        Competition.objects.filter(slug=slug).update(received=teams * each)
        competition.touch()
        self.wait_for_boards(slug)

    def fill_refits(self, slug):
        """A really scored refit for each team, with no file."""
        from django.db import transaction

        from competition.definition.folds import folds_of, refit_splits
        from competition.definition.models import Competition
        from competition.refits.models import Refit, RefitResult
        from competition.refits.scorer import evaluate
        from scoring.refits.scorer import RefitScorer, refit_reference
        from scoring.spec import Reference

        competition = Competition.objects.get(slug=slug)
        folds = folds_of(competition.solution, refit_splits(competition))
        scorer, line = (
            RefitScorer(folds),
            refit_reference(Reference(name="a", model="linear"), folds),
        )
        for team in competition.teams.all():
            result = RefitResult(solution=competition.solution)
            noise = inputs.rng.normal(0, inputs.rng.uniform(0, 0.5), line.shape)
            evaluate(result, scorer, line + noise)
            with transaction.atomic():
                result.refit = Refit.objects.create(
                    competition=competition, status="scored", splits=folds.count
                )
                result.refit.teams.add(team)
                result.save()
        competition.touch()
        self.organizer.current_board(slug, "splits", pause=0.2)

    def wait_for_boards(self, slug):
        self.organizer.current_board(slug, "final", pause=0.2)
