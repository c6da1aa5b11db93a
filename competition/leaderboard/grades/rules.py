"""Grading rules as they apply to a competition now: its references, its score and its clock."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils import timezone

from competition.core.web import when
from competition.definition.facts import Side
from competition.definition.folds import refit_splits
from competition.definition.hidden import solution_of
from competition.definition.models import Competition, ReferenceFit
from competition.definition.rounds.family import rounds_of
from competition.refits.references import missing_seeds, request_references
from scoring.grading.sentences import sentence
from scoring.metrics import CENTRE_NAMES
from scoring.spec.grading import ByBar, ByScore, Rule, Submitted
from scoring.spec.rules import in_zone


@dataclass
class AppliedRule:
    rule: Rule
    sentence: str
    problem: str  # why it can't give points


def reference_names(competition: Competition) -> list[str]:
    if rounds := rounds_of(competition):  # those that its overall board has
        first, *others = map(reference_names, [one for one in rounds if one.revealed] or rounds[:1])
        return [name for name in first if all(name in names for names in others)]
    fits = ReferenceFit.objects.filter(solution=competition.solution_id or 0)
    return [reference.name for reference in fits.values_list("reference", flat=True)]


def applied(competition: Competition, rules: Sequence[Rule]) -> list[AppliedRule]:
    references = reference_names(competition) if rules else []
    with timezone.override(competition.course.zone):
        return [_applied(competition, rule, references) for rule in rules]


def problems_of(rules: Sequence[AppliedRule]) -> list[str]:
    return [f"Rule {number} {one.problem}" for number, one in enumerate(rules, 1) if one.problem]


def _applied(competition: Competition, rule: Rule, references: list[str]) -> AppliedRule:
    label, problem = competition.metric.label, ""
    if isinstance(rule, Submitted):
        rule = rule.model_copy(update={"by": in_zone(rule.by, competition.course.zone)})
    if isinstance(rule, ByBar):
        # A rescore can turn the training mean into the median, which keeps its points.
        if (centre := competition.metric.centre_name) in references:
            rule = rule.renamed(CENTRE_NAMES.keys() - references, centre)
        for name in rule.references:
            if name not in references:
                problem = f"needs “{name}”, and no reference model or benchmark has that name yet."
        if rule.is_outdated(competition.spec.score):
            problem = f"has a number written for {rule.written_for}, and the score has changed."
            label = f"score by {rule.written_for}"
    if isinstance(rule, ByScore) and rule.rows == "splits":
        problem = problem or _why_not_across_splits(competition, rule)
    if isinstance(rule, ByScore) and _waits_for_outcomes(competition, rule):
        problem = "waits for outcomes: none of its rows has one yet."
    return AppliedRule(rule, sentence(rule, label, when), problem)


def _waits_for_outcomes(competition: Competition, rule: ByScore) -> bool:
    if not competition.spec.split.outcomes_later or not competition.solution_id:
        return False
    sides: dict[str, Side] = {"public": "public", "private": "private"}
    scored = [one for one in rounds_of(competition) if one.revealed] or [competition]
    side = sides.get(rule.rows, "hidden")
    return all(solution_of(one).facts.waits_for(side) for one in scored)


def _why_not_across_splits(competition: Competition, rule: ByScore) -> str:
    if not (splits := refit_splits(competition)):
        return "goes by the board across splits, and refits are off."
    solution, named = solution_of(competition), set(rule.references)
    fitted = solution.referencefits.fitted().only("solution", "reference")
    if benchmarks := named - {fit.name for fit in fitted}:
        return f"needs “{min(benchmarks)}” across splits, and a benchmark has no model to refit."
    if named and competition.sent_refits.on_board().exists() and missing_seeds(solution, splits):
        request_references(solution, splits)
        return "waits for the reference models to be refitted."
    return ""
