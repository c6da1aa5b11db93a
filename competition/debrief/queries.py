"""Everything that a debrief is drawn from, each piece read when a slide first needs it."""

from collections.abc import Container, Iterator, Mapping
from copy import copy
from functools import cached_property
from typing import Self

from competition.core.models import Job
from competition.core.off_scale import Point
from competition.debrief import parts
from competition.debrief.content import (
    ClassPart,
    GroupScores,
    MethodsPart,
    OutcomeDetails,
    PairPart,
    ReferencesPart,
)
from competition.debrief.parts import Asked, ask_for
from competition.definition.access import CompetitionAccess
from competition.definition.folds import refit_splits
from competition.definition.handouts import record_download
from competition.definition.models import ReferenceFit
from competition.leaderboard.content import ScoredRow, SplitsStandings
from competition.leaderboard.queries import BoardView, read_board
from competition.submissions.models import Result, Submission, Team
from scoring.inference.tally import Score
from scoring.refits.boards import SplitsRow
from scoring.targets import Target
from scoring.wording import count_of


class Debrief:
    def __init__(self, access: CompetitionAccess, choices: Mapping[str, object] = {}) -> None:
        access.require_private("The debrief")
        self.access, self.choices = access, choices  # what is picked in the slides' menus
        self.solution, self.competition = access.solution, access.competition
        self.metric, self.board = self.solution.metric, read_board(access, "final")
        self.target = self.solution.target
        self.rows = self.board.standings.final_rows
        self.teams = [row for row in self.rows if not row.reference]
        self.unit = self.solution.facts.unit
        self.sizes = self.solution.facts.scored_sizes
        self.waits = self.solution.facts.has_no_results  # it then has no slides, and starts no job
        self.missing = [f for f in self.board.standings.flags if f.kind == "outcomes_missing"]
        self.has_private = self.sizes.private.units > 0
        self.has_both_sides = self.has_private and self.sizes.public.units > 0
        # Otherwise no slide speaks of a row, even to an organizer, who may be projecting it.
        self.shows_outcomes = self.competition.rules.share_solution
        record_download(access=access, name="solution.csv")  # if shared, the slides plot from it
        self.final_side = "private" if self.has_private else "hidden"

    def of_outcome(self, target: Target) -> Self:
        """For the slides of one of several outcomes."""
        details = self.of_class.content.outcomes.get(target.outcome, OutcomeDetails())
        own = {"coverages": details.coverages, "classes": details.classes}
        view = copy(self)
        view.target, view.metric = target, target.metric
        view.of_class = Asked(self.of_class.content.model_copy(update=own), self.of_class.job)
        return view

    @property
    def final_units(self) -> str:
        """Such as “21 private countries”."""
        units = (self.sizes.private if self.has_private else self.sizes.public).units
        return count_of(units, f"{self.final_side} {self.unit}")

    def rows_among(self, keys: Container[int]) -> list[ScoredRow]:
        return [row for row in self.rows if row.key in keys]

    @cached_property
    def of_class(self) -> Asked[ClassPart]:
        return ask_for(self.solution, parts.CLASS, ClassPart, parts.class_key(self.board.standings))

    @cached_property
    def of_references(self) -> Asked[ReferencesPart]:
        return ask_for(self.solution, parts.REFERENCES, ReferencesPart)

    @cached_property
    def of_methods(self) -> Asked[MethodsPart]:
        return parts.ask_for_methods(self.solution, self.competition)

    @cached_property
    def _splits_board(self) -> BoardView | None:
        used = self.competition.sent_refits.on_board().exists() and refit_splits(self.competition)
        return read_board(self.access.as_student(), "splits") if used else None

    @property
    def across_splits(self) -> list[SplitsRow]:
        """The rows of that board, if a team has sent a refit."""
        standings = self._splits_board and self._splits_board.standings
        return standings.rows if isinstance(standings, SplitsStandings) else []

    def of_pair(self, a: ScoredRow, b: ScoredRow) -> Asked[PairPart]:
        standings, keys = self.board.standings, [a.key, b.key]
        if keys == parts.opening_pair(standings):
            return Asked(self.of_class.content.opening_pair, self.of_class.job)
        key = " ".join(map(str, parts.sources(standings, keys)))
        quick = parts.split_is_small(self.solution)
        return ask_for(self.solution, parts.PAIR, PairPart, key, quick=quick)

    @property
    def pending(self) -> int:
        boards = any(board and board.pending for board in (self.board, self._splits_board))
        return sum(asked.pending for asked in self._parts) + boards

    @property
    def _parts(self) -> tuple[Asked[ClassPart], Asked[ReferencesPart], Asked[MethodsPart]]:
        return self.of_class, self.of_references, self.of_methods

    @property
    def jobs(self) -> list[Job]:
        return [asked.job for asked in self._parts if asked.job]

    @cached_property
    def groups(self) -> dict[str, GroupScores]:
        """By column and then by entry's key. An entry whose groups can't be shown has none."""
        found = self.of_class.content
        return {
            column: scores if self.shows_outcomes else scores | found.pooled_groups[column]
            for column, scores in found.groups
        }

    @cached_property
    def fits(self) -> list[ReferenceFit]:
        fields = ("solution", "position", "reference", "overall_score", "extra_scores")
        return list(self.solution.referencefits.only(*fields))

    def group_rows(self, column: str) -> Iterator[Point]:
        """With the reference models, even where each team's own split keeps them off the board."""
        names = {row.key: row.team for row in self.rows} | {f.key: f.name for f in self.fits}
        for key, name in names.items():
            for group in self.groups[column].get(key, ()):
                yield {"team": name, "reference": key < 0, "column": column, **vars(group)}

    @property
    def methods(self) -> list[tuple[ScoredRow, str]]:
        notes = dict(self.competition.teams.exclude(method="").values_list("pk", "method"))
        return [(team, notes[team.key]) for team in self.rows_among(notes)]

    def looks_of(self, team: ScoredRow) -> list[tuple[Score, Score]]:
        """The public and private scores of each of its submissions, in order."""
        entry = Submission.objects.filter(pk=self.board.standings.entries[team.key])
        days = entry.values("days_late")
        looks = Submission.objects.on_board().filter(teams=team.key, days_late__in=days)
        # As a join, SQLite would start from the results of the whole class.
        results = Result.objects.filter(solution=self.solution, submission__in=looks)
        scores = results.order_by("submission").values_list("public_score", "private_score")
        return [(public, private) for public, private in scores if public and private]

    def scores_on(self, test: str) -> dict[int, Score]:
        """On an extra test: each team's latest submission to it."""
        sent = Team.history.through.objects.filter(
            team__competition=self.competition,
            submission__test=test,
            submission__practice=False,
            submission__excluded_because="",
            submission__results__solution=self.solution,
        ).order_by("submission")
        scores = sent.values_list("team", "submission__results__overall_score")
        return {team: score for team, score in scores if score}
