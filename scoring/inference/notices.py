"""Observations for organizers alone: entries that are surprisingly good, or the same."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from scoring.inference.entries import BoardConfig, FinalEntry
from scoring.inference.flags import Flag
from scoring.inference.ranking import clearly_ahead
from scoring.inference.similarity import NEARLY, originals
from scoring.metrics import Metric
from scoring.wording import count_of, format_number, joined

LEVEL = 0.01
# Sizes of error, as shares of another's.
REPRODUCES = 0.01
FAR_AHEAD_OF_REFERENCES = 1 / 3
FAR_AHEAD_OF_CLASS = 1 / 2
SURPRISING_RUN = 30  # units with no wrong label, where there is no reference model to compare with
NAMES_SHOWN = 5


@dataclass(frozen=True)
class Notice(Flag):
    keys: list[int]


def notices(
    teams: Sequence[FinalEntry], references: Sequence[FinalEntry], config: BoardConfig
) -> list[Notice]:
    """What organizers should look into: unusually good entries, and matching predictions."""
    if not teams or not teams[0].overall.units:
        return []
    return _too_good(teams, references, config) + _same_predictions(teams, references)


def _error(final: FinalEntry, metric: Metric) -> float:
    return metric.error_size(final.overall.score.score - final.overall.least)


def _reproduces(team: FinalEntry, best: FinalEntry | None, metric: Metric) -> bool:
    error = _error(team, metric)
    if best:
        return error <= REPRODUCES * _error(best, metric)
    if metric.capped:
        return error < 1e-6 and team.overall.units >= SURPRISING_RUN
    # R² is already relative to the outcome's spread; for the rest, the predictions' stands in.
    return error <= REPRODUCES / 10 * (1 if metric.higher_is_better else team.entry.sketch[1])


def _too_good(
    teams: Sequence[FinalEntry], references: Sequence[FinalEntry], config: BoardConfig
) -> list[Notice]:
    metric = config.metric
    if metric.unanchored:
        return []
    fitted = (reference for reference in references if not reference.entry.benchmark)
    best = min(fitted, key=lambda reference: reference.overall.loss, default=None)
    least = min(_error(reference, metric) for reference in references) if best else 0.0
    far_ahead = FAR_AHEAD_OF_REFERENCES * least
    if len(teams) > 1:
        # Where most of the class beats the references by far, it is the references that are weak.
        others = sorted(_error(team, metric) for team in teams)[1:]
        far_ahead = min(far_ahead, FAR_AHEAD_OF_CLASS * median(others))
    found = []
    for team in teams:
        reproduces = _reproduces(team, best, metric)
        if not reproduces and _error(team, metric) >= far_ahead:
            continue
        if best and not clearly_ahead(team.overall, best.overall, LEVEL):
            continue
        seen = "reproduces the hidden outcomes" if reproduces else "is far ahead of every reference"
        message = (
            f"The entry of {team.entry.name} {seen}: its {metric.label} on "
            f"{count_of(team.overall.units, config.unit)} is "
            f"{format_number(team.overall.score.score)}"
        )
        if best:
            message += f", against {format_number(best.overall.score.score)} for {best.entry.name}"
        advice = (
            "Ask the team how it got there. It may have a fine model, an input may give the "
            "outcome away, or the outcomes may be public."
        )
        found.append(Notice("too_good", f"{message}.", advice, [team.entry.key]))
    return found


def _same_predictions(
    teams: Sequence[FinalEntry], references: Sequence[FinalEntry]
) -> list[Notice]:
    everyone = [*references, *sorted(teams, key=lambda team: team.entry.key)]
    matches = originals([f.entry.sketch for f in everyone], [f.overall for f in everyone], NEARLY)
    groups = defaultdict(list)
    for final, original in zip(everyone, matches.tolist(), strict=True):
        if original >= len(references):
            groups[original].append(final.entry)
    advice = (
        "Teams that fit the same model independently get the same predictions too. "
        "Read their notes, or ask, before drawing any conclusion."
    )
    return [
        Notice(
            "same_predictions",
            f"{count_of(len(group), 'team')} have nearly identical predictions that match no "
            f"reference model: {_listed([entry.name for entry in group])}.",
            advice,
            [entry.key for entry in group],
        )
        for group in groups.values()
        if len(group) > 1
    ]


def _listed(names: list[str]) -> str:
    if len(names) > NAMES_SHOWN:
        names = [*names[: NAMES_SHOWN - 1], count_of(len(names) - NAMES_SHOWN + 1, "other")]
    return joined(names)
