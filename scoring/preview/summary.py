"""What an organizer sees of a split before opening. It shows hidden outcomes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations
from statistics import median

from scoring.arrays import Values
from scoring.inference.evaluation import Evaluation
from scoring.inference.persistence import variance_of_sum
from scoring.inference.ranking import paired
from scoring.inference.tally import Score, Tally
from scoring.preview.data_warnings import DataWarning, find_warnings
from scoring.preview.series import Series, series_of
from scoring.references import predict_reference, references_for, subsample_of
from scoring.spec import Reference
from scoring.splits import Sizes, Split
from scoring.targets.target import HistogramBar
from scoring.wording import count_of, format_number

CONTENDERS = 3  # the best references, whose differences stand in for those between good teams


@dataclass(frozen=True)
class ReferenceScores:
    name: str
    public: Score | None
    private: Score | None
    overall: Score
    subsample: int | None  # the training rows that it was fitted on, where not all


@dataclass(frozen=True)
class Resolution:
    sentence: str
    gap: float | None = None  # on the public rows: two paired standard errors
    gap_with_more: float | None = None


@dataclass(frozen=True)
class Preview:
    sizes: Sizes
    unit_name: str
    outcomes: list[HistogramBar]
    references: list[ReferenceScores]
    resolution: Resolution
    warnings: list[DataWarning] = field(default_factory=list)
    read_as: list[str] = field(default_factory=list)  # how the table's file was read
    further_outcomes: list[tuple[str, list[HistogramBar]]] = field(
        default_factory=list
    )  # after the first
    series: Series | None = None  # of a split by time


def preview(split: Split, predictions: Mapping[str, Values]) -> Preview:
    """What an organizer sees before opening: outcomes, reference scores and the least clear gap."""
    waiting = Resolution("No hidden row has an outcome yet, so noise can't be gauged.")
    warnings, series = find_warnings(split), series_of(split)
    shown = Preview(split.sizes, split.unit_name, [], [], waiting, warnings, series=series)
    if not len(split.scored_positions):
        return shown
    hidden = split.hidden()
    results = {name: hidden.evaluate(predicted) for name, predicted in predictions.items()}
    subsamples = {r.name: subsample_of(r, split) for r in references_for(split.spec, split)}
    scores = [_scores(name, result, subsamples.get(name)) for name, result in results.items()]
    (_, bars), *further = ((own.target.outcome, _bars(own)) for own in split.by_outcome)
    constant = Reference(name="constant", model="constant")
    gauges = results.values() or [hidden.evaluate(predict_reference(constant, split))]
    resolution = _resolution(split, [result.overall for result in gauges])
    return replace(
        shown, outcomes=bars, further_outcomes=further, references=scores, resolution=resolution
    )


def _bars(split: Split) -> list[HistogramBar]:
    training, hidden = map(split.outcomes, (split.training_positions, split.scored_positions))
    return split.target.distribution(training, hidden)


def _scores(name: str, result: Evaluation, subsample: int | None) -> ReferenceScores:
    public, private = (
        part.score if part and part.units else None for part in (result.public, result.private)
    )
    return ReferenceScores(name, public, private, result.overall.score, subsample)


def _two_digits(x: float) -> str:
    return format_number(float(f"{x:.2g}"))


def _resolution(split: Split, tallies: list[Tally]) -> Resolution:
    """The least clear gap on the public rows: two of the references' median paired se."""
    sizes, metric = split.sizes, split.metric
    public, hidden = sizes.public.units, tallies[0].units
    opening = f"With {count_of(public, f'public {split.unit_name}')}"
    if public < 2:
        return Resolution(f"{opening}, a score has no standard error. Hide more.")
    best = sorted(tallies, key=lambda tally: tally.loss)[:CONTENDERS]
    errors = [se for a, b in combinations(best, 2) if (se := paired(a, b)[1]) > 0]
    se = median(errors) if errors else best[0].score.se
    if not se:
        return Resolution(
            f"{opening}, the references' errors don't vary, so noise can't be gauged."
        )

    def gap_on(share: float) -> float:
        """Measured on all hidden rows, which is steadier, and scaled to a share of them."""
        rows, persistence = tallies[0].score.n, tallies[0].persistence
        part, whole = (variance_of_sum(persistence, own) for own in (share * rows, rows))
        return 2 * se * math.sqrt(part / whole) / share

    gap = gap_on(public / hidden)
    sentence = f"{opening}, gaps under about {_two_digits(gap)} in {metric.label} are noise"
    more = int(float(f"{min(hidden, sizes.training.units // 3):.1g}"))
    smaller = gap_on(public / hidden * (1 + more / hidden))
    if _two_digits(smaller) == _two_digits(gap):
        return Resolution(f"{sentence}, and too few training rows are left to hide more.", gap)
    sentence += f"; hiding {more:,} more would make that {_two_digits(smaller)}."
    return Resolution(sentence, gap, smaller)
