"""Would the same model win on another split?"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from scoring.arrays import Floats, Ints
from scoring.debrief.reference_fitter import MAX_ROWS, ReferenceFitter, at_most
from scoring.inference.ranking import win_shares
from scoring.spec import Reference
from scoring.splits import Split
from scoring.splits.layout import IGNORED, PRIVATE, PUBLIC, TEST, TRAIN, USAGE
from scoring.splits.strategies import time_ranks, unit_codes
from scoring.wording import count_of

SHORTEST_HISTORY = 0.6  # of the rows, in a fresh split by time


@dataclass(frozen=True)
class OnResplits:
    model: str  # the reference's name
    kind: str
    flexibility: int | None  # k or degree
    inputs: list[str]
    mean: float
    sd: float
    win_share: float
    kind_win_share: float
    training_mean: float
    scores: list[float]  # by split, on all its hidden rows


@dataclass(frozen=True)
class Resplits:
    splits: int
    subsample: int | None  # the most training rows, and hidden rows, that a split kept
    method: str  # the two above, as a sentence
    models: list[OnResplits]


def fit_on_resplits(
    split: Split,
    references: Sequence[Reference],
    *,
    splits: int = 300,
    seconds: float = 60,
    progress: Callable[[int, int], None] | None = None,
) -> Resplits:
    """Fit and score the reference models on fresh splits of the same design.

    It stops after `splits` splits or, once it has two, after `seconds` of CPU time. `progress` is
    called with the numbers of splits done and wanted.
    """
    deadline, rng = time.process_time() + seconds, np.random.default_rng(0)
    fitter = ReferenceFitter(split, references, split.target)
    assign = _earlier_endings(split) if split.spec.split.kind == "time" else split.design.assign
    results, subsample = [], None
    for done in range(1, splits + 1 if references else 0):
        usage = assign(rng)
        sides = np.flatnonzero(usage == TRAIN), np.flatnonzero(np.isin(usage, (PUBLIC, PRIVATE)))
        if max(map(len, sides)) > MAX_ROWS:
            subsample = MAX_ROWS
        training, hidden = (at_most(rows, rng) for rows in sides)
        if fitter.can_score(training) and fitter.can_score(hidden):
            results.append(_scores(fitter, training, hidden, sides[0]))
        if progress:
            progress(done, splits)
        if len(results) >= 2 and time.process_time() > deadline:
            break
    models = _summaries(split, references, np.array(results)) if results else []
    return Resplits(len(results), subsample, _method(split, len(results), subsample), models)


def _earlier_endings(split: Split) -> Callable[[np.random.Generator], Ints]:
    """A split by time has one cut, so a fresh one stops the table at an earlier time."""
    rows = split.frame[split.frame[TEST] == 0]
    known = rows[USAGE].to_numpy() != IGNORED
    times = time_ranks(rows, unit_codes(rows, split.spec), split.spec)
    ordered = np.sort(times[known])
    share = len(split.training_positions) / len(ordered)

    def assign(rng: np.random.Generator) -> Ints:
        length = rng.uniform(SHORTEST_HISTORY, 1) * len(ordered)
        cut, end = ordered[int(share * length)], ordered[int(length)]
        return np.select([~known, times < cut, times <= end], [IGNORED, TRAIN, PUBLIC], IGNORED)

    return assign


def _scores(
    fitter: ReferenceFitter, training: Ints, hidden: Ints, history: Ints
) -> list[list[float]]:
    """For each reference, its score on the hidden rows and on the training rows."""
    return [
        [fitter.score(hidden, own[: len(hidden)]), fitter.score(training, own[len(hidden) :])]
        for own in fitter.predictions(training, np.concatenate([hidden, training]), history)
    ]


def _win_shares(losses: Floats) -> Floats:
    """Two models that come to the same fit tie, though a solver leaves more than rounding error."""
    return win_shares(losses, slack=1e-9 * np.abs(losses))


def _summaries(split: Split, references: Sequence[Reference], results: Floats) -> list[OnResplits]:
    hidden, training = results[:, :, 0], results[:, :, 1]
    wins, kind_wins = _win_shares(split.metric.sign * hidden), np.empty(len(references))
    kinds = np.array([reference.model for reference in references])
    for kind in set(kinds):
        kind_wins[kinds == kind] = _win_shares(split.metric.sign * hidden[:, kinds == kind])
    return [
        OnResplits(
            model=reference.name,
            kind=reference.model,
            flexibility=reference.k or reference.degree,
            inputs=reference.inputs or split.spec.data.inputs,
            mean=float(hidden[:, index].mean()),
            sd=float(hidden[:, index].std(ddof=1)) if len(hidden) > 1 else 0.0,
            win_share=float(wins[index]),
            kind_win_share=float(kind_wins[index]),
            training_mean=float(training[:, index].mean()),
            scores=hidden[:, index].tolist(),
        )
        for index, reference in enumerate(references)
    ]


def _method(split: Split, splits: int, subsample: int | None) -> str:
    design = {
        "time": "by time, which stop the table at different points and hide its latest rows",
        "column": "at random, with parts of the same sizes as the organizer's",
    }.get(split.spec.split.kind, "of the same design")
    cut = (
        f", each cut to at most {subsample:,} training rows and as many hidden" if subsample else ""
    )
    return f"Refitted on {count_of(splits, 'fresh split')} {design}{cut}."
