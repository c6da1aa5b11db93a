"""Inputs that give the outcome away, alone or together.

The bar is near perfection, on rows that the rule was not drawn from: a strong input is no leak.
"""

import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from scoring.arrays import Floats, Ints, Values
from scoring.leaks.checked_rows import CheckedRows
from scoring.leaks.leak import Leak, quoted_names, without_inputs
from scoring.references.features import finite_numbers
from scoring.spec import Spec

MAX_ROWS, MAX_FEATURES, MAX_LEVELS = 4_000, 200, 12
FEWEST_ROWS, FEWEST_AMOUNTS = 20, 5
FEWEST_ROWS_FOR_CLASS_RULES = 500  # on fewer, honest classifiers are often perfect
TOLERANCE = 0.05  # of the outcome's usual distance from its median, in nine rows of ten
NEARLY = 0.2  # of the outcome's size and spread, for what a near sum leaves over
MISSES = 0.02  # of the mistakes that guessing the commonest class makes


class GiveawayTests(NamedTuple):
    """How giveaways are looked for in one type of outcome."""

    reproduces: Callable[[Values, Values], bool]  # whether a guess is all but the outcome
    follows: Callable[[Values], bool]  # whether outcomes in a numeric input's order give it away
    rule: Callable[[Floats, Values], tuple[Ints, str]]  # the columns that settle it, and how


def find(checked: CheckedRows) -> Iterator[Leak]:
    """Report inputs from which the outcome can be read almost exactly, alone or together."""
    sample = np.random.default_rng(0).permutation(len(checked.rows))[:MAX_ROWS]
    spec, sampled = checked.spec, checked.outcome[sample]
    outcome: Values | None = checked.target.as_amounts(sampled)
    tests = OF_AMOUNTS
    if outcome is None:
        outcome, tests = checked.target.as_categories(sampled), OF_CATEGORIES
    if len(sample) < FEWEST_ROWS or outcome is None:
        return
    known = spec.split.column if spec.split.kind == "time" else None  # a trend is no leak
    columns = {name: checked.column(name, sample) for name in spec.data.inputs if name != known}
    if not columns:
        return
    alone = [name for name, c in columns.items() if _alone(c, outcome, tests)]
    if alone:
        yield _leak(spec, alone, f"can be read almost exactly from {'each of ' * (len(alone) > 1)}")

    x, owners = _features({n: c for n, c in columns.items() if n not in alone}, outcome)
    used, how = tests.rule(x, outcome)
    if len(used):
        together = {owners[index] for index in used}
        yield _leak(spec, [n for n in columns if n in together], f"is almost exactly {how} ")
    elif not alone and tests is OF_AMOUNTS:
        summands = _summands(checked, sample)
        if parts := [name for name in columns if name in summands]:
            yield _leak(
                spec, parts, f"is the sum of {quoted_names(summands)}, and students would get "
            )


def _leak(spec: Spec, names: list[str], finding: str) -> Leak:
    message = (
        f"“{spec.data.outcome}” {finding}{quoted_names(names)}. "
        f"If {'that is' if len(names) == 1 else 'those are'} known only once the outcome is, "
        "students can copy the answer instead of predicting it."
    )
    return Leak("input_gives_outcome", message, names, without_inputs(spec, names))


def _summands(checked: CheckedRows, sample: Ints) -> list[str]:
    """Amounts anywhere in the table that add up to the outcome: even one gives much away."""
    data, outcome = checked.spec.data, checked.outcome[sample]
    names = [name for name in checked.table.columns if name not in (data.outcome, data.truth)]
    x, owners = _features(_amounts(checked.table.iloc[checked.rows[sample]][names]), outcome)
    used, _ = _linear_terms(x, outcome)
    adds_up = np.isclose(x[:, used].sum(axis=1), outcome, rtol=1e-3).mean() >= 0.9
    return [name for name in names if name in {owners[index] for index in used}] if adds_up else []


def nearly_summands(inputs: pd.DataFrame, outcome: Floats) -> list[str]:
    """Two or more amounts whose plain sum is close to the outcome, though short of a leak."""
    amounts = _amounts(inputs)
    x, names = _features(amounts, outcome)
    if len(names) < 2 or len(outcome) < FEWEST_ROWS or len(_linear_terms(x, outcome)[0]):
        return []
    weights, _ = _weights(x, outcome)
    # A 0/1 column whose weight happens to be near 1 is no amount.
    parts = np.flatnonzero((np.abs(weights - 1) < 0.2) & ~np.isin(x, (0, 1)).all(axis=0))
    rest = outcome - x[:, parts].sum(axis=1)
    small = np.median(np.abs(rest)) <= NEARLY * np.median(np.abs(outcome))
    steady = _median_deviation(rest) <= NEARLY * _median_deviation(outcome)
    found = {names[index] for index in parts}
    return [name for name in amounts if name in found and len(found) > 1 and small and steady]


def _amounts(table: pd.DataFrame) -> dict[str, pd.Series]:
    return {str(n): c for n, c in table.items() if is_numeric_dtype(c) and not (c < 0).any()}


def _median_deviation(values: Floats) -> float:
    return float(np.median(np.abs(values - np.median(values))))


def _is_number(column: pd.Series) -> bool:
    return is_numeric_dtype(column) or is_datetime64_any_dtype(column)


def _same_classes(guess: Values, outcome: Values) -> bool:
    mistakes = len(outcome) - np.unique_counts(outcome).counts.max()
    return bool(mistakes >= 8 and (guess != outcome).sum() <= MISSES * mistakes)


def _same_numbers(guess: Values, outcome: Values) -> bool:
    distance = np.abs(outcome - np.median(outcome))
    unusual = distance > 0  # an outcome that is mostly 0 must be right where it isn't, too
    if unusual.sum() < 8:
        return False
    close = np.abs(guess - outcome) <= TOLERANCE * np.median(distance[unusual])
    return bool(min(close.mean(), close[unusual].mean()) >= 0.9)


def _alone(column: pd.Series, outcome: Values, tests: GiveawayTests) -> bool:
    """Is it a rising or falling copy, or does the next row in its order have the same outcome?"""
    codes = pd.factorize(column, sort=True, use_na_sentinel=False)[0]
    order = np.argsort(codes, kind="stable")
    ordered = outcome[order]
    if _is_number(column):
        return tests.follows(ordered)
    same = np.diff(codes[order]) == 0
    return same.mean() >= 0.5 and tests.reproduces(ordered[:-1][same], ordered[1:][same])


def _classes_follow(ordered: Values) -> bool:
    # Each class's first row follows another class, which is no mistake of the input's.
    later = np.ones(len(ordered), bool)
    later[np.unique(ordered, return_index=True)[1]] = False
    return bool(later.mean() >= 0.5) and _same_classes(np.roll(ordered, 1)[later], ordered[later])


def _numbers_follow(ordered: Values) -> bool:
    if len(np.unique(ordered)) < FEWEST_AMOUNTS:  # a strong input often hits one of so few exactly
        return _classes_follow(ordered)
    rising = np.sort(ordered)
    guesses = (rising, rising[::-1], np.roll(ordered, 1))
    return any(_same_numbers(guess, ordered) for guess in guesses)


def _features(columns: dict[str, pd.Series], outcome: Values) -> tuple[Floats, list[str]]:
    """Numbers and 0/1 columns with the input that each came from: as many as the rows can fit."""
    found: list[tuple[str, Floats]] = []
    for name, column in columns.items():
        if _is_number(column):
            found.append((name, np.nan_to_num(finite_numbers(column))))
        elif column.nunique() <= MAX_LEVELS:
            codes = pd.factorize(column, use_na_sentinel=False)[0]
            found += [(name, (codes == code).astype(float)) for code in range(1, codes.max() + 1)]
    found = [(name, values) for name, values in found if values.std() > 0]
    if not found or not outcome.std():
        return np.empty((len(outcome), 0)), []
    found.sort(key=lambda feature: -abs(np.corrcoef(feature[1], outcome)[0, 1]))
    names, values = zip(*found[: min(MAX_FEATURES, len(outcome) // 5)], strict=True)
    return np.column_stack(values), list(names)


def _weights(x: Floats, outcome: Floats) -> tuple[Floats, Floats]:
    """Trimmed least squares on the even rows: the weights, and the fit for the odd rows."""
    scale = x.std(axis=0)
    design = np.column_stack([(x - x.mean(axis=0)) / scale, np.ones(len(x))])
    fitting, target = design[::2], outcome[::2]
    kept = np.ones(len(target), bool)
    for _ in range(4):
        weights = np.linalg.lstsq(fitting[kept], target[kept])[0]
        errors = np.abs(fitting @ weights - target)
        kept = errors <= np.quantile(errors, 0.9)
    return weights[:-1] / scale, design[1::2] @ weights


def _linear_terms(x: Floats, outcome: Floats) -> tuple[Ints, Floats]:
    """The fewest columns whose weighted sum is the outcome, with their weights."""
    weights, guess = _weights(x, outcome)
    if _same_numbers(guess, outcome[1::2]):
        order = np.argsort(-np.abs(weights) * x.std(axis=0))
        for count in [*range(1, min(len(order), 12)), len(order)]:
            weights, guess = _weights(x[:, order[:count]], outcome)
            if _same_numbers(guess, outcome[1::2]):
                return order[:count], weights
    return np.empty(0, np.intp), np.empty(0)


def _formula(x: Floats, outcome: Floats) -> tuple[Ints, str]:
    used, weights = _linear_terms(x, outcome)
    if len(used):
        return used, "the sum of" if np.allclose(weights, 1, atol=0.01) else "a linear function of"
    rows = outcome > 0
    if rows.sum() < FEWEST_ROWS:
        return used, ""
    x = x[rows]
    positive = np.flatnonzero((x.min(axis=0) > 0) & (x.max(axis=0) > 1.000001 * x.min(axis=0)))
    used, _ = _linear_terms(np.log(x[:, positive]), np.log(outcome[rows]))
    return positive[used], "a product or ratio of"


def _class_rule(x: Floats, outcome: Values) -> tuple[Ints, str]:
    """Two or three columns that settle the class, by thresholds or by a weighted sum."""
    nothing = np.empty(0, np.intp), ""
    classes = len(np.unique(outcome[::2]))
    if len(x) < FEWEST_ROWS_FOR_CLASS_RULES or x.shape[1] < 2 or not 2 <= classes <= MAX_LEVELS:
        return nothing
    from sklearn.linear_model import LogisticRegression
    from sklearn.tree import DecisionTreeClassifier

    x = (x - x.mean(axis=0)) / x.std(axis=0)

    def fitted(model: Any, columns: Ints) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # separable classes never converge
            return model.fit(x[::2, columns], outcome[::2])

    everything = np.arange(x.shape[1])
    tree = fitted(DecisionTreeClassifier(max_leaf_nodes=16, random_state=0), everything)
    line = fitted(LogisticRegression(C=1e4), everything)
    for model, importance in (
        (tree, tree.feature_importances_),
        (line, abs(line.coef_).sum(axis=0)),
    ):
        for count in (2, 3):
            best = np.argsort(-importance)[:count]
            if _same_classes(fitted(model, best).predict(x[1::2, best]), outcome[1::2]):
                return best, "settled by"
    return nothing


OF_AMOUNTS = GiveawayTests(_same_numbers, _numbers_follow, _formula)
OF_CATEGORIES = GiveawayTests(_same_classes, _classes_follow, _class_rule)
