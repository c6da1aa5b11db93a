"""Signs that an outcome is not what its organizer thinks. Unlike leaks, they stop nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from scoring.arrays import Floats, Ints
from scoring.leaks.giveaways import MAX_ROWS, nearly_summands
from scoring.leaks.leak import Fix, quoted_names, without_inputs
from scoring.preview.columns import profile_of
from scoring.spec import Spec
from scoring.splits import Split
from scoring.splits.layout import IGNORED, USAGE
from scoring.splits.truth import class_truth
from scoring.tables.labels import as_labels
from scoring.wording import count_of, format_number, format_share, joined

MISSING_CODE = re.compile(r"-(1|9+|200|7{2,}|8{2,}|32768)|98|9{2,}[78]?|-?9{2,}\.9+")
MOST_CLASSES_NAMED = 5
FEWEST_EFFECTIVE = 100  # units
DOMINANT = 20  # times another outcome's loss
MOST_SLIPS = 5  # a spelling in more rows than this is taken to be meant


@dataclass(frozen=True)
class DataWarning:
    kind: str
    message: str
    fix: Fix | None = None


def find_warnings(split: Split) -> list[DataWarning]:
    """Warnings about a split's outcome. They tell of hidden rows, so they are for organizers."""
    found = [warning for own in split.by_outcome for warning in _of_outcome(own)]
    return [*_poor_scores(split), *found, *_uneven_weights(split), *_uneven_outcomes(split)]


def _poor_scores(split: Split) -> Iterator[DataWarning]:
    for own in split.by_outcome:
        name = own.target.outcome
        outcomes = own.frame.loc[own.frame[USAGE] != IGNORED, name]
        if caution := own.metric.caution(profile_of(outcomes, outcomes.nunique())):
            yield DataWarning("poor_score", f"Is {own.metric.label} right for “{name}”? {caution}")


def _uneven_outcomes(split: Split) -> Iterator[DataWarning]:
    """Losses in their outcomes' own units, of which one dwarfs another."""
    if len(split.by_outcome) == 1 or split.metric.higher_is_better:
        return
    sizes = {}
    for own in split.by_outcome:
        outcome = own.outcomes(own.training_positions)
        constant = own.target.constant(outcome)
        predicted = np.broadcast_to(constant, (len(outcome), *constant.shape))
        sizes[own.target.outcome] = abs(float(own.metric.row_values(outcome, predicted).mean()))
    least, *_, most = sorted(sizes, key=sizes.__getitem__)
    if sizes[most] > DOMINANT * sizes[least]:
        yield DataWarning(
            "uneven_outcomes",
            f"A constant scores {format_number(sizes[most])} on “{most}” and "
            f"{format_number(sizes[least])} on “{least}”, so “{least}” will hardly count in their "
            "mean. Scores without units, such as R² and AUC, give each outcome an equal say.",
        )


def _uneven_weights(split: Split) -> Iterator[DataWarning]:
    """Kish's effective sample size, (Σw)² / Σw² over units, says how many really count."""
    part = split.hidden().overall if split.spec.data.weight else None
    if part is None or part.weights is None or not len(part.rows):
        return
    by_unit = np.bincount(part.units, part.weights)
    effective = round(float(by_unit.sum() ** 2 / (by_unit @ by_unit)))
    if effective < min(FEWEST_EFFECTIVE, len(by_unit) / 3):
        yield DataWarning(
            "uneven_weights",
            f"The weights in “{split.spec.data.weight}” are so uneven that the "
            f"{count_of(len(by_unit), f'hidden {split.unit_name}')} count as about {effective}. "
            "A few will decide the ranks, and error bars will be unreliable. Cap the weights.",
        )


def _of_outcome(split: Split) -> list[DataWarning]:
    if split.target.classes:
        return [*_odd_classes(split), *_unusable_truth(split)]
    used = np.flatnonzero(split.frame[USAGE].to_numpy() != IGNORED)
    if (outcome := split.target.as_amounts(split.outcomes(used))) is None:
        return []
    sample = np.random.default_rng(0).permutation(len(used))[:MAX_ROWS]
    return [*_missing_codes(split, outcome), *_near_sum(split, used[sample], outcome[sample])]


def _missing_codes(split: Split, outcome: Floats) -> Iterator[DataWarning]:
    """Conventional codes, such as -999, at one end of the values and far from all the others."""
    values, name = np.unique(outcome), split.target.outcome
    for inwards in (values, values[::-1]):
        # Surveys have pairs, such as 998 for “don't know” and 999 for “refused”.
        if taken := next((n for n in (2, 1) if _are_codes(inwards[:n], inwards[n:], outcome)), 0):
            codes = [f"{value:.10g}" for value in np.sort(inwards[:taken])]
            count, others = int(np.isin(outcome, inwards[:taken]).sum()), inwards[taken:]
            either = joined(codes, "or")
            yield DataWarning(
                "missing_code",
                f"“{name}” is {either} in {count_of(count, 'row')} "
                f"({format_share(count / len(outcome))}), and otherwise between "
                f"{others.min():.4g} and {others.max():.4g}. "
                f"If {either} stands for a missing value, scores would mostly measure that.",
                Fix(
                    f"Read {joined(codes)} as missing",
                    {"reading.missing": _with_codes(split.spec, codes)},
                ),
            )


def _are_codes(last: Floats, others: Floats, outcome: Floats) -> bool:
    """Both hold distinct values, in order from one end of the outcome's range."""
    if len(others) < 3 or not all(MISSING_CODE.fullmatch(f"{value:.10g}") for value in last):
        return False
    code, nearest = last[-1], others[0]
    far = abs(code - nearest) > abs(np.median(others) - nearest)
    off_the_scale = nearest - code > np.median(np.abs(np.diff(others, prepend=code)))
    only_negative = code < 0 <= nearest and off_the_scale and (outcome == code).sum() > 2
    return bool(only_negative or (far and code != -1))


def _with_codes(spec: Spec, more: list[str]) -> list[str] | dict[str, list[str]]:
    """The definition's codes for missing values, and more for the outcome."""
    reading, name = spec.reading, spec.data.outcomes[0]
    codes = [*reading.missing_in(name), *more]
    if reading.missing and isinstance(reading.missing, list):
        return codes
    by_column = {str(column): reading.missing_in(str(column)) for column in reading.missing}
    return by_column | {name: codes}


def _near_sum(split: Split, rows: Ints, outcome: Floats) -> Iterator[DataWarning]:
    data = split.spec.data
    if names := nearly_summands(split.frame[data.inputs].iloc[rows], outcome):
        yield DataWarning(
            "near_sum",
            f"“{data.outcome}” is nearly the sum of {quoted_names(names)}. If those are known only "
            "once the outcome is, students can add them up instead of predicting it.",
            without_inputs(split.spec, names),
        )


def _odd_classes(split: Split) -> Iterator[DataWarning]:
    """Hidden classes that nobody could predict, and rare ones that look like a slip for another."""
    name = split.target.outcome
    counts = as_labels(split.frame.loc[split.frame[USAGE] != IGNORED, name]).value_counts()
    known, named = set(split.target.classes), 0
    for label, count in counts.items():
        common = {str(c).casefold(): c for c in split.target.classes if counts[c] >= 10 * count}
        alike = get_close_matches(str(label).casefold(), common, n=1, cutoff=0.8)
        misspelt = (
            alike and count <= MOST_SLIPS and not any(letter.isdigit() for letter in str(label))
        )
        if label in known and not misspelt:
            continue
        message = f"“{name}” is “{str(label)[:60]}” in {count_of(count, 'row')}"
        if label not in known:
            message += ", but in no training row, so nobody can predict it"
        if misspelt:
            message += f". If that is a slip for “{common[alike[0]]}”, correct it in the table"
        yield DataWarning("misspelt_class" if label in known else "unseen_class", f"{message}.")
        if (named := named + 1) == MOST_CLASSES_NAMED:
            return


def _unusable_truth(split: Split) -> Iterator[DataWarning]:
    data = split.spec.data
    if data.truth and class_truth(split) is None:
        either = ", or else a probability from 0 to 1," if len(split.target.classes) == 2 else ""
        yield DataWarning(
            "unusable_truth",
            f"data.truth “{data.truth}” needs one of the classes of “{data.outcome}”{either} in "
            "every hidden row. As it is, the debrief will have no slide on the Bayes error.",
            Fix(f"Do without “{data.truth}”", {"data.truth": None}),
        )
