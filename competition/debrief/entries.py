"""What comes of the final entries' predictions. One entry's are in memory at a time."""

import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from competition.core.drawing import MOST_ROWS
from competition.core.models import Job
from competition.core.storage import Damaged, load, open_stored
from competition.debrief.content import MOST_OUTCOMES, ClassPart, OutcomeDetails, PairPart
from competition.definition.hidden import config_of, hidden_of, split_of
from competition.definition.models import Solution
from competition.leaderboard.results import read_entries
from competition.submissions.models import Submission
from competition.submissions.scorer import counted, predictions_of
from scoring.arrays import Values
from scoring.debrief.coverage import Coverage, coverage_of
from scoring.debrief.crowd import Misses, far_behind
from scoring.debrief.disclosure import FEWEST_UNITS, discreet_groupings
from scoring.debrief.forecasts import ForecastReview
from scoring.debrief.groups import Breakdown, Grouping
from scoring.inference.outcomes import by_outcome, discreet_scores
from scoring.inference.pairs import compare
from scoring.inference.redraws import redraw
from scoring.inference.tally import Part, tally
from scoring.splits import Split
from scoring.splits.layout import FILE, ID, PRIVATE, TEST, UNIT, USAGE
from scoring.splits.times import time_ids
from scoring.tables.labels import as_labels
from scoring.targets import Target
from scoring.wording import format_number

INPUTS_NAMED = 3


def compare_entries(solution: Solution, split: Split, a: int, b: int) -> PairPart:
    """Each is a submission's id, or a reference model's key."""
    hidden = hidden_of(solution)
    try:
        predicted = [_predictions(solution, source) for source in (a, b)]
    except Damaged as damage:
        return PairPart(problem=str(damage))
    found = compare(solution.metric, hidden.private or hidden.overall, *predicted)
    rows = split.test_positions()[[row for row, _ in found.drivers]].tolist()
    parts = (part for _, part in found.drivers)
    drivers = list(zip(_unit_names(split, rows), parts, strict=True))
    return PairPart(**vars(found) | {"drivers": drivers})


def _predictions(solution: Solution, source: int) -> Values:
    if source > 0:
        submission = Submission.objects.get(pk=source)
        return counted(submission, solution, predictions_of(submission, solution))
    fit = solution.referencefits.only("solution", "predictions_file").get(position=-1 - source)
    return np.asarray(np.load(io.BytesIO(load(fit.predictions_file))))


def _unit_names(split: Split, rows: list[int]) -> list[str]:
    """By a block's time or a unit's own name, else by a few inputs, which say more than an id."""
    spec, found = split.spec, split.frame.iloc[rows]
    if split.in_blocks:
        times = time_ids(found, spec)
        prefix = "" if found[str(spec.split.column)].dtype.kind == "M" else f"{spec.split.column} "
        return [f"the time around {prefix}{time}" for time in times]
    column = spec.unit.column
    names = as_labels(found[column or ID]).str[:60].tolist()
    if (
        not (column or spec.data.id or spec.data.files)
        and 0 < len(spec.data.inputs) <= INPUTS_NAMED
    ):
        inputs = zip(*(_described(found[name]) for name in spec.data.inputs), strict=True)
        names = [f"({', '.join(own)})" for own in inputs]
    if not column or found[column].dtype.kind in "iuf":
        names = [f"{spec.unit.name} {name}" for name in names]
    return names


def _described(values: pd.Series) -> list[str]:
    if values.dtype.kind not in "iufb":
        return as_labels(values).fillna(f"no {values.name}").str[:30].tolist()
    shown = values.map(format_number, "ignore") if values.dtype.kind == "f" else as_labels(values)
    return [f"no {values.name}" if pd.isna(value) else f"{values.name} {value}" for value in shown]


def _coverages(target: Target, part: Part, predicted: Values) -> list[Coverage]:
    """How often an entry kept its promises."""
    if len(part.unit_sizes) < FEWEST_UNITS:
        return []
    promises = target.promises(part.outcome, predicted[part.rows])
    return [coverage_of(promise, part) for promise in promises]


class HiddenRows:
    """The hidden rows of one split, ready for any number of entries."""

    def __init__(self, split: Split, groupings: dict[str, Grouping]) -> None:
        self.hidden, self.positions = split.hidden(), split.test_positions()
        self.target, part = split.target, self.hidden.overall
        self.breakdowns = {
            column: Breakdown(grouping, self.positions, part, split.target)
            for column, grouping in groupings.items()
        }
        scored = self.positions[part.rows]
        private = split.frame[USAGE].to_numpy()[scored] == PRIVATE
        discreet = discreet_groupings(groupings, scored, part, private, split.target)
        self.discreet_groupings = list(discreet.values())
        self.discreet_breakdowns = {
            column: self.breakdowns[column]
            if grouping is groupings[column]
            else Breakdown(grouping, self.positions, part, split.target)
            for column, grouping in discreet.items()
        }

    @property
    def final(self) -> Part:
        """The rows that the final board scores."""
        return self.hidden.private or self.hidden.overall

    def review(self, found: ClassPart, key: int, predicted: Values) -> None:
        """Add to `found` all that it holds of one entry by itself."""
        found.classes.add(key, self.target, self.hidden.overall, predicted)
        if kept := _coverages(self.target, self.final, predicted):
            found.coverages[key] = kept
        self._review_outcomes(found.outcomes, key, predicted)
        for column, by_entry in found.groups:
            whole, discreet = self.breakdowns[column], self.discreet_breakdowns.get(column)
            by_entry[key] = whole.scores(predicted)
            if discreet is not whole:
                found.pooled_groups[column][key] = discreet.scores(predicted) if discreet else []

    def _review_outcomes(self, found: dict[str, OutcomeDetails], key: int, said: Values) -> None:
        """What an entry did on each of several outcomes."""
        scores = discreet_scores(self.target, self.hidden, said)
        for name, score in scores.get("private" if self.hidden.private else "overall", {}).items():
            found[name].scores[key] = score
        parts = (by_outcome(self.target, p, said) for p in (self.final, self.hidden.overall))
        for (target, final, own), (_, whole, _) in islice(zip(*parts, strict=True), MOST_OUTCOMES):
            if kept := _coverages(target, final, own):
                found[target.outcome].coverages[key] = kept
            if len(whole.unit_sizes) >= FEWEST_UNITS:
                found[target.outcome].classes.add(key, target, whole, own)


class ClassReview:
    """What comes of the final entries, by their keys on the board. No team's name is stored."""

    def __init__(self, solution: Solution, entries: dict[int, int]) -> None:
        """`entries` gives each team's final submission, in the board's order."""
        self.solution, self.entries, self.split = solution, entries, split_of(solution)
        self.paired = not solution.competition.per_team
        rows = self.split.frame[self.split.frame[TEST] == 0]
        self.groupings = {name: Grouping.of(rows[name]) for name in solution.spec.data.groups}
        self.common = HiddenRows(self.split, self.groupings)

    def content(self, job: Job) -> ClassPart:
        target, common = self.split.target, self.common
        overall, _ = read_entries(self.solution, self.entries, "overall")
        left_out = far_behind([own for _, own in overall.values()]) if overall else []
        tame = {key for key, out in zip(overall, left_out, strict=True) if not out}
        found = ClassPart(
            groups=[(column, {}) for column in self.groupings],
            pooled_groups={column: {} for column in self.groupings},
            left_out=sum(left_out),
        )
        found.outcomes = defaultdict(OutcomeDetails)
        misses, total, entries = Misses(len(self.split.frame)), None, 0
        by_time = self.split.spec.split.kind == "time"
        groupings = (None, common.discreet_groupings) if by_time else ()
        forecasts = [ForecastReview(self.split, own) for own in groupings]
        for key, rows, source in self._entries(job):
            try:
                predicted = _predictions(self.solution, source)
            except Damaged:
                found.damaged.append(key)
                continue
            rows.review(found, key, predicted)
            for review in forecasts:
                review.add(key, predicted)
            if key in tame:
                part = rows.hidden.overall
                if answers := target.answers(part.outcome, predicted[part.rows]):
                    misses.add(rows.positions[part.rows], *answers)
                if self.paired:
                    total, entries = target.add_entry(total, predicted), entries + 1
        if forecasts:
            found.forecasts, found.pooled_forecasts = (review.found for review in forecasts)
        if misses.entries.any():
            self._add_hardest(found, misses)
        joint = None if total is None or entries < 2 else target.combined(total, entries)
        if joint is not None:
            found.crowd = tally(target.metric, common.final, joint).score
        if self.paired and len(self.entries) > 1 and len(common.final.unit_sizes) > 1:
            final, _ = read_entries(self.solution, self.entries, "private")
            sketches, tallies = zip(*final.values(), strict=True)
            found.redraws = redraw(tallies, sketches, config_of(self.solution), MOST_ROWS)
        return found

    def _entries(self, job: Job) -> Iterator[tuple[int, HiddenRows, int]]:
        sent, count = Submission.objects.filter(pk__in=self.entries.values()), len(self.entries)
        seeds = dict(sent.values_list("pk", "split_seed"))
        for done, (key, submission) in enumerate(self.entries.items()):
            if done % 5 == 0:
                job.report(done / count, f"Reading entry {done + 1} of {count}")
            rows = self.common
            if (seed := seeds[submission]) is not None:
                rows = HiddenRows(self.split.resplit(seed), self.groupings)
            yield key, rows, submission
        for fit in self.solution.referencefits.only("solution", "position"):
            yield fit.key, self.common, fit.key

    def _add_hardest(self, found: ClassPart, misses: Misses) -> None:
        frame, target = self.split.frame, self.split.target
        units = frame[UNIT].to_numpy(np.intp)
        actual = target.written(frame[target.outcome]).tolist()
        hardest = misses.hardest(units, actual)
        named = zip(hardest.values(), _unit_names(self.split, list(hardest)), strict=True)
        found.hardest = [replace(unit, unit=name) for unit, name in named]
        found.pictures, found.tiers = self._pictures(list(hardest)), misses.tiers(units)
        found.sample = misses.sample(actual)

    def _pictures(self, rows: list[int]) -> list[str]:
        if not self.split.spec.data.files:
            return []
        from scoring.row_files.thumbnails import thumbnails  # few competitions need Pillow

        try:
            with open_stored(self.solution.files["test_files.zip"]) as file:
                return thumbnails(file, self.split.frame[FILE].iloc[rows].tolist())
        except (Damaged, BadZipFile):  # the slide does without
            return []
