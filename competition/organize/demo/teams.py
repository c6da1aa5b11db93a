"""The demo's teams. They have only the files and the feedback that any student gets."""

import io
import time
from collections.abc import Callable

import numpy as np
import pandas as pd
from django.core.files.base import ContentFile

from competition.core.storage import load
from competition.definition.access import CompetitionAccess
from competition.definition.folds import folds_of, refit_splits
from competition.organize.demo.methods import DemoMethod
from competition.refits.actions import make_final, send_refit
from competition.refits.models import Refit
from competition.refits.queries import scores_of
from competition.refits.tasks import score_one
from competition.submissions.actions import submit
from competition.submissions.models import Submission, Team, Upload
from competition.submissions.queries import visible_scores
from competition.submissions.tasks import score
from scoring.arrays import Floats, Ints
from scoring.splits.layout import file_name, tests_of
from scoring.tables.writing import write_csv

SEED = 2007


class Downloads:
    """A competition's files as one table, the training rows first, and models fitted on it."""

    def __init__(self, access: CompetitionAccess) -> None:
        solution, data = access.solution, access.solution.spec.data
        tests = {test: file_name("test", test) for test in tests_of(solution.spec)}
        train, *others = (
            pd.read_csv(io.BytesIO(load(solution.files[name])))
            for name in ("train.csv", *tests.values())
        )
        rows = pd.concat([train, *others], keys=["train", *tests])
        files = rows.index.get_level_values(0)
        self.tests = {name: np.flatnonzero(files == name) for name in tests}
        self.training, self.outcome = np.arange(len(train)), solution.target.outcome
        self.ids, self.outcomes = rows["id"].to_numpy(), train[self.outcome].to_numpy()
        self.inputs = pd.get_dummies(rows[list(data.inputs)]).to_numpy(float)
        self.checked = folds_of(solution, refit_splits(access.competition)).checked

    def fit_predict(self, method: DemoMethod, fit: Ints, rows: Ints) -> Floats:
        inputs = self.inputs if method.with_category else self.inputs[:, :1]
        return np.asarray(method.model.fit(inputs[fit], self.outcomes[fit]).predict(inputs[rows]))

    def as_file(self, rows: Ints, predicted: Floats, **more: Ints) -> "ContentFile[bytes]":
        table = pd.DataFrame({**more, "id": self.ids[rows], self.outcome: predicted})
        return ContentFile(write_csv(table), name="predictions.csv")


class SimulatedTeam:
    def __init__(self, access: CompetitionAccess, downloads: Downloads) -> None:
        self.access, self.data = access, downloads

    def follow(self, plan: list[DemoMethod], by_cross_validation: bool = False) -> None:
        """Submit and refit each method. Left alone, the final entry is the best on the board."""
        refits = [self.refit(method, self.submit(method)) for method in plan]
        if by_cross_validation:
            scores = scores_of(self.access.solution, [refit.pk for refit in refits])
            best = min(refits, key=lambda refit: scores[refit.pk][0].tally.loss)
            make_final(access=self.access, refit=best)
        self._describe(f"We tried: {'; '.join(method.note for method in plan)}.")

    def climb(self, start: DemoMethod, looks: int) -> None:
        """Over-tuning. Nudges are no method, so they have no refit."""
        rng, rows = np.random.default_rng(SEED), self.data.tests[""]
        best = self.data.fit_predict(start, self.data.training, rows)
        to_beat = self._shown(self._send(best, start.note))
        for look in range(1, looks):
            nudged = best + rng.normal(scale=1.5, size=len(best))
            if (shown := self._shown(self._send(nudged, f"Random nudge {look}"))) < to_beat:
                best, to_beat = nudged, shown
        self._describe(
            f"{start.note}. Then we nudged it at random, and kept each nudge that helped."
        )

    def submit(self, method: DemoMethod, test: str = "") -> Submission:
        predicted = self.data.fit_predict(method, self.data.training, self.data.tests[test])
        return self._send(predicted, method.note, test, method.settings)

    def refit(self, method: DemoMethod, submission: Submission) -> Refit:
        data = self.data
        asked = [np.concatenate([checked, data.tests[""]]) for checked in data.checked]
        predicted = [
            data.fit_predict(method, np.delete(data.training, checked), rows)
            for checked, rows in zip(data.checked, asked, strict=True)
        ]
        splits = np.repeat(np.arange(len(asked)) + 1, [len(rows) for rows in asked])
        refit = send_refit(
            access=self.access,
            upload=data.as_file(np.concatenate(asked), np.concatenate(predicted), split=splits),
            note=method.note,
            settings=method.settings,
            submission=submission.pk,
        )
        _wait_for(refit, score_one)
        return refit

    def _send(self, predicted: Floats, note: str, test: str = "", settings: str = "") -> Submission:
        upload = self.data.as_file(self.data.tests[test], predicted)
        sent = submit(access=self.access, upload=upload, note=note, test=test, settings=settings)
        _wait_for(sent, score)
        return sent

    def _shown(self, submission: Submission) -> float:
        public = visible_scores(self.access, [submission])[0].public
        return public.score if public else np.inf

    def _describe(self, method: str) -> None:
        own = Team.objects.filter(members__membership=self.access.membership)
        own.filter(competition=self.access.competition).update(method=method)


def _wait_for(upload: Upload, scorer: Callable[[int], object]) -> None:
    while upload.queued:
        scorer(upload.pk)  # a worker may claim it first, but none need be running
        upload.refresh_from_db()
        time.sleep(0.002 * upload.queued)
