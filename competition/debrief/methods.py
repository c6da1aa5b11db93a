"""What comes of every refit and submission of each team: its best settings, and how it chose."""

from collections import defaultdict
from typing import NamedTuple

from competition.debrief.content import FinalChoice, MethodsPart, TeamSettings
from competition.definition.folds import refit_splits
from competition.definition.hidden import config_of
from competition.definition.models import Solution
from competition.leaderboard.models import Contender
from competition.leaderboard.standings import all_teams
from competition.refits.models import Refit
from competition.refits.queries import baselines_among, candidates_of, references_of, scores_of
from competition.submissions.method_settings import Settings
from competition.submissions.models import Result, Submission
from scoring.debrief import choosing
from scoring.debrief.best_settings import Trial, compare_settings
from scoring.inference.tally import Score, Tally
from scoring.refits.honesty import implausible
from scoring.refits.results import Candidate, RefitEntry


class ScoredSubmission(NamedTuple):
    id: int
    settings: Settings
    repeat_of: int | None
    days_late: int
    withheld: bool
    public: Score | None
    overall: Score


class MethodsReview:
    def __init__(self, solution: Solution) -> None:
        self.solution, self.sign = solution, solution.metric.sign
        self.splits = refit_splits(solution.competition)
        self.candidates = candidates_of(solution) if self.splits else {}
        self.shared = references_of(solution, self.splits, [None]).get(None, [])
        # Only private rows can judge a choice that the board had a part in.
        has_private = solution.facts.scored_sizes.private.units > 0
        self.judged = has_private and not solution.competition.per_team

    def content(self) -> MethodsPart:
        """One team's refits are in memory at a time."""
        found, finals = MethodsPart(), defaultdict(list)
        for team in all_teams(self.solution):
            sent, refits = self._sent(team), self._plausible_refits(team)
            by_refits = compare_settings(trial for _, trial in refits)
            by_sent = compare_settings(
                Trial(one.settings, self.sign * one.overall.score) for one in sent
            )
            for name in sorted({*by_refits, *by_sent}):
                own = TeamSettings(by_refits.get(name), by_sent.get(name))
                found.settings.setdefault(name, []).append(own)
            if self.judged and (choice := self._choice(team, sent, [one for one, _ in refits])):
                found.choices[team.key] = choice
                finals[choice.way].append(self._private(team.summary.entry))
        found.means = {way: choosing.mean_score(own) for way, own in finals.items()}
        if finals["cv"] and finals["board"]:
            found.cv_over_board = choosing.difference(finals["cv"], finals["board"])
        return found

    def _sent(self, team: Contender) -> list[ScoredSubmission]:
        """With repeats, since two values that give the same predictions tie."""
        own = Submission.objects.ranked().filter(teams=team.key, excluded_because="")
        results = Result.objects.filter(solution=self.solution, submission__in=own)
        names = ("id", "settings", "repeat_of", "days_late", "withheld")
        fields = (f"submission__{name}" for name in names)
        rows = results.order_by("submission").values_list(*fields, "public_score", "overall_score")
        sent = [ScoredSubmission._make(row) for row in rows]
        kept = {None, *(one.id for one in sent)}
        return [one for one in sent if one.repeat_of in kept]

    def _plausible_refits(self, team: Contender) -> list[tuple[Candidate, Trial]]:
        if not (own := self.candidates.get(team.key)):
            return []
        ids, references, baseline = [one.id for one in own], self.shared, None
        if (seed := own[0].split_seed) is not None:
            by_seed = references_of(self.solution, self.splits, [seed])
            references = by_seed.get(seed, [])
            baseline = baselines_among(self.solution, by_seed).get(seed)
        scores = scores_of(self.solution, ids)
        settings = dict(Refit.objects.filter(pk__in=ids).values_list("pk", "settings"))
        entries = [RefitEntry(pk, "", scores[pk][0], baseline=baseline) for pk in ids]
        doubted = implausible(entries, references, config_of(self.solution))
        return [
            (one, Trial(settings[one.id], one.loss, self.sign * entry.cv.scores))
            for one, entry in zip(own, entries, strict=True)
            if one.id not in doubted
        ]

    def _choice(
        self, team: Contender, sent: list[ScoredSubmission], refits: list[Candidate]
    ) -> FinalChoice | None:
        days = {one.days_late for one in sent if one.id == team.summary.entry}
        options = [one for one in sent if one.days_late in days and not one.repeat_of]
        if not options:
            return None
        by_cv = choosing.favourites(refits, {one.id for one in options})
        shown = {
            one.id: self.sign * one.public.rounded().score
            for one in options
            if one.public and not one.withheld
        }
        if shown:  # a ladder withholds a score to say that it is no better
            shown |= {one.id: float("inf") for one in options if one.withheld}
        by_board = choosing.board_favourites(shown)
        if not (way := choosing.way_of(team.summary.final_entries, by_cv, by_board)):
            return None
        other = {"cv": by_board, "board": by_cv}.get(way)
        return FinalChoice(way, self._private(other[0]).score.score if other else None)

    def _private(self, submission: int) -> Tally:
        results = Result.objects.filter(solution=self.solution, submission=submission)
        return Tally.from_bytes(results.values_list("private", flat=True).get() or b"")
