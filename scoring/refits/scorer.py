"""From a refit's predictions to its results, with units as the draws (Bayle and others, 2020)."""

from functools import cached_property

import numpy as np

from scoring.arrays import Ints, Values
from scoring.inference.extremes import constant_loss
from scoring.inference.similarity import sketch
from scoring.inference.tally import Part, Tally
from scoring.metrics import PLAIN_MEAN
from scoring.references import predict_rows
from scoring.refits.averaging import SplitRows, tally_of
from scoring.refits.folds import FIT, Folds
from scoring.refits.movement import movement
from scoring.refits.results import CrossValidated, Revealed
from scoring.spec import Reference
from scoring.splits.layout import IGNORED, UNIT, USAGE
from scoring.targets import Target


def refit_reference(reference: Reference, folds: Folds) -> Values:
    """A reference model's predictions on every split, as `RefitReader` gives a team's."""
    split = folds.split
    training, test = split.training_positions, split.test_positions()
    checked, hidden, fitted = [], [], {}
    for roles, rows in zip(folds.roles, folds.checked, strict=True):
        if (key := roles.tobytes()) not in fitted:  # few units or times allow few splits
            targets = np.concatenate([training[rows], test])
            fitted[key] = predict_rows(reference, split, training[roles == FIT], targets)
        checked.append(fitted[key][: len(rows)])
        hidden.append(fitted[key][len(rows) :])
    return np.concatenate([*checked, *hidden])


class RefitScorer:
    """Built once for a set of folds, and shared by threads. Only `reveal` reads hidden rows."""

    def __init__(self, folds: Folds) -> None:
        split = folds.split
        self.folds, self.target, self.metric = folds, split.target, split.metric
        outcome = split.outcomes(split.training_positions)
        self.weights = split.weights(split.training_positions)
        self.checks = SplitRows(self.metric, outcome, self.weights, folds.checked, folds.repeat)
        self._part = Part.of(
            self.checks.rows, outcome, folds.draws, self.weights, split.persistence
        )
        self._constant = constant_loss(self.target, outcome, self._part, self.weights)
        self._best_constant = self.target.constant(outcome)
        self._first_outcome = outcome[folds.checked[0]]

    def cross_validate(self, predicted: Values) -> CrossValidated:
        """Score a refit on the checked rows."""
        own = predicted[: self.folds.checks]
        values, scores = self.checks.average(own)
        tally = tally_of(self.metric, self._part, values)
        error = self.error(tally, self._first_outcome, own)
        return CrossValidated(scores, sketch(own), error, tally, self._constant)

    def reveal(self, predicted: Values) -> Revealed:
        """Score a refit on the hidden rows, and on all rows."""
        return self._with_hidden.score(predicted)

    @cached_property
    def _with_hidden(self) -> "_WithHidden":
        return _WithHidden(self)

    def error(self, tally: Tally, outcome: Values, predicted: Values) -> float:
        """The size of a tally's errors, as a share of the constant's.

        Where the best score is unknown, the misses of the first split's predictions stand in.
        `outcome` is that split's.
        """
        metric = self.metric
        if metric.unanchored:
            constant = np.repeat(self._best_constant[None], len(outcome), axis=0)
            own, usual = (
                _miss(self.target, outcome, p) for p in (predicted[: len(outcome)], constant)
            )
        else:
            losses = (tally.loss - tally.least, self._constant)
            own, usual = (metric.error_size(metric.sign * loss) for loss in losses)
        return own / usual if usual else 1.0


class _WithHidden:
    """Rows are numbered through the training rows, and then the scored hidden ones."""

    def __init__(self, scorer: RefitScorer) -> None:
        folds, split, metric = scorer.folds, scorer.folds.split, scorer.metric
        training, scored = split.training_positions, split.scored_positions
        test, self._scorer = split.test_positions(), scorer
        outcome = split.outcomes(np.concatenate([training, scored]))
        weights = split.weights(scored)
        if weights is not None and scorer.weights is not None:
            weights = np.concatenate([scorer.weights, weights])
        # A unit with rows on both sides is one draw. Blocks of time are numbered on each side.
        hidden_units = split.frame[UNIT].to_numpy(np.intp)[scored]
        units = np.append(folds.draws, hidden_units + split.in_blocks * (folds.draws.max() + 1))
        hidden = len(training) + np.arange(len(scored))
        counted = np.flatnonzero(split.frame[USAGE].to_numpy()[test] != IGNORED)
        self._places = folds.checks + len(test) * np.arange(folds.count)[:, None] + counted
        self._hidden = SplitRows(metric, outcome, weights, [hidden] * folds.count, 1)
        self._hidden_part, self._whole = (
            Part.of(rows, outcome, units, weights, split.persistence)
            for rows in (hidden, np.append(scorer.checks.rows, hidden))
        )
        self._complete = len(scorer.checks.rows) == len(training)
        self._sides = _Sides(folds, outcome, units, self._places) if folds.exchangeable else None

    def score(self, predicted: Values) -> Revealed:
        scorer, own = self._scorer, predicted.take(self._places.ravel(), axis=0)
        checked = predicted[: scorer.folds.checks]
        of_checked, checked_scores = scorer.checks.average(checked)
        of_hidden, hidden_scores = self._hidden.average(own)
        hidden = tally_of(scorer.metric, self._hidden_part, of_hidden)
        overall = tally_of(scorer.metric, self._whole, np.append(of_checked, of_hidden))
        # A split's checked rows stand for them all, so the splits' scores average to `overall`.
        weights = scorer.checks.weight, self._hidden.weight
        return Revealed(
            np.average([checked_scores, hidden_scores], axis=0, weights=weights),
            sketch(predicted),
            scorer.error(hidden, self._hidden_part.outcome, own),
            hidden,
            overall,
            movement(scorer.target, own, scorer.folds.count),
            self._complete,
            self._sides.losses(predicted) if self._sides else None,
        )


class _Sides:
    """Checked and hidden rows, treated so alike that an honest method's losses are exchangeable.

    Hidden units are dealt to the folds, and each is scored along with that fold's checked rows.
    """

    def __init__(self, folds: Folds, outcome: Values, units: Ints, places: Ints) -> None:
        self._metric, first = folds.split.metric, len(folds.draws)
        fold = np.unique(units[first:], return_inverse=True)[1] % folds.repeat
        rows, entries, start = [], [], 0
        for number, checked in enumerate(folds.checked):
            own = np.flatnonzero(fold == number % folds.repeat)
            rows.append(np.append(checked, first + own))
            entries += [start + np.arange(len(checked)), places[number, own]]
            start += len(checked)
        self._entries = np.concatenate(entries)
        self._rows = SplitRows(self._metric, outcome, None, rows, folds.repeat)
        sides = np.split(self._rows.rows, [np.searchsorted(self._rows.rows, first)])
        self._parts = [Part.of(side, outcome, units) for side in sides if len(side)]

    def losses(self, predicted: Values) -> tuple[Tally, Tally] | None:
        """Their roots, so that a few huge ones can't hide a difference in all the rest."""
        if len(self._parts) < 2 or min(len(part.unit_sizes) for part in self._parts) < 2:
            return None
        losses = self._metric.sign * self._rows.average(predicted.take(self._entries, axis=0))[0]
        roots = np.sqrt(losses - losses.min())
        (checked, hidden), cut = self._parts, len(self._parts[0].rows)
        return tally_of(PLAIN_MEAN, checked, roots[:cut]), tally_of(PLAIN_MEAN, hidden, roots[cut:])


def _miss(target: Target, outcome: Values, predicted: Values) -> float:
    """The mean distance of the first outcome's predictions from perfect ones."""
    first, known, own = next(target.each_outcome(outcome))
    answers = first.answers(own, next(target.apart(predicted))[known]) if len(own) else None
    return float(np.abs(np.asarray(answers[0] - answers[1])).mean()) if answers else 0.0
